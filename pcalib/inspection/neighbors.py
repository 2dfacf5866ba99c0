"""The fraction of nearest neighbors that a projection preserves."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from sklearn.neighbors import NearestNeighbors

from pcalib._utils.parameters import check_integer
from pcalib._utils.validation import validate_matrix
from pcalib.linalg.statistics import center


def neighbors_kept(
    X: ArrayLike, scores: ArrayLike, neighbors: int = 10, *, metric: str = "euclidean"
) -> float:
    """Return the fraction of the nearest neighbors in X that are also nearest in `scores`.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The original samples.
    scores : array-like of shape (n, k)
        The same samples in the same order, after any embedding.
    neighbors : int, default 10
        The number of neighbors per sample, from 1 to n - 1.
    metric : str, default "euclidean"
        Any of scikit-learn's metrics, such as "cosine".

    Returns
    -------
    float
        The mean over the samples, from 0 to 1.

    Examples
    --------
    >>> from pcalib import PCA, datasets, neighbors_kept
    >>> X = datasets.us_arrests()
    >>> round(neighbors_kept(X, PCA(1).fit_transform(X), neighbors=5), 2)
    0.72
    """
    original, embedded = validate_matrix(X, min_rows=2), validate_matrix(scores, name="scores")
    n = len(original)
    if len(embedded) != n:
        raise ValueError(f"scores must have the {n} rows of X, got {len(embedded)}.")
    check_integer("neighbors", neighbors, maximum=n - 1)
    indices = [_find_neighbors(rows, neighbors, metric) for rows in (original, embedded)]
    merged = np.sort(np.hstack(indices))  # a preserved neighbor appears twice in its row
    return float(np.sum(merged[:, 1:] == merged[:, :-1]) / (n * neighbors))


def _find_neighbors(rows: ArrayLike, neighbor_count: int, metric: str) -> NDArray[Any]:
    # scikit-learn expands the squared distance, which cancels digits far from the origin.
    points = center(rows) if metric == "euclidean" else rows
    search = NearestNeighbors(n_neighbors=neighbor_count, metric=metric).fit(points)
    return search.kneighbors(return_distance=False)
