"""Reads points, marks and comments from nbgrader's tables."""

from collections import defaultdict
from dataclasses import dataclass

from nbgrader import api
from sqlalchemy.orm import Session, selectinload

from pcacourse.grading.storage.models import SubmissionKey


@dataclass(frozen=True)
class CellGrade:
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None

    @property
    def points(self) -> float | None:
        """None while a written answer is unmarked."""
        score = self.auto_score if self.manual_score is None else self.manual_score
        return None if score is None else score + (self.extra_credit or 0)


def load_submitted_notebooks(db: Session) -> dict[SubmissionKey, api.SubmittedNotebook]:
    model = api.SubmittedAssignment
    parents = db.query(model).options(selectinload(model.notebooks))
    return {(p.student_id, p.name): notebook for p in parents for notebook in p.notebooks}


def load_grades(db: Session, notebook_id: str = "") -> dict[str, dict[str, CellGrade]]:
    """Return the grades of one submitted notebook, or of all, by notebook ID and cell name."""
    model, grades = api.Grade, defaultdict[str, dict[str, CellGrade]](dict)
    scores = (model.auto_score, model.manual_score, model.extra_credit)
    query = db.query(model.notebook_id, api.BaseCell.name, *scores).join(model.cell)
    for key, cell, *row in query.filter(model.notebook_id == notebook_id) if notebook_id else query:
        grades[key][cell] = CellGrade(*row)
    return grades


def load_comments(db: Session) -> dict[str, dict[str, str]]:
    """Return the instructor's comments, by submitted notebook ID and cell name."""
    model, comments = api.Comment, defaultdict[str, dict[str, str]](dict)
    query = db.query(model.notebook_id, api.BaseCell.name, model.manual_comment).join(model.cell)
    for key, cell, comment in query.filter(model.manual_comment != ""):
        comments[key][cell] = comment
    return comments
