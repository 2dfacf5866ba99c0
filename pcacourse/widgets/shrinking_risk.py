"""Widget: a portfolio's risk by component, as two hedging positions are added."""

import numpy as np
import pandas as pd
from ipywidgets import IntSlider
from matplotlib.figure import Figure

import pcalib
from pcacourse.widgets.explorer import Explorer
from pcalib.plots import COLORS

# A component counts as canceled below this fraction of the unhedged standard deviation.
RISK_TOLERANCE = 0.02


def shrinking_risk(pca: pcalib.PCA, exposures: pd.Series) -> Explorer:
    """Plot the standard deviation of a portfolio's profit, split by component.

    `pca` is fitted, with all components, to the changes of the yield curve. The sliders add to
    the entries "r12" and "r120" of `exposures`.
    """

    def compute_risks(one_year: int, ten_years: int) -> list[float]:
        hedge = pd.Series({"r12": one_year, "r120": ten_years})
        portfolio = exposures.add(hedge, fill_value=0)
        variances = pcalib.variance_by_component(pca, portfolio).to_numpy()
        return np.sqrt([*variances[:3], variances[3:].sum(), variances.sum()]).tolist()

    unhedged_risks = compute_risks(0, 0)
    base_risk = unhedged_risks[-1]
    names = ["PC1: level", "PC2: slope", "PC3: curvature", "the others", "total"]
    figure = Figure(figsize=(6.8, 3.2))
    ax = figure.subplots()
    bars = ax.bar(names, unhedged_risks, color=[COLORS[0]] * 4 + [COLORS[1]])
    outlines = ax.bar(names, unhedged_risks, fill=False, edgecolor="0.2", linestyle=":")
    ax.legend([outlines], ["with no hedge"], loc="upper left")
    ax.set(xlabel="source of risk (the squares add up to the total's square)")
    ax.set(ylabel="standard deviation ($ a month)", ylim=(0, 1.25 * base_risk))
    ax.set_title("Each loan in the hedge can cancel one component")
    ax.locator_params(axis="y", nbins=4)

    def update(one_year: int, ten_years: int) -> str:
        risks = compute_risks(one_year, ten_years)
        for bar, risk in zip(bars, risks, strict=True):
            bar.set_height(risk)
        level_canceled, slope_canceled = (risk < RISK_TOLERANCE * base_risk for risk in risks[:2])
        if not level_canceled:
            feedback = "The level is not canceled yet."
        elif not slope_canceled:
            feedback = "The level is canceled. The slope is not."
        else:
            feedback = "Level and slope are both canceled."
        return (
            f"The risk is {risks[-1]:.2f} dollars a month (no hedge: {base_risk:.2f}). {feedback}"
        )

    return Explorer(
        figure,
        update,
        "Bars of a portfolio's risk from level, slope, curvature and the rest. Level is largest.",
        one_year=IntSlider(0, 0, 60, description="exposure to the 1-year rate"),
        ten_years=IntSlider(0, 0, 80, description="exposure to the 10-year rate"),
    )
