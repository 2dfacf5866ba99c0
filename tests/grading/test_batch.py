"""A submission affects only itself, and the grader's failures are never scores."""

import errno

import pytest

from pcacourse.grading import batch
from tests.grading.small_course import make_notebook

FILES = {"al/a.ipynb": make_notebook(7, comment="fails"), "bo/a.ipynb": make_notebook(6)}


def inject_error(monkeypatch, error):
    def grade_or_raise(cells, *arguments):
        if any("fails" in cell.source for cell in cells):
            raise error
        return grade_notebook(cells, *arguments)

    grade_notebook = batch.grade_notebook
    monkeypatch.setattr(batch, "grade_notebook", grade_or_raise)


def test_exception_in_one_submission_needs_review_and_is_retried(course, monkeypatch):
    with monkeypatch.context() as patch:
        inject_error(patch, RecursionError("too deep"))
        course.grade(FILES, accept=["al"])
    assert course.get_outcomes() == {"al": (None, "needs-review"), "bo": (6, "graded")}
    assert "RecursionError: too deep" in course.get_note("al")
    assert "(1 run now)" in course.grade()
    assert course.get_outcomes()["al"] == (7, "graded")


def test_exception_in_a_resubmission_keeps_the_earlier_score(course, monkeypatch):
    course.grade({"al/a.ipynb": make_notebook(5)})
    inject_error(monkeypatch, ValueError())
    course.grade(FILES)
    assert course.get_outcomes()["al"] == (5, "needs-review")


def test_full_disk_stops_the_run_and_records_no_score(course, monkeypatch):
    with monkeypatch.context() as patch:
        inject_error(patch, OSError(errno.ENOSPC, "No space left on device"))
        with pytest.raises(OSError, match="No space"):
            course.grade(FILES)
    course.grade()
    assert course.get_outcomes() == {"al": (7, "graded"), "bo": (6, "graded")}


def test_removed_lesson_keeps_its_scores_under_review(course):
    course.grade(FILES)
    (course.root / "source/01-alpha/alpha.ipynb").unlink()
    course.grade()
    assert course.get_outcomes() == {"al": (7, "needs-review"), "bo": (6, "needs-review")}
