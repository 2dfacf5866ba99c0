"""The notebooks of format 1, as students stored them."""

import csv
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from pcacourse.lessons import SOLUTIONS_DIRECTORY
from tests.extras import get_skip_reason
from tests.support import LESSON, NOTEBOOK_NAME, run_cli

pytestmark = pytest.mark.slow
with zipfile.ZipFile(Path(__file__).parent / "format_1/notebooks.zip") as archive:
    NAMES = [n.removeprefix("solved/") for n in archive.namelist() if n.startswith("solved/")]


@pytest.fixture(scope="module")
def directory(extract_fixture):
    return extract_fixture("format_1/notebooks")


def run_notebook(path):
    """Run every cell in a Jupyter kernel, and return the statuses of the checks."""
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    checks = [cell for cell in notebook.cells if "pcacourse.check(" in cell.source]
    return {cell.outputs[-1].metadata.pca_course.status for cell in checks}


def list_supplied_code(path):
    cells = nbformat.read(path, 4).cells if path.exists() else []
    return [c.source for c in cells if c.cell_type == "code" and "nbgrader" not in c.metadata]


@pytest.mark.parametrize("name", NAMES)
def test_supplied_cells_still_run(directory, name):
    """nbval runs the current lessons, so only a notebook whose code differs has to run here."""
    path = directory / "solved" / name
    if reason := get_skip_reason(path):
        pytest.skip(reason)
    is_current = list_supplied_code(path) == list_supplied_code(SOLUTIONS_DIRECTORY / name)
    assert is_current or run_notebook(path) <= {"passed"}


@pytest.mark.parametrize(("kind", "status"), [("solved", "passed"), ("released", "not-attempted")])
def test_first_lesson_runs_in_a_jupyter_kernel(directory, kind, status):
    assert run_notebook(directory / kind / LESSON / NOTEBOOK_NAME) == {status}


@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox requires Linux")
def test_solved_notebooks_earn_every_automatic_point(directory, tmp_path):
    download = directory / "download"
    download.mkdir()
    (directory / "solved").copy(download / "ann")
    run_cli("grade", download, "--class", tmp_path)
    with (tmp_path / "grades.csv").open(encoding="utf-8") as file:
        scores = [float(row["score"]) for row in csv.DictReader(file)]
    assert scores == [12, 14, 13, 14, 13, 16, 13, 13, 14, 16, 15, 15, 14, 12, 12]
