import matplotlib as mpl
import numpy as np
import pytest
from numpy.testing import assert_allclose

from pcalib import PCA, plots
from tests.pcalib.plots.support import (
    X,
)


def test_scree_draws_ratios_of_total_variance():
    ax = plots.scree(PCA(2, standardize=True).fit(X), keep=1)
    assert_allclose([bar.get_height() for bar in ax.patches], [0.7296, 0.2285], atol=5e-5)
    assert_allclose(ax.lines[0].get_ydata(), [0.7296, 0.9581], atol=5e-5)
    assert [mpl.colors.same_color(b.get_fc(), plots.COLORS[0]) for b in ax.patches] == [True, False]
    assert [bar.get_height() for bar in plots.scree([3, 1]).patches] == [0.75, 0.25]


def test_scree_draws_long_spectrum_as_areas():
    variances = 1 / np.arange(1, 1001)
    ax = plots.scree(variances, keep=10)
    kept, rest = (area.get_paths()[0].get_extents() for area in ax.collections)
    assert not ax.patches
    assert_allclose(kept.extents, [0.5, 0, 10.5, variances[0] / variances.sum()])
    assert_allclose(rest.extents, [10.5, 0, 1000.5, variances[10] / variances.sum()])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        pytest.param(lambda: plots.scree(PCA()), "not fitted", id="unfitted"),
        pytest.param(lambda: plots.scree(X), "1-D.*got shape \\(150, 4\\)", id="matrix"),
    ],
)
def test_scree_rejects_invalid_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
