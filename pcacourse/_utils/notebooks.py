"""Loading and saving lesson notebooks, and reading their nbgrader metadata."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from pcacourse._utils.errors import CourseError


def load_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a readable notebook ({error}). Restore it.") from None


def serialize_notebook(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def sum_points(notebook: NotebookNode) -> float:
    return sum(cell.metadata.nbgrader.points for cell in notebook.cells if has_points(cell))


def get_grade_id(cell: NotebookNode) -> str:
    """Return the cell's ID in nbgrader's gradebook, or "" for a cell that is not stored there."""
    is_stored = utils.is_solution(cell) or utils.is_locked(cell) or utils.is_task(cell)
    return cell.metadata.nbgrader.get("grade_id", "") if is_stored else ""


def is_test_cell(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and utils.is_grade(cell) and not utils.is_solution(cell)


def has_points(cell: NotebookNode) -> bool:
    return utils.is_grade(cell) or utils.is_task(cell)
