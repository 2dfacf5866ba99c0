import numpy as np
import pytest
from numpy.testing import assert_allclose

from pcalib import PCA, datasets, plots
from tests.pcalib.plots.support import (
    SPECIES,
    X,
    get_arrow_tips,
    get_legend_labels,
)


def test_scores_draws_groups_on_selected_components(pca):
    ax = plots.scores(pca, X, SPECIES, pcs=(1, 3))
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_aspect()) == ("PC1 (73%)", "PC3 (4%)", 1)
    assert get_legend_labels(ax.get_legend()) == ["setosa", "versicolor", "virginica"]
    assert_allclose(ax.collections[1].get_offsets(), pca.transform(X)[50:100, [0, 2]])
    assert len(ax.patches) == 3


def test_biplot_scales_loadings_by_printed_factor(pca):
    ax = plots.biplot(pca, X)
    scale = float(ax.texts[-1].get_text().split("×")[1])
    loadings = pca.components_[:2].T * np.sqrt(pca.explained_variance_[:2])
    assert_allclose(get_arrow_tips(ax).loc[X.columns], scale * loadings)


def test_correlation_circle_draws_correlations_of_unstandardized_fit():
    pca = PCA(2).fit(X)
    expected = np.corrcoef(X.T, pca.transform(X).T)[:4, 4:]
    assert_allclose(get_arrow_tips(plots.correlation_circle(pca)).loc[X.columns], expected)


def test_biplot_reports_omitted_features():
    pixels = datasets.digits()[0]
    pca = PCA(2).fit(pixels)
    ax = plots.biplot(pca, pixels, top=5)
    lengths = pca.explained_variance_ @ pca.components_**2
    assert list(get_arrow_tips(ax).index) == [f"x{j}" for j in np.argsort(-lengths)[:5]]
    assert "longest 5 of 64" in ax.texts[-1].get_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        pytest.param(
            lambda: plots.scores(PCA(1).fit(X), X), "larger n_components", id="one component"
        ),
        pytest.param(
            lambda: plots.scores(PCA().fit(X), X, pcs=(0, 1)), "from 1 to 4", id="component 0"
        ),
        pytest.param(
            lambda: plots.scores(PCA().fit(X), X, SPECIES[:9]),
            "groups must have 150 entries.*got 9",
            id="short groups",
        ),
        pytest.param(
            lambda: plots.scores(PCA().fit(X), X, np.arange(150)), "qcut", id="too many groups"
        ),
        pytest.param(lambda: plots.biplot(PCA(), X), "not fitted", id="unfitted"),
        pytest.param(
            lambda: plots.biplot(PCA().fit(X), X, top=0), "top must be.*got 0", id="no arrows"
        ),
    ],
)
def test_component_plots_reject_invalid_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
