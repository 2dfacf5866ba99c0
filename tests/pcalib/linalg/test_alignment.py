from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pcalib
from tests.pcalib.synthetic import make_normal


def test_align_reverts_flips_and_permutations():
    reference = np.linalg.qr(make_normal(5, [1] * 5)).Q
    shuffled = reference[[2, 4, 0, 1]] * [[-1], [1], [-1], [1]]
    assert_allclose(pcalib.align(shuffled, reference[:3]), reference[:3])


@pytest.mark.parametrize("seed", range(5))
def test_align_finds_the_optimal_assignment(seed):
    A, B = (np.linalg.qr(make_normal(4, [1] * 4, s)).Q for s in (seed, seed + 10))
    best = max(np.abs(np.sum(A[list(order)] * B, axis=1)).sum() for order in permutations(range(4)))
    assert np.sum(pcalib.align(A, B) * B) == pytest.approx(best)


def test_principal_angles_are_invariant_to_the_basis():
    tilted = [[1, 3**0.5, 1], [-1, 3**0.5, 1]]
    assert_allclose(pcalib.principal_angles(tilted, np.eye(3)[:2]), [30, 0], atol=1e-6)


INVALID_CALLS = {
    "transposed": (lambda: pcalib.align(np.ones((5, 2)), np.ones((5, 2))), "Transpose"),
    "too few rows": (lambda: pcalib.align(np.eye(3)[:1], np.eye(3)), "3 rows of reference, got 1"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
