import numpy as np
import pytest
from scipy.spatial.distance import cdist

import pcalib


@pytest.mark.parametrize(("metric", "offset"), [("euclidean", 1e8), ("cosine", 1)])
def test_neighbors_kept_matches_brute_force(metric, offset):
    X = np.random.default_rng(0).normal(size=(60, 20)) + offset
    near = [np.argsort(cdist(A, A, metric))[:, 1:6] for A in (X, X[:, :16])]
    expected = np.mean([len(set(a) & set(b)) / 5 for a, b in zip(*near, strict=True)])
    assert pcalib.neighbors_kept(X, X[:, :16], 5, metric=metric) == pytest.approx(expected)


def test_neighbors_kept_rejects_unequal_row_counts():
    with pytest.raises(ValueError, match="scores must have the 20 rows of X, got 5"):
        pcalib.neighbors_kept(np.eye(20), np.eye(5))
