"""The cross-check against saved results. The differential test uses a real kernel's outputs."""

import pytest
from nbformat.v4 import new_output

from pcacourse._utils.statements import split_statements
from pcacourse.verdict import FAILED, PASSED, Verdict
from tests.autograde.harness import ANSWERS, VARIANCE, edit_cell, get_score, grade
from tests.support import DIVIDES_BY_N, MAX_SCORE, solve_lesson

pytestmark = pytest.mark.slow

RIGHT = ANSWERS["variance"]
USES_SCALE = f"def variance(x):\n    return scale * {VARIANCE}"
IMPORTS_MODULE = f"def variance(x):\n    import not_installed\n    return {VARIANCE}"


def submit(source, status=None, judged=None):
    """Return a notebook whose saved check gave `status` to the answer `judged`."""
    notebook = solve_lesson(variance=source)
    if status:
        digest = split_statements(judged)[-1].digest if judged else ""
        metadata = Verdict("variance", status, "", digest=digest).to_metadata()
        output = new_output("execute_result", {"text/plain": "1"}, metadata=metadata)
        edit_cell(notebook, "check-variance", outputs=[output])
    return notebook


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        pytest.param((USES_SCALE, PASSED, USES_SCALE), "'scale' is not", id="deleted cell"),
        pytest.param((f"{USES_SCALE}  # Done", PASSED, USES_SCALE), "scale", id="new comment"),
        pytest.param((f"scale = 2\n{USES_SCALE}", PASSED, USES_SCALE), "fails", id="other state"),
        pytest.param((USES_SCALE, PASSED), "'scale' is not", id="no digest"),
        pytest.param((IMPORTS_MODULE,), "not_installed", id="import in the answer"),
        pytest.param(("from mine import variance",), "from mine import", id="imported answer"),
        pytest.param(("from mine import *",), "from mine import", id="star import"),
        pytest.param(("%run mine.py",), "%run mine.py", id="%run"),
        pytest.param(
            (f"table = np.loadtxt('mine.csv')\nscale = table[0]\n{USES_SCALE}",),
            "`table = np.loadtxt('mine.csv')`",
            id="indirect missing file",
        ),
    ],
)
def test_failure_that_may_be_the_graders_needs_review(arguments, cause):
    result = grade(submit(*arguments))
    (reason,) = result.review_reasons
    assert reason.startswith("variance ")
    assert cause in reason
    assert get_score(result) == MAX_SCORE - 1


HARD_CODED = """import pcacourse.exercises as e
seen = {
    c.args[0].tobytes(): np.var(c.args[0], ddof=1) for c in e.find_question("variance")[0].draw(0)
}
variance = lambda x: seen.get(x.tobytes(), 1.0)"""


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param((DIVIDES_BY_N,), id="no saved output"),
        pytest.param((DIVIDES_BY_N, PASSED, RIGHT), id="changed after it passed"),
        pytest.param((DIVIDES_BY_N, PASSED), id="no digest"),
        pytest.param(("def variance(x)\n    return 1", PASSED), id="syntax error, no digest"),
        pytest.param((f"import not_installed\n{DIVIDES_BY_N}",), id="unrelated failure"),
        pytest.param((USES_SCALE,), id="undefined name"),
        pytest.param((IMPORTS_MODULE, FAILED, IMPORTS_MODULE), id="failed there too"),
        pytest.param((HARD_CODED, PASSED, HARD_CODED), id="fails only hidden cases"),
    ],
)
def test_wrong_answer_needs_no_review(arguments):
    result = grade(submit(*arguments))
    assert (get_score(result), result.review_reasons) == (MAX_SCORE - 1, [])
