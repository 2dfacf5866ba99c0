import numpy as np
import pandas as pd
from scipy.linalg import eigh, orth
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from pcacourse.exercises.beyond_linear import center_kernel
from tests.exercises.suite import Suite

suite = Suite("11")


@suite.right("quadratic_features")
def flatten_outer_products(X):
    return [np.outer([1, *row], [1, *row]).ravel() for row in X]


@suite.right("quadratic_features")
def reorder_and_negate_features(X):
    return [[1, 2**0.5 * a, -(2**0.5) * b, b * b, a * a, 2**0.5 * a * b] for a, b in X]


@suite.right("quadratic_features")
def use_einsum(X):
    Z = np.c_[X, np.ones(len(X))]
    return np.einsum("ni,nj->nij", Z, Z).reshape(len(X), 9)


@suite.wrong("quadratic_features", "term weighted wrongly")
def weight_cross_terms_by_2(X):
    a, b = X.T
    r = 2
    return np.column_stack([a**2, b**2, r * a * b, r * a, r * b, np.ones(len(X))])


@suite.wrong("quadratic_features", "term left out")
def omit_constant(X):
    a, b = X.T
    r = np.sqrt(2)
    return np.column_stack([a**2, b**2, r * a * b, r * a, r * b])


@suite.wrong("quadratic_features", "term weighted wrongly")
def omit_linear_term_weights(X):
    a, b = X.T
    r = np.sqrt(2)
    return np.column_stack([a**2, b**2, r * a * b, a, b, np.ones(len(X))])


@suite.wrong("quadratic_features", "term weighted wrongly")
def omit_cross_term_weights(X):
    a, b = X.T
    r = 1
    return np.column_stack([a**2, b**2, r * a * b, r * a, r * b, np.ones(len(X))])


@suite.wrong("quadratic_features", "transposed")
def stack_features_as_rows(X):
    a, b = X.T
    r = np.sqrt(2)
    return np.array([a**2, b**2, r * a * b, r * a, r * b, np.ones(len(X))])


@suite.right("rbf_kernel")
def use_cdist(X, Y, gamma):
    return np.exp(-gamma * cdist(X, Y, "sqeuclidean"))


@suite.right("rbf_kernel")
def expand_square_per_pair(X, Y, gamma):
    return [[np.exp(gamma * (2 * x @ y - x @ x - y @ y)) for y in Y] for x in X]


@suite.right("rbf_kernel")
def loop_over_pairs(X, Y, gamma):
    return np.array([[np.exp(-gamma * np.dot(x - y, x - y)) for y in Y] for x in X])


@suite.right("rbf_kernel")
def expand_square_with_broadcasting(X, Y, gamma):
    return np.exp(-gamma * ((X**2).sum(1)[:, None] + (Y**2).sum(1) - 2 * X @ Y.T))


@suite.wrong("rbf_kernel", "gamma squared")
def square_gamma(X, Y, gamma):
    D = np.linalg.norm(X[:, None] - Y[None], axis=2)
    return np.exp(-((gamma * D) ** 2))


@suite.right("center_kernel")
def multiply_by_centering_matrix(K):
    H = np.eye(len(K)) - 1 / len(K)
    return H @ K @ H


@suite.right("center_kernel")
def center_columns_then_rows(K):
    column_centered = K - K.mean(axis=0)
    return column_centered - column_centered.mean(axis=1, keepdims=True)


@suite.right("center_kernel")
def center_dataframe(K):
    F = pd.DataFrame(K)
    F = F - F.mean()
    return F.sub(F.mean(axis=1), axis=0).to_numpy()


@suite.wrong("center_kernel", "term weighted wrongly")
def subtract_grand_mean(K):
    return K - K.mean(axis=0) - K.mean(axis=1)[:, None] - K.mean()


@suite.wrong("center_kernel", "term weighted wrongly")
def subtract_sums(K):
    J = np.ones(K.shape)
    return K - J @ K - K @ J + J @ K @ J


@suite.right("kernel_scores")
def center_explicit_features(K, k):
    values, vectors = np.linalg.eigh(K)
    features = vectors * np.sqrt(values.clip(0))
    U, s, _ = np.linalg.svd(features - features.mean(axis=0))
    return (U * s)[:, :k]


@suite.right("kernel_scores")
def project_on_negated_eigenvectors(K, k):
    values, vectors = eigh(center_kernel(K), subset_by_index=[len(K) - k, len(K) - 1])
    return -(center_kernel(K) @ vectors / values**0.5)[:, ::-1]


@suite.right("kernel_scores")
def decompose_with_svd(K, k):
    H = np.eye(len(K)) - 1 / len(K)
    U, s, _ = np.linalg.svd(H @ K @ H)
    return U[:, :k] @ np.diag(s[:k] ** 0.5)


@suite.right("kernel_scores")
def compute_top_eigenpairs(K, k):
    n = len(K)
    C = K - K.mean(0) - K.mean(1)[:, None] + K.mean()
    w, U = eigh(C, subset_by_index=[n - k, n - 1])
    return np.fliplr(C @ U / np.sqrt(w))


@suite.wrong("kernel_scores", "ascending order")
def keep_ascending_order(K, k):
    C = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    w, U = np.linalg.eigh(C)
    return U[:, :k] * np.sqrt(w[:k])


@suite.right("new_kernel_scores")
def center_with_four_terms(K, K_new, T):
    centered = K_new - K.mean(axis=0) - K_new.mean(axis=1, keepdims=True) + K.mean()
    s = np.linalg.norm(T, axis=0)
    return centered @ (T / s) / s


@suite.right("new_kernel_scores")
def center_after_projection(K, K_new, T):
    axes = np.linalg.pinv(T).T
    return K_new @ axes - (K @ axes).mean(axis=0)


@suite.right("new_kernel_scores")
def use_lstsq(K, K_new, T):
    C = K_new - K.mean(0)
    C = C - C.mean(1, keepdims=True)
    return np.linalg.lstsq(T, C.T, rcond=None)[0].T


@suite.right("new_kernel_scores")
def use_pseudoinverse(K, K_new, T):
    return (K_new - K.mean(0)) @ np.linalg.pinv(T).T


@suite.wrong("new_kernel_scores", "variance for eigenvalue")
def divide_by_variances(K, K_new, T):
    C = K_new - K.mean(axis=0) - K_new.mean(axis=1)[:, None] + K.mean()
    return C @ T / T.var(axis=0, ddof=1)


@suite.wrong("new_kernel_scores", "no axis")
def omit_norm_axis(K, K_new, T):
    C = K_new - K.mean(axis=0) - K_new.mean(axis=1)[:, None] + K.mean()
    s = np.linalg.norm(T)
    return C @ T / s**2


@suite.right("trustworthiness")
def sort_neighbor_lists(X, T, k):
    n, total = len(X), 0
    for i in range(n):
        others = [j for j in range(n) if j != i]
        data_neighbors = sorted(others, key=cdist(X, X)[i].item)
        embedding_neighbors = sorted(others, key=cdist(T, T)[i].item)[:k]
        total += sum(
            data_neighbors.index(j) + 1 - k
            for j in embedding_neighbors
            if j not in data_neighbors[:k]
        )
    return 1 - total / (n * sum(range(n - 2 * k, n - k)))


@suite.right("trustworthiness")
def gather_neighbor_ranks(X, T, k):
    n, ranks = len(X), rankdata(cdist(X, X), axis=1) - 1
    neighbor_ranks = np.take_along_axis(ranks, np.argsort(cdist(T, T))[:, 1 : k + 1], axis=1)
    return 1 - 2 * (neighbor_ranks - k).clip(0).sum() / (n * k * (2 * n - 3 * k - 1))


@suite.right("trustworthiness")
def mask_rank_matrix(X, T, k):
    n = len(X)
    data_ranks, embedding_ranks = (rankdata(cdist(Z, Z), axis=1) - 1 for Z in (X, T))
    return 1 - 2 * np.clip(data_ranks - k, 0, None)[embedding_ranks <= k].sum() / (
        n * k * (2 * n - 3 * k - 1)
    )


@suite.wrong("trustworthiness", "off by one")
def increment_ranks(X, T, k):
    n = len(X)
    total = 0
    for i in range(n):
        ranks = np.argsort(np.argsort(np.linalg.norm(X - X[i], axis=1)))
        neighbors = np.argsort(np.linalg.norm(T - T[i], axis=1))[1 : k + 1]
        total += np.maximum(0, ranks[neighbors] + 1 - k).sum()
    return 1 - 2 / (n * k * (2 * n - 3 * k - 1)) * total


@suite.wrong("trustworthiness", "penalty for score")
def return_penalty(X, T, k):
    n = len(X)
    total = 0
    for i in range(n):
        ranks = np.argsort(np.argsort(np.linalg.norm(X - X[i], axis=1)))
        neighbors = np.argsort(np.linalg.norm(T - T[i], axis=1))[1 : k + 1]
        total += np.maximum(0, ranks[neighbors] - k).sum()
    return 2 / (n * k * (2 * n - 3 * k - 1)) * total


@suite.right("axes_from_decoder")
def orthonormalize_decoder(X, D):
    basis = orth(D.T)
    return (basis @ np.linalg.eigh(np.cov((X @ basis).T))[1]).T[::-1]


@suite.right("axes_from_decoder")
def solve_generalized_eigenproblem(X, D):
    return (eigh(D @ np.cov(X.T) @ D.T, D @ D.T)[1].T @ D)[::-1]


@suite.right("axes_from_decoder")
def apply_projection_matrix(X, D):
    P = np.linalg.pinv(D) @ D
    return np.linalg.svd((X - X.mean(0)) @ P)[2][: len(D)]


@suite.wrong("axes_from_decoder", "non-orthogonal basis")
def project_on_decoder_rows(X, D):
    B = D
    T = (X - X.mean(axis=0)) @ B.T
    V = np.linalg.svd(T, full_matrices=False)[2]
    return V @ B


@suite.wrong("axes_from_decoder", "non-orthogonal basis")
def project_on_normalized_rows(X, D):
    B = D / np.linalg.norm(D, axis=1, keepdims=True)
    T = (X - X.mean(axis=0)) @ B.T
    V = np.linalg.svd(T, full_matrices=False)[2]
    return V @ B


@suite.wrong("axes_from_decoder", "transposed")
def transpose_rotation(X, D):
    B = np.linalg.svd(D, full_matrices=False)[2]
    T = (X - X.mean(axis=0)) @ B.T
    V = np.linalg.svd(T, full_matrices=False)[2]
    return V.T @ B


for name in ("center_kernel", "new_kernel_scores"):
    suite.harmless(name, "K is symmetric", "K.mean(axis=1)", "K.mean(axis=-1)")

test_exercises = suite.tests()
