import copy

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pcacourse.authoring.duration import estimate_cell_minutes, update_durations
from pcacourse.authoring.release import format_lesson_table


def create_check_cell(name, points):
    nbgrader = {"grade": True, "solution": False, "grade_id": f"check-{name}", "points": points}
    return new_code_cell(metadata={"nbgrader": nbgrader})


@pytest.fixture
def notebook():
    return new_notebook(
        cells=[
            new_markdown_cell("# Lesson 20: Title\n\n**Time:** unknown. **You need:** nothing."),
            new_markdown_cell("## Part 1: First (core)\n\n" + "word " * 700),
            create_check_cell("lab_fit", 1),
            new_markdown_cell("## Part 2: Second (a proof) (optional, 99 min)"),
            create_check_cell("variance", 2),
            new_markdown_cell("## Summary\n\n" + "word " * 1000),
        ]
    )


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        pytest.param(new_markdown_cell("> word " * 35), 0.5, id="words"),
        pytest.param(new_markdown_cell("$$a = b$$\n\n$$c\n= d$$"), 6, id="equations"),
        pytest.param(new_code_cell("print(1)"), 1, id="demonstration"),
        pytest.param(new_code_cell(metadata={"tags": ["widget"]}), 5, id="widget"),
        pytest.param(new_code_cell(metadata={"nbgrader": {"solution": True}}), 0, id="answer"),
        pytest.param(create_check_cell("variance", 3), 12, id="exercise"),
        pytest.param(create_check_cell("calc_mean", 1), 8, id="calculation"),
        pytest.param(create_check_cell("lab_fit", 1), 10, id="lab-step"),
    ],
)
def test_estimate_cell_minutes_follows_the_formula(cell, expected):
    assert estimate_cell_minutes(cell) == expected


def test_update_durations_writes_headings_first_cell_and_metadata(notebook):
    update_durations(notebook)
    assert notebook.cells[1].source.startswith("## Part 1: First (core, 20 min)\n\nword")
    assert notebook.cells[3].source == "## Part 2: Second (a proof) (optional, 10 min)"
    assert "20 minutes for the core parts, 30 for all parts. **You" in notebook.cells[0].source
    assert notebook.metadata.pca_course == {"core_minutes": 20, "minutes": 30}
    assert "| 20 | 30 |" in format_lesson_table({"title.ipynb": notebook})


def test_update_durations_is_idempotent(notebook):
    update_durations(notebook)
    expected = copy.deepcopy(notebook)
    update_durations(notebook)
    assert notebook == expected


def test_lesson_without_parts_keeps_its_minutes(notebook):
    notebook.cells = notebook.cells[:1]
    notebook.metadata.pca_course = {"minutes": 45}
    update_durations(notebook)
    assert "| 45 | 45 |" in format_lesson_table({"title.ipynb": notebook})
