import numpy as np
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise

import pcalib
from pcalib import datasets

IRIS = datasets.iris().select_dtypes("number")
DIGITS = datasets.digits()[0] / 16


def test_kernels_match_scikit_learn():
    X, Y = DIGITS[:9], DIGITS[9:14]
    assert_allclose(pcalib.rbf_kernel(X, Y), pairwise.rbf_kernel(X, Y))
    options = {"degree": 2, "gamma": 0.3, "coef0": 2}
    assert_allclose(
        pcalib.polynomial_kernel(X, **options), pairwise.polynomial_kernel(X, **options)
    )


def test_rbf_kernel_is_accurate_for_close_points_far_from_the_mean():
    K = pcalib.rbf_kernel([[0.0], [1e9], [1e9 + 1]], gamma=1)
    assert_allclose(K, [[1, 0, 0], [0, 1, np.exp(-1)], [0, np.exp(-1), 1]], rtol=1e-6)


def test_center_kernel_centers_the_features():
    centered = (IRIS - IRIS.mean()).to_numpy()
    assert_allclose(pcalib.center_kernel(IRIS @ IRIS.T), centered @ centered.T, atol=1e-11)
