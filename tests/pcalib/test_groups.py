import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from pcalib import datasets
from pcalib.groups import between_share, picked_scores

WINE = datasets.wine()
X, CULTIVAR = WINE.drop(columns="cultivar"), WINE["cultivar"]


def test_between_share_matches_the_analysis_of_variance():
    f = stats.f_oneway(*(rows for _, rows in X.groupby(CULTIVAR))).statistic
    assert np.allclose(between_share(X, CULTIVAR), 2 * f / (2 * f + len(X) - 3))


def test_between_share_of_a_constant_column_is_zero():
    assert between_share([[0.1, 1], [0.1, 1], [0.1, 4]], list("aab")).tolist() == [0, 1]


def test_picked_scores_match_a_pca_of_the_selected_columns():
    is_last_cultivar = CULTIVAR.eq(CULTIVAR.iloc[-1])
    selected = X.groupby(is_last_cultivar).mean().diff().iloc[1].abs().nlargest(4).index
    assert np.allclose(
        abs(picked_scores(X, is_last_cultivar, 4, 2)), abs(PCA(2).fit_transform(X[selected]))
    )


INVALID_CALLS = {
    "three groups": (lambda: picked_scores(X, CULTIVAR, 4), "2 distinct values, got 3"),
    "m": (lambda: picked_scores(X, X.index < 9, 14), "m must be an integer from 1 to 13"),
    "label count": (lambda: picked_scores(X, [0, 1], 4), "178 rows"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
