"""Decides which attempt counts. A new attempt that would lower a recorded score does not."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy.orm import Session

from pcacourse.autograde.reference import ReferenceNotebook
from pcacourse.autograde.score import NotebookResult
from pcacourse.grading.ingest.attempts import Submission, find_earliest_copy
from pcacourse.grading.late_penalty import LatePolicy
from pcacourse.grading.storage.marks import load_grades, load_submitted_notebooks
from pcacourse.grading.storage.models import Attempt, Record
from pcacourse.grading.storage.record import compute_answer_digests


@dataclass(frozen=True)
class Standing:
    counted: Attempt | None = None
    pending: Attempt | None = None  # The attempt that has to run next, if any.
    review_reason: str = ""  # Why `counted` is not the latest.


def store_trial(attempt: Attempt, reference: ReferenceNotebook, result: NotebookResult) -> None:
    """Keep the points of an attempt that does not count yet, so that it runs only once."""
    attempt.trial = {
        "version": reference.version,
        "points": {name: exercise.points for name, exercise in result.exercise_results.items()},
        "answer_digests": compute_answer_digests(result, reference),
    }


class StandingResolver:
    """Reads the gradebook once. Build a new one after a submission has been recorded."""

    def __init__(
        self, db: Session, references: Mapping[str, ReferenceNotebook], policy: LatePolicy
    ) -> None:
        self.db, self.references, self.policy = db, references, policy
        self.notebooks = load_submitted_notebooks(db)
        records = (((row.student, row.lesson), row) for row in db.query(Record))
        self.records = {key: record for key, record in records if key in self.notebooks}

    def resolve_standing(self, submission: Submission) -> Standing:
        record, latest = self.records.get(submission.key), submission.latest
        recorded = next(
            (a for a in submission.attempts if record and a.id == record.attempt_id), None
        )
        recorded = recorded and find_earliest_copy(recorded, submission.attempts)
        if latest.lesson and latest.lesson not in self.references:
            return Standing(recorded, None, f"{latest.lesson} is gone from source/. Put it back.")
        if submission.error:
            return self._count_attempt(recorded or submission.fallback, submission.error)
        if not recorded or latest.is_forced or recorded.content_digest == latest.content_digest:
            return self._count_attempt(latest)
        if (standing := self._count_attempt(recorded)).pending:
            return standing
        if latest.trial.get("version") != self.references[latest.lesson].version:
            return Standing(recorded, latest)
        old_score, new_score = self._compare_scores(submission, recorded)
        if new_score >= old_score - 1e-9:
            return self._count_attempt(latest)
        reason = (
            f"A later attempt, {latest.file_name}, would lower the score by "
            f"{old_score - new_score:g}, so the earlier one stands."
        )
        return Standing(recorded, None, reason)

    def _count_attempt(self, attempt: Attempt | None, review_reason: str = "") -> Standing:
        if not attempt:
            return Standing(review_reason=review_reason)
        record, version = self.records.get(attempt.key), self.references[attempt.lesson].version
        is_current = record and (record.input_digest, record.version) == (
            attempt.input_digest,
            version,
        )
        return Standing(attempt, None if is_current else attempt, review_reason)

    def _compare_scores(self, submission: Submission, recorded: Attempt) -> tuple[float, float]:
        """Return the recorded score and the latest attempt's, both after late penalties."""
        record, trial = self.records[submission.key], submission.latest.trial
        notebook_id = self.notebooks[submission.key].id
        old_score = new_score = 0.0
        for name, grade in load_grades(self.db, notebook_id)[notebook_id].items():
            # An unmarked answer may earn every point, and a rewritten one as much as before.
            maximum = record.exercise_results[name]["max_points"]
            old_points = maximum if grade.points is None else grade.points
            is_unchanged = record.answer_digests[name] == trial["answer_digests"][name]
            keeps_mark = is_unchanged and (grade.manual_score is not None or grade.extra_credit)
            new_points = trial["points"][name]
            old_score += old_points
            new_score += old_points if keeps_mark or new_points is None else new_points

        def subtract_penalty(attempt: Attempt, score: float) -> float:
            return score - self.policy.assess_lateness(attempt, submission.attempts, score).penalty

        return subtract_penalty(recorded, old_score), subtract_penalty(submission.latest, new_score)
