import pytest

from pcacourse.widgets.sharpening_photo import sharpening_photo
from pcalib import datasets


@pytest.fixture(scope="module")
def widget():
    return sharpening_photo(datasets.camera())


@pytest.mark.parametrize(
    ("k", "expected"),
    [
        pytest.param(12, "Add components", id="too-few"),
        pytest.param(13, "smallest k that reaches 30 dB", id="minimum"),
        pytest.param(14, "Fewer components", id="too-many"),
    ],
)
def test_status_identifies_minimum_k(widget, set_controls, k, expected):
    assert expected in set_controls(widget, k=k)
