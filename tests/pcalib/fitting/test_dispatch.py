import numpy as np
import pytest
from scipy import sparse

from pcalib import PCA
from tests.pcalib.synthetic import DIFFICULT_INPUTS, assert_matches_svd, make_matrix

SOLVERS = ["covariance", "gram", "krylov", "svd"]


@pytest.mark.parametrize(
    ("shape", "k", "solver"),
    [((300, 20), 5, "covariance"), ((20, 300), 5, "gram"), ((900, 800), 3, "krylov")],
    ids=["tall", "wide", "large"],
)
@pytest.mark.parametrize("offset", [0, 5, 1e7])
def test_auto_selects_the_solver_by_shape(shape, k, solver, offset):
    X = make_matrix(*shape, 1 / np.arange(1, 16)) + offset
    pca = PCA(k).fit(X)
    assert pca.solver_ == solver
    assert_matches_svd(pca, X)


@pytest.mark.parametrize("solver", ["auto", *SOLVERS])
def test_inaccurate_solver_falls_back_to_svd(solver):
    assert PCA(20, solver=solver).fit(DIFFICULT_INPUTS["tall, 1 to 1e-8"]).solver_ == "svd"


def test_all_components_of_large_sparse_data_are_rejected():
    with pytest.raises(ValueError, match="integer n_components"):
        PCA().fit(sparse.eye_array(50_000))


def test_stream_with_too_many_columns_is_rejected():
    with pytest.raises(ValueError, match="at most 5,000 columns, got 5,001"):
        PCA().partial_fit(np.ones((2, 5001)))
