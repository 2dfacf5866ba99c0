import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import pcalib
from pcalib import PCA, datasets
from tests.pcalib.synthetic import make_noisy_plane

HBK = datasets.hbk()


@pytest.mark.parametrize("whiten", [False, True])
def test_distances_match_rrcov(whiten):
    pca, rows = PCA(2, whiten=whiten).fit(HBK), HBK.iloc[[0, 10, 13, 74]]
    # PcaClassic(hbk, k = 2) in rrcov 1.7.7: its score and orthogonal distances.
    score_distances = [2.3959247555, 3.7570925721, 4.9809632447, 0.5488849668]
    residual_distances = [0.5770588416, 2.7356328259, 5.6471943757, 1.9491949024]
    assert_allclose(np.sqrt(pcalib.hotelling_t2(pca, rows)), score_distances)
    assert_allclose(pcalib.residual_distance(pca, rows), residual_distances)


@pytest.mark.parametrize("standardize", [False, True])
def test_full_rank_t2_is_mahalanobis_and_residuals_are_zero(standardize):
    X = HBK.assign(constant=0.1, total=HBK.X1 + HBK.X2) + 1000
    pca = PCA(standardize=standardize).fit(X)
    expected = cdist(HBK, [HBK.mean()], "mahalanobis", VI=np.linalg.inv(HBK.cov()))[:, 0] ** 2
    table = pcalib.outliers(pca, X)
    assert_allclose(table.t2, expected)
    assert not table.residual.any()
    assert not table.high_residual.any()
    assert pcalib.t2_limit(pca) == pcalib.t2_limit(PCA().fit(HBK))
    assert_allclose(pcalib.residual_distance(pca, X.assign(constant=X.constant + 2)), 2)


def test_t2_limit_is_calibrated_in_small_samples():
    training, new = [], []
    for X in np.random.default_rng(0).normal(size=(500, 24, 3)):
        pca = PCA().fit(X[:12])
        t2 = pcalib.hotelling_t2(pca, X)
        training.append(t2[:12] > pcalib.t2_limit(pca, 0.9))
        new.append(t2[12:] > pcalib.t2_limit(pca, 0.9, new=True))
    assert_allclose([np.mean(training), np.mean(new)], 0.1, atol=0.015)


@pytest.mark.parametrize("d", [4, 50])
def test_residual_limit_is_calibrated(d):
    X = make_noisy_plane(20_000, d)
    pca = PCA(2).fit(X)
    exceeds_limit = pcalib.residual_distance(pca, X) > pcalib.residual_limit(pca, X, 0.95)
    assert exceeds_limit.mean() == pytest.approx(0.05, abs=0.007)


def test_classical_fit_masks_ten_outliers_of_hbk():
    assert not pcalib.outliers(PCA(2).fit(HBK), HBK).outlier.iloc[:10].any()


INVALID_CALLS = {
    "level": (lambda: pcalib.t2_limit(PCA().fit(HBK), 99), r"level must be in \(0, 1\), got 99"),
    "too many components": (lambda: pcalib.t2_limit(PCA().fit(HBK.iloc[:4])), "fewer components"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
