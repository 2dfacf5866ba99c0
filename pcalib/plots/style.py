"""The course's Matplotlib style."""

import warnings

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's colorblind-safe palette:
# blue, orange, green, vermilion, purple, sky blue, black, yellow.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442"]
COLORS += ["#882255", "#999999"]  # wine and gray, for ten classes in all


def use_style() -> None:
    """Set Matplotlib's rcParams to the course's figure size, fonts and colors.

    The color cycle is ``plots.COLORS``: the eight colorblind-safe colors of Okabe and Ito,
    followed by wine and gray.

    Examples
    --------
    >>> import matplotlib as mpl
    >>> from pcalib import plots
    >>> with mpl.rc_context():
    ...     plots.use_style()
    ...     mpl.rcParams["axes.prop_cycle"].by_key()["color"] == plots.COLORS
    True
    """
    # This warning depends on elapsed time, so it would make notebook outputs nondeterministic.
    warnings.filterwarnings("ignore", 'Creating legend with loc="best"')
    mpl.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.edgecolor": "0.35",
            "axes.facecolor": "white",
            "axes.prop_cycle": cycler(color=COLORS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.facecolor": "white",
            "figure.figsize": (6.4, 4.0),
            "figure.titlesize": 12,
            "font.size": 10,
            "grid.color": "0.9",
            "legend.edgecolor": "0.85",
            "legend.fontsize": 9,
            "lines.markersize": 5,
            "savefig.facecolor": "white",
        }
    )
