"""The selection of the supplied cells that a lab answer needs."""

import pytest

from pcacourse.autograde.plan import plan_steps
from pcacourse.autograde.reader import read_cells
from pcacourse.autograde.repair import repair_notebook
from pcacourse.kernel.limits import DEFAULT_TIMEOUTS
from tests.autograde.harness import get_reference
from tests.support import encode_content, load_synthetic_lesson


@pytest.mark.parametrize(
    "source, is_needed",
    [
        pytest.param("X = crabs.iloc[:, 2:]\nlab_crab_pca = X", False, id="assigned"),
        pytest.param("y, X = 1, 2\nlab_crab_pca = X", False, id="unpacked"),
        pytest.param("lab_crab_pca = X", True, id="read"),
        pytest.param("X = X + 1\nlab_crab_pca = X", True, id="updated"),
        pytest.param("if crabs is None:\n    X = 1\nlab_crab_pca = X", True, id="conditional"),
    ],
)
def test_lesson_variable_is_computed_only_if_the_lab_can_read_it(source, is_needed):
    notebook = load_synthetic_lesson("02").fill_answers({"lab_crab_pca": source})
    reference = get_reference("02")
    cells = repair_notebook(read_cells(encode_content(notebook)), reference).cells
    supplied = [s for s in plan_steps(cells, reference, DEFAULT_TIMEOUTS) if not s.in_student_cell]
    assert any("X" in step.statement.names.assigned for step in supplied) == is_needed
