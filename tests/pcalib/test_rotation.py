import numpy as np
import pytest
from numpy.testing import assert_allclose

import pcalib
from pcalib import PCA, datasets
from pcalib.rotation import simplicity, turned

STATES = datasets.us_states().select_dtypes("number")
LOADINGS = pcalib.loadings(PCA(3, standardize=True).fit(STATES))


def compute_criterion(L):
    return np.var(L**2 / np.sum(L**2, axis=1, keepdims=True), axis=0).sum()


def test_varimax_matches_r():
    expected = [  # stats::varimax(eps=1e-15) in R 4.5.3.
        [0.032669, -0.473720, 0.852340, -0.872335, 0.868650, -0.671408, -0.497800, 0.239521],
        [0.094446, 0.691823, -0.168284, -0.021061, 0.140651, 0.584676, 0.197843, 0.889209],
        [-0.895554, -0.262845, -0.206145, -0.057093, -0.320618, 0.069754, 0.614749, 0.095431],
    ]
    rotated = pcalib.varimax(LOADINGS)
    assert_allclose(rotated.T, pcalib.fix_signs(expected), atol=1e-6)
    assert list(rotated.index) == list(STATES.columns)
    assert list(rotated.columns) == ["RC1", "RC2", "RC3"]


@pytest.mark.parametrize("seed", range(5))
def test_varimax_maximizes_the_criterion_in_a_plane(seed):
    L = np.random.default_rng(seed).normal(size=(7, 2))
    angles = np.linspace(0, np.pi / 2, 500)
    best = max(
        compute_criterion(L @ [[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]]) for a in angles
    )
    rotated = pcalib.varimax(L)
    assert compute_criterion(rotated) >= best - 1e-12
    assert_allclose(rotated @ rotated.T, L @ L.T)


@pytest.mark.parametrize("degrees", [0, 20, 45])
def test_simplicity_of_rotated_axes_matches_its_closed_form(degrees):
    # With rows on the two axes, each column's squares are cos² and sin², so vary by (cos(2a) / 2)².
    expected = np.cos(np.radians(2 * degrees)) ** 2 / 2
    assert simplicity(turned(np.diag([3.0, 0.5]), degrees)) == pytest.approx(expected)


def test_turned_rotates_the_axes_counterclockwise():
    assert_allclose(turned(np.array([[1.0, 1.0]]), 45), [[2**0.5, 0]], atol=1e-12)


def test_varimax_escapes_a_local_maximum():
    pca = PCA(6).fit(datasets.questionnaire().dropna())
    # R's varimax reaches this value too. Pairwise turns from the unrotated loadings do not.
    assert compute_criterion(pcalib.varimax(pcalib.loadings(pca).to_numpy())) == pytest.approx(
        0.467254, abs=1e-6
    )


def test_varimax_escapes_a_stationary_minimum():
    assert_allclose(np.sort(pcalib.varimax([[1, 1], [1, -1]])), [[0, 2**0.5]] * 2, atol=1e-12)


def test_varimax_recovers_a_simple_structure():
    simple = np.repeat(np.diag([6.0, 5, 4, 3, 2, 1]), 3, axis=0)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6))).Q
    assert_allclose(pcalib.varimax(simple @ rotation), simple, atol=1e-9)


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e200])
def test_varimax_is_invariant_to_units(unit):
    assert_allclose(pcalib.varimax(LOADINGS * unit) / unit, pcalib.varimax(LOADINGS))


def test_varimax_ignores_a_constant_feature():
    pca = PCA(3, standardize=True).fit(STATES.assign(constant=0.1))
    rotated = pcalib.varimax(pcalib.loadings(pca))
    assert_allclose(rotated, np.vstack([pcalib.varimax(LOADINGS), np.zeros(3)]), atol=1e-9)


def test_varimax_preserves_one_column_and_zeros():
    assert_allclose(pcalib.varimax([[1], [2]]), [[1], [2]])
    assert not pcalib.varimax(np.zeros((3, 2))).any()


def test_varimax_rejects_transposed_loadings():
    with pytest.raises(ValueError, match="transpose"):
        pcalib.varimax(LOADINGS.T)
