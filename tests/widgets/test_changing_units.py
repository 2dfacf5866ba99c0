import pandas as pd
import pytest

from pcacourse.widgets.changing_units import changing_units


@pytest.fixture(scope="module")
def widget():
    """PC1 of two proportional columns is parallel to (factor, 4)."""
    table = pd.DataFrame({"a": [1, 2, 3], "b": [4, 8, 12]})
    return changing_units(table, "a", rival="b")


@pytest.mark.parametrize(
    ("factor", "expected"),
    [
        pytest.param(3, "a 0.60, b 0.80. Keep sliding.", id="unequal"),
        pytest.param(4, "a 0.71, b 0.71. They are equal", id="equal"),
    ],
)
def test_weights_follow_scale_factor(widget, set_controls, factor, expected):
    assert expected in set_controls(widget, factor=factor)
