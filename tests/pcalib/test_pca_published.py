"""Published values, compared at the precision with which they were printed."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pcalib import PCA, datasets, fix_signs

pytestmark = pytest.mark.parametrize("solver", ["auto", "svd", "krylov"])


def test_us_arrests_matches_r_prcomp(solver):
    pca = PCA(4, standardize=True, solver=solver).fit(datasets.us_arrests())
    deviations = [1.5748783, 0.9948694, 0.5971291, 0.4164494]
    weights = [
        [0.5358995, 0.5831836, 0.2781909, 0.5434321],
        [0.4181809, 0.1879856, -0.8728062, -0.1673186],
    ]
    assert_allclose(np.sqrt(pca.explained_variance_), deviations, rtol=0, atol=5e-8)
    assert_allclose(pca.components_[:2], fix_signs(weights), rtol=0, atol=5e-8)


def test_nci60_matches_an_introduction_to_statistical_learning(solver):
    pca = PCA(5, standardize=True, solver=solver).fit(datasets.nci60()[0])
    deviations = [27.853, 21.481, 19.820, 17.033, 15.972]
    assert_allclose(np.sqrt(pca.explained_variance_), deviations, rtol=0, atol=5e-4)


def test_iris_matches_scikit_learn(solver):
    pca = PCA(2, standardize=True, solver=solver).fit(datasets.iris().select_dtypes("number"))
    weights = [[0.521, -0.269, 0.580, 0.565], [0.377, 0.923, 0.024, 0.067]]
    assert_allclose(pca.explained_variance_ratio_, [0.7296, 0.2285], rtol=0, atol=5e-5)
    assert_allclose(pca.components_, weights, rtol=0, atol=5e-4)


def test_digits_matches_scikit_learn(solver):
    cumulative = PCA(40, solver=solver).fit(datasets.digits()[0]).summary()["cumulative"]
    ratios = cumulative[["PC2", "PC5", "PC10", "PC20", "PC40"]]
    assert_allclose(ratios, [0.2851, 0.5450, 0.7382, 0.8943, 0.9882], rtol=0, atol=5e-5)
