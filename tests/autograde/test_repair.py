"""Cells that were copied, moved, merged, retyped or deleted."""

import base64
import json

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell

from pcacourse._utils.notebooks import get_grade_id, sum_points
from pcacourse.autograde.outputs import sanitize_markdown
from pcacourse.autograde.reader import read_cells
from pcacourse.autograde.repair import repair_notebook
from tests.autograde.harness import (
    ANSWERS,
    VARIANCE,
    append_cell,
    copy_cell,
    edit_cell,
    get_cell,
    get_reference,
    get_score,
    grade,
    solve_with_body,
    strip_metadata,
)
from tests.support import (
    DIVIDES_BY_N,
    MAX_SCORE,
    encode_content,
    find_cell_index,
    insert_cell,
    load_synthetic_lesson,
    solve_lesson,
)

RIGHT = ANSWERS["variance"]
CHECK = 'import pcacourse\n\npcacourse.check("variance", points=1)'
STUB = get_cell(load_synthetic_lesson().student_notebook, "variance").source
HELPER = "def squares(x):\n    return ((x - x.mean()) ** 2).sum()"
USES_HELPER = "return squares(x) / (len(x) - 1)"


def delete_cell(notebook, cell_id):
    del notebook.cells[find_cell_index(notebook, cell_id)]
    return notebook


def move_to_end(notebook, *cell_ids):
    notebook.cells.sort(key=lambda cell: cell.id in cell_ids)
    return notebook


def use_colab_ids(notebook):
    for cell in notebook.cells:
        cell.metadata = {"id": cell.pop("id"), "colab": {}}
    return notebook


def copy_old_attempt(offset, **fields):
    return copy_cell(solve_lesson(), "variance", offset, source=DIVIDES_BY_N, **fields)


def edit_supplied_variable():
    notebook = solve_with_body(f"return {VARIANCE} * len(features) / 2")
    cell = next(cell for cell in notebook.cells if cell.source.startswith("features ="))
    cell.source = cell.source.replace(', "flipper_length_mm", "body_mass_g"', "")
    return notebook


def reuse_name_of_deleted_cell():
    notebook = solve_with_body(f"return {VARIANCE} * flipper")
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("flipper =")]
    return insert_cell(notebook, "flipper = 1", notebook.cells[2].id)


CORRECT = {
    "tidy": solve_lesson,
    "duplicated answer": lambda: copy_cell(solve_lesson(), "variance", 0),
    "duplicated check": lambda: copy_cell(solve_lesson(), "check-variance", -1),
    "old attempt above": lambda: copy_old_attempt(0),
    "old attempt below the check": lambda: copy_old_attempt(2),
    "old attempt as raw": lambda: copy_old_attempt(1, cell_type="raw"),
    "old attempt as Markdown": lambda: copy_old_attempt(1, cell_type="markdown"),
    "new attempt below the check": lambda: copy_cell(
        solve_lesson(variance=DIVIDES_BY_N), "variance", 2, source=RIGHT
    ),
    "retyped answer": lambda: edit_cell(solve_lesson(), "variance", cell_type="raw"),
    "retyped check": lambda: edit_cell(solve_lesson(), "check-variance", cell_type="markdown"),
    "edited check": lambda: edit_cell(solve_lesson(), "check-variance", source="1 / 0"),
    "deleted check": lambda: delete_cell(solve_lesson(), "check-variance"),
    "deleted imports": lambda: delete_cell(solve_lesson(), solve_lesson().cells[1].id),
    "answer typed into the check": lambda: edit_cell(
        solve_lesson(variance=STUB), "check-variance", source=f"{RIGHT}\n{CHECK}"
    ),
    "answer merged into the check": lambda: edit_cell(
        delete_cell(solve_lesson(), "variance"), "check-variance", source=f"{RIGHT}\n{CHECK}"
    ),
    "check merged into the answer": lambda: delete_cell(
        solve_lesson(variance=f"{RIGHT}\n{CHECK}\nvariance = 2.0"), "check-variance"
    ),
    "two answers in one cell": lambda: delete_cell(
        solve_lesson(variance=f"{RIGHT}\n{ANSWERS['center']}"), "center"
    ),
    "own cell above the stub": lambda: insert_cell(solve_lesson(variance=STUB), RIGHT),
    "own cell with an import and a check": lambda: insert_cell(
        solve_with_body(f"return math.fsum([{VARIANCE}])"),
        'import math\nimport pcacourse\npcacourse.check("variance")',
    ),
    "helper above": lambda: insert_cell(solve_with_body(USES_HELPER), HELPER),
    "helper at the end": lambda: append_cell(solve_with_body(USES_HELPER), HELPER),
    "answer moved to the end": lambda: move_to_end(solve_lesson(), "center"),
    "answers in another order": lambda: move_to_end(solve_lesson(), "center", "check-center"),
    "no metadata": lambda: strip_metadata(solve_lesson()),
    "Colab metadata": lambda: use_colab_ids(solve_lesson()),
    "unknown kernel": lambda: solve_lesson() | {"metadata": {"kernelspec": {"name": "conda-x"}}},
    "edited supplied variable": edit_supplied_variable,
    "name of a deleted cell reused": reuse_name_of_deleted_cell,
}
ONE_WRONG = {
    "check replaced by its points": lambda: edit_cell(
        solve_lesson(variance=DIVIDES_BY_N), "check-variance", source="1"
    ),
    "check tagged to be skipped": lambda: edit_cell(
        solve_lesson(variance=DIVIDES_BY_N), "check-variance", metadata={"tags": ["skip-execution"]}
    ),
    "deleted answer": lambda: delete_cell(solve_lesson(), "variance"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CORRECT | ONE_WRONG)
def test_rearranged_notebook_gets_its_deserved_score(name):
    result, reference = grade((CORRECT | ONE_WRONG)[name]()), get_reference("01")
    expected = MAX_SCORE if name in CORRECT else MAX_SCORE - 1
    assert (get_score(result), result.review_reasons) == (expected, [])
    assert sorted(filter(None, map(get_grade_id, result.cells))) == sorted(reference.graded_cells)
    nbformat.validate(json.loads(json.dumps(reference.notebook | {"cells": result.cells})))


@pytest.mark.slow
@pytest.mark.parametrize("number", ["01", "02"])
def test_each_of_two_lessons_in_one_notebook_is_graded(number):
    notebook = solve_lesson("01")
    notebook.cells += solve_lesson("02").cells
    notebook.cells = [c for c in notebook.cells if "fig" not in c.source or get_grade_id(c)]
    result = grade(notebook, get_reference(number))
    assert get_score(result) == sum_points(get_reference(number).notebook)
    assert result.review_reasons == []


def repair(notebook, number="01"):
    return repair_notebook(read_cells(encode_content(notebook)), get_reference(number))


@pytest.mark.parametrize(
    ("name", "note"),
    [("no metadata", "without cell metadata"), ("old attempt below the check", "2 different")],
)
def test_repair_is_noted(name, note):
    repaired = repair(CORRECT[name]())
    assert note in repaired.notes[0]
    assert [c.node.source for c in repaired.cells if get_grade_id(c.node) == "variance"] == [RIGHT]


WRITTEN = "name_the_components"
IMAGE = base64.b64encode(b"synthetic image" * 150_000).decode()


def repair_written(notebook):
    (cell,) = (c.node for c in repair(notebook, "05").cells if get_grade_id(c.node) == WRITTEN)
    return cell


def answer_written(source, **fields):
    return edit_cell(solve_lesson("05"), WRITTEN, source=source, **fields)


def insert_after_written(notebook, *cells):
    index = find_cell_index(notebook, WRITTEN) + 1
    notebook.cells[index:index] = cells
    return notebook


SPLIT_ANSWERS = {
    "copied metadata": lambda: copy_cell(answer_written("One."), WRITTEN, 1, source="Two."),
    "new cell": lambda: insert_after_written(answer_written("One."), new_markdown_cell("Two.")),
    "code between": lambda: insert_after_written(
        answer_written("One."), new_code_cell("1"), new_markdown_cell("Two.")
    ),
    "below the stub": lambda: insert_after_written(
        answer_written("YOUR ANSWER HERE"), new_markdown_cell("One."), new_markdown_cell("Two.")
    ),
    "no metadata": lambda: strip_metadata(SPLIT_ANSWERS["new cell"]()),
}


@pytest.mark.parametrize("name", SPLIT_ANSWERS)
def test_split_written_answer_is_joined(name):
    assert repair_written(SPLIT_ANSWERS[name]()).source == "One.\n\nTwo."


def test_answer_typed_into_the_question_is_found():
    notebook = answer_written("YOUR ANSWER HERE")
    notebook.cells[find_cell_index(notebook, WRITTEN) - 1].source += "\nPC1 is size."
    assert repair_written(notebook).source.endswith("PC1 is size.")


def test_missing_written_answer_needs_review():
    assert repair(delete_cell(solve_lesson("05"), WRITTEN), "05").review_reasons == [
        f"The answer cell of {WRITTEN} is missing."
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "markup",
    [
        "![my plot](attachment:my%20plot.png)",
        '<img src="attachment:my plot.png" width="300">',
        f"![](data:image/png;base64,{IMAGE})",
        f"<img alt='a' src='data:image/png;base64,{IMAGE}'/>",
    ],
    ids=["attachment", "attachment in HTML", "data URI", "data URI in HTML"],
)
def test_pasted_image_is_rendered_and_other_markup_is_not(markup):
    source = f"{markup} <script>1</script> ![a](a.png) ![b](attachment:gone.png)"
    notebook = answer_written(source, attachments={"my plot.png": {"image/png": IMAGE}})
    cell = repair_written(notebook)
    cell.source = sanitize_markdown(cell.source)
    exporter = HTMLExporter(template_name="basic")
    page, _ = exporter.from_notebook_node(nbformat.v4.new_notebook(cells=[cell]))
    counts = [
        page.count(text) for text in (f'src="data:image/png;base64,{IMAGE}"', "<img", "<script")
    ]
    assert counts == [1, 1, 0]
