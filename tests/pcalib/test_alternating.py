import numpy as np
import pytest
from sklearn.linear_model import Ridge

from pcalib.alternating import alternate, fold_in


def test_fold_in_matches_ridge_regression():
    rng = np.random.default_rng(0)
    loadings, rows = rng.normal(size=(6, 3)), rng.normal(size=(7, 6))
    rows[np.triu_indices(6)] = np.nan
    scores = fold_in(rows, loadings, 0.7)
    assert not scores[0].any()
    for row, actual in zip(rows[1:], scores[1:], strict=True):
        is_observed = ~np.isnan(row)
        ridge = Ridge(0.7, fit_intercept=False).fit(loadings[is_observed], row[is_observed])
        np.testing.assert_allclose(actual, ridge.coef_)


def test_alternate_soft_thresholds_the_singular_values():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 4)) * [5, 3, 1, 0.5] + 10
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    expected = X.mean(axis=0) + U[:, :2] * (s[:2] - 2) @ Vt[:2]
    np.testing.assert_allclose(alternate(X, rng.normal(size=(4, 2)), 2, 200), expected)


@pytest.mark.parametrize(("penalty", "rounds", "message"), [(0, 1, "penalty"), (1, 0, "rounds")])
def test_alternate_rejects_invalid_parameters(penalty, rounds, message):
    with pytest.raises(ValueError, match=message):
        alternate(np.eye(3), np.ones((3, 1)), penalty, rounds)
