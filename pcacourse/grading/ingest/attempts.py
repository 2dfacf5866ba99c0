"""Groups attempts into submissions, and finds each submission's latest attempt."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy.orm import Session

from pcacourse.grading.storage.models import Attempt, SubmissionKey


@dataclass
class Submission:
    """One student's attempts at one lesson."""

    attempts: list[Attempt]  # Those that can count.
    latest: Attempt
    error: str  # Why `latest` cannot be graded.
    fallback: Attempt | None  # With an error, the latest attempt that can be.
    notes: list[str] = field(default_factory=list)
    review_reasons: list[str] = field(default_factory=list)

    @property
    def key(self) -> SubmissionKey:
        return self.latest.key


def list_submissions(db: Session, lessons_with_due_date: Collection[str] = ()) -> list[Submission]:
    attempts = db.query(Attempt).order_by(Attempt.id).all()
    assigned = {a.lesson for a in attempts if not a.is_unassigned} | set(lessons_with_due_date)
    by_student = defaultdict(list)
    for attempt in _drop_identified_copies(attempts):
        by_student[attempt.account.student].append(attempt)
    return [
        submission
        for student in sorted(by_student)
        for submission in _list_student_submissions(by_student[student], assigned)
    ]


def find_earliest_copy(attempt: Attempt, attempts: list[Attempt]) -> Attempt:
    """Uploading the same work again does not make it late."""

    def rank_copy(copy: Attempt) -> tuple[object, ...]:
        is_undated = not (copy.time or copy.account.lms)
        return copy.is_unassigned, is_undated, copy.time or datetime.max, copy.seconds_late or 0

    digest = attempt.content_digest
    copies = [a for a in attempts if a.digest == attempt.digest and a.content_digest == digest]
    return min([*copies, attempt], key=rank_copy)


def _drop_identified_copies(attempts: list[Attempt]) -> list[Attempt]:
    """A file that named no student is obsolete once it has been graded again under a name."""
    named = {(a.digest, a.last_download) for a in attempts if not a.account.is_unnamed}
    last_named = dict(sorted(named))
    return [
        a
        for a in attempts
        if not a.account.is_unnamed or last_named.get(a.digest, 0) < a.first_download
    ]


def _list_student_submissions(attempts: list[Attempt], assigned: set[str]) -> list[Submission]:
    regular_downloads = {a.last_download for a in attempts if a.lesson and not a.is_unassigned}
    last_download = max(attempt.last_download for attempt in attempts)

    def is_relevant(attempt: Attempt) -> bool:
        if not attempt.lesson:  # An unidentified file stops mattering after a later upload.
            return attempt.last_download == last_download
        if not attempt.is_unassigned:
            return True
        if attempt.account.lms:  # Work on a lesson to come waits for that lesson's assignment.
            return attempt.lesson in assigned and not attempt.is_blank
        return not (attempt.is_blank and attempt.last_download in regular_downloads)

    by_lesson = defaultdict(list)
    for attempt in filter(is_relevant, attempts):
        by_lesson[attempt.lesson].append(attempt)
    for attempt in (a for a in attempts if a.is_unassigned and a.account.lms):
        if attempt.assignment and by_lesson.keys().isdisjoint(attempt.assignment):
            by_lesson[attempt.assignment[0]].append(_build_wrong_lesson_attempt(attempt))
    return [
        _build_submission(group, is_assigned=lesson in assigned)
        for lesson, group in sorted(by_lesson.items())
    ]


def _build_wrong_lesson_attempt(upload: Attempt) -> Attempt:
    """Stand in for the assigned lesson. It is not stored, so --lesson can make it obsolete."""
    names = ("account", "assignment", "file_name", "stored_path", "digest", "sequence")
    return Attempt(
        **{name: getattr(upload, name) for name in names},
        lesson=upload.assignment[0],
        error=f"{upload.file_name} is {upload.lesson}, not the assigned lesson.",
        attachments={},
        notes=[],
    )


def _build_submission(attempts: list[Attempt], *, is_assigned: bool) -> Submission:
    active = [a for a in attempts if not a.is_dismissed] or attempts
    regular = [a for a in active if not a.is_unassigned]
    has_regular_work = any(not (a.error or a.is_blank) for a in regular)
    unassigned_work = [a for a in active if a.is_unassigned and not (a.error or a.is_blank)]
    candidates = regular if has_regular_work else unassigned_work or regular or active
    candidates = [a for a in candidates if not a.is_blank] or candidates[-1:]

    latest, error = _find_latest(candidates)
    fallback = None
    if error and (readable := [a for a in candidates if not a.error]):
        earlier, ambiguity = _find_latest(readable)
        fallback = None if ambiguity else earlier
    submission = Submission(active, latest, error, fallback, list(latest.notes))
    regular_digests = {attempt.digest for attempt in regular}
    for attempt in unassigned_work if has_regular_work else ():
        if attempt.digest not in regular_digests:
            submission.notes.append(f"Another version, {_describe_origin(attempt)}, is not graded.")
    if latest.is_unassigned and is_assigned:
        submission.review_reasons.append(f"This lesson was {_describe_origin(latest)}.")
    if latest.account.is_unnamed:
        submission.review_reasons.append(
            f"The path of {latest.file_name} names no student. Grade it in a directory named so."
        )
    return submission


def _describe_origin(attempt: Attempt) -> str:
    return f"submitted to the assignment for {' and '.join(attempt.assignment)}"


def _find_latest(attempts: list[Attempt]) -> tuple[Attempt, str]:
    """Order by the LMS's time or serial, and then by download. Also return any error."""
    latest = attempts
    for name in ("time", "serial", "sequence"):
        # An undated file from a later download, such as one sent by email, may be the latest.
        values = [value for a in latest if (value := getattr(a, name)) is not None]
        latest = [a for a in latest if getattr(a, name) in (max(values, default=None), None)]
    if len({attempt.digest for attempt in latest}) > 1:
        names = ", ".join(attempt.file_name for attempt in latest[:5])
        return latest[-1], (
            f"The order of these attempts is unknown: {names}. "
            "Leave only the one that counts in the download, and grade it again."
        )
    return find_earliest_copy(latest[-1], attempts), latest[-1].error
