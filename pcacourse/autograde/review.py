"""Decides whether a failed test may be the grader's result rather than the student's mistake."""

import re
from collections import defaultdict

from nbformat import NotebookNode

from pcacourse._utils.statements import ANY_NAME, split_statements
from pcacourse.autograde.execute import STOPPED, Failure, list_errors
from pcacourse.autograde.outputs import sanitize_outputs
from pcacourse.autograde.reader import Cell
from pcacourse.verdict import DOES_NOT_FINISH, PASSED, Verdict, read_verdict

# The student's computer may have the module, the file or the permission that the grader lacks.
_ENVIRONMENT_ERRORS = (
    "ModuleNotFoundError",
    "ImportError",
    "FileNotFoundError",
    "PermissionError",
    "URLError",
)
# Mistakes that depend on the kernel's state or limits, and not only on the answer's text.
_STATE_MISTAKES = (DOES_NOT_FINISH, "notebook variable used", "out of memory", "stopped")
_UNDEFINED_NAME = re.compile(r"name '(\w+)' is not defined")


def find_root_failure(
    error: str, variables: frozenset[str], failures: list[Failure]
) -> Failure | None:
    """Return the failed statement that left one of `variables`, or a name in `error`, unbound.

    If that statement failed on an unbound name too, continue with the one that should bind it.
    """
    by_name = {name: failure for failure in failures for name in failure.statement.names.bound}
    root = next((by_name[name] for name in sorted(variables) if name in by_name), None)
    if root and not _UNDEFINED_NAME.search(error):
        error = root.error.evalue
    while undefined := _UNDEFINED_NAME.search(error):
        if not (failure := by_name.pop(undefined[1], None) or by_name.pop(ANY_NAME, None)):
            break
        root, error = failure, failure.error.evalue
    return root


class SavedResults:
    """The outputs that the student's own kernel saved in the submitted notebook."""

    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)
        for cell in cells:
            if "check(" in cell.source and (verdict := read_verdict(self._read_outputs(cell))):
                self.verdicts[verdict.exercise].append(verdict)

    def find_review_reason(self, verdict: Verdict, root: Failure | None) -> str:
        """Return why the failure in `verdict` needs review, or "" if its score is deserved."""
        if verdict.failed_cases:
            return ""
        name, cause = verdict.exercise, root.description if root else verdict.message
        saved = self.verdicts.get(name, [])
        digests = self._compute_digests(name) if saved else set()
        statuses = {v.status for v in saved if v.digest in digests}
        if PASSED in statuses:
            return f"{name} passed in the student's notebook, and fails unchanged here. {cause}"
        if statuses:
            return ""
        is_syntax_error = root and root.error.ename in ("SyntaxError", "IndentationError")
        depends_on_state = verdict.mistake in _STATE_MISTAKES or (
            verdict.error and not is_syntax_error
        )
        if depends_on_state and any(v.status == PASSED and not v.digest for v in saved):
            return f"{name} passed in the student's notebook, and fails here. {cause}"
        if self._depends_on_environment(verdict, root, saved):
            return f"{name} needs something that is not available in grading. {cause}"
        return ""

    def _depends_on_environment(
        self, verdict: Verdict, root: Failure | None, saved: list[Verdict]
    ) -> bool:
        """Whether the cause is one that the student's kernel may not have had."""
        if not root:
            is_also_saved = any(v.message == verdict.message for v in saved)
            return verdict.error.startswith(_ENVIRONMENT_ERRORS) and not is_also_saved
        index = root.cell.index
        saved_errors = [] if index is None else list_errors(self._read_outputs(self.cells[index]))
        if any(error.ename == root.error.ename for error in saved_errors):
            return False
        is_script = root.statement.source.startswith("%run")  # Raises a plain Exception.
        return is_script or root.error.ename in (*_ENVIRONMENT_ERRORS, STOPPED)

    def _compute_digests(self, name: str) -> set[str]:
        return {
            statement.digest
            for cell in self.cells
            if cell.kind == "code" and name in cell.source
            for statement in split_statements(cell.source)
            if name in statement.names.bound
        } - {""}

    @staticmethod
    def _read_outputs(cell: Cell) -> NotebookNode:
        return NotebookNode(outputs=sanitize_outputs(cell.outputs))
