import numpy as np

from pcalib import datasets
from tests.labs.suite import LabSuite

suite = LabSuite("15")

# Three complete analyses. Each step is tested after the earlier steps of the same analysis.
FEATURES = 'X = glass.select_dtypes("number")\n'
ANALYSES = {
    "numpy": {
        "lab_glass_pca": FEATURES
        + """
eigenvalues, V = np.linalg.eigh(np.corrcoef(X.T))
lab_glass_pca = (-V.T[::-1], eigenvalues[::-1])
""",
        "lab_glass_plot": """
T = ((X - X.mean()) / X.std()).to_numpy() @ lab_glass_pca[0].T
fig, lab_glass_plot = plt.subplots()
plt.scatter(T[:, 0], T[:, 2], c=pd.factorize(glass["glass_type"])[0])
lab_glass_plot.set(xlabel="PC1", ylabel="PC3")
""",
        "lab_glass_cosines": """
new = np.linalg.eigh(np.corrcoef(X[abs(T[:, 2]) < 7].T))[1]
lab_glass_cosines = [round(abs(V[:, -j] @ new[:, -j]), 2) for j in (1, 2, 3, 4)]
""",
    },
    "scikit-learn": {
        "lab_glass_pca": FEATURES
        + """
from sklearn import decomposition, preprocessing
def fit_pipeline(X):
    return make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(4)).fit(X)
lab_glass_pca = fit_pipeline(X)
""",
        "lab_glass_plot": """
T = pd.DataFrame(lab_glass_pca.transform(X))
lab_glass_plot, ax = plt.subplots()
for name, rows in T.groupby(glass["glass_type"]):
    ax.plot(rows[0], rows[2], "o", label=name)
ax.set(xlabel="first component", ylabel="third component")
""",
        "lab_glass_cosines": """
new = fit_pipeline(X.drop(T[2].abs().nlargest(2).index))
lab_glass_cosines = abs(np.diag(lab_glass_pca[-1].components_ @ new[-1].components_.T))
""",
    },
    "pcalib": {
        "lab_glass_pca": FEATURES + "lab_glass_pca = PCA(standardize=True).fit(X)",
        "lab_glass_plot": 'lab_glass_plot = plots.scores(lab_glass_pca, X, glass["glass_type"], '
        "pcs=(1, 3))",
        "lab_glass_cosines": """
rows = pcalib.contributions(lab_glass_pca, X)["PC3"].nlargest(2).index
new = PCA(standardize=True).fit(X.drop(rows))
cosines = (lab_glass_pca.components_ * new.components_).sum(axis=1)[:4]
lab_glass_cosines = pd.Series(cosines, ["PC1", "PC2", "PC3", "PC4"]).abs()
""",
    },
}
suite.add_analyses(ANALYSES)

RAW_FIT = (
    'glass_features = glass.drop(columns="glass_type")\nlab_glass_pca = PCA(4).fit(glass_features)'
)
COSINES = suite.model_answers["lab_glass_cosines"]
RAW_REFIT = COSINES.replace(", standardize=True", "")
suite.right("lab_glass_cosines", "follows-a-raw-fit", RAW_REFIT, lab_glass_pca=RAW_FIT)

suite.wrong("lab_glass_pca", "raw-features", RAW_FIT, "not standardized")
suite.wrong(
    "lab_glass_pca",
    "two-components",
    FEATURES + "lab_glass_pca = PCA(2, standardize=True).fit(X)",
    "too few components",
)
suite.wrong(
    "lab_glass_plot",
    "first-two-components",
    'lab_glass_plot = plots.scores(lab_glass_pca, glass_features, glass["glass_type"])',
    "other components",
)
suite.wrong(
    "lab_glass_plot",
    "one-color",
    "lab_glass_plot = plots.scores(lab_glass_pca, glass_features, pcs=(1, 3))",
    "groups not colored",
)
suite.wrong("lab_glass_cosines", "raw-refit", RAW_REFIT, "not standardized")
suite.wrong("lab_glass_cosines", "pc4", COSINES.replace("[:, 2]", "[:, 3]"), "other rows removed")
suite.wrong(
    "lab_glass_cosines",
    "standardized-before-removal",
    RAW_REFIT.replace("glass_features.drop", "(glass_features / glass_features.std()).drop"),
    "old scaling reused",
)
REFIT_WITHOUT_FIRST_ROWS = """
scores = np.asarray(lab_glass_pca.transform(glass_features))[:, 2]
refit = PCA(4, standardize=True).fit(glass_features.drop(np.argsort({sort_key})[:2]))
lab_glass_cosines = abs(np.sum(refit.components_ * lab_glass_pca.components_[:4], axis=1))
"""
for case_id, sort_key in {"smallest-squares": "scores**2", "lowest-scores": "scores"}.items():
    source = REFIT_WITHOUT_FIRST_ROWS.format(sort_key=sort_key)
    suite.wrong("lab_glass_cosines", case_id, source, "other rows removed")
suite.wrong(
    "calc_largest_contributions",
    "largest-positive-score",
    "calc_largest_contributions = 0.92, 0.11",
    "negative score ignored",
)
suite.wrong(
    "calc_largest_contributions",
    "raw-square",
    "calc_largest_contributions = 0.92, 64",
    "not divided",
)

TestLab = suite.tests()


def test_feedback_states_the_explained_variance_ratio():
    assert round(suite.steps["lab_glass_pca"].expected.explained_variance_ratio_.sum(), 2) == 0.79


def test_feedback_states_the_rotation_angles():
    angles = np.degrees(np.arccos(suite.steps["lab_glass_cosines"].expected))
    assert angles[0] < 15
    assert angles[2] == angles.max() > 30


def test_feedback_describes_the_two_extreme_fragments():
    points, types = suite.steps["lab_glass_plot"].expected
    squares = points[:, 1] ** 2
    rows = np.argsort(squares)[-2:]
    assert set(rows) == set(datasets.glass()["potassium"].nlargest(2).index)
    assert set(types[rows]) == {"container"}
    assert round(squares[rows].sum() / squares.sum(), 2) == 0.42
