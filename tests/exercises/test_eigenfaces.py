import numpy as np
import pandas as pd

import pcalib
from pcacourse.exercises.eigenfaces import nearest_person
from tests.exercises.suite import Suite

suite = Suite("09")


@suite.right("as_rows")
def return_nested_lists(stack):
    return [[float(value) for row in image for value in row] for image in stack]


@suite.right("as_rows")
def concatenate_pixel_rows(stack):
    return np.hstack(list(stack.swapaxes(0, 1))).astype(np.float32)


@suite.right("as_rows")
def stack_raveled_images(stack):
    return np.stack([p.ravel() for p in stack]).astype(np.float32)


@suite.right("walk_along")
def loop_over_steps(mean, component, variance, steps):
    return [mean + step * variance**0.5 * component for step in steps]


@suite.right("walk_along")
def multiply_design_matrix(mean, component, variance, steps):
    return np.column_stack([np.ones(len(steps)), steps]) @ [mean, np.sqrt(variance) * component]


@suite.right("walk_along")
def use_einsum(mean, component, variance, steps):
    return np.einsum("i,j->ij", steps, component) * np.sqrt(variance) + mean


@suite.right("face_space_distance")
def subtract_squared_norms(X, mean, components):
    return np.sqrt(((X - mean) ** 2).sum(axis=1) - (((X - mean) @ components.T) ** 2).sum(axis=1))


@suite.right("face_space_distance")
def use_lstsq_residuals(X, mean, components):
    return np.linalg.lstsq(components.T, (X - mean).T)[1] ** 0.5


@suite.right("face_space_distance")
def subtract_lstsq_fit(X, mean, components):
    Z = X - mean
    coef = np.linalg.lstsq(components.T, Z.T, rcond=None)[0]
    return [float(np.sqrt(r @ r)) for r in Z - coef.T @ components]


@suite.wrong("face_space_distance", "no axis")
def omit_sum_axis(X, mean, components):
    T = (X - mean) @ components.T
    R = T @ components + mean
    return np.sqrt(((X - R) ** 2).sum())


@suite.wrong("face_space_distance", "not centered")
def project_uncentered_rows(X, mean, components):
    T = X @ components.T
    R = T @ components + mean
    return np.sqrt(((X - R) ** 2).sum(axis=1))


@suite.right("nearest_person")
def minimize_distance_name_pairs(gallery, names, probes):
    return [min(zip(((gallery - p) ** 2).sum(axis=1), names, strict=True))[1] for p in probes]


@suite.right("nearest_person")
def use_idxmax(gallery, names, probes):
    similarity = probes @ gallery.T - (gallery**2).sum(axis=1) / 2
    return pd.DataFrame(similarity, columns=names).idxmax(axis=1)


@suite.right("nearest_person")
def use_cdist(gallery, names, probes):
    from scipy.spatial.distance import cdist

    return np.take(names, cdist(gallery, probes).argmin(0))


@suite.wrong("nearest_person", "off-limits call")
def call_sklearn_neighbor_search(gallery, names, probes):
    from sklearn.metrics import pairwise_distances_argmin_min

    return names[pairwise_distances_argmin_min(probes, gallery)[0]]


@suite.wrong("nearest_person", "summed before squaring")
def sum_before_squaring(gallery, names, probes):
    predicted = []
    for p in probes:
        d = (gallery - p).sum(axis=1) ** 2
        predicted.append(names[np.argmin(d)])
    return np.array(predicted)


@suite.wrong("nearest_person", "not squared")
def sum_signed_differences(gallery, names, probes):
    predicted = []
    for p in probes:
        d = (gallery - p).sum(axis=1)
        predicted.append(names[np.argmin(d)])
    return np.array(predicted)


@suite.right("recognition_rate")
def project_with_svd(gallery, names, probes, true_names, k, whiten):
    _, s, Vt = np.linalg.svd(gallery - gallery.mean(axis=0))
    axes = -Vt[:k].T / (s[:k] if whiten else 1)
    return sum(nearest_person(gallery @ axes, names, probes @ axes) == true_names) / len(probes)


@suite.right("recognition_rate")
def use_sklearn_pipeline(gallery, names, probes, true_names, k, whiten):
    from sklearn.decomposition import PCA
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(PCA(k, whiten=whiten), KNeighborsClassifier(1))
    return model.fit(gallery, names).score(probes, true_names)


@suite.right("recognition_rate")
def loop_over_probes(gallery, names, probes, true_names, k, whiten):
    pca = pcalib.PCA(k).fit(gallery)
    scale = np.sqrt(pca.explained_variance_) if whiten else 1
    G = pca.transform(gallery) / scale
    return sum(
        names[np.linalg.norm(G - t, axis=1).argmin()] == y
        for t, y in zip(pca.transform(probes) / scale, true_names, strict=True)
    ) / len(probes)


@suite.wrong("recognition_rate", "second fit")
def refit_on_probes(gallery, names, probes, true_names, k, whiten):
    pca = pcalib.PCA(k).fit(gallery)
    G = pca.transform(gallery)
    P = pcalib.PCA(k).fit_transform(probes)
    if whiten:
        G = G / np.sqrt(pca.explained_variance_)
        P = P / np.sqrt(pca.explained_variance_)
    predicted = names[((P[:, None] - G) ** 2).sum(axis=2).argmin(axis=1)]
    return np.mean(predicted == true_names)


@suite.wrong("recognition_rate", "variance for standard deviation")
def whiten_by_variance(gallery, names, probes, true_names, k, whiten):
    pca = pcalib.PCA(k).fit(gallery)
    G = pca.transform(gallery)
    P = pca.transform(probes)
    if whiten:
        G = G / (pca.explained_variance_)
        P = P / (pca.explained_variance_)
    predicted = names[((P[:, None] - G) ** 2).sum(axis=2).argmin(axis=1)]
    return np.mean(predicted == true_names)


@suite.wrong("recognition_rate", "one side whitened")
def whiten_gallery_only(gallery, names, probes, true_names, k, whiten):
    pca = pcalib.PCA(k).fit(gallery)
    G = pca.transform(gallery)
    P = pca.transform(probes)
    if whiten:
        G = G / np.sqrt(pca.explained_variance_)
    predicted = names[((P[:, None] - G) ** 2).sum(axis=2).argmin(axis=1)]
    return np.mean(predicted == true_names)


@suite.right("door_threshold")
def use_order_statistic(known, unknown, limit):
    upper_bound = np.sort(unknown)[int(limit * len(unknown))]
    return known[known < upper_bound].max()


@suite.right("door_threshold")
def pop_invalid_thresholds(known, unknown, limit):
    candidates = sorted(known)
    while sum(unknown <= candidates[-1]) > limit * len(unknown):
        candidates.pop()
    return candidates[-1]


@suite.right("door_threshold")
def search_in_descending_order(known, unknown, limit):
    descending = sorted(known, reverse=True)
    return next(t for t in descending if sum(u <= t for u in unknown) / len(unknown) <= limit)


@suite.right("door_threshold")
def use_searchsorted(known, unknown, limit):
    false_accept_rates = np.searchsorted(np.sort(unknown), known, side="right") / unknown.size
    return known[false_accept_rates <= limit].max()


@suite.wrong("door_threshold", "not sorted")
def return_last_valid_threshold(known, unknown, limit):
    valid = [t for t in known if np.mean(unknown <= t) <= limit]
    return valid[-1]


@suite.wrong("door_threshold", "quantile of strangers")
def cap_at_unknown_percentile(known, unknown, limit):
    return max(t for t in known if t <= np.percentile(unknown, 100 * limit))


@suite.right("best_denoising_k")
def refit_for_each_k(noisy, clean):
    errors = {0: np.mean((noisy.mean(axis=0) - clean) ** 2)}
    for k in range(1, min(len(noisy) - 1, noisy.shape[1]) + 1):
        pca = pcalib.PCA(k).fit(noisy)
        errors[k] = np.mean((pca.inverse_transform(pca.transform(noisy)) - clean) ** 2)
    return min(errors, key=errors.get)


@suite.right("best_denoising_k")
def update_residual(noisy, clean):
    residual, centered = noisy.mean(axis=0) - clean, noisy - noisy.mean(axis=0)
    errors = [np.linalg.norm(residual)]
    for w in np.linalg.eigh(np.cov(noisy.T))[1].T[::-1][: len(noisy) - 1]:
        residual = residual + np.outer(centered @ w, w)
        errors.append(np.linalg.norm(residual))
    return errors.index(min(errors))


@suite.right("best_denoising_k")
def accumulate_error_changes(noisy, clean):
    mean = noisy.mean(0)
    U, s, Vt = np.linalg.svd(noisy - mean, full_matrices=False)
    error_changes = s**2 - 2 * s * np.einsum("ij,ik,jk->j", U, clean - mean, Vt)
    return np.argmin(np.r_[0, np.cumsum(error_changes)][: min(len(noisy) - 1, noisy.shape[1]) + 1])


suite.harmless("as_rows", "NumPy reads any negative length as -1", "-2)")
suite.harmless(
    "best_denoising_k", "the padding is never read", "np.linalg.svd(noisy - mean)", "=True"
)
suite.harmless(
    "best_denoising_k", "the mean and the sum have the same argmin", "np.mean((copy - clean) ** 2)"
)

test_exercises = suite.tests()
