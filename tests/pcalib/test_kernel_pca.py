import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition
from sklearn.datasets import make_circles
from sklearn.metrics import pairwise
from sklearn.utils.estimator_checks import parametrize_with_checks

import pcalib
from pcalib import PCA, KernelPCA, datasets

IRIS = datasets.iris().select_dtypes("number")
DIGITS = datasets.digits()[0] / 16


@parametrize_with_checks([KernelPCA()])
def test_kernel_pca_passes_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n", [40, 700])
@pytest.mark.parametrize(
    "options", [{"kernel": "rbf", "gamma": 0.1}, {"kernel": "poly"}, {"kernel": "linear"}], ids=str
)
def test_scores_match_scikit_learn(n, options):
    actual = KernelPCA(4, **options)
    expected = decomposition.KernelPCA(4, eigen_solver="dense", **options)
    assert_allclose(actual.fit_transform(DIGITS[:n]), expected.fit_transform(DIGITS[:n]), atol=1e-8)
    assert_allclose(actual.eigenvalues_, expected.eigenvalues_, rtol=1e-11)
    assert_allclose(actual.transform(DIGITS), expected.transform(DIGITS), atol=1e-8)


def test_linear_kernel_matches_pca():
    X = np.tile(IRIS, (5, 1))
    kernel, pca = KernelPCA(6, kernel="linear").fit(X), PCA().fit(X)
    assert_allclose(kernel.explained_variance_, [*pca.explained_variance_, 0, 0])
    assert_allclose(kernel.explained_variance_ratio_[:4], pca.explained_variance_ratio_)
    assert_allclose(np.abs(kernel.transform(X)[:, :4]), np.abs(pca.transform(X)), atol=1e-10)
    assert not kernel.transform(X)[:, 4:].any()


@pytest.mark.parametrize("gamma", [1e-3, 2, 50, 1e4])
@pytest.mark.parametrize("k", [2, 7])
def test_fit_finds_repeated_eigenvalues(gamma, k):
    X = make_circles(600, factor=0.3, random_state=0)[0]
    expected = np.linalg.eigvalsh(pcalib.center_kernel(pairwise.rbf_kernel(X, gamma=gamma)))[::-1]
    actual = KernelPCA(k, gamma=gamma).fit(X).eigenvalues_
    assert_allclose(actual, expected[:k], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_scores_are_invariant_to_a_large_offset(kernel):
    near, far = (KernelPCA(kernel=kernel).fit_transform(IRIS + offset) for offset in (0, 1e8))
    assert_allclose(far, near, atol=1e-6)


@pytest.mark.parametrize("n", [10, 600])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_constant_data_gives_zero_scores(n, kernel):
    model = KernelPCA(kernel=kernel)
    assert not model.fit_transform(np.full((n, 3), 0.1)).any()
    assert not model.explained_variance_ratio_.any()


def test_threaded_fit_is_accurate_and_reproducible():
    first, repeated = (KernelPCA().fit_transform(DIGITS) for _ in range(2))
    assert np.array_equal(first, repeated)
    expected = decomposition.KernelPCA(2, kernel="rbf", random_state=0).fit_transform(DIGITS)
    assert_allclose(first, expected, atol=1e-10)


INVALID_CALLS = {
    "kernel": (lambda: KernelPCA(kernel="gauss").fit(IRIS), "'rbf', 'poly', 'linear'"),
    "gamma": (lambda: KernelPCA(gamma=0).fit(IRIS), "gamma"),
    "degree": (lambda: KernelPCA(kernel="poly", degree=0.5).fit(IRIS), "degree"),
    "coef0": (lambda: KernelPCA(kernel="poly", coef0=-1).fit(IRIS), "coef0"),
    "overflow": (lambda: KernelPCA(kernel="poly", degree=500).fit(IRIS), "too large"),
    "n_components": (lambda: KernelPCA(151).fit(IRIS), "from 1 to 150"),
    "too many rows": (lambda: KernelPCA().fit(np.zeros((20_001, 1))), "subset"),
    "text": (lambda: KernelPCA().fit(datasets.iris()), "species"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
