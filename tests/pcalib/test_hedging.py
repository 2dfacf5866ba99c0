import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from pcalib import PCA, datasets
from pcalib.hedging import hedge

CHANGES = datasets.yield_curve().diff().dropna().to_numpy()
EXPOSURES = np.arange(1.0, 11.0)


def test_hedged_profit_is_uncorrelated_with_the_canceled_scores():
    pca, exposures = PCA(2).fit(CHANGES), EXPOSURES.copy()
    hedged = hedge(exposures, pca.components_, [9, 2])
    assert np.abs(np.corrcoef(CHANGES @ hedged, pca.transform(CHANGES).T)[0, 1:]).max() < 1e-10
    assert np.flatnonzero(hedged != EXPOSURES).tolist() == [2, 9]
    assert np.array_equal(exposures, EXPOSURES)


def test_covariance_rows_give_the_regression_hedge():
    slopes = LinearRegression().fit(CHANGES[:, [2, 9]], CHANGES @ EXPOSURES).coef_
    hedged = hedge(EXPOSURES, np.cov(CHANGES.T)[[2, 9]], [2, 9])
    assert np.allclose((EXPOSURES - hedged)[[2, 9]], slopes)


@pytest.mark.parametrize(
    "tradable", [[2], [2, 2], [1, 2, 3]], ids=["too few", "dependent", "too many"]
)
def test_hedge_requires_one_independent_index_per_move(tradable):
    with pytest.raises(ValueError, match="tradable must index 2 linearly independent"):
        hedge(EXPOSURES, CHANGES[:2], tradable)
