import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA as SklearnPCA

import pcalib
from pcalib import datasets
from tests.pcalib.synthetic import make_orthonormal

IRIS = datasets.iris().select_dtypes("number").to_numpy()


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
@pytest.mark.parametrize(
    "spectrum",
    [
        [5, 3, 2, 1],
        [1, 1 - 1e-9, 0.5, 0.1],
        [2, 2, 2, 1],
        [3, 1, 0, 0],
        [0] * 4,
        [1, 1e-4, 1e-8, 0],
    ],
    ids=["apart", "close", "tied", "singular", "zero", "steep"],
)
def test_top_eigenpairs_recovers_the_spectrum(spectrum, unit):
    Q = make_orthonormal(4, 4)
    C = Q * spectrum @ Q.T
    values, vectors = pcalib.top_eigenpairs(C * unit, 4)
    assert_allclose(values / unit, spectrum, atol=1e-12)
    assert_allclose(vectors @ vectors.T, np.eye(4), atol=1e-12)
    assert_allclose(vectors.T * spectrum @ vectors, C, atol=1e-11)


def test_power_iteration_matches_scikit_learn():
    model = SklearnPCA().fit(IRIS)
    value, vector = pcalib.power_iteration(np.cov(IRIS.T))
    assert value == pytest.approx(model.explained_variance_[0])
    assert_allclose(vector, model.components_[0])
    remaining = np.linalg.eigvalsh(pcalib.deflate(np.cov(IRIS.T), value, vector))[::-1]
    assert_allclose(remaining, [*model.explained_variance_[1:], 0], atol=1e-12)


INVALID_CALLS = {
    "not square": (lambda: pcalib.power_iteration(IRIS), "C must be square"),
    "not symmetric": (lambda: pcalib.power_iteration([[1, 2], [0, 1]]), "C must be symmetric"),
    "opposite eigenvalues": (lambda: pcalib.power_iteration([[1, 0], [0, -1]]), "only in sign"),
    "k": (lambda: pcalib.top_eigenpairs(np.eye(2), 3), "from 1 to 2"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
