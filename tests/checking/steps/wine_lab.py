"""The example lab of docs/writing-a-lab.md, and a function that evaluates cells against it."""

import re
import textwrap
from types import ModuleType

import matplotlib.pyplot as plt
import pytest

from pcacourse.checking.steps import Step
from pcacourse.checking.steps.evaluate import evaluate_step
from pcacourse.lessons import PROJECT_DIRECTORY
from pcacourse.verdict import FAILED, PASSED

MANUAL = (PROJECT_DIRECTORY / "docs/writing-a-lab.md").read_text(encoding="utf-8")
lab = ModuleType("wine_lab")
exec(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], vars(lab))

SETUP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, pcalib
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from pcalib import plots
wine = pcalib.datasets.wine()
X, cultivar = wine.drop(columns="cultivar"), wine["cultivar"]
codes = pd.factorize(cultivar)[0]
Z = (X - X.mean()) / X.std()
pca = pcalib.PCA(standardize=True).fit(X)
T, ratios = np.asarray(pca.transform(X)), pca.explained_variance_ratio_
L, V = np.linalg.eigh(np.cov(Z.T))
"""
VARIABLES = {}
exec(SETUP, VARIABLES)


def evaluate_cell(step, source):
    """Run `source`, close its figures, and evaluate `step`. `answer` is short for its ID."""
    namespace = dict(VARIABLES)
    exec(textwrap.dedent(source).replace("answer", step.name), namespace)
    plt.close("all")
    return evaluate_step(step, namespace)


def define_step(same, expected):
    return Step("lab_x", lambda: expected, same, ("A hint.",))


def parametrize_outcomes(cases):
    """Parametrize with `{ID: (step, source, outcome)}`. An outcome is PASSED or a mistake."""
    return pytest.mark.parametrize("step, source, outcome", cases.values(), ids=cases)


def assert_outcome(step, source, outcome):
    verdict = evaluate_cell(step, source)
    expected = (PASSED, "") if outcome == PASSED else (FAILED, outcome)
    assert (verdict.status, verdict.mistake) == expected, verdict.message
