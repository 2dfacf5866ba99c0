import numpy as np
import pytest
from sklearn.decomposition import PCA

import pcalib
from pcalib import datasets
from tests.labs.suite import LabSuite

suite = LabSuite("03")

# Three complete analyses. Each step is tested after the earlier steps of the same analysis.
SPECTRA = "B = meats.iloc[:, :100].to_numpy()\n"
ANALYSES = {
    "scikit-learn": {
        "lab_meat_singular_values": SPECTRA
        + "lab_meat_singular_values = PCA().fit(B).singular_values_",
        "lab_meat_plot": """
fig, lab_meat_plot = plt.subplots()
plt.plot(lab_meat_singular_values, "o")
lab_meat_plot.set(yscale="log", xlabel="index", ylabel="s")
""",
        "lab_meat_rank": """
for lab_meat_rank in range(1, 11):
    model = PCA(lab_meat_rank, svd_solver="full").fit(B)
    if np.sqrt(np.mean((B - model.inverse_transform(model.transform(B))) ** 2)) < 0.01:
        break
""",
    },
    "pandas": {
        "lab_meat_singular_values": """
table = meats.drop(columns=["water", "fat", "protein"])
lab_meat_singular_values = pd.Series(np.linalg.svd(table - table.mean()).S, range(1, 101))
""",
        "lab_meat_plot": """
lab_meat_plot = lab_meat_singular_values.plot(logy=True, xlabel="j", ylabel="singular value")
""",
        "lab_meat_rank": """
squares = lab_meat_singular_values**2
lab_meat_rank = (((squares.sum() - squares.cumsum()).abs() / table.size) ** 0.5 < 0.01).idxmax()
""",
    },
    "own-functions": {
        "lab_meat_singular_values": SPECTRA
        + "lab_meat_singular_values = np.sqrt(214 * pca_svd(B, 100)[1]).tolist()",
        "lab_meat_plot": """
lab_meat_plot, ax = plt.subplots()
ax.bar(range(1, 101), lab_meat_singular_values, log=True)
ax.set(xlabel="component", ylabel="singular value")
""",
        "lab_meat_rank": """
B = B - B.mean(axis=0)
lab_meat_rank = next(k for k in range(1, 11) if (B - low_rank(B, k)).std() < 0.01)
""",
    },
}
suite.add_analyses(ANALYSES)

UNCENTERED = (
    "spectra = meats.iloc[:, :100].to_numpy()\n"
    "lab_meat_singular_values = np.linalg.svdvals(spectra)"
)
suite.right(
    "lab_meat_plot",
    "follows-uncentered-values",
    suite.model_answers["lab_meat_plot"],
    lab_meat_singular_values=UNCENTERED,
)

suite.wrong("lab_meat_singular_values", "uncentered", UNCENTERED, "not centered")
suite.wrong(
    "lab_meat_singular_values",
    "all-columns",
    "lab_meat_singular_values = PCA().fit(meats).singular_values_",
    "label column left in",
)
suite.wrong(
    "lab_meat_singular_values",
    "variances",
    SPECTRA + "lab_meat_singular_values = PCA().fit(B).explained_variance_",
    "variances for singular values",
)
suite.wrong(
    "lab_meat_plot",
    "linear-axis",
    'lab_meat_plot = pd.Series(lab_meat_singular_values).plot(xlabel="j", ylabel="s")',
    "linear axis",
)
suite.wrong(
    "lab_meat_plot",
    "no-labels",
    "lab_meat_plot = plt.semilogy(lab_meat_singular_values)",
    "axes unlabeled",
)
suite.wrong(
    "lab_meat_rank",
    "mean-squared-error",
    """
    s = lab_meat_singular_values
    lab_meat_rank = next(k for k in range(1, 11) if np.sum(s[k:] ** 2) / 21500 < 0.01)
    """,
    "root left out",
)
for name, case_id, expression, mistake in [
    ("calc_singular_pair", "absolute", "2, 0.1, 0.1, 0, 0.7, 0.7", "signs removed"),
    ("calc_rank_one_row", "variance", "2.88, 3.84, 4 / 4", "variance for error"),
    ("calc_rank_one_row", "sum", "4 + 1.12, 3 - 0.84, 4", "term added"),
    (
        "calc_rank_one_row",
        "unscaled-term",
        "4 - 0.7 * 0.8, 3 + 0.7 * 0.6, 4",
        "singular value left out",
    ),
    (
        "lab_meat_plot",
        "logarithms",
        'pd.Series(np.log10(lab_meat_singular_values)).plot(xlabel="j", ylabel="s")',
        "logarithms for values",
    ),
]:
    suite.wrong(name, case_id, f"{name} = {expression}", mistake)

TestLab = suite.tests()


def test_feedback_states_the_singular_values_and_errors():
    s = suite.steps["lab_meat_singular_values"].expected
    assert round(s[0] / s[1]) == 10
    assert round(s[0] ** 2 / np.sum(s**2), 3) == 0.987
    assert round(s[0] / s[-1] / 1e6, 1) == 2.5
    assert [round(np.sqrt(np.sum(s[k:] ** 2) / 21500), 3) for k in (3, 4)] == [0.018, 0.005]


@pytest.mark.parametrize("prepare", [np.asarray, pcalib.center], ids=["raw", "centered"])
@pytest.mark.parametrize(("solver", "expected"), [("full", True), ("covariance_eigh", False)])
def test_only_full_solver_computes_most_float32_singular_values(prepare, solver, expected):
    spectra = prepare(datasets.meats().filter(like="channel")).astype(np.float32)
    actual = PCA(svd_solver=solver).fit(spectra).singular_values_
    errors = np.abs(actual / suite.steps["lab_meat_singular_values"].expected - 1)
    assert errors[:4].max() < 0.01
    assert (np.median(errors) < 0.2) == expected


def test_hand_calculations_match_the_practice_table():
    A = pcalib.center([[1, 1], [3, 3], [5, 6], [9, 9], [7, 11]])
    U, s, _ = np.linalg.svd(A)
    pair = f"calc_singular_pair = {[float(s[1]), *U[:, 1].tolist()]}"
    assert suite.evaluate("calc_singular_pair", {"calc_singular_pair": pair}).status == "passed"
    approximation = pcalib.low_rank(A, 1)
    expected = (*approximation[3], np.sum((A - approximation) ** 2))
    assert suite.steps["calc_rank_one_row"].expected == pytest.approx(expected)
