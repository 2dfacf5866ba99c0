import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import pcalib
from tests.pcalib.synthetic import make_orthonormal


@pytest.mark.parametrize("k", [0, 2, 4])
def test_low_rank_drops_the_smallest_singular_values(k):
    U, s, V = make_orthonormal(9, 4), np.array([4.0, 3, 2, 1]), make_orthonormal(4, 4, seed=1)
    assert_allclose(pcalib.low_rank(U * s @ V, k), U[:, :k] * s[:k] @ V[:k], atol=1e-13)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, sparse.coo_matrix])
@pytest.mark.parametrize("shape", [(200, 60), (60, 200)], ids=["tall", "wide"])
def test_randomized_svd_is_exact_on_a_steep_spectrum(shape, convert):
    s = 0.2 ** np.arange(60)
    A = make_orthonormal(shape[0], 60) * s @ make_orthonormal(shape[1], 60, seed=1).T
    U, actual, Vt = pcalib.randomized_svd(convert(A), 10)
    assert_allclose(actual, s[:10], rtol=1e-9)
    assert_allclose(U * actual @ Vt, pcalib.low_rank(A, 10), atol=1e-13)
    assert np.array_equal(Vt, pcalib.fix_signs(pcalib.randomized_svd(convert(A), 10)[2]))


def test_randomized_svd_improves_with_iterations():
    A = np.random.default_rng(0).normal(size=(200, 100))
    actual = [pcalib.randomized_svd(A, 1, iterations=i)[1][0] for i in (0, 2, 7)]
    assert actual[0] < actual[1] < actual[2] < np.linalg.norm(A, 2)


INVALID_CALLS = {
    "1-D": (lambda: pcalib.low_rank([1, 2], 1), r"^A must be 2-D, got shape \(2,\)\.$"),
    "negative k": (lambda: pcalib.low_rank(np.eye(4), -1), "from 0 to 4, got -1"),
    "float k": (lambda: pcalib.low_rank(np.eye(4), 2.0), "k must be an integer"),
    "NaN": (
        lambda: pcalib.randomized_svd(sparse.csr_array([[np.nan]]), 1),
        r"\(NaN\) in row 0 of A",
    ),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
