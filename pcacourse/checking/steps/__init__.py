"""Lab steps and hand calculations: answers that are values in the notebook, not functions.

A module in `pcacourse.labs` is written with the names here. See docs/writing-a-lab.md.
"""

from pcacourse.checking.compare import Mismatch
from pcacourse.checking.steps.estimators import fitted, fitted_pca
from pcacourse.checking.steps.plots import curve, heat_map, scatter
from pcacourse.checking.steps.step import AnyOf, Comparator, Step, step
from pcacourse.checking.steps.values import clusters, conclusion, label, names, scores, values

__all__ = [
    "AnyOf",
    "Comparator",
    "Mismatch",
    "Step",
    "clusters",
    "conclusion",
    "curve",
    "fitted",
    "fitted_pca",
    "heat_map",
    "label",
    "names",
    "scatter",
    "scores",
    "step",
    "values",
]
