"""Comparators of plots, on figures that have been closed."""

from pcacourse.checking.steps import curve, heat_map
from pcacourse.verdict import PASSED
from tests.checking.steps.wine_lab import (
    VARIABLES,
    assert_outcome,
    define_step,
    lab,
    parametrize_outcomes,
)

PLOT = lab.lab_wine_plot
RATIOS = VARIABLES["ratios"]
SCREE = define_step(curve(percent=True), RATIOS[:5])
BOTH = define_step(curve(), {"each": RATIOS, "the sum": (range(1, 14), RATIOS.cumsum())})
LOG = define_step(curve(log_y=True), RATIOS)
MAP = define_step(heat_map(), VARIABLES["X"].corr())


def draw(code):
    return f"fig, ax = plt.subplots()\n{code}\nax.set(xlabel='x', ylabel='y')\nanswer = ax"


@parametrize_outcomes(
    {
        "color-array": (PLOT, draw("ax.scatter(T[:, 0], -T[:, 1], c=codes)"), PASSED),
        "call-per-group": (
            PLOT,
            draw("for c in range(3): ax.scatter(*T[codes == c, :2].T)"),
            PASSED,
        ),
        "plot-markers": (
            PLOT,
            draw("for c in range(3): ax.plot(*T[codes == c, :2].T, 'o')"),
            PASSED,
        ),
        "marker-per-group": (
            PLOT,
            draw("for c in range(3): ax.plot(*T[codes == c, :2].T, 'k' + 'os^'[c])"),
            PASSED,
        ),
        "divisor-n": (
            PLOT,
            draw("ax.scatter(*PCA(2).fit_transform(StandardScaler().fit_transform(X)).T, c=codes)"),
            PASSED,
        ),
        "group-means": (
            PLOT,
            draw("ax.scatter(*T.T[:2], c=codes); ax.plot([0, 1], [0, 1], 'x')"),
            PASSED,
        ),
        "pandas": (
            PLOT,
            "answer = pd.DataFrame(T).plot.scatter(0, 1, c=codes, cmap='viridis')",
            PASSED,
        ),
        "pcalib": (PLOT, "answer = plots.scores(pca, X, cultivar)", PASSED),
        "figure": (PLOT, "answer = plots.scores(pca, X, cultivar).figure", PASSED),
        "pyplot": (
            PLOT,
            "plt.scatter(*T.T[:2], c=codes); plt.xlabel('a'); plt.ylabel('b'); answer = plt.gca()",
            PASSED,
        ),
        "unlabeled": (PLOT, "answer = plt.scatter(*T.T[:2], c=codes)", "axes unlabeled"),
        "one-color": (PLOT, draw("ax.scatter(*T.T[:2])"), "groups not colored"),
        "wrong-colors": (PLOT, draw("ax.scatter(*T.T[:2], c=codes[::-1])"), "groups not colored"),
        "weights": (PLOT, draw("ax.scatter(*pca.components_[:2])"), "loadings plotted for scores"),
        "swapped": (PLOT, draw("ax.scatter(T[:, 1], T[:, 0], c=codes)"), "axes swapped"),
        "pc3": (PLOT, draw("ax.scatter(T[:, 0], T[:, 2], c=codes)"), ""),
        "group-missing": (PLOT, draw("ax.scatter(*T[codes > 0, :2].T)"), ""),
        "empty": (PLOT, "answer = plt.gca()", "empty plot"),
        "none": (PLOT, "answer = None", "not a plot"),
        "line": (SCREE, draw("ax.plot(ratios)"), PASSED),
        "swapped-axes": (SCREE, draw("ax.plot(ratios, range(13))"), "axes swapped"),
        "bars-percent": (SCREE, draw("ax.bar(range(13), 100 * ratios)"), PASSED),
        "horizontal-bars": (SCREE, draw("pd.Series(ratios).plot.barh(ax=ax)"), PASSED),
        "bar-per-call": (SCREE, draw("for i in range(6): ax.bar(i, ratios[i])"), PASSED),
        "pcalib-scree": (SCREE, "answer = plots.scree(pca)", PASSED),
        "cumulative": (SCREE, draw("ax.plot(ratios.cumsum())"), ""),
        "too-short": (SCREE, draw("ax.plot(ratios[:3])"), "values missing"),
        "twin-axes": (
            BOTH,
            draw("ax.plot(ratios); ax.twinx().plot(range(1, 14), ratios.cumsum())"),
            PASSED,
        ),
        "wrong-x": (BOTH, draw("ax.plot(ratios); ax.plot(ratios.cumsum())"), ""),
        "log": (LOG, draw("ax.semilogy(ratios)"), PASSED),
        "linear": (LOG, draw("ax.plot(ratios)"), "linear axis"),
        "imshow": (MAP, "answer = plt.imshow(X.corr())", PASSED),
        "pcolormesh": (MAP, draw("fig.colorbar(ax.pcolormesh(np.corrcoef(X.T)))"), PASSED),
        "triangle": (MAP, draw("ax.imshow(X.corr().where(np.tri(13, k=-1) > 0))"), PASSED),
        "pcalib-heatmap": (MAP, "answer = plots.heatmap(X.corr())", PASSED),
        "covariance": (MAP, draw("ax.imshow(X.cov())"), ""),
    }
)
def test_plot_gets_expected_verdict(step, source, outcome):
    assert_outcome(step, source, outcome)
