"""Decides which lessons a download was for."""

from collections import defaultdict

from pcacourse.grading.ingest.files import SubmittedFile
from pcacourse.grading.storage.models import Attempt


def infer_assignment(files: list[SubmittedFile], attempts: list[Attempt]) -> list[str]:
    """Return the lessons that most of the students in one collection of `files` attempted.

    An LMS's download is of one assignment. So a lesson of an earlier download counts only if
    this one holds some of the same uploads, or nothing else.
    """
    lessons = _find_majority_lessons(files)
    systems = {file.upload.metadata.lms for file in files} - {""}
    uploads = {(f.upload.metadata.lms_id, f.upload.metadata.serial, f.time) for f in files}
    earlier = [a for a in attempts if a.account.lms in systems and not a.is_unassigned]
    continued = {a.lesson for a in earlier if (a.account.lms_id, a.serial, a.time) in uploads}
    return sorted(lessons - ({a.lesson for a in earlier} - continued) or lessons)


def _find_majority_lessons(files: list[SubmittedFile]) -> set[str]:
    """Without a majority, return the most attempted lessons. Blank notebooks break a tie."""
    attempted, submitted = defaultdict(set), defaultdict(set)
    for file in files:
        student = file.upload.metadata.name, file.upload.metadata.lms_id
        for lesson in file.lessons:
            submitted[lesson].add(student)
            if lesson not in file.blank_lessons:
                attempted[lesson].add(student)
    student_count = len(set().union(*submitted.values()))
    majority = {name for name in submitted if 2 * len(attempted[name]) > student_count}
    ranks = {name: (len(attempted[name]), len(submitted[name])) for name in submitted}
    return majority or {name for name, rank in ranks.items() if rank == max(ranks.values())}
