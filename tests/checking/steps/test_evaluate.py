"""Blank steps, and steps that depend on earlier ones."""

import pytest

from pcacourse.verdict import FAILED, NOT_ATTEMPTED, PASSED
from tests.checking.steps.wine_lab import evaluate_cell, lab

PLOT = "answer = plots.cloud({}, cultivar); answer.set(xlabel='a', ylabel='b')"
FIT = "lab_wine_pca = make_pipeline(StandardScaler(), PCA(2)).fit(lab_wine_table)\n"
OWN_PLOT = PLOT.format("lab_wine_pca.transform(lab_wine_table)")


@pytest.mark.parametrize("source", ["", "answer = ...", "answer = [..., ...]"])
def test_blank_is_not_attempted(source):
    assert evaluate_cell(lab.calc_wine_ratio, source).status == NOT_ATTEMPTED


@pytest.mark.parametrize(
    "source, wrong_step",
    [
        pytest.param("lab_wine_table = X.iloc[:, :5]\n" + FIT, "table", id="columns-missing"),
        pytest.param("lab_wine_table = X.to_numpy()[:, :5]\n" + FIT, "table", id="array"),
        pytest.param("lab_wine_table = X; lab_wine_pca = PCA(2).fit(X)\n", "pca", id="known"),
        pytest.param(
            "lab_wine_table = X; lab_wine_pca = PCA(2).fit(X[:50])\n", "pca", id="unknown"
        ),
    ],
)
def test_step_that_follows_from_a_wrong_one_passes(source, wrong_step):
    verdict = evaluate_cell(lab.lab_wine_plot, source + OWN_PLOT)
    assert verdict.status == PASSED
    assert f"from your `lab_wine_{wrong_step}`:" in verdict.message


@pytest.mark.parametrize("earlier", ["...", "None", "X[:9]", "'text'"])
def test_right_step_passes_after_any_earlier_answer(earlier):
    verdict = evaluate_cell(lab.lab_wine_pca, f"lab_wine_table = {earlier}; answer = pca")
    assert (verdict.status, verdict.message) == (PASSED, "")


def test_fit_of_reordered_columns_passes_without_a_remark():
    verdict = evaluate_cell(lab.lab_wine_pca, "lab_wine_table = X.iloc[:, ::-1]\n" + FIT)
    assert (verdict.status, verdict.message) == (PASSED, "")


def test_new_mistake_after_a_wrong_step_is_named():
    source = "lab_wine_table = X.iloc[:, :5]; answer = PCA(2).fit(lab_wine_table)"
    assert evaluate_cell(lab.lab_wine_pca, source).mistake == "not standardized"


def test_raw_columns_given_to_a_standardized_fit_fail():
    source = "lab_wine_table = X; lab_wine_pca = PCA(2).fit(Z)\n" + OWN_PLOT
    assert evaluate_cell(lab.lab_wine_plot, source).status == FAILED


@pytest.mark.parametrize("typed", ["0.48", "-0.963", "[0.96, 0.04]"])
def test_feedback_does_not_reveal_the_value(typed):
    verdict = evaluate_cell(lab.calc_wine_ratio, f"answer = {typed}")
    assert (verdict.status, verdict.exhibits) == (FAILED, {})
    assert "96" not in verdict.message
    assert "times" not in verdict.message
