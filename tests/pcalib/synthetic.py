"""Synthetic matrices, and a float64 SVD to compare fits with."""

import tracemalloc

import numpy as np
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from threadpoolctl import threadpool_limits

from pcalib import fix_signs

IRIS = load_iris().data


def compute_reference_svd(X, standardize=False):
    Z = np.asarray(X, dtype=float)
    Z = Z - Z[0]
    Z -= Z.mean(axis=0)
    if standardize:
        Z /= np.where(Z.any(axis=0), Z.std(axis=0, ddof=1), 1)
    _, s, Vt = np.linalg.svd(Z, full_matrices=False)
    return s**2 / (len(Z) - 1), fix_signs(Vt)


def make_matrix(n, d, values, seed=0):
    rng = np.random.default_rng(seed)
    left = rng.normal(size=(n, len(values)))
    left = np.linalg.qr(left - left.mean(axis=0)).Q
    return left * values @ np.linalg.qr(rng.normal(size=(d, len(values)))).Q.T


def assert_matches_svd(pca, X):
    """Require nine digits, or the error of the SVD itself: a few ulps of the largest value."""
    k = pca.n_components_
    expected = np.sqrt(compute_reference_svd(X, pca.standardize)[0][:k])
    assert_allclose(np.sqrt(pca.explained_variance_), expected, 5e-10, 4e-15 * expected[0])
    assert_allclose(pca.components_ @ pca.components_.T, np.eye(k), atol=1e-9)
    scores = (np.asarray(X, dtype=float) - pca.mean_) / pca.scale_ @ pca.components_.T
    assert_allclose(scores.std(axis=0, ddof=1), expected, 1e-6, 1e-13 * expected[0])


def fit_in_batches(pca, X, size):
    for start in range(0, X.shape[0], size):
        pca.partial_fit(X[start : start + size])
    return pca


FITS = {
    "dense": lambda pca, X: pca.fit(X),
    "fortran": lambda pca, X: pca.fit(np.asfortranarray(X)),
    "sparse": lambda pca, X: pca.fit(sparse.csc_matrix(X)),
    "batches of 1": lambda pca, X: fit_in_batches(pca, X, 1),
    "batches of 97": lambda pca, X: fit_in_batches(pca, X, 97),
    "sparse batches": lambda pca, X: fit_in_batches(pca, sparse.csr_array(X), 50),
}


DIFFICULT_INPUTS = {
    "iris + 1e6": IRIS + 1e6,
    "iris + 1e7": IRIS + 1e7,
    "iris + 1e12": IRIS + 1e12,
    "float32 iris + 100": (IRIS + 100).astype(np.float32),
    "float32 iris + 1000": (IRIS + 1000).astype(np.float32),
    "uint8 digits": (load_digits().data[:500] * 15).astype(np.uint8),
    "booleans": IRIS.mean(axis=0) < IRIS,
    "mixed units": load_breast_cancer().data,
    "tall, 1 to 1e-3": make_matrix(600, 20, np.logspace(0, -3, 20)),
    "tall, 1 to 1e-8": make_matrix(600, 20, np.logspace(0, -8, 20)),
    "one strong direction": make_matrix(400, 100, np.r_[1, np.full(99, 8e-4)]),
    "tall, 1 to 1e-14": make_matrix(600, 20, np.logspace(0, -14, 20)),
    "wide, 1 to 1e-8": make_matrix(21, 90, np.logspace(0, -8, 20)),
    "tall, rank 3": make_matrix(400, 9, [3, 2, 1]),
    "wide, rank 3": make_matrix(9, 40, [3, 2, 1]),
    "wide + 1e9": make_matrix(9, 40, np.arange(1, 9)) + 1e9,
    "square": np.random.default_rng(0).normal(size=(8, 8)),
    "one-hot": np.eye(5)[np.arange(300) % 5],
    "constant columns": np.c_[np.full(150, 0.1), IRIS, np.full(150, 1e20 / 3)],
    "wide, mostly constant": np.c_[np.full((6, 9), 0.1), IRIS[:6, :2]],
    "outlying first row": np.r_[[[3e3, 0, -3e3, 0]], IRIS],
    "two rows": IRIS[:2],
    "one column": IRIS[:, :1],
}


def measure_peak_megabytes(function):
    tracemalloc.start()
    try:
        with threadpool_limits(2):  # each thread holds a block
            function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def make_normal(n, deviations, seed=0):
    return np.random.default_rng(seed).normal(size=(n, len(deviations))) * deviations


def make_noisy_plane(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)) * [5, 3] @ rng.normal(size=(2, d)) + rng.normal(size=(n, d))


def make_low_rank(n, d, rank, noise=1.0):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d))
    return 100 + signal + noise * rng.normal(size=(n, d))


def append_constant_columns(X):
    return np.column_stack([X, np.full((len(X), 20), 0.1)])


def make_orthonormal(n, k, seed=0):
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(n, k))).Q
