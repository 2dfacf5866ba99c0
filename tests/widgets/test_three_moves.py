import numpy as np
import pytest

from pcacourse.widgets.three_moves import three_moves


@pytest.fixture(scope="module")
def widget():
    """The target scales x by 2 and y by 0.5, after a rotation by 90°."""
    return three_moves(np.array([[0, -2], [0.5, 0]]))


@pytest.mark.parametrize(
    ("first_angle", "x_scale", "expected"),
    [
        pytest.param(0, 1.5, "Match the ellipse", id="wrong-scale"),
        pytest.param(0, 2, "Now use the first rotation", id="wrong-rotation"),
        pytest.param(90, 2, "singular values of A are 2.0 and 0.5", id="match"),
    ],
)
def test_status_names_the_incorrect_factor(widget, set_controls, first_angle, x_scale, expected):
    assert expected in set_controls(widget, first_angle=first_angle, x_scale=x_scale, y_scale=0.5)
