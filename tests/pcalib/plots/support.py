"""Sample data, and accessors for the contents of a figure."""

import numpy as np
import pandas as pd
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text

from pcalib import datasets

IRIS = datasets.iris()
X, SPECIES = IRIS.drop(columns="species"), IRIS.species


def get_visible_label_boxes(ax):
    ax.figure.canvas.draw()
    labels = [text for text in ax.texts if isinstance(text, Annotation) and text.get_visible()]
    return {label.get_text(): Text.get_window_extent(label) for label in labels}


def get_arrow_tips(ax):
    (quiver,) = [artist for artist in ax.collections if isinstance(artist, Quiver)]
    names = [text.get_text() for text in ax.texts if isinstance(text, Annotation)]
    return pd.DataFrame(np.column_stack([quiver.U, quiver.V]), index=names)


def get_legend_labels(legend):
    return [text.get_text() for text in legend.get_texts()]
