import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

from pcalib import PCA, plots
from tests.pcalib.plots.support import X


@pytest.fixture(autouse=True)
def apply_style():
    with mpl.rc_context():
        plots.use_style()
        yield
    plt.close("all")


@pytest.fixture
def pca():
    return PCA(standardize=True).fit(X)
