import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import mstats

import pcalib
from pcalib import PCA, datasets
from tests.pcalib.synthetic import make_noisy_plane

HBK = datasets.hbk()


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_robust_pca_finds_the_outliers_of_hbk(k, standardize):
    X = HBK.assign(constant=0.1)
    pca = pcalib.robust_pca(X, k, standardize=standardize)
    assert pcalib.outliers(pca, X).outlier.tolist() == [True] * 14 + [False] * 61
    assert pca.inliers_.tolist() == [False] * 14 + [True] * 61
    clean = PCA(k, standardize=standardize).fit(X.iloc[14:])
    assert pcalib.loadings(pca).equals(pcalib.loadings(clean))


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_refit_removes_the_inlier_mask(method):
    pca = pcalib.robust_pca(HBK, 2)
    assert hasattr(pca, "inliers_")
    getattr(pca, method)(HBK.iloc[:30])
    assert not hasattr(pca, "inliers_")


@pytest.mark.parametrize("shape", [(100, 10), (60, 1000), (2000, 20)], ids=str)
@pytest.mark.parametrize(
    ("fraction", "distance"),
    [(0, 0), (0.02, 1e6), (0.25, 4), (0.4, 100)],
    ids=["clean", "few distant", "close cluster", "large cluster"],
)
def test_robust_pca_separates_outliers_from_inliers(shape, fraction, distance):
    X, outlier_count = make_noisy_plane(*shape), int(fraction * shape[0])
    X[:outlier_count] = 0.3 * X[:outlier_count] + distance * np.random.default_rng(1).normal(
        size=shape[1]
    )
    inliers = pcalib.robust_pca(X, 2).inliers_
    assert not inliers[:outlier_count].any()
    assert inliers[outlier_count:].mean() > 0.97


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", [(200, 5), (300, 20), (60, 200)], ids=str)
def test_robust_pca_excludes_a_tight_cluster_near_the_inliers(shape, seed):
    (n, d), rng = shape, np.random.default_rng(seed)
    X = rng.normal(size=shape) * np.r_[15, 9, np.ones(d - 2)]
    X[: n // 4] *= 0.05
    X[: n // 4, :3] += [15, -5, 1.5 * (np.sqrt(d) + 2.5)]
    X = X @ np.linalg.qr(rng.normal(size=(d, d))).Q
    inliers = pcalib.robust_pca(X, 2).inliers_
    assert not inliers[: n // 4].any()
    assert np.array_equal(inliers[n // 4 :], pcalib.robust_pca(X[n // 4 :], 2).inliers_)


def test_winsorize_matches_scipy_and_keeps_labels():
    X = HBK.iloc[:21]  # With 21 rows the 10% quantile is a value of the column.
    clipped = pcalib.winsorize(X, 0.1)
    assert_allclose(clipped, mstats.winsorize(X.to_numpy(), (0.1, 0.1), axis=0))
    assert clipped.columns.equals(X.columns)


INVALID_CALLS = {
    "k": (lambda: pcalib.robust_pca(HBK, 5), "from 1 to 4"),
    "duplicate rows": (lambda: pcalib.robust_pca(np.eye(9)[:, :2], 1), "equal"),
    "share": (lambda: pcalib.winsorize(HBK, 5), "pass 0.05"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
