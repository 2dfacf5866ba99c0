import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pcalib import PCA
from tests.pcalib.synthetic import DIFFICULT_INPUTS, FITS, IRIS, compute_reference_svd


def test_negligible_column_gets_zero_variance():
    pca = PCA().fit(IRIS * [1, 1, 1, 1e-170])
    assert_allclose(pca.explained_variance_, [*compute_reference_svd(IRIS[:, :3])[0], 0])


@pytest.mark.parametrize("fit", FITS)
def test_constant_data_gives_zero_variances(fit):
    X = np.full((7, 3), 0.1)
    pca = FITS[fit](PCA(standardize=True, whiten=True), X)
    assert_array_equal(pca.mean_, X[0])
    assert_array_equal(pca.components_, np.eye(3))
    assert not (pca.explained_variance_ratio_.any() or pca.transform(X).any())
    assert FITS[fit](PCA(0.9), X).n_components_ == 1


@pytest.mark.parametrize("fit", FITS)
def test_standardized_variances_sum_to_the_count_of_varying_columns(fit):
    pca = FITS[fit](PCA(standardize=True), DIFFICULT_INPUTS["constant columns"])
    assert_allclose([pca.explained_variance_.sum(), pca.total_variance_], 4)
    assert_array_equal(pca.scale_[[0, -1]], 1)


@pytest.mark.parametrize("name", ["tall, rank 3", "wide, rank 3"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_whitening_gives_zero_scores_beyond_the_rank(name, offset):
    X = DIFFICULT_INPUTS[name] + offset
    pca = PCA(whiten=True).fit(X)
    scores = pca.transform(X)
    assert_allclose(np.cov(scores.T), np.diag([1, 1, 1] + [0] * 6), atol=1e-6)
    assert_allclose(pca.inverse_transform(scores), X, rtol=1e-14, atol=1e-12)
