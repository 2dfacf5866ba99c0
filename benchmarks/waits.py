"""Benchmark the latency of lessons and commands: `python -m benchmarks.waits`."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from benchmarks.measuring import print_header, print_row
from pcacourse._utils.files import write_file_atomically
from pcacourse.grading.synthetic import SyntheticLesson
from pcacourse.lessons import SOLUTIONS_DIRECTORY, find_lessons
from pcacourse.verdict import calls_checker

COMMAND = [sys.executable, "-m", "pcacourse.cli"]
# Appended to each lesson: moves every control, then prints the largest median redraw time.
_REDRAW_BENCHMARK = """
import gc, statistics, time
from pcacourse.widgets.explorer import Explorer
redraw_times = [0.0]
for explorer in [item for item in gc.get_objects() if type(item) is Explorer]:
    for control in explorer.controls.values():
        if hasattr(control, "options"):
            trait, extremes = "index", [0, len(control.options) - 1]
        else:
            trait, extremes = "value", [getattr(control, "min", 0), getattr(control, "max", 1)]
        times = []
        for value in extremes * 3:
            start = time.perf_counter()
            setattr(control, trait, type(getattr(control, trait))(value))
            times.append(time.perf_counter() - start)
        redraw_times.append(statistics.median(times))
print(max(redraw_times))
"""


def time_lesson(lesson: SyntheticLesson, answers: dict[str, str], directory: Path) -> list[float]:
    """Return seconds for Run All, the first cell, the slowest check and redraw, and peak MB."""
    notebook = lesson.fill_answers(answers)
    notebook.cells.append(new_code_cell(_REDRAW_BENCHMARK))
    client = NotebookClient(notebook, resources={"metadata": {"path": str(directory)}})
    cell_times, check_times, peak_mb = [], [], 0.0
    with client.setup_kernel():
        kernel = psutil.Process(client.km.provisioner.pid)  # type: ignore[union-attr]
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "code":
                start = time.perf_counter()
                client.execute_cell(cell, index)
                cell_times.append(time.perf_counter() - start)
                if calls_checker(cell):
                    check_times.append(cell_times[-1])
                peak_mb = max(peak_mb, kernel.memory_info().rss / 1e6)
    redraw_seconds = float(notebook.cells[-1].outputs[-1].text)
    return [sum(cell_times[:-1]), cell_times[0], max(check_times), redraw_seconds, peak_mb]


def time_command(*arguments: object, ready_marker: bytes = b"") -> float:
    """Return the seconds until the command exits or, for a server, prints `ready_marker`."""
    start, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with psutil.Popen([*COMMAND, *map(str, arguments)], **pipes) as process:
        is_ready = any(ready_marker and ready_marker in line for line in process.stdout)
        seconds = time.perf_counter() - start
        if is_ready:
            process.terminate()
        elif ready_marker or process.wait():
            sys.exit(f"Command {arguments} failed with exit code {process.wait()}.")
    return seconds


def main(workspace: Path) -> None:
    columns = ("Run All", "first cell", "slowest check", "slowest redraw", "MB after any cell")
    print_header("A solved lesson in a Jupyter kernel, seconds", "lesson", *columns)
    for name, path in find_lessons(SOLUTIONS_DIRECTORY).items():
        lesson = SyntheticLesson(path)
        *seconds, peak_mb = time_lesson(lesson, lesson.model_answers, workspace)
        print_row(name, *(f"{value:.2f}" for value in seconds), f"{peak_mb:.0f}")
        solved_notebook = lesson.fill_answers(lesson.model_answers)
        write_file_atomically(workspace / name / path.name, json.dumps(solved_notebook))
    print_header("Commands", "command", "seconds")
    archive = workspace / "sample.zip"
    grade_arguments = ["grade", archive, "--class", workspace / "class"]
    for title, arguments, ready_marker in (
        ("--help", ["--help"], b""),
        ("start, until JupyterLab serves", ["start", workspace, "--no-browser"], b"token="),
        ("check, one lesson", ["check", min(workspace.glob("0*"))], b""),
        ("check, the whole course", ["check", workspace], b""),
        ("release --check", ["release", "--check"], b""),
        ("sample-class", ["sample-class", archive], b""),
        ("grade, the sample class", grade_arguments, b""),
        ("grade again, nothing changed", grade_arguments, b""),
        ("handout", ["handout", workspace / "handout.zip"], b""),
    ):
        print_row(title, f"{time_command(*arguments, ready_marker=ready_marker):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
