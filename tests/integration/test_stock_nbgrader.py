"""Every lesson through `nbgrader autograde` itself, and through `pca-course grade` beside it."""

import csv
import subprocess
import sys

import pytest
from nbgrader.api import Gradebook

from pcacourse._utils.notebooks import get_grade_id, is_test_cell
from pcacourse.lessons import SOLUTIONS_DIRECTORY, find_lessons
from pcacourse.verdict import LAB_PREFIX
from tests.support import load_synthetic_lesson, run_cli, solve_lesson, write_directory

pytestmark = pytest.mark.slow
LESSONS = find_lessons(SOLUTIONS_DIRECTORY)


def remove_demonstrations(notebook):
    """nbval runs the demonstrations. This tests only imports, a lab's data, answers and checks."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" or get_grade_id(cell)]
    notebook.cells = [
        cell
        for cell, following in zip(cells, [*cells[1:], cells[0]], strict=True)
        if cell is cells[0] or get_grade_id(cell) or get_grade_id(following).startswith(LAB_PREFIX)
    ]
    return notebook


@pytest.fixture(scope="module")
def class_directory(tmp_path_factory):
    class_directory, files = tmp_path_factory.mktemp("stock"), {}
    for name, path in LESSONS.items():
        files[f"solved/{name}/{path.name}"] = remove_demonstrations(solve_lesson(name))
        files[f"blank/{name}/{path.name}"] = remove_demonstrations(
            load_synthetic_lesson(name).fill_answers({})
        )
        if name < "03":
            files[f"partly/{name}/{path.name}"] = load_synthetic_lesson(name).generate_submission(
                "partly right"
            )
    write_directory(class_directory / "submitted", files)
    run_cli("release", "--class", class_directory)
    subprocess.run(
        ["nbgrader", "autograde", "*"], cwd=class_directory, check=True, capture_output=True
    )
    return class_directory


@pytest.fixture(scope="module")
def stock_scores(class_directory):
    with Gradebook(f"sqlite:///{class_directory}/gradebook.db") as gradebook:
        return {
            (s.student_id, s.name): s.score for a in gradebook.assignments for s in a.submissions
        }


@pytest.mark.parametrize("name", LESSONS)
def test_solved_earns_every_automatic_point_and_blank_earns_none(stock_scores, name):
    tests = filter(is_test_cell, load_synthetic_lesson(name).student_notebook.cells)
    assert stock_scores["solved", name] == sum(cell.metadata.nbgrader.points for cell in tests) > 0
    assert stock_scores["blank", name] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="grading is contained on Linux only")
def test_grade_agrees_with_stock_nbgrader(class_directory, stock_scores):
    first = next(iter(LESSONS))
    assert 0 < stock_scores["partly", first] < stock_scores["solved", first]
    run_cli("grade", class_directory / "submitted", "--class", class_directory)
    with (class_directory / "grades.csv").open(encoding="utf-8") as file:
        assert {
            (r["student"], r["lesson"]): float(r["score"]) for r in csv.DictReader(file)
        } == stock_scores


def test_generate_assignment_agrees_with_release(class_directory):
    (name, path), *_ = LESSONS.items()
    released = class_directory / "release" / name / path.name
    expected = released.read_text(encoding="utf-8")
    released.unlink()
    subprocess.run(
        ["nbgrader", "generate_assignment", name, "--force"], cwd=class_directory, check=True
    )
    assert released.read_text(encoding="utf-8").strip() == expected.strip()
