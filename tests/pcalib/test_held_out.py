import numpy as np
import pytest

import pcalib
from pcalib.held_out import predict_entries

X = np.random.default_rng(0).normal(3, [5, 4, 3, 2, 1], size=(30, 5))


@pytest.mark.parametrize("k", [1, 2, 4])
def test_predict_entries_matches_a_refit_without_the_column(k):
    pca = pcalib.PCA(k).fit(X[:20])
    predicted = predict_entries(X[20:], pca.mean_, pca.components_)
    for j in range(5):
        others = np.delete(X[20:] - pca.mean_, j, axis=1)
        scores = np.linalg.lstsq(np.delete(pca.components_, j, axis=1).T, others.T)[0]
        np.testing.assert_allclose(predicted[:, j], pca.mean_[j] + pca.components_[:, j] @ scores)


def test_predict_entries_rejects_a_leverage_of_one():
    pca = pcalib.PCA().fit(X)
    with pytest.raises(ValueError, match="Pass fewer components"):
        predict_entries(X, pca.mean_, pca.components_)
