import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA as SklearnPCA

import pcalib
from pcalib import PCA, datasets
from tests.pcalib.synthetic import append_constant_columns, make_low_rank

WINE = datasets.wine().select_dtypes("float")


@pytest.mark.parametrize(
    "X", [WINE, append_constant_columns(WINE)], ids=["wine", "constant columns"]
)
def test_kaiser_counts_correlation_eigenvalues_above_one(X):
    expected = np.sum(np.linalg.eigvalsh(WINE.corr()) > 1)
    pca = PCA(standardize=True).fit(X)
    assert pcalib.kaiser(pca) == pcalib.kaiser(pca.explained_variance_) == expected == 3
    assert pcalib.kaiser(PCA(8, standardize=True, whiten=True).fit(X)) == 3


def test_kaiser_threshold_is_one_for_a_wide_model():
    pca = PCA(standardize=True).fit(make_low_rank(20, 60, 3))
    assert pcalib.kaiser(pca) == np.sum(pca.explained_variance_ > 1)


def test_kaiser_rejects_a_truncated_model():
    with pytest.raises(ValueError, match="n_components=None"):
        pcalib.kaiser(PCA(2, standardize=True).fit(WINE))


@pytest.mark.parametrize(
    ("variances", "k"),
    [([40, 30, 5, 5], 2), ([0.1] * 3, 0), ([0, 0], 0)],
    ids=["two above", "all equal", "zeros"],
)
def test_kaiser_threshold_is_the_average_variance(variances, k):
    assert pcalib.kaiser(variances) == k


@pytest.mark.parametrize(
    ("variances", "k"),
    [
        ([10, 9, 8, 1, 0.9, 0.8, 0.7], 3),
        ([9, 1, 0.9, 0.8], 1),
        ([5, 4, 0, 0], 2),
        ([10, 5, 4] + [0] * 7, 3),
        ([0.4, 0.3, 0.2, 0.1], 1),
        ([3], 1),
        ([0, 0], 1),
    ],
    ids=["three large", "one large", "zero tail", "long tail", "linear", "single", "zeros"],
)
def test_elbow_counts_the_components_before_the_elbow(variances, k):
    assert pcalib.elbow(variances) == pcalib.elbow(np.multiply(variances, 1e-20)) == k


@pytest.mark.parametrize("rule", [pcalib.kaiser, pcalib.elbow])
@pytest.mark.parametrize(
    ("variances", "message"),
    [([1, 2], "largest to smallest"), ([1, -1], "negative"), ([], "1-D"), ([np.nan], "finite")],
    ids=["ascending", "negative", "empty", "NaN"],
)
def test_invalid_variances_are_rejected(rule, variances, message):
    with pytest.raises(ValueError, match=message):
        rule(variances)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("X", [WINE.to_numpy(), WINE.to_numpy()[:6]], ids=["tall", "wide"])
def test_reconstruction_errors_match_a_fit_for_each_k(X, standardize):
    scale = X.std(axis=0) if standardize else 1
    models = [SklearnPCA(k + 1, svd_solver="full").fit(X / scale) for k in range(min(X.shape))]
    reconstructed = [m.inverse_transform(m.transform(X / scale)) * scale for m in models]
    expected = [np.mean((X - R) ** 2) for R in reconstructed]
    errors = pcalib.reconstruction_errors(X, standardize=standardize)
    assert_allclose(errors, expected, rtol=1e-7, atol=1e-18)
