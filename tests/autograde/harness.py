"""Grades synthetic notebooks with one launcher for the whole test run."""

import atexit
import copy
import sys
import tempfile
from functools import cache
from pathlib import Path

from nbformat.v4 import new_code_cell

from pcacourse.autograde.reader import read_cells
from pcacourse.autograde.reference import ReferenceNotebook
from pcacourse.autograde.score import grade_notebook
from pcacourse.kernel.launcher import SandboxLauncher, SubprocessLauncher
from pcacourse.kernel.limits import DEFAULT_TIMEOUTS, Timeouts
from pcacourse.lessons import SOLUTIONS_DIRECTORY, select_lessons
from tests.support import (
    encode_content,
    find_cell_index,
    load_synthetic_lesson,
    solve_lesson,
    write_directory,
)

SHORT_TIMEOUTS = Timeouts(call=0.3, statement=0.3, grace=0.3)
ANSWERS = load_synthetic_lesson().model_answers
VARIANCE = "((x - x.mean()) ** 2).sum() / (len(x) - 1)"


@cache
def get_launcher():
    is_linux = sys.platform == "linux"
    launcher = SandboxLauncher([SOLUTIONS_DIRECTORY]) if is_linux else SubprocessLauncher()
    atexit.register(launcher.__exit__)
    launcher.preload(get_reference("01").modules)
    return launcher


@cache
def get_reference(number):
    return ReferenceNotebook(*select_lessons(SOLUTIONS_DIRECTORY, [number]).values())


def grade(notebook, reference=None, *, files=None, timeouts=DEFAULT_TIMEOUTS, launcher=None):
    cells, reference = read_cells(encode_content(notebook)), reference or get_reference("01")
    with tempfile.TemporaryDirectory() as name:
        directory = write_directory(Path(name), files or {})
        return grade_notebook(cells, reference, launcher or get_launcher(), directory, timeouts)


def get_score(result):
    return sum(exercise.points or 0 for exercise in result.exercise_results.values())


def get_cell(notebook, cell_id):
    return notebook.cells[find_cell_index(notebook, cell_id)]


def solve_with_body(body):
    return solve_lesson(variance=f"def variance(x):\n    {body}")


def edit_cell(notebook, cell_id, **fields):
    get_cell(notebook, cell_id).update(fields)
    return notebook


def copy_cell(notebook, cell_id, offset, **fields):
    """Insert a copy of a cell, with its metadata, `offset` cells after its index."""
    duplicate = copy.deepcopy(get_cell(notebook, cell_id))
    duplicate.update(id="copy", **fields)
    notebook.cells.insert(find_cell_index(notebook, cell_id) + offset, duplicate)
    return notebook


def append_cell(notebook, source):
    notebook.cells.append(new_code_cell(source))
    return notebook


def strip_metadata(notebook):
    notebook.metadata = {}
    for cell in notebook.cells:
        cell.metadata = {}
        cell.pop("id", None)
    return notebook
