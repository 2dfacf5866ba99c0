"""Rebuilds a submission around the lesson's current cells, and keeps all that the student wrote."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from pcacourse._utils.notebooks import get_grade_id, is_test_cell
from pcacourse._utils.statements import Statement, split_statements
from pcacourse.autograde.matching import CellMatcher
from pcacourse.autograde.outputs import extract_images, sanitize_outputs
from pcacourse.autograde.reader import CHECKED, Cell
from pcacourse.autograde.reference import ReferenceNotebook

# The index of a submitted cell, and a rank among the lesson's cells that are inserted after it.
SortKey = tuple[int, int]


@dataclass(eq=False)
class RepairedCell:
    node: NotebookNode
    statements: Sequence[Statement] = ()  # What runs. Empty for a test, which runs whole.
    index: int | None = None  # In the submitted notebook.
    is_restored: bool = False  # A cell of the lesson that the submission lacks.


@dataclass
class RepairedNotebook:
    cells: list[RepairedCell] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    review_reasons: list[str] = field(default_factory=list)


def repair_notebook(submitted: list[Cell], reference: ReferenceNotebook) -> RepairedNotebook:
    """Each cell that nbgrader tracks occurs once in the result, with the lesson's metadata."""
    return _Repair(submitted, reference).run()


class _Repair:
    def __init__(self, submitted: list[Cell], reference: ReferenceNotebook) -> None:
        self.submitted, self.reference = submitted, reference
        self.matcher = CellMatcher(submitted, reference)
        self.cells = {(i, 0): _convert_cell(cell, i) for i, cell in enumerate(submitted)}
        self.result = RepairedNotebook()
        self.recovered: list[str] = []
        # A supplied cell that was split or merged has its statements among these.
        self.edited_statements = {
            statement.source
            for cell in self.cells.values()
            if cell.node.source.strip() not in reference.supplied_sources
            for statement in cell.statements
        }

    def run(self) -> RepairedNotebook:
        keys: dict[str, SortKey] = {}
        previous = (-1, 0)
        for position, original in enumerate(self.matcher.originals):
            name = get_grade_id(original)
            # A missing cell follows the previous one, and the student's own cells after that.
            fallback = (self._skip_own_cells(previous[0]), position + 1)
            if is_test_cell(original):
                answers = [keys[answer] for answer in self.reference.answers_by_test[name]]
                previous = self._place_test(position, fallback, answers)
            elif not utils.is_solution(original):
                previous = self._place_supplied(position, fallback) or previous
            elif original.cell_type == "code":
                previous = self._place_code_answer(position, fallback)
            else:
                previous = self._place_written_answer(position, fallback)
            keys[name] = previous
        if self.recovered:
            names = ", ".join(self.recovered)
            self.result.notes.append(f"Found by content, without cell metadata: {names}.")
        self.result.cells = [self.cells[key] for key in sorted(self.cells)]
        for number, cell in enumerate(self.result.cells):
            cell.node.id = f"cell-{number}"
        return self.result

    def _skip_own_cells(self, index: int) -> int:
        while index + 1 in self.matcher.unmatched and not self.submitted[index + 1].grade_id:
            index += 1
        return index

    def _copy_original(self, position: int) -> NotebookNode:
        return copy.deepcopy(self.matcher.originals[position])

    def _is_available(self, index: int) -> bool:
        return (index, 0) in self.cells and not get_grade_id(self.cells[index, 0].node)

    def _place_test(self, position: int, fallback: SortKey, answers: list[SortKey]) -> SortKey:
        """Insert the lesson's test. A copy that the student added code to stays before it."""
        node, copies = self._copy_original(position), self.matcher.copies[position]
        own = {"", *map(str.strip, node.source.split("\n"))}
        index = max([copies[-1] if copies else fallback[0], *(key[0] for key in answers)])
        if copies and self._is_available(copies[-1]):
            lines = self.submitted[copies[-1]].source.split("\n")
            if all(line.strip() in own or CHECKED.match(line) for line in lines):
                del self.cells[copies[-1], 0]
        self.cells[index, position + 1] = RepairedCell(node)
        return index, position + 1

    def _place_supplied(self, position: int, fallback: SortKey) -> SortKey | None:
        """Update the copies of a supplied cell to its current version, or restore it."""
        original = self.matcher.originals[position]
        current = split_statements(original.source) if original.cell_type == "code" else ()
        missing = [s for s in current if s.source not in self.edited_statements]
        copies = [
            index
            for index in filter(self._is_available, self.matcher.copies[position])
            if self.cells[index, 0].node.cell_type == original.cell_type
        ]
        unedited = [i for i in copies if self.matcher.is_unedited(i, position)]
        for cell in (self.cells[index, 0] for index in copies if index not in unedited):
            cell.statements = self._merge_statements(cell.statements, current, missing)
        index = next((i for i in copies if i >= fallback[0]), copies[-1] if copies else None)
        key = fallback if index is None else (index, position + 1)
        if index is None and missing:
            self.cells[key] = RepairedCell(self._copy_original(position), current, is_restored=True)
        elif get_grade_id(original):  # A read-only cell or a task, which needs its metadata.
            replaced = self.cells.pop((key[0], 0)) if index in unedited else None
            node = self._copy_original(position)
            if replaced and node.cell_type == "code":
                node.outputs = replaced.node.outputs
            self.cells[key] = RepairedCell(node, current if replaced else (), index)
        elif index is None:
            return None
        return key

    def _merge_statements(
        self, submitted: Sequence[Statement], current: Sequence[Statement], missing: list[Statement]
    ) -> list[Statement]:
        """Add the `missing` statements of the `current` cell to its `submitted` version.

        Where the two assign one name, either the student or the instructor made an edit. The
        instructor's version runs if it is a definition, or if an `assert` test could depend on it.
        """
        line_numbers = {statement.source: statement.line_number for statement in current}
        edits = [statement for statement in submitted if statement.source not in line_numbers]
        if not self.reference.has_assert_tests:
            edited = {name for statement in edits for name in statement.names.assigned}
            missing = [
                statement
                for statement in missing
                if statement.source.startswith(("def ", "class "))
                or (statement.names.bound and not statement.names.assigned & edited)
            ]
        targets = {name for statement in missing for name in statement.names.assigned}
        merged = [statement for statement in missing if statement.names.imported]
        pending = [statement for statement in missing if not statement.names.imported]
        for statement in submitted:
            while pending and pending[0].line_number < line_numbers.get(statement.source, 0):
                merged.append(pending.pop(0))
            assigned = statement.names.assigned
            if statement.source in line_numbers or not (assigned and assigned <= targets):
                merged.append(statement)
        return merged + pending

    def _place_code_answer(self, position: int, fallback: SortKey) -> SortKey:
        node = self._copy_original(position)
        name = get_grade_id(node)
        if not (candidates := self.matcher.find_code_answers(position)):
            return self._place_missing_answer(node, fallback)
        last_check = self.matcher.last_checks.get(name, len(self.submitted))
        index = ([i for i in candidates if i <= last_check] or candidates)[-1]
        if len({self.submitted[i].source.strip() for i in candidates}) > 1:
            self.result.notes.append(
                f"There are {len(candidates)} different copies of {name}; "
                f"cell {index + 1} is shown as the answer."
            )
        if index not in self.matcher.copies[position]:
            self.recovered.append(name)
        node.source = self.submitted[index].source
        if not self._is_available(index):  # The cell holds two answers, and runs only once.
            self.cells[index, position + 1] = RepairedCell(node, index=index)
            return index, position + 1
        node.outputs = sanitize_outputs(self.submitted[index].outputs)
        self.cells[index, 0] = RepairedCell(node, split_statements(node.source), index)
        return index, 0

    def _place_written_answer(self, position: int, fallback: SortKey) -> SortKey:
        """Join the parts of a written answer into one cell."""
        node, copies = self._copy_original(position), self.matcher.copies[position]
        indices = [i for i in self.matcher.find_written_parts(position) if self._is_available(i)]
        if not indices:
            indices = self._find_edited_question(position)
        if not (indices or copies):
            return self._place_missing_answer(node, fallback)
        if indices and not set(indices) & set(copies):
            self.recovered.append(get_grade_id(node))
        parts = [
            extract_images(self.submitted[i].source, self.submitted[i].attachments) for i in indices
        ]
        node.source = "\n\n".join(dict.fromkeys(text for text, _ in parts)) or node.source
        if images := {name: image for _, found in parts for name, image in found.items()}:
            node.attachments = from_dict(images)
        for index in filter(self._is_available, {*indices, *copies}):
            del self.cells[index, 0]
        key = max([*indices, *copies]), position + 1
        self.cells[key] = RepairedCell(node)
        return key

    def _find_edited_question(self, position: int) -> list[int]:
        """Return the question's cell if the student appended text to it."""
        question = self.matcher.originals[position - 1].source.strip()
        return [
            index
            for index in filter(self._is_available, self.matcher.copies[position - 1])
            if (cell := self.submitted[index]).kind != "code"
            and cell.source.startswith(question)
            and cell.source[len(question) :].strip()
        ]

    def _place_missing_answer(self, node: NotebookNode, key: SortKey) -> SortKey:
        messages = self.result.review_reasons if utils.is_grade(node) else self.result.notes
        messages.append(f"The answer cell of {get_grade_id(node)} is missing.")
        self.cells[key] = RepairedCell(node)
        return key


def _convert_cell(cell: Cell, index: int) -> RepairedCell:
    """Return `cell` without its metadata, and with sanitized outputs and attachments."""
    node = NotebookNode(cell_type="code", source=cell.source, metadata=NotebookNode())
    if cell.kind == "code":
        node.update(execution_count=None, outputs=sanitize_outputs(cell.outputs))
        return RepairedCell(node, split_statements(cell.source), index)
    node.cell_type = "markdown"
    node.source, images = extract_images(cell.source, cell.attachments)
    if images:
        node.attachments = from_dict(images)
    return RepairedCell(node, index=index)
