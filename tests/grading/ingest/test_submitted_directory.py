"""Work that arrives, and feedback that returns, through nbgrader's own exchange."""

import subprocess

from tests.grading.small_course import ALPHA, make_notebook
from tests.support import write_directory


def test_collected_work_is_graded_and_its_feedback_fetched(course, tmp_path):
    def run_nbgrader(directory, *arguments):
        options = ["--course=pca", f"--Exchange.root={tmp_path / 'exchange'}"]
        options.append(f"--Exchange.cache={tmp_path / 'cache'}")
        subprocess.run(["nbgrader", *arguments, *options], cwd=directory, check=True)

    course.grade({"al_2_902_a.ipynb": make_notebook(3)})
    (tmp_path / "exchange/pca/inbound").mkdir(parents=True)
    write_directory(
        tmp_path / "exchange/pca/outbound" / ALPHA, {"alpha.ipynb": make_notebook(None)}
    )
    workspace = write_directory(tmp_path / "student", {f"{ALPHA}/alpha.ipynb": make_notebook(6)})
    run_nbgrader(workspace, "submit", ALPHA)
    run_nbgrader(course.root, "collect", ALPHA)
    course.grade()
    assert sorted(course.get_outcomes().values()) == [(3, "graded"), (6, "graded")]
    run_nbgrader(course.root, "release_feedback", ALPHA)
    run_nbgrader(workspace, "fetch_feedback", ALPHA)
    (page,) = workspace.glob("*/feedback/*/alpha.html")
    assert "6 of 7 points" in page.read_text(encoding="utf-8")


def test_updated_collection_is_a_new_attempt(course):
    for day, score in (("01", 6), ("02", 7)):
        files = {
            "alpha.ipynb": make_notebook(score),
            "timestamp.txt": f"2026-10-{day} 09:00:00 UTC",
        }
        write_directory(course.root / "submitted/jo" / ALPHA, files)
        assert "(1 run now)" in course.grade()
        assert course.get_outcomes() == {"jo": (score, "graded")}


def test_graders_own_copies_are_not_new_attempts(course):
    course.set_due_dates()
    course.grade({"jo_LATE_1_901_a.ipynb": make_notebook(7), "jo_LATE_1_902_x.py": ""})
    assert "(0 run now)" in course.grade(course.root)
    assert course.get_outcomes() == {"jo_1": (0, "graded")}


def test_collection_without_a_notebook_needs_review(course):
    write_directory(course.root / "submitted/jo" / ALPHA, {"work.pdf": "%PDF-1.7"})
    course.grade()
    assert course.get_outcomes() == {"jo": (None, "needs-review")}
