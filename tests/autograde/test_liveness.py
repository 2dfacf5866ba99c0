"""Which earlier values a cell can read."""

import pytest

from pcacourse._utils.statements import split_statements
from pcacourse.autograde.liveness import find_live_names


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param("k = 1\ny = k + x", "x", id="assignment"),
        pytest.param("k = k + 1", "k", id="read before assignment"),
        pytest.param("for k in x:\n    a = k\n    f(a)", "f x", id="loop"),
        pytest.param(
            "for k in x:\n    f(a)\n    a = k", "a f x", id="read before loop's assignment"
        ),
        pytest.param("for k in k:\n    pass", "k", id="loop over its own variable"),
        pytest.param("for k in x:\n    a += k", "a x", id="augmented assignment"),
        pytest.param("for k in x:\n    pass\nf(k)", "f k x", id="loop that may not run"),
        pytest.param("y = [f(k) for k in x], k", "f k x", id="read after comprehension"),
        pytest.param("y = {k: f(k) for k in x}", "f x", id="comprehension"),
        pytest.param("for k in x:\n    if k:\n        a = 1\n    f(a)", "a f x", id="branch"),
        pytest.param("with f() as k:\n    g(k)", "f g", id="context manager"),
    ],
)
def test_live_names_are_those_read_before_they_are_bound(source, expected):
    assert find_live_names(list(split_statements(source)), set()) == set(expected.split())
