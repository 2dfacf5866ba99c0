"""The structure that every lesson's source notebook must have."""

import ast
import copy
import re
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from nbgrader import utils

from pcacourse import exercises
from pcacourse.authoring.duration import split_parts, update_durations
from pcacourse.checking import Prediction
from pcacourse.lessons import NOTEBOOKS_DIRECTORY, SOLUTIONS_DIRECTORY, find_lessons
from pcacourse.verdict import PASSED, calls_checker, read_verdict

LESSONS = find_lessons(SOLUTIONS_DIRECTORY)
STEP_PREFIXES = ("lab_", "calc_")
MAX_UNFOLDED_FIGURE_LINES = 8
# A pattern for each nonstandard phrase, and the term to use instead.
OLD_TERMS = {
    r"(cumulative|variance) shares?|shares? of (the |its )?(total )?variance": "explained variance",
    r"group shares?": "between-group variance",
    r"widest directions?": "direction of maximum variance",
    r"sideways part": "orthogonal part",
    r"wild values?": "outlier",
    r"spare probes?": "oversampling",
    r"rolled(-up)? sheet": "Swiss roll",
    r"neighbors (that )?survive": "recall at k",
    r"shut out": "false rejection",
}


@pytest.fixture(params=LESSONS)
def path(request):
    return LESSONS[request.param]


@pytest.fixture
def cells(path):
    return nbformat.read(path, 4).cells


@pytest.fixture
def notebook(path):
    return nbformat.read(path, 4)


def get_module_path(package, path):
    return Path(exercises.__file__).parents[1] / package / f"{path.stem.replace('-', '_')}.py"


def list_answer_ids(cells):
    return [c.metadata.nbgrader.grade_id for c in select_code_cells(cells) if utils.is_solution(c)]


def list_names(node):
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def is_guarded(statement):
    return isinstance(statement, ast.If) and "has_passed" in list_names(statement.test)


def is_folded(cell):
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def select_code_cells(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def test_lesson_has_six_to_nine_exercises_in_module_order(path, cells):
    questions = exercises.list_questions(path.stem)
    expected_ids = [q.name for q in questions if not isinstance(q, Prediction)]
    answer_ids = list_answer_ids(cells)
    assert [read_verdict(c).exercise for c in cells if calls_checker(c)] == answer_ids

    def is_step(name):
        return name.startswith(STEP_PREFIXES)

    # The sort is stable, so this compares the exercises' order and the steps' order separately.
    assert sorted(answer_ids, key=is_step) == sorted(expected_ids, key=is_step)
    assert 6 <= sum(map(utils.is_grade, cells)) - sum(map(is_step, answer_ids)) <= 9
    assert all(read_verdict(c).status == PASSED for c in cells if calls_checker(c))


def test_lesson_calls_each_prediction_of_its_module(path, cells):
    prediction_ids = re.findall(
        r'^predict\("(\w+)", guess="\?"\)', "\n".join(c.source for c in cells), re.M
    )
    assert prediction_ids
    assert prediction_ids == [
        q.name for q in exercises.list_questions(path.stem) if isinstance(q, Prediction)
    ]


def test_lesson_has_five_figures_with_alt_text(cells):
    outputs = [output for cell in select_code_cells(cells) for output in cell.outputs]
    figures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert len(figures) >= 5
    assert all(len(figure.metadata["image/png"]["alt"]) > 30 for figure in figures)


def test_nbval_ignores_only_widget_and_timing_outputs(path, cells):
    tags = [set(cell.metadata.get("tags", ())) - {"hide-input"} for cell in cells]
    for cell_tags in filter(None, tags):
        assert cell_tags in ({"widget", "nbval-ignore-output"}, {"timing", "nbval-ignore-output"})
    if path.parent.name < "07":
        assert any("widget" in cell_tags for cell_tags in tags)


def test_stored_outputs_are_small_and_reproducible(path):
    text = path.read_text(encoding="utf-8")
    assert len(text.encode()) < 1_000_000
    assert not re.search(r'model_id|iopub\.|"stderr"|ipykernel_\d| at 0x', text)


def test_demonstrations_use_answers_only_under_has_passed(cells):
    answers = {c.metadata.nbgrader.grade_id for c in cells if utils.is_solution(c)}
    for cell in select_code_cells(cells):
        if not utils.is_solution(cell):
            for statement in ast.parse(cell.source).body:
                assert is_guarded(statement) or not list_names(statement) & answers, cell.source


def test_only_lessons_05_and_15_have_written_answers(path, cells):
    written_answers = [c for c in cells if utils.is_grade(c) and utils.is_solution(c)]
    assert bool(written_answers) == (path.parent.name[:2] in ("05", "15"))


def test_released_notebook_has_no_solutions_or_hidden_tests(path, cells):
    released_cells = nbformat.read(
        NOTEBOOKS_DIRECTORY / path.relative_to(SOLUTIONS_DIRECTORY), 4
    ).cells
    assert not any(cell.outputs for cell in select_code_cells(released_cells))
    for source, cell in zip(cells, released_cells, strict=True):
        assert not re.search("SOLUTION|HIDDEN TESTS|MARK SCHEME", cell.source)
        assert is_folded(cell) == is_folded(source)
        assert not (calls_checker(cell) and "seed" in cell.source)
        for solution in re.findall(r"BEGIN SOLUTION\n(.*?)### END", source.source, re.S):
            assert solution.strip() not in cell.source


def test_question_ids_are_unique_across_lessons():
    names = [question.name for lesson in exercises.iter_lessons() for question in lesson]
    assert sorted(names) == sorted(set(names))


def test_lesson_has_three_lab_steps_in_core_parts(notebook):
    core_cells = [c for part in split_parts(notebook) if part.is_core for c in part.cells]
    assert sum(name.startswith("lab_") for name in list_answer_ids(core_cells)) >= 3


def test_lesson_has_a_worked_example_and_a_hand_calculation(notebook):
    assert any("**Worked example.**" in cell.source for cell in notebook.cells)
    assert any(name.startswith("calc_") for name in list_answer_ids(notebook.cells))


def test_lesson_runs_a_function_of_the_student(notebook):
    modules = [ast.parse(cell.source) for cell in select_code_cells(notebook.cells)]
    assert any(is_guarded(statement) for module in modules for statement in module.body)


def test_lesson_has_numbered_parts_of_20_to_60_minutes(notebook):
    parts = split_parts(notebook)
    text = "\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    expected_headings = [*(part.heading for part in parts), "## Summary", "## Further reading"]
    assert re.findall(r"^## .*", text, re.M) == expected_headings
    assert all(part.title.startswith(f"Part {i}:") for i, part in enumerate(parts, 1))
    assert [part.heading for part in parts if not 20 <= part.minutes <= 60] == []


def test_stored_durations_equal_the_estimates(notebook):
    expected = copy.deepcopy(notebook)
    update_durations(expected)
    assert notebook.metadata == expected.metadata
    assert notebook.cells[0].source == expected.cells[0].source
    assert "**Time:** about" in expected.cells[0].source


def test_core_parts_use_no_variable_of_an_optional_part(notebook):
    defined_names, optional_names = set(), set()
    optional_cells = [c for p in split_parts(notebook) if not p.is_core for c in p.cells]
    for cell in select_code_cells(notebook.cells):
        module = ast.parse(cell.source)
        bound_names = {
            getattr(node, "id", None) or getattr(node, "asname", None) or node.name
            for node in ast.walk(module)
            if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.alias)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        }
        if cell in optional_cells:
            optional_names |= bound_names
        else:
            defined_names |= bound_names
            parameters = {node.arg for node in ast.walk(module) if isinstance(node, ast.arg)}
            assert not (list_names(module) & optional_names) - defined_names - parameters


def test_further_reading_has_two_or_three_sources(notebook):
    (cell,) = (c for c in notebook.cells if c.source.startswith("## Further reading"))
    assert len(re.findall(r"^- ", cell.source, re.M)) in (2, 3)


def test_figure_code_is_folded(notebook):
    for previous, cell in pairwise(notebook.cells):
        tags = cell.metadata.get("tags", ())
        assert is_folded(cell) == ("hide-input" in tags), cell.source
        if is_folded(cell):
            assert cell.source.startswith("# "), cell.source
            assert "nbgrader" not in cell.metadata, cell.source
        elif cell.cell_type == "code" and "nbgrader" not in cell.metadata:
            module = ast.parse(cell.source)
            if "show" in list_names(module) and not any(map(is_guarded, module.body)):
                assert len(cell.source.splitlines()) <= MAX_UNFOLDED_FIGURE_LINES, cell.source
                assert not previous.source.startswith("predict("), cell.source


def test_lesson_uses_standard_terms(path, notebook):
    texts = [cell.source for cell in notebook.cells]
    for package in ("exercises", "labs"):
        module = ast.parse(get_module_path(package, path).read_text(encoding="utf-8"))
        texts += [str(node.value) for node in ast.walk(module) if isinstance(node, ast.Constant)]
    text = "\n".join(texts).lower()
    matches = {term: re.search(rf"\b({pattern})\b", text) for pattern, term in OLD_TERMS.items()}
    assert {match[0]: term for term, match in matches.items() if match} == {}
    # A metaphor may introduce the orthogonal projection once.
    assert len(re.findall(r"\bshadows?\b", text)) <= 1
