import pytest
from sklearn.datasets import make_circles

from pcacourse.widgets.kernel_reach import kernel_reach


@pytest.fixture(scope="module")
def widget():
    X, labels = make_circles(60, factor=0.3, random_state=0)
    return kernel_reach(X, labels == 0)


@pytest.mark.parametrize(
    ("gamma", "expected"),
    [
        pytest.param(0.01, "Try another gamma", id="nearly-linear"),
        pytest.param(5, "100% of the points correctly. PC1 alone", id="separating"),
    ],
)
def test_ring_separation_depends_on_gamma(widget, set_controls, gamma, expected):
    assert expected in set_controls(widget, gamma=gamma)
