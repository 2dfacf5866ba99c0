import numpy as np
import pytest

from pcacourse.widgets.returning_neighbors import returning_neighbors


@pytest.fixture(scope="module")
def widget():
    """The ten words nearest to w0 in components 1 and 2 are the farthest once 3 is added."""
    scores = np.zeros((21, 256))
    scores[:, 0] = np.arange(21) / 100
    scores[1:11, 2] = 1
    return returning_neighbors(scores, [f"w{index}" for index in range(21)], ["w0"])


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        pytest.param(2, "0 of 10. The goal is 8.", id="too-few"),
        pytest.param(4, "10 of 10. No smaller k here reaches the goal.", id="minimum"),
        pytest.param(8, "10 of 10. A smaller k will do.", id="too-many"),
    ],
)
def test_status_counts_preserved_neighbors(widget, set_controls, k, expected):
    assert set_controls(widget, k=k) == f"True neighbors of w0 found: {expected}"
