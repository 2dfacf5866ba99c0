"""Finds which submitted cells are copies of the lesson's cells, and which hold the answers."""

from collections import defaultdict

from nbformat import NotebookNode
from nbgrader import utils

from pcacourse._utils.notebooks import get_grade_id, is_test_cell
from pcacourse._utils.statements import split_statements
from pcacourse.autograde.reader import CHECKED, Cell
from pcacourse.autograde.reference import ReferenceNotebook


class CellMatcher:
    """Matches by grade ID, then by cell ID, then by content.

    `copies[position]` holds the indices in `submitted` of the lesson's cell at `position`.
    """

    def __init__(self, submitted: list[Cell], reference: ReferenceNotebook) -> None:
        self.submitted, self.reference = submitted, reference
        self.originals: list[NotebookNode] = reference.notebook.cells
        positions: dict[tuple[str, str], list[int]] = defaultdict(list)
        for position, original in enumerate(self.originals):
            keys = [("grade_id", get_grade_id(original)), ("id", original.get("id", ""))]
            if is_test_cell(original):
                keys += [("check", name) for name in set(CHECKED.findall(original.source))]
            if not utils.is_solution(original):
                keys.append(("source", original.source.strip()))
            for key in keys:
                if key[1]:
                    positions[key].append(position)

        self.copies: list[list[int]] = [[] for _ in self.originals]
        self.unmatched: set[int] = set()
        for index, cell in enumerate(submitted):
            keys = [("grade_id", cell.grade_id), ("id", cell.id), ("source", cell.source.strip())]
            if cell.kind == "code":
                keys += [("check", name) for name in CHECKED.findall(cell.source)[:1]]
            matches = next((positions[key] for key in keys if key in positions), [])
            for position in matches:
                self.copies[position].append(index)
            if not matches:
                self.unmatched.add(index)
        # For each answer, the index of the last copy of a test that grades it.
        self.last_checks = {
            answer: copies[-1]
            for original, copies in zip(self.originals, self.copies, strict=True)
            for answer in reference.answers_by_test.get(get_grade_id(original), ())
            if copies
        }

    def is_unedited(self, index: int, position: int) -> bool:
        return self.submitted[index].source.strip() == self.originals[position].source.strip()

    def is_blank(self, index: int, position: int) -> bool:
        return self.is_unedited(index, position) or not self.submitted[index].source.strip()

    def find_code_answers(self, position: int) -> list[int]:
        """Return the candidates for a code answer, in the order of the notebook."""
        copies = [i for i in self.copies[position] if not self.is_blank(i, position)]
        code = [i for i in copies if self.submitted[i].kind == "code"]
        variables = self.reference.answer_variables[get_grade_id(self.originals[position])]
        if defining := [i for i in code if self._binds(i, variables)]:
            return defining
        elsewhere = [
            index
            for index, cell in enumerate(self.submitted)
            if cell.kind == "code"
            and index not in self.copies[position]
            and cell.source.strip() not in self.reference.supplied_sources
            and self._binds(index, variables)
        ]
        # A raw or Markdown copy is an old attempt, unless it is the only one.
        if candidates := elsewhere or code or copies or self.copies[position]:
            return candidates
        return [i for i in self._find_adjacent(position) if self.submitted[i].kind == "code"][-1:]

    def find_written_parts(self, position: int) -> list[int]:
        """Return the cells that make up a written answer: its copies, and the text next to them."""
        text = [i for i in self._find_adjacent(position) if self.submitted[i].kind != "code"]
        parts = sorted({*self.copies[position], *text})
        return [index for index in parts if not self.is_blank(index, position)]

    def _binds(self, index: int, variables: frozenset[str]) -> bool:
        source = self.submitted[index].source
        return any(name in source for name in variables) and any(
            statement.names.bound & variables for statement in split_statements(source)
        )

    def _find_adjacent(self, position: int) -> list[int]:
        """Return the student's own cells that directly follow the question or the answer cell."""
        starts = {*self.copies[position], *(self.copies[position - 1] if position else ())}
        adjacent, is_adjacent = [], False
        for index, cell in enumerate(self.submitted):
            is_own = index in self.unmatched and not cell.grade_id
            if is_adjacent and is_own:
                adjacent.append(index)
            is_adjacent = index in starts or (is_adjacent and is_own)
        return adjacent
