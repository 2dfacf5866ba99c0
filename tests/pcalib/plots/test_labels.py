from itertools import combinations

import numpy as np
import pytest

from pcalib import PCA, datasets, plots
from tests.pcalib.plots.support import (
    get_visible_label_boxes,
)


@pytest.mark.parametrize(
    ("size", "dpi"), [((7, 5.5), 90), ((6, 5), 200)], ids=["default size", "smaller at 200 dpi"]
)
def test_label_layout_keeps_biplot_labels_inside_axes_without_overlap(size, dpi):
    arrests = datasets.us_arrests()
    ax = plots.biplot(PCA(standardize=True).fit(arrests), arrests, names=arrests.index)
    ax.figure.set(size_inches=size, dpi=dpi)
    boxes = get_visible_label_boxes(ax)
    assert set(boxes) == {*arrests.index, *arrests.columns}
    assert not any(a.overlaps(b) for a, b in combinations(boxes.values(), 2))
    assert all(ax.bbox.contains(*corner) for box in boxes.values() for corner in box.corners())


def test_label_layout_hides_labels_without_free_position():
    boxes = get_visible_label_boxes(
        plots.cloud(np.zeros((80, 2)), names=[f"sample {i}" for i in range(80)])
    )
    assert "sample 0" in boxes and 10 < len(boxes) < 80
    assert not any(a.overlaps(b) for a, b in combinations(boxes.values(), 2))
