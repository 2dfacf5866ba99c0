from types import SimpleNamespace

import pytest

from pcacourse.exercises import eigen_pca
from pcacourse.interactive import demonstration

PROJECT = "def project(X, mean, components):\n    "
RECONSTRUCT = "def reconstruct(scores, mean, W):\n    return project(scores, 0, W.T) + mean"


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        pytest.param("project", "", False, id="undefined"),
        pytest.param("project", PROJECT + "...", False, id="stub"),
        pytest.param("project", PROJECT + "return X @ components.T", False, id="wrong"),
        pytest.param("project", PROJECT + "return (X - mean) @ components.T", True, id="right"),
        pytest.param("reconstruct", RECONSTRUCT, False, id="undefined-dependency"),
    ],
)
def test_has_passed_requires_a_working_answer(monkeypatch, name, source, expected):
    shell = SimpleNamespace(user_ns={})
    exec(source, shell.user_ns)
    monkeypatch.setattr(demonstration, "get_ipython", lambda: shell)
    assert demonstration.has_passed(name) is expected


def test_has_passed_rejects_a_prediction():
    with pytest.raises(ValueError, match="got 'skip_centering'"):
        demonstration.has_passed(eigen_pca.skip_centering.name)
