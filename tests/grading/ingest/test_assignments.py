"""A download belongs to an assignment, and other lessons inside it change no grade."""

import pytest

from tests.grading.small_course import ALPHA, BETA, GAMMA, make_notebook
from tests.support import write_zip

SOLVED, PARTIAL, WEEK_2 = make_notebook(7), make_notebook(6), make_notebook(7, BETA)
CLASSMATES = {"al_2_912_b.ipynb": WEEK_2, "bo_3_913_b.ipynb": WEEK_2}


@pytest.fixture
def pack_workspace(tmp_path):
    def pack(*notebooks):
        files = {f"my-work/{index}/x.ipynb": notebook for index, notebook in enumerate(notebooks)}
        return write_zip(tmp_path / "my-work.zip", files).read_bytes()

    return pack


@pytest.mark.parametrize("classmates", [CLASSMATES, {}], ids=["with classmates", "alone"])
@pytest.mark.parametrize("late", ["", "_LATE"])
@pytest.mark.parametrize(
    "copy", [make_notebook(None), PARTIAL, SOLVED], ids=["blank", "unchanged", "improved"]
)
def test_earlier_lesson_in_a_workspace_changes_nothing(
    course, pack_workspace, copy, late, classmates
):
    course.set_due_dates(ALPHA, BETA)
    course.grade({"jo_1_901_a.ipynb": PARTIAL})
    workspace = pack_workspace(copy, WEEK_2, make_notebook(None, GAMMA))
    course.grade({f"jo{late}_1_911_my-work.zip": workspace} | classmates)
    assert course.get_outcomes(ALPHA) == {"jo_1": (6, "graded")}
    assert course.get_outcomes(BETA)["jo_1"] == (0 if late else 7, "graded")
    assert course.get_outcomes(GAMMA) == {}
    assert ("Another version" in course.get_note("jo_1")) == (copy is SOLVED)


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])
def test_missed_lesson_attached_to_the_next_week_needs_review(course, order):
    week_2 = {"jo_1_910_a.ipynb": SOLVED, "jo_1_911_b.ipynb": WEEK_2} | CLASSMATES
    for files in [{"al_2_902_a.ipynb": SOLVED}, week_2][::order]:
        course.grade(files)
    assert course.get_outcomes(ALPHA)["jo_1"] == (7, "needs-review")
    assert "assignment for 02-beta" in course.get_note("jo_1")
    course.grade(accept=["jo_1"])
    assert course.get_outcomes(ALPHA)["jo_1"] == (7, "graded")


def test_work_on_a_lesson_to_come_is_not_graded_yet(course, pack_workspace):
    workspace = pack_workspace(WEEK_2, make_notebook(1, GAMMA))
    summary = course.grade({"jo_1_911_my-work.zip": workspace} | CLASSMATES)
    assert "also holds work on 03-gamma (1)" in summary
    assert course.get_outcomes(GAMMA) == {}
    course.grade({"jo_1_921_c.ipynb": make_notebook(5, GAMMA)})
    assert course.get_outcomes(GAMMA) == {"jo_1": (5, "graded")}


def test_wrong_lesson_alone_needs_review(course):
    course.grade({"jo_1_911_c.ipynb": make_notebook(5, GAMMA)} | CLASSMATES)
    assert course.get_outcomes(BETA)["jo_1"] == (None, "needs-review")
    course.grade(course.directory / "submissions.zip", lessons=["02", "03"])
    assert "jo_1" not in course.get_outcomes(BETA)
    assert course.get_outcomes(GAMMA) == {"jo_1": (5, "graded")}


def test_last_weeks_notebook_uploaded_by_mistake_is_reported(course):
    course.grade({"jo_1_901_a.ipynb": SOLVED})
    course.grade({"jo_1_911_a.ipynb": SOLVED} | CLASSMATES)
    assert course.get_outcomes(ALPHA) == {"jo_1": (7, "graded")}
    assert course.get_outcomes(BETA)["jo_1"] == (None, "needs-review")
    assert "a.ipynb is 01-alpha" in course.get_note("jo_1", BETA)


def test_lesson_option_overrides_the_majority_and_is_remembered(course):
    files = {"jo_1_910_a.ipynb": SOLVED, "jo_1_911_b.ipynb": WEEK_2} | CLASSMATES
    for lessons in ([], ["01", "02"], []):
        course.grade(files, lessons=lessons)
    assert course.get_outcomes(ALPHA) == {"jo_1": (7, "graded")}


def test_directory_with_several_lessons_grades_them_all(course):
    course.grade(
        {f"{name}/a.ipynb": SOLVED for name in ("al", "bo", "cy")} | {"jo/b.ipynb": WEEK_2}
    )
    assert course.get_outcomes(BETA) == {"jo": (7, "graded")}


def test_each_weeks_directory_is_its_own_assignment(course):
    files = {f"week1/{name}.ipynb": SOLVED for name in ("al", "bo", "cy")}
    course.set_due_dates(ALPHA, BETA)
    course.grade(files | {"week2/al.ipynb": WEEK_2})
    assert course.get_outcomes(BETA) == {"al": (7, "graded")}
