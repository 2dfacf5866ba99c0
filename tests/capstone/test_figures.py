import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from pcacourse._utils import figures as figure_outputs
from pcacourse.capstone import figures
from pcalib.selection.noise import ParallelAnalysis


@pytest.fixture
def displayed_figures(monkeypatch):
    captured = []
    monkeypatch.setattr(figures, "display_current_figure", lambda alt: captured.append(plt.gcf()))
    yield captured
    plt.close("all")


def test_plot_histograms_limits_panel_count(displayed_figures):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 13)))
    figures.plot_histograms(X.assign(**{"$skewed": [0] * 19 + [1]}))
    (figure,) = displayed_figures
    assert len(figure.axes) == figures.MAX_HISTOGRAMS
    assert figure.get_suptitle() == r"The most skewed column is \$skewed (12 of 14 shown)"


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        pytest.param(0, "PC1 is not above noise", id="none"),
        pytest.param(1, "Only PC1 is above noise", id="one"),
        pytest.param(3, "PC1 to PC3 are above noise", id="several"),
    ],
)
def test_plot_scree_title_states_k(displayed_figures, k, expected):
    figures.plot_scree(ParallelAnalysis(k, np.ones(3), np.ones(3)))
    assert displayed_figures[0].axes[0].get_title() == expected


def test_plot_stability_displays_png_and_closes_figure(monkeypatch):
    outputs, open_figures = [], plt.get_fignums()
    monkeypatch.setattr(figure_outputs, "display", lambda data, **_: outputs.append(data))
    figures.plot_stability(pd.Series([0.99, 0.5]), pd.Series([0.4, 0.3]))
    (data,) = outputs
    assert data["image/png"]
    assert data["text/plain"].startswith("Each component's mean cosine")
    assert plt.get_fignums() == open_figures
