import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from pcalib import PCA
from tests.pcalib.synthetic import (
    make_matrix,
)


@pytest.mark.parametrize("smallest", [1e-1, 1e-8])
def test_threaded_fit_is_accurate_and_restores_the_thread_limit(smallest):
    X = make_matrix(270_000, 8, np.geomspace(1, smallest, 8))
    with threadpool_limits(3):
        pca, repeated = PCA().fit(X), PCA().fit(X)
        assert {pool["num_threads"] for pool in threadpool_info()} == {3}
    assert_allclose(pca.singular_values_, np.geomspace(1, smallest, 8), 5e-10, 4e-15)
    assert_array_equal(pca.components_, repeated.components_)


@pytest.mark.slow
def test_long_sparse_fit_does_not_accumulate_rounding_error():
    values = np.array([1, 0.1, 0.0033])
    pca = PCA().fit(sparse.csr_array(make_matrix(1_000_000, 3, values)))
    assert_allclose(pca.singular_values_**2, values**2, rtol=5e-11)
