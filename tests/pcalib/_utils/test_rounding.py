"""A column that is constant up to rounding gives the results of an exactly constant one."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import pcalib
from pcalib import PCA
from pcalib.fitting import centered
from pcalib.groups import between_share

GROUPS = np.arange(200) % 2
NUMACC4 = np.array([10000000.2] + [10000000.1, 10000000.3] * 500)


def make_pair(dtype=np.float64, constant=1.0):
    """Return synthetic data whose last column is constant up to rounding, and exactly so."""
    rng = np.random.default_rng(0)
    correlated = rng.normal(size=(200, 1)) + 0.3 * rng.normal(size=(200, 3))
    totals = rng.dirichlet([3, 3, 3], 200).astype(dtype).sum(axis=1) * constant
    assert np.ptp(totals) > 0
    return [np.c_[correlated, last].astype(dtype) for last in (totals, np.full(200, constant))]


def fit_standardized(X, k=3, **options):
    return PCA(k, standardize=True, **options).fit(X)


def stream_standardized(X):
    pca = PCA(3, standardize=True)
    for batch in np.array_split(X, 67):
        pca.partial_fit(batch)
    return pca


def complete_first_rows(X):
    X = X.copy()
    X[:9, 0] = np.nan
    return pcalib.complete(X, 2, standardize=True)[:, :3]


FITS = {
    "covariance": fit_standardized,
    "gram": lambda X: fit_standardized(X, solver="gram"),
    "krylov": lambda X: fit_standardized(X, solver="krylov"),
    "svd": lambda X: fit_standardized(X, solver="svd"),
    "wide svd": lambda X: fit_standardized(np.tile(X[:30], 9), solver="svd"),
    "sparse": lambda X: fit_standardized(sparse.csr_array(X)),
    "sparse gram": lambda X: fit_standardized(sparse.csr_array(X), solver="gram"),
    "sparse krylov": lambda X: fit_standardized(sparse.csr_array(X), solver="krylov"),
    "mixed dtypes": lambda X: fit_standardized(pd.DataFrame(X).astype({0: float})),
    "nullable dtypes": lambda X: fit_standardized(pd.DataFrame(X).astype(f"F{X.dtype.name[1:]}")),
    "partial_fit": stream_standardized,
    "robust_pca": lambda X: pcalib.robust_pca(X, 3, standardize=True),
}
FUNCTIONS = {
    "standardize": pcalib.standardize,
    "correlation": pcalib.correlation,
    "correlations": lambda X: pcalib.correlations(PCA(2).fit(X)).iloc[3],
    "parallel_analysis": lambda X: pcalib.parallel_analysis(X, draws=5).variances,
    "gavish_donoho": lambda X: pcalib.gavish_donoho(X[:, [0, 1, 2, 3, 3, 3, 3]]),
    "kaiser": lambda X: pcalib.kaiser(fit_standardized(X, None)),
    "reconstruction_errors": lambda X: pcalib.reconstruction_errors(X, standardize=True),
    "bootstrap": lambda X: pcalib.bootstrap(X, 2, standardize=True, resamples=5).variances,
    "stability": lambda X: pcalib.stability(X, 2, standardize=True, resamples=5),
    "residual_distance": lambda X: pcalib.residual_distance(fit_standardized(X), X),
    "complete": complete_first_rows,
    "separation": lambda X: pcalib.separation(X, GROUPS),
    "between_share": lambda X: between_share(X, GROUPS),
}


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("constant", [1.0, -1e20], ids=["one", "large"])
@pytest.mark.parametrize("copy_limit", [0, centered.MAX_COPY_ENTRIES], ids=["blocks", "copy"])
def test_fit_ignores_rounding_error(fit, dtype, constant, copy_limit, monkeypatch):
    monkeypatch.setattr(centered, "MAX_COPY_ENTRIES", copy_limit)
    actual, expected = map(fit, make_pair(dtype, constant))
    assert_allclose(actual.explained_variance_ratio_, expected.explained_variance_ratio_, 1e-9)
    assert_allclose(actual.components_, expected.components_, atol=1e-8)
    assert actual.scale_[-1] == 1


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_function_ignores_rounding_error(function, dtype):
    actual, expected = map(function, make_pair(dtype))
    assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize(
    "column",
    [NUMACC4, 1e14 + np.arange(1001) % 3, 1e-30 * NUMACC4, np.float32(1e6 + np.arange(1001) % 3)],
    ids=["NIST NumAcc4", "1e14", "small units", "float32"],
)
def test_small_spread_on_a_large_mean_is_standardized(column):
    X = column[:, None]
    assert_allclose(fit_standardized(X, 1).explained_variance_, 1)
    assert_allclose(pcalib.correlation(X), 1)


def test_stream_counts_a_column_that_starts_to_vary():
    X, _ = make_pair()
    pca = stream_standardized(X)
    assert pca.total_variance_ == pytest.approx(3)
    assert pca.partial_fit(2 * X).total_variance_ == pytest.approx(4)


def test_bootstrap_ignores_rounding_error_in_a_resample():
    pair = make_pair()
    for X in pair:
        X[0, -1] = 2
    actual, expected = (pcalib.bootstrap(X, 2, standardize=True, resamples=9) for X in pair)
    assert_allclose(actual.variances, expected.variances)
