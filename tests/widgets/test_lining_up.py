import pytest

from pcacourse.widgets.lining_up import lining_up


@pytest.mark.parametrize(
    ("angles", "expected"),
    [
        pytest.param([75], "and C w is 38.7°. Directions found: 0 of 2.", id="no-eigenvector"),
        pytest.param([30], "6.00 times w. Directions found: 1 of 2.", id="first-eigenvector"),
        pytest.param([30, 120], "0.67 times w. Directions found: 2 of 2.", id="both-eigenvectors"),
    ],
)
def test_status_counts_visited_eigenvectors(tilted_cloud, set_controls, angles, expected):
    widget = lining_up(tilted_cloud)
    statuses = [set_controls(widget, angle=angle) for angle in angles]
    assert statuses[-1].endswith(expected)
