import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds

from pcalib import PCA
from tests.pcalib.synthetic import (
    IRIS,
    measure_peak_megabytes,
)


@pytest.mark.parametrize("shape", [(200_000, 40), (40, 200_000)], ids=["tall", "wide"])
@pytest.mark.parametrize("solver", ["auto", "svd"])
@pytest.mark.slow
def test_memory_mapped_file_is_read_in_blocks(tmp_path, shape, solver):
    np.save(tmp_path / "X.npy", np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    pca = PCA(1, solver=solver)
    assert measure_peak_megabytes(lambda: pca.fit_transform(X)) < 32  # a float64 copy takes 64
    assert_allclose(pca.transform(X).var(ddof=1), pca.explained_variance_, rtol=1e-9)
    assert_allclose(pca.total_variance_, X.var(axis=0, ddof=1).sum(), rtol=1e-9)


def test_sparse_input_is_centered_implicitly():
    rng = np.random.default_rng(0)
    X = sparse.random_array((12_000, 6000), density=0.001, rng=rng) / np.arange(1, 6001)
    X = sparse.hstack([X, rng.normal(size=(12_000, 1)).round(1) / 64], format="csr")
    mean = X.mean(axis=0)
    Z = LinearOperator(
        X.shape,
        matvec=lambda v: X @ v - mean @ v,
        rmatvec=lambda u: X.T @ u.ravel() - mean * u.sum(),
    )
    expected = np.sort(svds(Z, 3, rng=0, return_singular_vectors=False))[::-1]
    pca = PCA(3)
    assert measure_peak_megabytes(lambda: pca.fit_transform(X)) < 50  # dense, it takes 576
    assert_allclose(pca.singular_values_, expected, rtol=1e-10)
    assert_allclose(pca.transform(X).mean(axis=0), 0, atol=1e-14)


@pytest.mark.parametrize("solver", ["covariance", "gram", "krylov"])
def test_sparse_fit_is_accurate_with_a_large_offset(solver):
    X = np.c_[IRIS[:, :1] + 1e9, IRIS * (IRIS > 4)]
    pca = PCA(3, solver=solver).fit(sparse.coo_array(X))
    assert pca.solver_ == solver
    assert_allclose(pca.explained_variance_, np.linalg.eigvalsh(np.cov((X - X[0]).T))[:1:-1], 1e-10)


def test_duplicate_sparse_entries_are_summed_without_modifying_the_input():
    X = sparse.csr_array(([1.0, 2, 5, 1], [0, 0, 1, 0], [0, 2, 3, 4]), shape=(3, 2))
    assert_allclose(PCA().fit(X).total_variance_, X.toarray().var(axis=0, ddof=1).sum())
    assert list(X.data) == [1, 2, 5, 1]
