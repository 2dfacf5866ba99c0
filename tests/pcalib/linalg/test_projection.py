import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA as SklearnPCA

import pcalib
from pcalib import datasets

IRIS = datasets.iris().select_dtypes("number").to_numpy()


def test_projection_matches_scikit_learn():
    model = SklearnPCA(2).fit(IRIS)
    scores = pcalib.project(IRIS, model.mean_, model.components_)
    assert_allclose(scores, model.transform(IRIS))
    reconstructed = pcalib.reconstruct(scores, model.mean_, model.components_)
    assert_allclose(reconstructed, model.inverse_transform(scores))
    whitened = SklearnPCA(2, whiten=True).fit_transform(IRIS)
    assert_allclose(pcalib.whiten(scores, model.explained_variance_), whitened)
    assert pcalib.whiten([[2, 1e-17]], [4, 0]).tolist() == [[1, 0]]


def test_adjusted_variances_exclude_the_overlap():
    C = np.cov(IRIS.T)
    added = pcalib.adjusted_variances(IRIS, np.eye(4)[[0, 0, 2]])
    assert_allclose(added, [C[0, 0], 0, C[2, 2] - C[0, 2] ** 2 / C[0, 0]], atol=1e-12)
    model = SklearnPCA(3).fit(IRIS)
    assert_allclose(pcalib.adjusted_variances(IRIS, model.components_), model.explained_variance_)


INVALID_CALLS = {
    "components": (
        lambda: pcalib.project(IRIS, np.zeros(4), np.ones((4, 2))),
        "components must have 4 col",
    ),
    "scores": (
        lambda: pcalib.reconstruct(IRIS, np.zeros(4), np.ones((2, 4))),
        "scores must have 2 col",
    ),
    "variances": (lambda: pcalib.whiten(IRIS, [1]), "variances must have length 4"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
