"""A synthetic lesson with plain `assert` tests, as an instructor writes and then changes it."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from pcacourse.autograde.reference import (
    UNVERSIONED_PACKAGES,
    ReferenceNotebook,
    list_versioned_files,
)
from pcacourse.lessons import PACKAGE_DIRECTORY, PROJECT_DIRECTORY, SOLUTIONS_DIRECTORY
from pcacourse.preprocessors import generate_student_notebook
from tests.autograde.harness import (
    append_cell,
    edit_cell,
    get_cell,
    get_reference,
    get_score,
    grade,
)

SETUP = "import numpy as np\nX = np.ones((5, 4))\nrow_count = len(X)"
TEST = "assert n_features == X.shape[1]"


def make_graded_cell(name, source, **flags):
    fields = {"grade": False, "solution": False, "locked": False, "task": False, **flags}
    metadata = {"nbgrader": fields | {"grade_id": name, "schema_version": 3}}
    return new_code_cell(source, id=name, metadata=metadata)


def write_lesson(directory, setup=SETUP, test=TEST, added=None):
    cells = [
        new_code_cell(setup, id="setup"),
        *([new_code_cell(added, id="added")] if added else []),
        make_graded_cell("n_features", "n_features = 4", solution=True),
        make_graded_cell("test", test, grade=True, locked=True, points=2),
    ]
    path = directory / "16-own" / "own.ipynb"
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)
    return path


def submit(directory, answer, **lesson):
    notebook = generate_student_notebook(write_lesson(directory, **lesson))
    return edit_cell(notebook, "n_features", source=answer)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        {"setup": f"{SETUP}\nTOL = 1e-6", "test": "assert abs(n_features - 4) < TOL"},
        {"added": "TOL = 1e-6", "test": "assert abs(n_features - 4) < TOL"},
        {"setup": SETUP.replace("5, 4", "6, 3"), "test": "assert n_features == row_count - 3 == 3"},
        {"added": "X = X[:, :2]", "test": "assert n_features == 2"},
    ],
    ids=["added statement", "added cell", "changed statement", "added cell that rebinds"],
)
@pytest.mark.parametrize("first_line", ["", "import not_installed\n"], ids=["unedited", "edited"])
def test_supplied_cells_run_in_their_current_version(tmp_path, change, first_line):
    notebook = submit(tmp_path, "n_features = X.shape[1]")
    edit_cell(notebook, "setup", source=first_line + SETUP)
    result = grade(notebook, ReferenceNotebook(write_lesson(tmp_path, **change)))
    assert (get_score(result), result.review_reasons) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "score", "needs_review"),
    [
        pytest.param("np.log(0.0); return 4", 2, False, id="warning"),
        pytest.param("import sys; print(1, file=sys.stderr); return 4", 2, False, id="stderr"),
        pytest.param("np.log(0.0); return 5", 0, False, id="wrong"),
        pytest.param("import not_installed; return 4", 0, True, id="missing module"),
    ],
)
def test_assert_test_is_scored_by_whether_it_raises(tmp_path, body, score, needs_review):
    notebook = submit(tmp_path, f"def n_features():\n    {body}", test="assert n_features() == 4")
    result = grade(notebook, ReferenceNotebook(tmp_path / "16-own" / "own.ipynb"))
    assert (get_score(result), bool(result.review_reasons)) == (score, needs_review)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["n_features = 4", "X = np.ones((1, 3))"])
def test_assert_test_accepts_no_second_guess_and_no_other_data(tmp_path, source):
    notebook = append_cell(submit(tmp_path, "X = np.ones((1, 3))\nn_features = 3"), source)
    assert get_score(grade(notebook, ReferenceNotebook(tmp_path / "16-own" / "own.ipynb"))) == 0


@pytest.mark.slow
def test_supplied_side_effects_reach_an_assert_test(tmp_path):
    lesson = {
        "setup": "import numpy as np\nnp.random.seed(3)",
        "added": "values = [1, 2]\nprint(values.pop())",
        "test": "assert n_features == (np.random.RandomState(3).rand(), 1)",
    }
    notebook = submit(tmp_path, "n_features = np.random.rand(), len(values)", **lesson)
    assert get_score(grade(notebook, ReferenceNotebook(tmp_path / "16-own" / "own.ipynb"))) == 2


def test_only_a_choice_is_released_with_a_letter_stub(tmp_path):
    own = generate_student_notebook(write_lesson(tmp_path))
    assert get_cell(own, "n_features").source == "n_features = ...  # YOUR CODE HERE"
    assert "YOUR LETTER HERE" in get_reference("01").graded_cells["grams_to_kilograms"].source


def test_only_a_graded_notebook_records_its_lesson(tmp_path):
    assert generate_student_notebook(write_lesson(tmp_path)).metadata.pca_course.lesson == "16-own"
    ungraded = generate_student_notebook(SOLUTIONS_DIRECTORY / "12-large-data" / "spark.ipynb")
    assert "lesson" not in ungraded.metadata.pca_course


def test_version_changes_with_cells_and_data_files(tmp_path):
    path = write_lesson(tmp_path)
    original = ReferenceNotebook(path).version
    assert ReferenceNotebook(write_lesson(tmp_path)).version == original
    edited = ReferenceNotebook(write_lesson(tmp_path, added="TOL = 1")).version
    path.with_name("data.csv").write_bytes(b"1")
    assert len({original, edited, ReferenceNotebook(path).version}) == 3


def test_version_covers_all_code_but_the_listed_packages():
    versioned = set(list_versioned_files())
    modules = {*PACKAGE_DIRECTORY.rglob("*.py"), *(PROJECT_DIRECTORY / "pcalib").rglob("*.py")}
    omitted = {path.relative_to(PACKAGE_DIRECTORY).parts[0] for path in modules - versioned}
    assert omitted == set(UNVERSIONED_PACKAGES) >= {"grading"}
    assert PROJECT_DIRECTORY / "data" / "penguins.csv" in versioned
