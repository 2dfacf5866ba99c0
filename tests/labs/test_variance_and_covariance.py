import numpy as np
import pytest

from pcalib import datasets
from tests.labs.suite import LabSuite

suite = LabSuite("01")

# Three complete analyses. Each step is tested after the earlier steps of the same analysis.
FEATURES = 'A = cars.select_dtypes("number")\n'
ANALYSES = {
    "scikit-learn-and-numpy": {
        "lab_car_table": FEATURES + "lab_car_table = StandardScaler().fit_transform(A)",
        "lab_car_heat_map": """
fig, lab_car_heat_map = plt.subplots()
lab_car_heat_map.imshow(np.cov(lab_car_table.T))
""",
        "lab_car_variance": """
w = np.array([-1, 1, 1, 1, 0, 1, 0, 0, 0]) / np.sqrt(5)
lab_car_variance = np.var(lab_car_table @ w, ddof=1)
""",
    },
    "pandas": {
        "lab_car_table": FEATURES + "lab_car_table = (A - A.mean()) / A.std()",
        "lab_car_heat_map": "lab_car_heat_map = plots.heatmap(A.corr().round(2))",
        "lab_car_variance": """
r = A.corr()["displacement"]
w = np.sign(r) * (r.abs() > 0.75)
lab_car_variance = round((lab_car_table @ w).var() / (w @ w), 2)
""",
    },
    "own-functions": {
        "lab_car_table": FEATURES + "lab_car_table = center(A.to_numpy()) / A.std().to_numpy()",
        "lab_car_heat_map": """
lab_car_heat_map, ax = plt.subplots()
ax.pcolormesh(covariance_matrix(lab_car_table))
""",
        "lab_car_variance": """
w = np.array([1, -1, -1, -1, 0, -1, 0, 0, 0]) / 5**0.5
lab_car_variance = variance(lab_car_table @ w)
""",
    },
}
suite.add_analyses(ANALYSES)

UNSCALED = FEATURES + "lab_car_table = A"
suite.right(
    "lab_car_variance",
    "follows-an-unscaled-table",
    "lab_car_variance = pcalib.variance_along(A, [-1, 1, 1, 1, 0, 1, 0, 0, 0])",
    lab_car_table=UNSCALED,
)

suite.wrong(
    "calc_practice_covariance",
    "divisor-5",
    "calc_practice_covariance = (40 / 5, 68 / 5, 48 / 5)",
    "n for n - 1",
)
suite.wrong("lab_car_table", "unscaled", UNSCALED, "not standardized")
suite.wrong(
    "lab_car_table",
    "text-column",
    FEATURES + 'lab_car_table = ((A - A.mean()) / A.std()).assign(engine=cars["engine"])',
    "label column left in",
)
suite.wrong(
    "lab_car_heat_map",
    "covariances",
    "lab_car_heat_map = plots.heatmap(car_features.cov())",
    "covariance for correlation",
)
suite.wrong(
    "lab_car_heat_map",
    "rows",
    "lab_car_heat_map = plots.heatmap(np.corrcoef(lab_car_table))",
    "samples for features",
)
suite.wrong(
    "lab_car_variance",
    "integer-weights",
    "lab_car_variance = (lab_car_table @ np.array([-1, 1, 1, 1, 0, 1, 0, 0, 0])).var()",
    "not unit length",
)
suite.wrong(
    "lab_car_variance",
    "positive-weights",
    "lab_car_variance = pcalib.variance_along(lab_car_table, [1, 1, 1, 1, 0, 1, 0, 0, 0])",
    "negative correlation ignored",
)
suite.wrong(
    "lab_car_table",
    "no-axis",
    FEATURES + "lab_car_table = (A.values - A.values.mean()) / A.values.std()",
    "axis left out",
)
for name, case_id, expression, mistake in [
    ("calc_practice_covariance", "swapped", "17, 10, 12", "features swapped"),
    (
        "calc_practice_covariance",
        "correlation",
        "10, 17, 12 / 170**0.5",
        "correlation for covariance",
    ),
    (
        "calc_practice_covariance",
        "roots",
        "10**0.5, 17**0.5, 12",
        "standard deviations for variances",
    ),
    ("calc_practice_covariance", "matrix", "[[10, 12], [12, 17]]", "matrix for tuple"),
    ("calc_practice_variance_along", "divisor-5", "24.04 * 4 / 5", "n for n - 1"),
    ("calc_practice_variance_along", "sums", "24.04 * 4", "not divided"),
    ("calc_practice_variance_along", "root", "24.04**0.5", "standard deviation for variance"),
    (
        "lab_car_heat_map",
        "unscaled-rows",
        "plots.heatmap(np.corrcoef(car_features))",
        "samples for features",
    ),
    ("lab_car_heat_map", "absolute", "plots.heatmap(car_features.corr().abs())", "signs removed"),
    (
        "lab_car_variance",
        "mean-of-five",
        "(lab_car_table @ np.array([-1, 1, 1, 1, 0, 1, 0, 0, 0]) / 5).var()",
        "squared length for length",
    ),
]:
    suite.wrong(name, case_id, f"{name} = {expression}", mistake)

TestLab = suite.tests()


def test_feedback_states_the_variances():
    variances = datasets.cars().var(numeric_only=True)
    assert round(variances[["displacement", "horsepower"]].sum() / variances.sum(), 3) == 0.998
    combined_variance = suite.steps["lab_car_variance"].expected
    assert (round(combined_variance, 2), round(combined_variance / 5, 2)) == (4.28, 0.86)


def test_hand_calculations_match_the_practice_table():
    C = np.cov([[1, 3, 5, 9, 7], [1, 3, 6, 9, 11]])
    w = np.array([0.8, 0.6])
    assert suite.steps["calc_practice_covariance"].expected == pytest.approx(
        (*C.diagonal(), C[0, 1])
    )
    assert suite.steps["calc_practice_variance_along"].expected == pytest.approx(w @ C @ w)
