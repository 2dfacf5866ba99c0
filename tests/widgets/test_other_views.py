from itertools import combinations

import numpy as np
import pytest
from sklearn.decomposition import PCA

from pcacourse.widgets.other_views import other_views
from pcalib import datasets


@pytest.fixture(scope="module")
def widget():
    pixels, digits = datasets.digits()
    mask = np.isin(digits, [5, 8])
    return other_views(PCA(10).fit_transform(pixels)[mask], digits[mask])


@pytest.mark.parametrize(
    ("y_component", "expected"),
    [
        pytest.param(2, "The goal is 95%.", id="overlapping"),
        pytest.param(5, "These components separate the classes.", id="separated"),
    ],
)
def test_status_reports_class_separation(widget, set_controls, y_component, expected):
    assert set_controls(widget, x_component=4, y_component=y_component) == expected


def test_every_separating_pair_includes_pc5(widget):
    pairs = [
        pair
        for pair in combinations(range(1, 11), 2)
        if "separate the classes" in widget.update(*pair)
    ]
    assert pairs
    assert all(5 in pair for pair in pairs)
