import numpy as np
import pytest

from pcacourse.widgets.sketch_budget import sketch_budget


@pytest.fixture(scope="module")
def widget():
    """Rank 20: oversampling by 10 is exact without power iterations."""
    return sketch_budget(np.random.default_rng(0).normal(size=(21, 50)))


@pytest.mark.parametrize(
    ("oversample", "expected"),
    [
        pytest.param(0, "20 matrix-vector products. Not accurate enough", id="inaccurate"),
        pytest.param(10, "0.0%. Cost: 40 matrix-vector products. No setting", id="cheapest"),
        pytest.param(
            20, "0.0%. Cost: 60 matrix-vector products. Now reduce the cost", id="wasteful"
        ),
    ],
)
def test_status_identifies_cheapest_accurate_setting(widget, set_controls, oversample, expected):
    assert expected in set_controls(widget, oversample=oversample)
