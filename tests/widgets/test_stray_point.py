import numpy as np
import pytest

import pcalib
from pcacourse.widgets.stray_point import stray_point
from pcalib import datasets


@pytest.fixture(scope="module")
def widget(X):
    return stray_point(X)


@pytest.fixture(scope="module")
def X():
    return datasets.penguins()[["bill_length_mm", "flipper_length_mm"]].dropna().to_numpy()


@pytest.mark.parametrize(
    ("distance", "angle", "expected"),
    [
        pytest.param(255, 90, "The goal is", id="too-near"),
        pytest.param(265, 85, "critical distance", id="critical-distance"),
        pytest.param(400, 70, "a nearer outlier", id="too-far"),
    ],
)
def test_closed_form_rotation_matches_refit(X, widget, set_controls, distance, angle, expected):
    status = set_controls(widget, distance=distance, angle=angle)
    outlier = distance * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    w = pcalib.PCA(1).fit(np.vstack([pcalib.PCA().fit_transform(X), outlier])).components_[0]
    assert f"rotated by {np.degrees(np.arctan2(abs(w[1]), abs(w[0]))):.0f}°" in status
    assert expected in status
