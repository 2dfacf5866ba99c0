"""`pca-course grade` beside stock nbgrader, as Markdown: `python -m benchmarks.grading`.

Both sides start as commands, on the same distinct synthetic submissions. `grade` starts without a
class directory; for stock nbgrader, one is created and released beforehand, untimed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from benchmarks.measuring import print_header, print_row
from pcacourse._utils.files import write_file_atomically
from pcacourse.grading.course_directory import CourseDirectory
from pcacourse.grading.pipeline import release_class
from pcacourse.grading.synthetic import SyntheticLesson
from pcacourse.lessons import CONTENTS_NOTEBOOK, SOLUTIONS_DIRECTORY, select_lessons

BIN_DIRECTORY = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # Without bytecode, stock takes twice as long.
Scores = dict[str, float]


def write_submissions(root: Path, source: Path, class_size: int) -> None:
    lesson = SyntheticLesson(source)
    for student in (f"synthetic{number:03}" for number in range(class_size)):
        path = root / "submitted" / student / source.parent.name / source.name
        write_file_atomically(path, json.dumps(lesson.generate_submission(student)))


def measure_command(root: Path, program: str, *arguments: str) -> tuple[float, float]:
    """Return seconds, and the peak MB of all processes, in which shared pages count repeatedly."""
    start, peak, null = time.perf_counter(), 0.0, subprocess.DEVNULL
    command = [BIN_DIRECTORY / program, *arguments]
    with psutil.Popen(command, cwd=root, env=ENVIRONMENT, stdout=null, stderr=null) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                processes = [process, *process.children(recursive=True)]
                peak = max(peak, sum(p.memory_info().rss for p in processes) / 1e6)
            time.sleep(0.1)
        if process.wait():
            sys.exit(f"{program} {' '.join(arguments)} failed")
    return time.perf_counter() - start, peak


def run_grade(root: Path, source: Path, class_size: int) -> tuple[float, float, Scores]:
    write_submissions(root, source, class_size)
    seconds, memory = measure_command(root, "pca-course", "grade", "submitted", "--class", "class")
    with (root / "class/grades.csv").open(encoding="utf-8") as file:
        return seconds, memory, {r["student"]: float(r["score"]) for r in csv.DictReader(file)}


def run_stock_nbgrader(root: Path, source: Path, class_size: int) -> tuple[float, Scores]:
    write_submissions(root, source, class_size)
    course, lesson = CourseDirectory(root), source.parent.name
    for path in (source, SOLUTIONS_DIRECTORY / CONTENTS_NOTEBOOK):
        write_file_atomically(
            course.source / path.relative_to(SOLUTIONS_DIRECTORY), path.read_bytes()
        )
    release_class(course)
    steps = ("autograde", "generate_feedback")
    seconds = sum(measure_command(root, "nbgrader", step, lesson)[0] for step in steps)
    with Gradebook(f"sqlite:///{course.gradebook_path}") as gradebook:
        return seconds, {s.student_id: s.score for s in gradebook.assignment_submissions(lesson)}


def compare_graders(source: Path, class_size: int, *, with_stock: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        seconds, memory, scores = run_grade(Path(scratch, "grade"), source, class_size)
        cells = [f"{seconds:.1f}", f"{seconds / class_size:.3f}", f"{memory:.0f}"]
        if with_stock:
            stock_seconds, stock_scores = run_stock_nbgrader(
                Path(scratch, "stock"), source, class_size
            )
            agreement = "yes" if scores == stock_scores else "NO"
            cells += [f"{stock_seconds:.1f}", f"{stock_seconds / seconds:.1f}", agreement]
    print_row(source.parent.name, class_size, *cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*")
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 48])
    parser.add_argument("--stock-up-to", type=int, default=48, help="stock takes hours on them all")
    options = parser.parse_args()
    titles = ("seconds", "each", "peak MB", "stock seconds", "ratio", "same scores")
    print_header("Grading", "lesson", "submissions", *titles)
    for path in select_lessons(SOLUTIONS_DIRECTORY, options.lessons).values():
        for size in options.sizes:
            compare_graders(path, size, with_stock=size <= options.stock_up_to)
