import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import zscore
from sklearn.datasets import load_wine

import pcalib

WINE = load_wine().data


def test_statistics_match_numpy_and_scipy():
    assert_allclose(pcalib.center(WINE), WINE - WINE.mean(axis=0), atol=1e-11)
    assert_allclose(pcalib.covariance(WINE), np.cov(WINE.T))
    assert_allclose(pcalib.correlation(WINE), np.corrcoef(WINE.T))
    assert_allclose(pcalib.standardize(WINE), zscore(WINE, ddof=1))


@pytest.mark.parametrize("value", [0, 0.1, -1e20 / 3, 1e-200, 1e300])
@pytest.mark.parametrize("n", [3, 7, 1001])
@pytest.mark.parametrize(
    "function", [pcalib.center, pcalib.standardize, pcalib.covariance, pcalib.correlation]
)
def test_constant_column_becomes_exact_zeros(function, value, n):
    X = np.c_[np.full(n, value), np.arange(n)]
    assert not function(X)[:, 0].any()


@pytest.mark.parametrize("factor", [1e-170, 1e170])
def test_standardize_is_accurate_at_extreme_scales(factor):
    assert_allclose(pcalib.standardize(WINE * factor), zscore(WINE, ddof=1))


@pytest.mark.parametrize("length", [1, -7, 1e-200, 1e200])
def test_variance_along_normalizes_the_direction(length):
    X = [[0, 0], [3, 4], [6, 8]]
    assert pcalib.variance_along(X, [3 * length, 4 * length]) == pytest.approx(25)


INVALID_CALLS = {
    "zero": (lambda: pcalib.variance_along(np.eye(2), [0, 0]), "direction must be nonzero"),
    "length": (
        lambda: pcalib.variance_along(np.eye(2), [1, 2, 3]),
        "direction must have length 2, got 3",
    ),
    "NaN": (lambda: pcalib.variance_along(np.eye(2), [1, np.nan]), "direction must be finite"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
