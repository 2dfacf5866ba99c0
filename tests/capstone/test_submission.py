"""Grading of a synthetic capstone submission whose data file is missing."""

import base64
import io
import re
import sys

import nbformat
import pytest
from nbformat.v4 import new_output
from PIL import Image

from pcacourse.grading.course_directory import CourseDirectory
from pcacourse.grading.pipeline import GradeOptions, grade_class
from pcacourse.kernel.launcher import SandboxLauncher
from pcacourse.lessons import SOLUTIONS_DIRECTORY, select_lessons
from tests.grading.small_course import SharedLauncher
from tests.support import find_cell_index, get_outcome, read_grades, solve_lesson, write_zip

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox requires Linux"),
]

CELL_IDS = ["capstone-prepare", "capstone-choose-k", "capstone-interpret", "capstone-stability"]
AUTOMATIC_POINTS = 18
SUBMISSIONS = {"missing-file": '"lakes.csv"', "bundled-table": "None"}


def get_cell(notebook, cell_id):
    return notebook.cells[find_cell_index(notebook, cell_id)]


def read_model_code():
    """Map each capstone cell to its code block in the model report."""
    (path,) = select_lessons(SOLUTIONS_DIRECTORY, ["15"]).values()
    report = get_cell(nbformat.read(path, 4), "capstone_report").source
    return dict(zip(CELL_IDS, re.findall(r"```python\n(.*?)\n```", report, re.S), strict=True))


def encode_image(cell_id):
    """Return a base64 PNG that is different for each cell."""
    buffer = io.BytesIO()
    Image.new("L", (8, 8), CELL_IDS.index(cell_id)).save(buffer, "png")
    return base64.b64encode(buffer.getvalue()).decode()


def create_submission(file_expression):
    notebook = solve_lesson("15")
    (cell,) = [c for c in notebook.cells if c.cell_type == "code" and "my_file = None" in c.source]
    cell.source = cell.source.replace("my_file = None", f"my_file = {file_expression}")
    for cell_id, source in read_model_code().items():
        get_cell(notebook, cell_id).source = source
        get_cell(notebook, cell_id).outputs = [
            new_output("stream", text=f"saved result of {cell_id}"),
            new_output("display_data", {"image/png": encode_image(cell_id)}),
        ]
    return notebook


@pytest.fixture(scope="module")
def class_directory(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    files = {f"{name}/a.ipynb": create_submission(file) for name, file in SUBMISSIONS.items()}
    options = GradeOptions(write_zip(root / "a.zip", files))
    with SandboxLauncher([]) as launcher:
        grade_class(CourseDirectory(root), SharedLauncher(launcher), options)
    return root


def read_autograded_cells(class_directory, student):
    (path,) = (class_directory / "autograded" / student).glob("*/*.ipynb")
    return {cell.source: cell for cell in nbformat.read(path, 4).cells}


def test_submissions_earn_automatic_points_without_review(class_directory):
    outcomes = list(map(get_outcome, read_grades(class_directory).values()))
    assert outcomes == [(AUTOMATIC_POINTS, "awaiting-marks")] * len(SUBMISSIONS)


@pytest.mark.parametrize("student", SUBMISSIONS)
@pytest.mark.parametrize("cell_id", CELL_IDS)
def test_marker_sees_code_and_saved_figure(class_directory, student, cell_id):
    cell = read_autograded_cells(class_directory, student)[read_model_code()[cell_id]]
    images = [o.data["image/png"] for o in cell.outputs if "image/png" in o.get("data", ())]
    assert images == [encode_image(cell_id)]


@pytest.mark.parametrize("cell_id", CELL_IDS)
def test_marker_sees_saved_text_if_file_is_missing(class_directory, cell_id):
    cell = read_autograded_cells(class_directory, "missing-file")[read_model_code()[cell_id]]
    assert cell.outputs[0].text == f"saved result of {cell_id}"


@pytest.mark.parametrize("cell_id", CELL_IDS)
def test_model_code_runs_on_the_bundled_table(class_directory, cell_id):
    cell = read_autograded_cells(class_directory, "bundled-table")[read_model_code()[cell_id]]
    assert {output.output_type for output in cell.outputs} == {"stream", "display_data"}
