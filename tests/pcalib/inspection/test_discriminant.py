import numpy as np
import pytest
from scipy import stats

from pcalib.inspection.discriminant import separation


def test_separation_matches_the_rescaled_t_statistic():
    X = np.random.default_rng(0).normal(size=(30, 4)) + 100
    labels = np.where(np.arange(30) % 3, "many", "few")
    t = stats.ttest_ind(X[labels == "many"], X[labels == "few"]).statistic
    np.testing.assert_allclose(separation(X, labels), np.abs(t) * np.sqrt(1 / 20 + 1 / 10))


def test_separation_handles_zero_variance():
    X = [[0.1, 0.3], [0.1, 0.3], [0.1, 0.3], [0.1, 0.7]]
    assert separation(X, [0, 0, 0, 1]).tolist() == [0, np.inf]


@pytest.mark.parametrize(
    "labels", [[0, 0, 0, 0], [0, 1, 2, 2], [0, 1]], ids=["one class", "three classes", "too few"]
)
def test_separation_requires_two_classes_and_one_label_per_row(labels):
    with pytest.raises(ValueError, match="labels must have"):
        separation(np.eye(4), labels)
