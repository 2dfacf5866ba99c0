import numpy as np
import pytest

import pcalib


@pytest.mark.parametrize(
    ("variances", "fraction", "k"),
    [
        ([0.7, 0.1, 0.1, 0.1], 0.8, 2),
        ([0.7, 0.1, 0.1, 0.1], 0.800001, 3),
        ([0.1] * 10, 1.0, 10),
        ([0.1] * 10, 0.3, 3),
        ([3, 1, 1e-30, 0], 1.0, 2),
        ([0, 0], 0.5, 1),
    ],
    ids=["rounding", "just above", "all", "equal", "negligible", "zeros"],
)
def test_components_for_share_returns_the_smallest_sufficient_k(variances, fraction, k):
    assert pcalib.components_for_share(variances, fraction) == k


@pytest.mark.parametrize(
    ("variances", "fraction"),
    [([1], 95), ([1], 0), ([], 0.5), ([np.nan], 0.5)],
    ids=["percentage", "zero share", "empty", "NaN"],
)
def test_components_for_share_rejects_invalid_arguments(variances, fraction):
    with pytest.raises(ValueError, match="must be"):
        pcalib.components_for_share(variances, fraction)
