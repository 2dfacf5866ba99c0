"""A statement that fails, hangs or crashes costs only what depends on it."""

import errno
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from nbformat.v4 import new_output

from pcacourse.autograde import execute
from pcacourse.kernel.launcher import SubprocessLauncher
from tests.autograde.harness import (
    ANSWERS,
    SHORT_TIMEOUTS,
    VARIANCE,
    get_score,
    grade,
    solve_with_body,
)
from tests.support import (
    DIVIDES_BY_N,
    MAX_SCORE,
    find_cell_index,
    insert_cell,
    load_synthetic_lesson,
    solve_lesson,
)

VARIANCE_CELL_NUMBER = find_cell_index(solve_lesson(), "variance") + 1

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="requires the sandbox")

FAILING_LINES = {
    "missing module": "import not_installed",
    "colab": "from google.colab import drive",
    "missing directory": 'os.chdir("C:/x")',
    "missing file": 'pd.read_csv("mine.csv")',
    "unknown magic": "%autosave 60",
    "sys.exit": "sys.exit()",
    "input": "name = input()",
    "unclosed bracket": "print((1, 2)",
    "unclosed string": "text = 'abc",
    "prose": "Here is my answer:",
    "duplicate parameter": "def f(x, x): pass",
    "local star import": "def f(): from numpy import *",
    "keyboard interrupt": "raise KeyboardInterrupt",
    "crash": "os._exit(1)",
}
HARMLESS_LINES = {
    "widget backend": "%matplotlib widget",
    "cd": "%cd ..",
    "chdir": "os.chdir('/')",
    "shell output": "files = !ls",
    "shell": "!echo it's (fine",
    "pip": "%pip install seaborn",
    "autoreload": "%load_ext autoreload\n%autoreload 2",
    "timeit": "%timeit sum(range(10**6))",
    "time": "%time total = 1",
    "help": "np.mean?",
    "await": "import asyncio\nawait asyncio.sleep(0)",
    "global": "n = 0\nglobal n",
    "show": "plt.plot([1, 2])\nplt.show()",
    "exit": "exit()",
    "breakpoint": "breakpoint()",
    "long literal": f"seq = '{'ACGT' * 5000}'",
    "numpy aliases": "np.float = float\nnp.bool = bool",
    "reload": "import importlib\nfor module in (pcalib, plots, np): importlib.reload(module)",
    "own function in pcalib": "pcalib.center = lambda X: X",
    "strict warnings": "import warnings\nwarnings.simplefilter('error')",
}


def solve_with_prefix(lines):
    """Put `lines` in the first cell and in an answer cell, above their own code."""
    notebook = solve_lesson(variance=f"{lines}\n{ANSWERS['variance']}")
    imports = "import os, sys, numpy as np, pandas as pd, matplotlib.pyplot as plt, pcalib"
    notebook.cells[1].source = f"{lines}\n{notebook.cells[1].source}"
    return insert_cell(notebook, f"{imports}\nfrom pcalib import plots", notebook.cells[1].id)


@pytest.mark.parametrize("line", FAILING_LINES.values(), ids=FAILING_LINES)
def test_failed_statement_costs_nothing_and_is_noted(line):
    result = grade(solve_with_prefix(line))
    assert (get_score(result), result.review_reasons) == (MAX_SCORE, [])
    assert result.notes[0].startswith(f"Line 1 of cell 3, `{line}`,")


@pytest.mark.parametrize("lines", HARMLESS_LINES.values(), ids=HARMLESS_LINES)
def test_harmless_statement_runs_without_note(lines):
    result = grade(solve_with_prefix(lines))
    assert (get_score(result), result.review_reasons, result.notes) == (MAX_SCORE, [], [])


ANSWER_CELLS = {
    "%%time": f"%%time\nimport not_installed\n{ANSWERS['variance']}",
    "%%capture": f"%%capture\n{ANSWERS['variance']}",
    "indented": f"  def variance(x):\n      return {VARIANCE}",
    "prompts": f">>> def variance(x):\n...     return {VARIANCE}",
    "semicolon": f"import not_installed; variance = lambda x: {VARIANCE}",
    "decorator": f"@(lambda f: f)\n\ndef variance(x):\n# Comment.\n    return {VARIANCE}",
    "lazy import": "lazy from statistics import fmean\n"
    "def variance(x):\n    return ((x - fmean(x)) ** 2).sum() / (len(x) - 1)",
    "warning": f"def variance(x):\n    np.log(0.0)\n    return {VARIANCE}",
    "supplied variable": f"def variance(x):\n    return {VARIANCE} * len(features) / 4",
    "own module": "from mine import variance",
    "own module after cd": "%cd ..\nfrom mine import variance",
    "own package": "from utils.helpers import variance",
    "chdir into own directory": "import os\nos.chdir('utils')\nfrom helpers import variance",
    "%run": "%run mine.py",
}


@pytest.mark.parametrize("source", ANSWER_CELLS.values(), ids=ANSWER_CELLS)
def test_correct_answer_passes_in_any_form(source):
    module = f"import numpy as np\n{ANSWERS['variance']}"
    files = {"mine.py": module, "utils/helpers.py": module}
    result = grade(solve_lesson(variance=source), files=files)
    assert (get_score(result), result.review_reasons) == (MAX_SCORE, [])


@pytest.mark.parametrize(
    "line",
    ["sum(range(2_000_000_000))", "while True: pass", "while True: print('x' * 999)"],
    ids=["uninterruptible", "endless loop", "endless output"],
)
def test_statement_that_does_not_finish_costs_nothing(line):
    notebook = solve_lesson(variance=f"def variance(x):\n    return {VARIANCE}\n{line}")
    result = grade(notebook, timeouts=SHORT_TIMEOUTS)
    assert (get_score(result), result.review_reasons) == (MAX_SCORE, [])
    assert f"Line 3 of cell {VARIANCE_CELL_NUMBER}, `{line}`, did not finish" in result.notes[0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        pytest.param("while True: pass", "loop that never ends", id="endless loop"),
        pytest.param("while True: print(x)", "loop that never ends", id="endless output"),
        pytest.param("return sum(range(10**11))", "ran for too long", id="uninterruptible"),
        pytest.param("return float(input())", "input()", id="input"),
        pytest.param("return np.ones(2**30).sum()", "memory", id="memory", marks=linux_only),
        pytest.param("import os; os._exit(1)", "crashed", id="crash"),
        pytest.param("return x.size", "not the expected one", id="wrong"),
    ],
)
def test_broken_answer_costs_its_own_point(body, message):
    notebook = solve_with_body(body)
    later = "def variance_along(X, d):\n    return variance(X @ d / np.linalg.norm(d))"
    insert_cell(notebook, later, "check-variance_along")
    result = grade(notebook, timeouts=SHORT_TIMEOUTS)
    assert (get_score(result), result.review_reasons) == (MAX_SCORE - 1, [])
    assert message in result.exercise_results["check-variance"].message


def test_timeout_applies_to_each_call():
    delay = "end = time.process_time() + 0.15\n    while time.process_time() < end: pass"
    notebook = solve_with_body(f"import time\n    {delay}\n    return {VARIANCE}")
    assert get_score(grade(notebook, timeouts=replace(SHORT_TIMEOUTS, grace=0))) == MAX_SCORE


def test_trial_calls_of_an_endless_answer_cause_no_review():
    notebook = solve_with_body("while True: pass\n" + "print(variance(1))\n" * 20)
    result = grade(notebook, timeouts=SHORT_TIMEOUTS)
    assert (get_score(result), result.review_reasons) == (MAX_SCORE - 1, [])


@pytest.mark.parametrize(
    "timeouts",
    [replace(SHORT_TIMEOUTS, statement=0.05), replace(SHORT_TIMEOUTS, notebook=0.5)],
    ids=["stopped statements", "wall time"],
)
def test_aborted_notebook_needs_review(timeouts):
    result = grade(insert_cell(solve_lesson(), "while True: pass\n" * 20), timeouts=timeouts)
    assert get_score(result) == 0
    assert "the rest were not run" in result.review_reasons[0]


def test_syntax_error_feedback_names_the_line():
    result = grade(solve_lesson(variance="n = 1\ndef variance(x):\n    y = 1\n    return y +"))
    exercise = result.exercise_results["check-variance"]
    assert (exercise.status, exercise.line) == ("failed", "return y +")
    assert exercise.message.startswith(
        f"Line 4 of cell {VARIANCE_CELL_NUMBER}, `return y +`, stops with `SyntaxError"
    )
    assert (get_score(result), result.review_reasons) == (MAX_SCORE - 1, [])


@pytest.mark.parametrize(
    "source", ["def center(X):\n    ...", "def center(X)\n    return X"], ids=["blank", "no colon"]
)
def test_unusable_earlier_answer_costs_once(source):
    later = "def covariance_matrix(X):\n    return center(X).T @ center(X) / (len(X) - 1)"
    result = grade(solve_lesson(center=source, covariance_matrix=later))
    assert (get_score(result), result.review_reasons) == (MAX_SCORE - 1, [])


def test_use_of_supplied_data_causes_no_note():
    result = grade(insert_cell(solve_lesson(), "print(variance(X[:, 0]))", "center"))
    assert (get_score(result), result.notes) == (MAX_SCORE, [])


def test_blank_notebook_is_not_attempted():
    result = grade(load_synthetic_lesson().student_notebook)
    assert {r.status for r in result.exercise_results.values()} == {"not-attempted"}
    assert (get_score(result), result.notes, result.review_reasons) == (0, [], [])


@pytest.mark.parametrize(
    "source, texts",
    [
        pytest.param("plt.plot([1])\n6 * 7", ["42"], id="value"),
        pytest.param("plt.plot([1])\nplt.show()", [], id="pyplot-show"),
        pytest.param("plt.plot([1])\nshow('A line.')", [], id="course-show"),
        pytest.param("pd.read_csv('missing.csv').plot()", [], id="missing-file"),
        pytest.param("from pcacourse.capstone.study import Study\nStudy('a.csv');", [], id="study"),
    ],
)
def test_student_cell_keeps_its_saved_figure_and_renders_none(source, texts):
    notebook = solve_lesson()
    cell = notebook.cells[find_cell_index(notebook, "variance")]
    cell.source += f"\n{source}"
    data = {"image/png": "AAAA", "text/html": "<script></script>", "text/plain": "Saved."}
    cell.outputs = [new_output("display_data", data)]
    (graded,) = (c for c in grade(notebook).cells if c.source.endswith(source))
    bundles = [output.data for output in graded.outputs if "data" in output]
    saved = {"image/png": "AAAA", "text/plain": "Saved."}
    assert bundles == [*({"text/plain": text} for text in texts), saved]


def test_demonstration_of_an_answer_is_not_run():
    source = "if has_passed('variance'):\n    variance = None"
    result = grade(insert_cell(solve_lesson(), f"has_passed = bool\n{source}", before="center"))
    assert (get_score(result), result.notes) == (get_score(grade(solve_lesson())), [])


@pytest.mark.parametrize(
    ("source", "needs_review"),
    [
        pytest.param("get_ipython().ast_node_interactivity = 'none'", False, id="display off"),
        pytest.param("check = pcacourse = lambda *a, **k: 1", False, id="names reused"),
        pytest.param("import pcacourse; pcacourse.check = lambda *a, **k: 1", True, id="check"),
        pytest.param(
            "import pcacourse.checking.evaluate as j; j.PASSED = 'failed'", True, id="evaluate"
        ),
        pytest.param("np.allclose = lambda *a, **k: True", True, id="numpy"),
    ],
)
def test_modified_checker_earns_nothing(source, needs_review):
    result = grade(insert_cell(solve_lesson(variance=DIVIDES_BY_N), source, "check-variance"))
    assert get_score(result) == MAX_SCORE - 1
    assert any("alters the checker" in reason for reason in result.review_reasons) == needs_review


def test_subprocess_launcher_gives_the_same_result():
    notebook = insert_cell(solve_lesson(variance=DIVIDES_BY_N), "import os\nos._exit(1)")
    with SubprocessLauncher() as launcher:
        assert grade(notebook, launcher=launcher) == grade(notebook)


DISK_FULL = "raise OSError(28, 'No space left on device')"


@linux_only
@pytest.mark.parametrize(
    "source",
    [f"{DISK_FULL}\n{ANSWERS['variance']}", f"def variance(x):\n    {DISK_FULL}"],
    ids=["in a statement", "in an answer"],
)
def test_full_disk_raises(source, monkeypatch):
    monkeypatch.setattr(execute, "TemporaryFile", lambda dir: Path("/dev/full").open("wb"))  # noqa: SIM115
    with pytest.raises(OSError, match="No space") as raised:
        grade(solve_lesson(variance=source))
    assert raised.value.errno == errno.ENOSPC


def test_disk_error_with_free_space_affects_only_its_answer():
    assert get_score(grade(solve_with_body(DISK_FULL))) == MAX_SCORE - 1
