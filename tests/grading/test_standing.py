"""Which attempt counts. A recorded score never falls silently."""

import pytest

from pcacourse._utils.errors import CourseError
from tests.grading.small_course import (
    ALPHA,
    BETA,
    ESSAY,
    TEXT_STUB,
    make_moodle_path,
    make_notebook,
)

SOLVED, PARTIAL, POOR = make_notebook(7), make_notebook(6), make_notebook(1)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("jo_1_99_z.ipynb", "jo_1_100_a.ipynb"),
        ("HW_jo_attempt_2026-10-05-21-41-00_z.ipynb", "HW_jo_attempt_2026-10-06-08-00-00_a.ipynb"),
        ("1-9 - Jo - Oct 5, 2026 1159 AM - z.ipynb", "1-9 - Jo - Oct 5, 2026 101 PM - a.ipynb"),
    ],
    ids=["canvas", "blackboard", "brightspace"],
)
@pytest.mark.parametrize("is_together", [True, False])
def test_latest_attempt_counts_in_any_order_of_arrival(course, earlier, later, is_together):
    course.grade({later: PARTIAL} | ({earlier: SOLVED} if is_together else {}))
    course.grade({earlier: SOLVED})
    assert list(course.get_outcomes().values()) == [(6, "graded")]


def test_old_undated_download_does_not_replace_a_newer_one(course):
    for notebook in (PARTIAL, SOLVED, PARTIAL):
        course.grade({"jo/a.ipynb": notebook})
    assert course.get_outcomes() == {"jo": (7, "graded")}


def test_leaving_one_attempt_in_the_download_settles_their_order(course):
    both = {"jo/a.ipynb": PARTIAL, "jo/z.ipynb": SOLVED}
    for files in (both, {"jo/a.ipynb": PARTIAL}, both | {"al/a.ipynb": SOLVED}):
        course.grade(files)
    assert course.get_outcomes()["jo"] == (6, "graded")


def test_moodle_student_can_return_to_an_earlier_version(course):
    for index, notebook in enumerate((SOLVED, POOR, SOLVED)):
        classmate = {make_moodle_path(f"Al{index}", index): SOLVED}
        course.grade({make_moodle_path("Jo", 71): notebook} | classmate)
    assert course.get_outcomes()["Jo"] == (7, "graded")


def test_improved_score_is_recorded_and_listed(course):
    assert "Changed" not in course.grade({"jo/a.ipynb": PARTIAL})
    assert "Changed jo, 01-alpha: 6 of 7 -> 7 of 7" in course.grade({"jo/a.ipynb": SOLVED})
    assert "Changed" not in course.grade()


@pytest.mark.parametrize(("decision", "score"), [("accept", 6), ("use_latest", 1)])
def test_lower_attempt_waits_for_the_instructors_decision(course, decision, score):
    course.grade({"jo/a.ipynb": PARTIAL})
    course.grade({"jo/a.ipynb": POOR})
    assert course.get_outcomes() == {"jo": (6, "needs-review")}
    assert "would lower the score by 5" in course.get_note("jo")
    assert "(0 run now)" in course.grade()
    course.grade(**{decision: ["jo"]})
    course.grade({"jo/a.ipynb": POOR, "al/a.ipynb": POOR})
    assert course.get_outcomes()["jo"] == (score, "graded")
    course.grade({"jo/a.ipynb": SOLVED})
    assert course.get_outcomes()["jo"] == (7, "graded")


def test_blank_notebook_never_replaces_work(course):
    course.grade({"jo_1_901_a.ipynb": SOLVED})
    course.grade({"jo_1_902_a.ipynb": make_notebook(None)})
    assert course.get_outcomes() == {"jo_1": (7, "graded")}


def test_damaged_attempt_keeps_the_earlier_score_under_review(course):
    course.grade({"jo_1_901_a.ipynb": SOLVED, "jo_1_902_a.ipynb": "{"})
    assert course.get_outcomes() == {"jo_1": (7, "needs-review")}
    course.grade(accept=["jo_1"])
    assert course.get_outcomes() == {"jo_1": (7, "graded")}


def test_accepting_a_damaged_only_file_keeps_its_row(course):
    course.grade({"jo/a.ipynb": SOLVED[:300]}, accept=["jo"])
    assert course.get_outcomes() == {"jo": (None, "needs-review")}
    assert "damaged" in course.get_note("jo")


def test_lesson_option_limits_a_decision(course):
    for score in (7, 1):
        course.grade({f"jo/{name}.ipynb": make_notebook(score, name) for name in (ALPHA, BETA)})
    course.grade(accept=["jo"], lessons=["02"])
    assert [row["status"] for row in course.read_rows().values()] == ["needs-review", "graded"]


def test_decision_on_an_unknown_student_is_refused(course):
    with pytest.raises(CourseError, match='No student is called "joe"'):
        course.grade({"jo/a.ipynb": SOLVED}, accept=["joe"])


@pytest.mark.parametrize("mark", [3, None], ids=["marked", "unmarked"])
def test_attempt_that_erases_a_written_answer_needs_review(course, mark):
    course.grade({"jo/a.ipynb": make_notebook(6, ESSAY)})
    course.set_mark("jo", mark)
    course.grade({"jo/a.ipynb": make_notebook(7, ESSAY, essay=TEXT_STUB)})
    assert course.get_outcomes(ESSAY) == {"jo": (6 + (mark or 0), "needs-review")}


def test_attempt_that_would_lose_an_overridden_score_needs_review(course):
    course.grade({"jo/a.ipynb": PARTIAL})
    course.set_mark("jo", 1, "test_alpha_1", ALPHA)
    course.grade({"jo/a.ipynb": make_notebook(6, comment="Edited.")})
    assert course.get_outcomes() == {"jo": (7, "needs-review")}


@pytest.mark.parametrize(("points", "mark"), [(2, 4), (2, 1), (8, 4)])
def test_changing_a_marked_questions_points_needs_review(course, points, mark):
    course.grade({"jo/a.ipynb": make_notebook(7, ESSAY)})
    course.set_mark("jo", mark)
    with course.edit_source(ESSAY) as source:
        source.cells[-1].metadata.nbgrader.points = points
    course.grade()
    assert course.get_outcomes(ESSAY)["jo"][1] == "needs-review"
    assert f"mark {mark} of 4, but is now worth {points}" in course.get_note("jo", ESSAY)
    course.set_mark("jo", 2)
    course.grade()
    assert course.get_outcomes(ESSAY) == {"jo": (9, "graded")}


def test_fall_after_a_lesson_edit_is_listed(course):
    course.grade({"jo/a.ipynb": SOLVED})
    with course.edit_source(ALPHA) as source:
        source.cells[2].source = "assert alpha_1() == 2"
    assert "7 of 7 -> 6 of 7" in course.grade()
    assert course.get_outcomes() == {"jo": (6, "graded")}


def test_fall_without_a_change_to_the_work_or_lesson_needs_review(course):
    answer = "from data import alpha_1"
    files = {"jo/a.ipynb": make_notebook(first_answer=answer), "jo/data.py": "alpha_1 = lambda: 1"}
    course.grade(files)
    # The same answer behaves differently after an upgrade, as it would with another library.
    (module,) = course.root.glob("received/jo/*data.py")
    module.write_text("alpha_1 = lambda: 0", encoding="utf-8")
    with course.open_gradebook() as gradebook:
        gradebook.db.connection().exec_driver_sql("UPDATE pca_record SET version = 'earlier'")
    course.grade()
    assert course.get_outcomes()["jo"][1] == "needs-review"
    assert "earned 1 before" in course.get_note("jo")


def test_mark_is_kept_for_review_when_an_upgrade_reads_more_of_its_answer(course):
    course.grade({"jo/a.ipynb": make_notebook(7, ESSAY)})
    course.set_mark("jo", 3)
    with course.open_gradebook() as gradebook:
        gradebook.db.connection().exec_driver_sql(
            "UPDATE pca_record SET version = 'earlier', "
            "answer_digests = json_set(answer_digests, '$.essay', 'half of it')"
        )
    course.grade()
    assert course.get_outcomes(ESSAY) == {"jo": (10, "needs-review")}
