import pytest
from ipywidgets import IntSlider
from matplotlib.figure import Figure

from pcacourse.widgets.explorer import Explorer


@pytest.fixture
def widget():
    figure = Figure(figsize=(1, 1))

    def update(level):
        figure.set_facecolor(str(level / 10))
        return f"Level {level} < 10"

    return Explorer(figure, update, "A gray square.", level=IntSlider(0, 0, 9))


def test_control_change_updates_image_and_escaped_status(widget, set_controls):
    initial_image = widget.image.value
    assert set_controls(widget, level=5) == "Level 5 &lt; 10"
    assert widget.image.value != initial_image


def test_mime_bundle_includes_static_fallback(widget):
    data, metadata = widget._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} <= set(data)
    assert data["text/plain"] == metadata["image/png"]["alt"] == "A gray square."
