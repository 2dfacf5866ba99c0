"""The comparators of exercises."""

import numpy as np
import pytest

from pcacourse.checking import Case, Mismatch, close, principal_axes, up_to_sign


def test_tolerances_scale_with_the_data():
    close()(1e12 + 1, 1e12, Case())
    with pytest.raises(Mismatch):
        close()(2e-12, 1e-12, Case())


def test_either_sign_and_any_basis_of_a_tie_are_equal():
    up_to_sign()([[-1, 0], [0, 1]], np.eye(2), Case())
    circle = Case(np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]]))
    rotated, variances = np.array([[0.6, 0.8], [-0.8, 0.6]]), np.full(2, 2 / 3)
    principal_axes()((rotated, variances), (np.eye(2), variances), circle)
