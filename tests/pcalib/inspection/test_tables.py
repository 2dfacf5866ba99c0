"""The FactoMineR values were computed with FactoMineR 2.13 on R 4.5.3."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pcalib
from pcalib import PCA, datasets

ARRESTS = datasets.us_arrests().select_dtypes("number")
IRIS = datasets.iris().select_dtypes("number")


@pytest.fixture(params=[(s, w) for s in (False, True) for w in (False, True)], ids=str)
def options(request):
    return dict(zip(("standardize", "whiten"), request.param, strict=True))


def test_us_arrests_tables_match_factominer():
    pca = PCA(2, standardize=True).fit(ARRESTS)
    assert_allclose(pcalib.weights(pca).PC1, [0.5358995, 0.5831836, 0.2781909, 0.5434321], 1e-6)
    assert_allclose(pcalib.loadings(pca).PC2, [-0.416035, -0.187021, 0.868328, 0.166460], 1e-5)
    assert_allclose(pcalib.cos2(pca).loc["Murder"], [0.712296, 0.173085], 1e-5)
    assert_allclose(pcalib.contributions(pca).loc["Rape"], [29.531844, 2.799553], 1e-6)
    assert_allclose(pcalib.cos2(pca, ARRESTS).loc["Alaska"], [0.4085424670, 0.1237310462])
    assert_allclose(pcalib.contributions(pca, ARRESTS).loc["Alabama"], [0.7832625022, 2.595723397])


def test_unstandardized_correlations_match_factominer():
    table = pcalib.correlations(PCA(2).fit(IRIS))
    assert_allclose(table.PC1, [0.897402, -0.398748, 0.997874, 0.966548], atol=1e-6)
    assert_allclose(table.PC2, [0.390604, 0.825229, -0.048381, -0.048782], atol=1e-6)


def test_correlations_match_corrcoef(options):
    X = ARRESTS.assign(constant=0.1)
    pca = PCA(2, **options).fit(X)
    table = pcalib.correlations(pca)
    assert_allclose(table[:4], np.corrcoef(ARRESTS.T, pca.transform(X).T)[:4, 4:])
    assert table.loc["constant"].tolist() == [0, 0]


def test_full_rank_tables_sum_to_their_totals(options):
    X = ARRESTS.assign(constant=0.1, twice=2 * ARRESTS.Murder)
    pca = PCA(**options).fit(X)
    L = pcalib.loadings(pca)
    expected = pcalib.correlation(X) if options["standardize"] else X.cov()
    assert_allclose(L @ L.T, expected, atol=1e-9)
    assert_allclose(pcalib.cos2(pca).sum(axis=1), [1, 1, 1, 1, 0, 1])
    assert_allclose(pcalib.cos2(pca, X).sum(axis=1), 1)
    assert_allclose(pcalib.contributions(pca).sum(), 100)
    assert_allclose(pcalib.contributions(pca, X).sum(), [100, 100, 100, 100, 0, 0])


def test_scores_are_labeled_and_not_whitened(options):
    pca = PCA(2, **options).fit(ARRESTS)
    table = pcalib.scores(pca, ARRESTS)
    assert table.index.equals(ARRESTS.index)
    assert_allclose(table.var(), pca.explained_variance_)


def test_percentile_scores_match_scipy_with_ties():
    pca = PCA(2).fit(IRIS)
    first = pcalib.scores(pca, IRIS).PC1
    assert_allclose(pcalib.percentile_scores(pca, IRIS).PC1, stats.percentileofscore(first, first))


def test_cos2_of_the_mean_is_zero():
    pca = PCA(2).fit(IRIS.to_numpy())
    assert pcalib.cos2(pca, [pca.mean_]).to_numpy().tolist() == [[0, 0]]


def test_variance_by_component_sums_to_the_variance(options):
    pca = PCA(**options).fit(ARRESTS)
    combination = pd.Series([1, -0.1, 0.5, 2], ARRESTS.columns)
    assert pcalib.variance_by_component(pca, combination[::-1]).sum() == pytest.approx(
        (ARRESTS @ combination).var()
    )
    along_second = pcalib.variance_by_component(pca, pca.components_[1] / pca.scale_)
    assert_allclose(along_second, [0, pca.explained_variance_[1], 0, 0], atol=1e-12)


def test_weights_returns_a_copy():
    pca = PCA(2).fit(IRIS.to_numpy())
    table = pcalib.weights(pca)
    table.loc["x0", "PC1"] = 9
    assert pca.components_[0, 0] < 1


INVALID_CALLS = {
    "not a model": (lambda: pcalib.correlations(ARRESTS), "fitted pcalib.PCA, got DataFrame"),
    "column order": (lambda: pcalib.scores(PCA(2).fit(ARRESTS), ARRESTS.iloc[:, ::-1]), "order"),
    "column count": (
        lambda: pcalib.cos2(PCA(2).fit(ARRESTS), np.ones((2, 3))),
        r"4 column.*\(2, 3\)",
    ),
    "length": (
        lambda: pcalib.variance_by_component(PCA(2).fit(ARRESTS), [1, 2]),
        "length 4, got 2",
    ),
    "labels": (lambda: pcalib.variance_by_component(PCA(2).fit(ARRESTS), IRIS.mean()), "Murder"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
