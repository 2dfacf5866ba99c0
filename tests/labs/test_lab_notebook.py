"""A lesson with a lab: its stubs, the lab suite, the synthetic class and the grader."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from pcacourse import exercises
from pcacourse._utils.notebooks import get_grade_id
from pcacourse.grading.synthetic import SyntheticLesson
from pcacourse.preprocessors import generate_student_notebook
from pcacourse.verdict import FAILED, NOT_ATTEMPTED, PASSED
from tests.checking.steps.wine_lab import lab
from tests.labs import suite as lab_suite

ANSWERS = {
    "calc_wine_ratio": "calc_wine_ratio = 0.96",
    "lab_wine_table": "lab_wine_table = wine.drop(columns='cultivar')",
    "lab_wine_pca": "pca = pcalib.PCA(standardize=True)\nlab_wine_pca = pca.fit(lab_wine_table)",
    "lab_wine_plot": (
        "lab_wine_plot = plots.scores(lab_wine_pca, lab_wine_table, wine['cultivar'])\nshow('A')"
    ),
    "lab_wine_answer": "lab_wine_answer = 'b'",
}


def create_graded_cell(source, grade_id, **flags):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    metadata = defaults | flags | {"grade_id": grade_id, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": metadata})


@pytest.fixture
def path(tmp_path, monkeypatch):
    cells = [new_code_cell("import pcalib\nfrom pcalib import plots\nfrom pcacourse import show")]
    for name, source in ANSWERS.items():
        if name == "lab_wine_table":
            cells.append(new_code_cell("wine = pcalib.datasets.wine()"))
        solution = f"# A comment.\n### BEGIN SOLUTION\n{source}\n### END SOLUTION"
        check = f'import pcacourse\n\npcacourse.check("{name}")'
        cells.append(create_graded_cell(solution, name, solution=True))
        cells.append(create_graded_cell(check, f"check-{name}", grade=True, locked=True, points=1))
    notebook = new_notebook(cells=cells)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
    path = tmp_path / "99-wine" / "wine.ipynb"
    path.parent.mkdir()
    nbformat.write(notebook, path)
    monkeypatch.setattr(exercises, "list_questions", lambda _: [vars(lab)[n] for n in ANSWERS])
    monkeypatch.setattr(lab_suite, "SOLUTIONS_DIRECTORY", tmp_path)
    return path


def test_stubs_assign_the_step(path):
    stubs = {get_grade_id(cell): cell.source for cell in generate_student_notebook(path).cells}
    assert stubs["lab_wine_pca"] == "# A comment.\nlab_wine_pca = ...  # YOUR CODE HERE"
    assert stubs["calc_wine_ratio"] == "# A comment.\ncalc_wine_ratio = ...  # YOUR ANSWER HERE"


@pytest.mark.parametrize("name", ANSWERS)
def test_suite_passes_a_model_answer_and_diagnoses_known_mistakes(path, name):
    suite = lab_suite.LabSuite("99")
    tests = suite.tests()()
    tests.test_model_answer_passes(name)
    for mistake in suite.steps[name].mistakes:
        tests.test_known_mistake_is_diagnosed(name, mistake.name, mistake)
    blanks = {step: f"{step} = ..." for step in ANSWERS}
    assert suite.evaluate(name, blanks).status == NOT_ATTEMPTED


@pytest.mark.parametrize("name", ["calc_wine_ratio", "lab_wine_answer"])
def test_synthetic_wrong_answer_is_a_known_mistake(path, name):
    (source,) = SyntheticLesson(path).wrong_answers[name]
    verdict = lab_suite.LabSuite("99").evaluate(name, {name: source})
    assert (verdict.status, verdict.mistake) == (FAILED, vars(lab)[name].mistakes[0].name)


def test_suite_replaces_an_earlier_cell(path):
    name = "lab_wine_plot"
    answers = {"lab_wine_table": "lab_wine_table = wine.iloc[:, :5]", name: ANSWERS[name]}
    verdict = lab_suite.LabSuite("99").evaluate(name, answers)
    assert verdict.status == PASSED
    assert "`lab_wine_table`" in verdict.message
