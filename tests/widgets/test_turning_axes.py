import numpy as np
import pandas as pd
import pytest

from pcacourse.widgets.turning_axes import turning_axes


@pytest.fixture(scope="module")
def widget():
    """Each feature lies on one of two axes, at 30° and 120°."""
    cos, sin = np.cos(np.radians(30)), np.sin(np.radians(30))
    return turning_axes(pd.DataFrame([[cos, sin], [-sin, cos]], ["a", "b"]))


@pytest.mark.parametrize(
    ("angle", "expected"),
    [
        pytest.param(30, "0.500. This is near the maximum.", id="maximum"),
        pytest.param(75, "0.000. Try another angle.", id="minimum"),
    ],
)
def test_status_reports_varimax_criterion(widget, set_controls, angle, expected):
    assert set_controls(widget, angle=angle).endswith(f"total 2.00. Varimax criterion: {expected}")
