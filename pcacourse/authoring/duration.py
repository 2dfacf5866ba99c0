"""Estimating the duration of a lesson's parts. docs/writing-a-lesson.md states the formula."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader import utils

from pcacourse._utils.notebooks import get_grade_id, has_points

WORDS_PER_MINUTE = 70
EQUATION_MINUTES = 3
DEMONSTRATION_MINUTES = 1
WIDGET_MINUTES = 5
MINUTES_PER_POINT = 4
CALCULATION_MINUTES = 8
LAB_STEP_MINUTES = 10
ROUNDING_MINUTES = 5

_PART_HEADING = re.compile(r"## (Part \d+: .+) \((core|optional)(?:, \d+ min)?\)$", re.M)
_TIME_SENTENCE = re.compile(r"(?<=\*\*Time:\*\* )[^.]*")
_DISPLAY_EQUATION = re.compile(r"\$\$.*?\$\$", re.S)


@dataclass(frozen=True)
class Part:
    """The cells from one part heading to the next heading of the same level."""

    title: str
    is_core: bool
    cells: list[NotebookNode]

    @property
    def minutes(self) -> int:
        minutes = sum(map(estimate_cell_minutes, self.cells))
        return ROUNDING_MINUTES * max(1, round(minutes / ROUNDING_MINUTES))

    @property
    def heading(self) -> str:
        return f"## {self.title} ({'core' if self.is_core else 'optional'}, {self.minutes} min)"


def estimate_cell_minutes(cell: NotebookNode) -> float:
    """Return the minutes for one cell. An exercise is counted at the cell that has its points."""
    if has_points(cell):
        name = get_grade_id(cell).removeprefix("check-")
        if name.startswith("lab_"):
            return LAB_STEP_MINUTES
        if name.startswith("calc_"):
            return CALCULATION_MINUTES
        return MINUTES_PER_POINT * cell.metadata.nbgrader.points
    if utils.is_solution(cell):
        return 0
    if cell.cell_type == "code":
        is_widget = "widget" in cell.metadata.get("tags", ())
        return WIDGET_MINUTES if is_widget else DEMONSTRATION_MINUTES
    prose, equation_count = _DISPLAY_EQUATION.subn(" ", _PART_HEADING.sub("", cell.source))
    word_count = sum(any(map(str.isalnum, token)) for token in prose.split())
    return word_count / WORDS_PER_MINUTE + EQUATION_MINUTES * equation_count


def split_parts(notebook: NotebookNode) -> list[Part]:
    """Return the notebook's parts. A part heading must be the first line of a Markdown cell."""
    parts: list[Part] = []
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            cells = []
            if heading := _PART_HEADING.match(cell.source):
                parts.append(Part(heading[1], heading[2] == "core", cells))
        cells.append(cell)
    return parts


def update_durations(notebook: NotebookNode) -> None:
    """Write the estimates into the part headings, the first cell and the metadata.

    A notebook without parts is unchanged, and keeps the `minutes` that its author set.
    """
    parts = split_parts(notebook)
    if not parts:
        return
    for part in parts:
        _, newline, body = part.cells[0].source.partition("\n")
        part.cells[0].source = part.heading + newline + body
    minutes = sum(part.minutes for part in parts)
    core_minutes = sum(part.minutes for part in parts if part.is_core)
    metadata = notebook.metadata.setdefault("pca_course", NotebookNode())
    metadata.update(core_minutes=core_minutes, minutes=minutes)
    sentence = f"about {minutes} minutes"
    if core_minutes < minutes:
        sentence = f"about {core_minutes} minutes for the core parts, {minutes} for all parts"
    notebook.cells[0].source = _TIME_SENTENCE.sub(sentence, notebook.cells[0].source)
