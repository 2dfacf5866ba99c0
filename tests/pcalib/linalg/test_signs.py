import numpy as np
from numpy.testing import assert_array_equal

import pcalib


def test_fix_signs_uses_the_first_of_tied_entries():
    rows = np.array([[0.6, -0.8], [-0.7, 0.7 + 1e-12], [0.7, -0.7 - 1e-12]])
    assert_array_equal(pcalib.fix_signs(rows), rows * [[-1], [-1], [1]])
