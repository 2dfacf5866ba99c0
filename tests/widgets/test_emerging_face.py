import numpy as np
import pytest

from pcacourse.widgets.emerging_face import emerging_face
from pcalib import PCA


@pytest.fixture(scope="module")
def widget():
    """The three components are the first three of four pixels, and the mean is 0."""
    rows = np.diag([3, 2, 1, 0])
    faces = {"in span": np.array([80, 60, 20, 0]), "orthogonal": np.array([0, 0, 0, 40])}
    return emerging_face(PCA(3).fit(np.vstack([rows, -rows])), faces, (2, 2))


@pytest.mark.parametrize(
    ("face_name", "k", "expected"),
    [
        pytest.param("in span", 1, "31.62 gray levels. Add eigenfaces", id="too-few"),
        pytest.param("in span", 2, "10.00 gray levels. This is the smallest k", id="minimum"),
        pytest.param("in span", 3, "0.00 gray levels. Fewer eigenfaces", id="too-many"),
        pytest.param("orthogonal", 3, "20.00 gray levels. There are no more", id="unreachable"),
    ],
)
def test_status_reports_reconstruction_error(widget, set_controls, face_name, k, expected):
    assert expected in set_controls(widget, face_name=face_name, k=k)
