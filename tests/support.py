"""Synthetic submissions of lesson 01, and the `grade` command as an instructor runs it."""

import csv
import json
import subprocess
import sys
import zipfile
from functools import cache

from nbformat.v4 import new_code_cell

from pcacourse._utils.notebooks import sum_points
from pcacourse.grading.synthetic import SyntheticLesson
from pcacourse.lessons import SOLUTIONS_DIRECTORY, select_lessons

LESSON, NOTEBOOK_NAME = "01-variance-and-covariance", "variance-and-covariance.ipynb"
COMMAND = [sys.executable, "-m", "pcacourse.cli"]
DIVIDES_BY_N = "def variance(x):\n    return ((x - x.mean()) ** 2).mean()"


@cache
def load_synthetic_lesson(number="01"):
    return SyntheticLesson(*select_lessons(SOLUTIONS_DIRECTORY, [number]).values())


MAX_SCORE = sum_points(load_synthetic_lesson().student_notebook)


def solve_lesson(number="01", **answers):
    """Return the solved notebook, with `answers` replaced. `variance` is worth one point."""
    return load_synthetic_lesson(number).fill_answers(
        load_synthetic_lesson(number).model_answers | answers
    )


def find_cell_index(notebook, cell_id):
    return [cell.get("id") for cell in notebook.cells].index(cell_id)


def insert_cell(notebook, source, before="variance"):
    notebook.cells.insert(find_cell_index(notebook, before), new_code_cell(source))
    return notebook


def encode_content(content):
    if isinstance(content, dict):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, encode_content(content))
    return path


def write_directory(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(encode_content(content))
    return directory


def run_cli(*arguments, status=0, **options):
    process = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert process.returncode == status, process.stdout + process.stderr
    assert "Traceback" not in process.stderr
    return process.stderr if status == 2 else process.stdout


def read_grades(directory):
    with (directory / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def get_outcome(row):
    return float(row["score"]) if row["score"] else None, row["status"]


def read_feedback(directory, student):
    (page,) = (directory / "feedback" / student).glob("*/*.html")
    return page.read_text(encoding="utf-8")
