"""The traceback that JupyterLab displays, from a real kernel."""

import re

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

pytestmark = pytest.mark.slow

ANSI_COLOR = re.compile(r"\x1b\[[\d;]*m")
# Each failing cell, and a line of source that its traceback must show.
CASES = {
    "function": ("def divide(x):\n    return x / 0\n\ndivide(1)", "return x / 0"),
    "library": ("import json\njson.loads('{')", "json.loads('{')"),
    "chained": ("try:\n    {}[1]\nexcept KeyError:\n    raise ValueError(2)", "except KeyError:"),
    "syntax": ("def center(X)\n    return X", "def center(X)"),
}


@pytest.fixture(scope="module")
def tracebacks():
    notebook = new_notebook(cells=[new_code_cell(source) for source, _ in CASES.values()])
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute()
    texts = ["\n".join(cell.outputs[-1].traceback) for cell in notebook.cells]
    return dict(zip(CASES, texts, strict=True))


@pytest.mark.parametrize("case", CASES)
def test_traceback_shows_source_without_escaped_color_codes(tracebacks, case):
    displayed = ANSI_COLOR.sub("", tracebacks[case])
    assert "^[" not in displayed
    assert CASES[case][1] in displayed
