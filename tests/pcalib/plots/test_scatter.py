import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pcalib import plots
from tests.pcalib.plots.support import (
    SPECIES,
    X,
    get_arrow_tips,
    get_legend_labels,
    get_visible_label_boxes,
)


def test_cloud_ellipse_contains_95_percent_of_normal_samples():
    points = np.random.default_rng(0).normal(size=(20_000, 2)) @ [[3, 2], [0, 0.5]] + 7
    ax = plots.cloud(points, ellipses=True)
    in_ellipse_units = ax.patches[0].get_patch_transform().inverted().transform(points)
    assert np.mean(np.hypot(*in_ellipse_units.T) < 1) == pytest.approx(0.95, abs=0.005)


def test_cloud_draws_samples_with_missing_group():
    ax = plots.cloud(np.eye(3, 2), pd.Series(["b", None, "a"], index=[7, 8, 9]))
    assert get_legend_labels(ax.get_legend()) == ["a", "b", "missing"]
    assert ax.collections[2].get_offsets().tolist() == [[0, 1]]


def test_cloud_legend_includes_group_with_leading_underscore():
    assert get_legend_labels(plots.cloud(np.eye(2), ["_a", "b"]).get_legend()) == ["_a", "b"]


def test_arrows_start_at_origin_and_extend_view_limits():
    ax = plots.arrows([30, -40], "far", origin=(1, 2), ax=plots.cloud(np.eye(2)))
    assert ax.collections[-1].get_offsets().tolist() == [[1, 2]]
    assert get_arrow_tips(ax).loc["far"].tolist() == [30, -40]
    assert "far" in get_visible_label_boxes(ax) and ax.viewLim.contains(31, -38)


def test_scatter_matrix_draws_each_column_pair():
    grid = plots.scatter_matrix(X, SPECIES)
    assert (grid[3, 0].get_xlabel(), grid[3, 0].get_ylabel()) == ("sepal_length", "petal_width")
    assert_allclose(grid[3, 0].collections[0].get_offsets(), X.iloc[:50, [0, 3]])
    assert sum(bar.get_height() for bar in grid[1, 1].patches) == 150
    assert get_legend_labels(grid[0, 0].figure.legends[0]) == list(SPECIES.unique())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        pytest.param(lambda: plots.cloud(X), "X must have 2 column", id="cloud"),
        pytest.param(lambda: plots.arrows([1, 2, 3]), "directions must have 2 column", id="arrows"),
        pytest.param(lambda: plots.scatter_matrix(np.eye(11)), "2 to 10", id="scatter_matrix"),
    ],
)
def test_scatter_plots_reject_wrong_column_count(call, message):
    with pytest.raises(ValueError, match=message):
        call()
