import numpy as np
import pytest


@pytest.fixture(scope="session")
def set_controls():
    """Return a function that sets a widget's controls by name and returns its status text."""

    def set_values(widget, **values):
        for name, value in values.items():
            widget.controls[name].value = value
        return widget.status.value

    return set_values


@pytest.fixture(scope="session")
def tilted_cloud():
    """Synthetic (4, 2) data with variance 6 along 30° and variance 2/3 along 120°."""
    cos, sin = np.cos(np.radians(30)), np.sin(np.radians(30))
    return np.array([[3, 0], [-3, 0], [0, 1], [0, -1]]) @ [[cos, sin], [-sin, cos]]
