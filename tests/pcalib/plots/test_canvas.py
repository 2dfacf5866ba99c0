import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text

from pcalib import PCA, plots
from tests.pcalib.plots.support import (
    X,
)

SPECIAL_NAMES = ["$_$", r"cost in $\nosuch$", "_first", "5%"]
SPECIAL_X, SPECIAL_GROUPS = X.set_axis(SPECIAL_NAMES, axis=1), np.resize(SPECIAL_NAMES, 150)
PLOTS = {
    "scree": lambda pca, ax: plots.scree(pca, ax=ax),
    "scores": lambda pca, ax: plots.scores(pca, SPECIAL_X, SPECIAL_GROUPS, ax=ax),
    "biplot": lambda pca, ax: plots.biplot(pca, SPECIAL_X, ax=ax),
    "circle": lambda pca, ax: plots.correlation_circle(pca, ax=ax),
    "loadings": lambda pca, ax: plots.loadings_heatmap(pca, ax=ax),
    "heatmap": lambda pca, ax: plots.heatmap(SPECIAL_X.corr(), ax=ax),
    "cloud": lambda pca, ax: plots.cloud(SPECIAL_X.iloc[:4, :2], names=SPECIAL_NAMES, ax=ax),
    "images": lambda pca, ax: plots.image_grid(np.ones((4, 2, 2)), SPECIAL_NAMES, ax=ax),
}


@pytest.mark.parametrize("name", PLOTS)
def test_plot_uses_given_axes_and_escapes_mathtext(name):
    figure, ax = plt.subplots()
    assert PLOTS[name](PCA().fit(SPECIAL_X), ax) is ax
    figure.canvas.draw()
    assert ax.has_data() and plt.get_fignums() == [figure.number]
    assert not any(mpl.cbook.is_math_text(text.get_text()) for text in figure.findobj(Text))
