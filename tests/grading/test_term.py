"""A state machine of a term: students submit, and the instructor grades, marks and uploads."""

import csv
import io
import os
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from pcacourse.grading import batch, pipeline
from tests.grading.small_course import ALPHA, BETA, SmallCourse, make_moodle_path, make_notebook

EXAMPLE_COUNT = int(os.environ.get("PCA_COURSE_TERMS", 4))
WEEKS = (ALPHA, BETA)
NAMES = ("Jo Doe", "Jo Doe", "Ria Ash", "Al Li")
STUDENTS, WEEK_INDEXES = st.integers(0, len(NAMES) - 1), st.integers(0, len(WEEKS) - 1)
SCORES = st.none() | st.integers(0, 7)  # None is a blank notebook.


@dataclass(frozen=True)
class Upload:
    notebooks: dict  # File serial -> content.
    is_late: bool


class Term(RuleBasedStateMachine):
    """Each notebook names its author in a comment, which shows whose work a row holds."""

    def __init__(self, lms, launcher):
        super().__init__()
        self.lms, self.course = lms, SmallCourse(Path(tempfile.mkdtemp()), launcher)
        self.course.set_due_dates(*WEEKS)
        self.names, self.serials = list(NAMES), count(9001)
        self.uploads, self.cells = [{}, {}], [{}, {}]  # In the LMS, by week and student.
        self.downloads = []
        self.scores = {}  # (Author, lesson) -> the last published score.
        self.deserved = {}  # (Author, lesson) -> the score of each attempt.
        self.instructor_cells, self.marked = set(), set()

    def teardown(self):
        shutil.rmtree(self.course.directory)

    def get_lms_id(self, student, week):
        return 101 + student + (10 * week if self.lms == "moodle" else 0)

    @initialize(scores=st.lists(st.integers(0, 7), min_size=8, max_size=8))
    def submit_first_attempts(self, scores):
        for index, score in enumerate(scores):
            if index not in (1, 4):  # The namesakes start in different weeks.
                self.submit(index % 4, index // 4, score, False, "none")

    @rule(
        student=STUDENTS,
        week=WEEK_INDEXES,
        score=SCORES,
        is_late=st.booleans(),
        extra=st.sampled_from(["none", "none", "blank copy", "other lesson", "other lesson blank"]),
    )
    def submit(self, student, week, score, is_late, extra):
        if student == 3:  # Someone must attempt the lesson, or the download has no majority.
            score = score or 0
        comment = f"author {student}" if score is not None else ""
        notebooks = [make_notebook(score, WEEKS[week], comment=comment)]
        if extra == "blank copy":
            notebooks.append(make_notebook(None, WEEKS[week]))
        elif extra == "other lesson blank":
            notebooks.append(make_notebook(None, WEEKS[1 - week]))
        elif extra == "other lesson" and student == 2:  # A minority of the class.
            notebooks.append(make_notebook(7, WEEKS[1 - week], comment=f"author {student} again"))
        self.uploads[week][student] = Upload({next(self.serials): n for n in notebooks}, is_late)
        self.deserved.setdefault((student, WEEKS[week]), set()).add(0 if is_late else score or 0)

    @rule(student=STUDENTS, surname=st.sampled_from(["Oak", "Doe"]))
    def rename(self, student, surname):
        self.names[student] = f"{self.names[student].split()[0]} {surname}"

    @rule(student=STUDENTS, week=WEEK_INDEXES, value=st.sampled_from(["EX", "2.75"]))
    def edit_sheet(self, student, week, value):
        self.cells[week][student] = value
        self.instructor_cells.add((student, week))

    @rule(week=WEEK_INDEXES, should_grade=st.sampled_from([True, True, False]))
    def download(self, week, should_grade):
        files = {}
        for student, upload in self.uploads[week].items():
            name, lms_id = self.names[student], self.get_lms_id(student, week)
            prefix = f"{name.replace(' ', '').lower()}{'_LATE' if upload.is_late else ''}_{lms_id}"
            for serial, notebook in upload.notebooks.items():
                moodle_path = make_moodle_path(name, lms_id, f"v{serial}.ipynb")
                files[moodle_path if self.lms == "moodle" else f"{prefix}_{serial}_a.ipynb"] = (
                    notebook
                )
        self.downloads.append((week, files, dict(self.uploads[week])))
        if should_grade:
            self.grade(len(self.downloads) - 1, None)

    @precondition(lambda self: self.downloads)
    @rule(
        index=st.integers(0, 50),
        interruption=st.sampled_from([None, None, "record_result", "publish_results"]),
    )
    def grade(self, index, interruption):
        week, files, uploads = self.downloads[index % len(self.downloads)]
        sheet = self.export_sheet(week, uploads)
        if interruption:
            module = batch if interruption == "record_result" else pipeline
            patch = mock.patch.object(module, interruption, side_effect=KeyboardInterrupt)
            with patch, suppress(KeyboardInterrupt):
                self.course.grade(files, sheet=sheet)
        self.course.grade(files, sheet=sheet)
        self.check_grades()
        self.upload_sheet(week, sheet)

    @precondition(lambda self: self.scores)
    @rule(index=st.integers(0, 50), action=st.sampled_from(["mark", "accept"]))
    def decide(self, index, action):
        rows = [key for key, row in self.course.read_rows().items() if row["score"]]
        label, lesson = rows[index % len(rows)]
        self.marked |= {(self.find_author(label), name) for name in WEEKS}
        if action == "mark":
            self.course.set_mark(label, 1, f"test_{lesson[3:]}_1", lesson)
        self.course.grade(accept=[label] if action == "accept" else [])
        self.check_grades()

    def export_sheet(self, week, uploads):
        lines = [f"Student,ID,Email address,Status,Lesson {week + 1} (5)"]
        if self.lms == "moodle":
            lines = ["Identifier,Full name,Email address,Status,Grade"]
        for student, name in enumerate(self.names):
            lms_id, status = self.get_lms_id(student, week), "No submission"
            if student in uploads:
                status = "Submitted - 1 day late" if uploads[student].is_late else "Submitted"
            identity = (
                f"Participant {lms_id},{name}" if self.lms == "moodle" else f"{name},{lms_id}"
            )
            lines.append(
                f"{identity},s{student}@x.test,{status},{self.cells[week].get(student, '')}"
            )
        return "\n".join(lines) + "\n"

    def upload_sheet(self, week, export):
        old_rows = list(csv.reader(io.StringIO(export)))[1:]
        new_rows = list(csv.reader(io.StringIO(self.course.read_filled_sheet())))[1:]
        for student, (old, new) in enumerate(zip(old_rows, new_rows, strict=True)):
            assert new[:-1] == old[:-1]
            if new[-1] != old[-1]:
                assert (student, week) not in self.instructor_cells
                assert float(new[-1]) == self.scores.get((student, WEEKS[week]), 0)
                self.cells[week][student] = new[-1]

    def find_author(self, label):
        pages = (self.course.root / "feedback" / label).glob("*/*.html")
        text = "".join(page.read_text(encoding="utf-8") for page in pages)
        authors = set(re.findall(r"# author (\d)", text))
        assert len(authors) <= 1, f"{label} holds the work of {authors}"
        return int(authors.pop()) if authors else None

    def check_grades(self):
        labels, seen = {}, set()
        for (label, lesson), row in self.course.read_rows().items():
            if (author := self.find_author(label)) is None or not row["score"]:
                continue
            assert labels.setdefault(author, label) == label, "one student has two rows"
            key, score = (author, lesson), float(row["score"])
            if row["status"] == "graded":
                assert score >= self.scores.get(key, 0), row
                assert key in self.marked or score in self.deserved[key], row
            self.scores[key] = score
            seen.add(key)
        assert self.scores.keys() <= seen, "a grade was lost"


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_term_loses_no_score_merges_no_students_and_keeps_foreign_cells(lms, shared_launcher):
    options = settings(
        max_examples=EXAMPLE_COUNT,
        stateful_step_count=25,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Term(lms, shared_launcher), settings=options)
