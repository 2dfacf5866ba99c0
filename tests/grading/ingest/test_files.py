"""What becomes of each file that a student submits."""

import json

import nbformat
import pytest

from pcacourse._utils.errors import CourseError
from tests.grading.small_course import ALPHA, BETA, SmallCourse, make_notebook, make_source
from tests.support import write_directory, write_zip

SOLVED, PARTIAL, BLANK = make_notebook(7), make_notebook(6), make_notebook(None)
FOREIGN = json.dumps(nbformat.v4.new_notebook())
HELPER = "def alpha_1():\n    return 1"
GRADED, REVIEW = (7, "graded"), (None, "needs-review")
# The student's files, the outcome, and a part of the note.
CASES = {
    "renamed": ({"lesson (1).ipynb": SOLVED}, GRADED, ""),
    "saved_as_text": ({"work.txt": b"\xef\xbb\xbf" + SOLVED.encode()}, GRADED, ""),
    "not_a_notebook": ({"a.ipynb": b"%PDF-1.7"}, REVIEW, "is not a notebook"),
    "only_a_pdf": ({"work.pdf": b"%PDF-1.7"}, REVIEW, "is not a notebook"),
    "truncated": ({"a.ipynb": SOLVED[:300]}, REVIEW, "damaged"),
    "empty": ({"a.ipynb": b""}, REVIEW, "is empty"),
    "deeply_nested": ({"a.ipynb": b'{"cells":' + b"[" * 10**6}, REVIEW, "damaged"),
    "other_notebook": ({"a.ipynb": FOREIGN}, REVIEW, "not one of"),
    "too_large": ({"a.ipynb": b" " * 31 * 2**20}, REVIEW, "larger than 30 MB"),
    "with_scratch_notebook": ({"a.ipynb": SOLVED, "x.ipynb": FOREIGN}, GRADED, "x.ipynb"),
    "with_empty_untitled": ({"a.ipynb": SOLVED, "Untitled.ipynb": b""}, GRADED, ""),
    "saved_twice": ({"a.ipynb": SOLVED, "b.ipynb": SOLVED + "\n"}, GRADED, ""),
    "with_blank_copy": ({"a.ipynb": SOLVED, "a-fresh.ipynb": BLANK}, GRADED, ""),
    "only_blank": ({"a.ipynb": BLANK}, (0, "graded"), ""),
    "unordered": ({"a.ipynb": SOLVED, "b.ipynb": PARTIAL}, REVIEW, "order of these attempts"),
    "ordered": (
        {
            "a/x.ipynb": PARTIAL,
            "a/timestamp.txt": "2026-10-06 09:00:00 UTC",
            "b/x.ipynb": SOLVED,
            "b/timestamp.txt": "2026-10-05 09:00:00 UTC",
        },
        (6, "graded"),
        "2 attempts; the latest counts",
    ),
    "own_module": (
        {"a.ipynb": make_notebook(first_answer="from mine import alpha_1"), "mine.py": HELPER},
        GRADED,
        "",
    ),
    "own_package": (
        {
            "hw/a.ipynb": make_notebook(first_answer="from utils.helpers import alpha_1"),
            "hw/utils/helpers.py": HELPER,
            "hw/utils/__init__.py": "",
        },
        GRADED,
        "",
    ),
    "file_named_like_a_directory": ({"a.ipynb": SOLVED, "x/y.py": "", "z/x": ""}, GRADED, ""),
    "many_files": ({"a.ipynb": SOLVED} | {f"d/{n}.txt": "" for n in range(1100)}, GRADED, ""),
}


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory, shared_launcher):
    course = SmallCourse(tmp_path_factory.mktemp("files"), shared_launcher)
    course.grade({f"{s}/{n}": data for s, case in CASES.items() for n, data in case[0].items()})
    return course


@pytest.mark.parametrize("student", CASES)
def test_files_get_their_outcome(graded_course, student):
    _, outcome, note = CASES[student]
    assert graded_course.get_outcomes()[student] == outcome, graded_course.get_note(student)
    assert note in graded_course.get_note(student)


def test_files_are_stored_as_received(graded_course):
    (stored,) = (graded_course.root / "received/truncated").iterdir()
    assert stored.read_text(encoding="utf-8") == SOLVED[:300]


def test_report_lists_who_needs_review(graded_course):
    report = (graded_course.root / "report.html").read_text(encoding="utf-8")
    reviews = report.partition("Most common mistakes")[0]
    assert "truncated" in reviews
    assert "renamed" not in reviews


def test_module_that_canvas_renamed_is_found(course):
    notebook = make_notebook(first_answer="from helpers import alpha_1")
    course.grade({"jo_1_901_a-2.ipynb": notebook, "jo_1_902_helpers-1.py": HELPER})
    assert course.get_outcomes() == {"jo_1": GRADED}


def test_module_submitted_later_is_used(course):
    files = {"jo/a.ipynb": make_notebook(first_answer="from helpers import alpha_1")}
    course.grade(files)
    course.grade(files | {"jo/helpers.py": HELPER})
    assert course.get_outcomes() == {"jo": GRADED}


def test_canvas_text_entry_needs_review(course):
    course.grade({"jo_12_text.html": "<p>See my email.</p>", "al_13_901_a.ipynb": SOLVED})
    assert course.get_outcomes() == {"al_13": GRADED, "jo_12": REVIEW}


def test_two_lessons_in_one_notebook_are_both_graded(course):
    notebook = json.loads(SOLVED)
    notebook["cells"] += json.loads(make_notebook(5, BETA))["cells"]
    course.grade({"jo/a.ipynb": notebook})
    assert course.get_outcomes(ALPHA) == {"jo": GRADED}
    assert course.get_outcomes(BETA) == {"jo": (5, "graded")}


def test_answers_copied_from_another_lesson_are_not_that_lesson(course):
    notebook = json.loads(make_notebook(5, BETA))
    notebook["cells"] += json.loads(SOLVED)["cells"][1::2]
    course.grade({"jo/a.ipynb": notebook})
    assert list(course.read_rows()) == [("jo", BETA)]


def test_lessons_with_the_same_text_are_told_apart_or_reviewed(course):
    write_directory(course.root / "source", {"16-retake/retake.ipynb": make_source(ALPHA)})
    stamped = json.loads(SOLVED) | {"metadata": {"pca_course": {"lesson": "16-retake"}}}
    files = {"al/x.ipynb": stamped, "bo/Retake (1).ipynb": SOLVED, "cy/x.ipynb": SOLVED}
    course.grade(files)
    assert course.get_outcomes("16-retake") == {"al": GRADED, "bo": GRADED, "cy": REVIEW}
    assert "could be 01-alpha or 16-retake" in course.get_note("cy", "16-retake")
    course.grade(files, lessons=["16"])
    assert course.get_outcomes("16-retake")["cy"] == GRADED


def test_blackboard_receipt_settles_a_username(course):
    prefix = "HW_jo_doe_attempt_2026-10-05-21-41-00"
    course.grade({f"{prefix}_a.ipynb": SOLVED, f"{prefix}.txt": "Name: Jo (jo_doe)\n"})
    assert course.get_outcomes() == {"jo_doe": GRADED}


def test_download_without_submissions_is_refused(course):
    with pytest.raises(CourseError, match="holds no submissions"):
        course.grade(write_zip(course.directory / "a.zip", {"README.txt": "x"}))
