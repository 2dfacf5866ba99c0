"""Finds what `nbgrader collect` or the instructor has put into the class's submitted/."""

from collections import defaultdict
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from pcacourse.grading.course_directory import CourseDirectory
from pcacourse.grading.ingest.archives import Entry, list_entries
from pcacourse.grading.storage.models import TIMESTAMP_FILE, Attempt


def read_timestamp(path: Path) -> datetime | None:
    try:
        return parse_utc(path.read_text(encoding="utf-8")[:100].strip())
    except ValueError, OverflowError:
        return None


def list_new_entries(course: CourseDirectory, attempts: list[Attempt]) -> list[Entry]:
    """Return the entries of each submitted/STUDENT/LESSON/ that holds no known attempt."""
    by_student = defaultdict(list)
    for attempt in attempts:
        by_student[attempt.account.student].append(attempt)
    entries = []
    for directory in sorted(course.submitted.glob("[!.]*/[!.]*/")):
        if not _is_known(course, directory, by_student[directory.parent.name]):
            prefix = directory.relative_to(course.submitted).parts
            scratch = course.scratch.joinpath("collected", *prefix)
            scratch.mkdir(parents=True)
            found = list_entries(directory, scratch, course.root)
            entries += [Entry((*prefix, *e.parts), e.path, e.error) for e in found]
    return entries


def _is_known(course: CourseDirectory, directory: Path, attempts: list[Attempt]) -> bool:
    timestamp = directory / TIMESTAMP_FILE
    time = read_timestamp(timestamp) if timestamp.is_file() else None
    # Grading writes a timestamp for an LMS's attempt too, and --timezone can outdate that.
    copies = [
        course.root / attempt.stored_path
        for attempt in sorted(attempts, key=lambda attempt: attempt.lesson != directory.name)
        if attempt.stored_path and (time in (None, attempt.time) or attempt.account.lms)
    ]
    contents = [path.read_bytes() for path in directory.glob("*.ipynb") if path.is_file()]
    if not contents:
        return any(attempt.time == time for attempt in attempts)
    return all(
        any(c.is_file() and c.read_bytes() == content for c in copies) for content in contents
    )
