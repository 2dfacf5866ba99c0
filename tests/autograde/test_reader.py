"""Reading and analyzing arbitrary input."""

import json
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcacourse._utils.statements import split_statements
from pcacourse.autograde.outputs import extract_images, sanitize_markdown
from pcacourse.autograde.plan import plan_steps
from pcacourse.autograde.reader import NotebookReadError, read_cells
from pcacourse.autograde.repair import repair_notebook
from pcacourse.kernel.limits import DEFAULT_TIMEOUTS
from tests.autograde.harness import get_reference

TOKENS = [*"()[]'\"\\#%!@;:=\n\t\0\ud800 ", "def variance(x):", "'''", "await x", "%%time", "else"]
SOURCES = st.lists(st.sampled_from(TOKENS), max_size=20).map("".join)
JSON_VALUES = st.recursive(
    st.none() | st.integers() | SOURCES,
    lambda values: st.lists(values) | st.dictionaries(st.sampled_from(["data", "a"]), values),
    max_leaves=4,
)
CELLS = st.fixed_dictionaries(
    {
        "cell_type": st.sampled_from(["code", "markdown", "raw"]),
        "source": SOURCES,
        "id": st.sampled_from(["", "variance", "check-variance"]),
    },
    optional={"outputs": JSON_VALUES, "attachments": JSON_VALUES, "metadata": JSON_VALUES},
)


@pytest.mark.slow
@given(st.lists(CELLS, max_size=4))
def test_any_notebook_is_refused_or_has_every_test_planned(cells):
    reference = get_reference("01")
    with suppress(NotebookReadError):
        repaired = repair_notebook(read_cells(json.dumps({"cells": cells}).encode()), reference)
        steps = plan_steps(repaired.cells, reference, DEFAULT_TIMEOUTS)
        tests = {step.cell for step in steps if not step.statement}
        assert len(tests) == len(reference.answers_by_test)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(b"", "is empty", id="empty"),
        pytest.param(b"%PDF-1.7", "is not a notebook", id="PDF"),
        pytest.param(b'{"cells": [1]}', "is not a notebook", id="other JSON"),
        pytest.param(b'{"cells": [{"cell_', "cut short", id="truncated"),
        pytest.param(b'{"cells":' + b"[" * 10**6, "damaged", id="deeply nested"),
    ],
)
def test_unreadable_file_is_refused(data, message):
    with pytest.raises(NotebookReadError, match=message):
        read_cells(data)


def test_byte_order_mark_and_line_endings_are_removed():
    cells = [{"cell_type": "code", "source": ["a\r\n", "b\r"]}]
    assert read_cells(json.dumps({"cells": cells}).encode("utf-8-sig"))[0].source == "a\nb\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param("a = 1\n\n# b\nb = 2", {1: "a = 1", 4: "b = 2"}, id="comment"),
        pytest.param("f(\n1\n)\nb", {1: "f(\n1\n)", 4: "b"}, id="brackets"),
        pytest.param("a = '''\nb\n'''\nc", {1: "a = '''\nb\n'''", 4: "c"}, id="string"),
        pytest.param("a = \\\nb\nc", {1: "a = \\\nb", 3: "c"}, id="backslash"),
        pytest.param("if a: b\nelse: c\nd", {1: "if a: b\nelse: c", 3: "d"}, id="else"),
        pytest.param("@a\nclass B: ...\nc", {1: "@a\nclass B: ...", 3: "c"}, id="decorator"),
        pytest.param("f(1\nb = 2", {1: "f(1", 2: "b = 2"}, id="unclosed bracket"),
        pytest.param("!echo (\nb", {1: "!echo (", 2: "b"}, id="shell"),
        pytest.param("%%time\na\nb", {2: "a", 3: "b"}, id="%%time"),
        pytest.param("%%bash\na\nb", {1: "%%bash\na\nb"}, id="%%bash"),
        pytest.param("f'{';'.join(a)}'", {1: "f'{';'.join(a)}'"}, id="nested quotes"),
    ],
)
def test_split_statements_finds_the_boundaries(source, expected):
    assert {s.line_number: s.source for s in split_statements(source)} == expected


@pytest.mark.parametrize("unit", ["ACGT", "a+", "(", "'\\", " ", "![", "<img ", "lambda:a,"])
def test_long_text_is_analyzed_quickly(unit):
    source, start = f"seq = {unit * (100_000 // len(unit))}", time.process_time()
    assert [statement.names.bound for statement in split_statements(source)] == [{"seq"}]
    assert sanitize_markdown(extract_images(source, None)[0]).startswith("seq")
    assert time.process_time() - start < 1  # A quadratic analysis takes minutes.
