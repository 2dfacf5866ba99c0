import numpy as np
import pytest

from pcacourse.widgets.geometry import make_unit_vector


@pytest.mark.parametrize(
    ("degrees", "expected"),
    [
        pytest.param(60, [0.5, 0.75**0.5], id="scalar"),
        pytest.param([0, 90, 180], [[1.0, 0], [0, 1], [-1, 0]], id="array"),
    ],
)
def test_make_unit_vector_returns_one_row_per_angle(degrees, expected):
    np.testing.assert_allclose(make_unit_vector(degrees), expected, atol=1e-15, strict=True)
