import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pcacourse.widgets.separating_line import separating_line
from pcalib import datasets


@pytest.mark.parametrize(
    ("offset", "expected"),
    [
        pytest.param(0, "No line does much better", id="lda-direction"),
        pytest.param(90, "Keep rotating", id="orthogonal"),
    ],
)
def test_optimal_angle_is_lda_direction(set_controls, offset, expected):
    rates = datasets.yield_curve()[["r3", "r120"]]
    inverted = (rates["r3"] > rates["r120"]).to_numpy()
    widget = separating_line(rates, inverted, ("normal", "inverted"))
    assert "Keep rotating" in widget.status.value
    x, y = LinearDiscriminantAnalysis().fit(rates, inverted).coef_[0]
    angle = round(np.degrees(np.arctan2(y, x)) + offset) % 180
    assert expected in set_controls(widget, angle=angle)
