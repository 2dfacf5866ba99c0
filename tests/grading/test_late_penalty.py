"""Due dates, extensions, and what each LMS says about time."""

import pytest

from pcacourse._utils.errors import CourseError
from tests.grading.small_course import ALPHA, format_worksheet, make_moodle_path, make_notebook

SOLVED, PARTIAL = make_notebook(7), make_notebook(6)
ON_TIME, LATE = "Submitted for grading", "Submitted for grading - 3 days 9 hours late"


@pytest.fixture(autouse=True)
def set_up_deadline(course, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    course.set_due_dates()


def grant_extension(course, student, **duration):
    with course.open_gradebook() as gradebook:
        gradebook.grant_extension(ALPHA, student, **duration)
    return course.grade()


def grade_moodle(course, notebook, status):
    files = {make_moodle_path("Jo", 71): notebook} if notebook else None
    course.grade(files, sheet=status and format_worksheet((71, "Jo", "jo@x.test", status)))
    return course.get_outcomes()["Jo"]


def test_penalty_follows_the_due_date_and_extensions(course):
    days = {"early": "01", "late": "09", "extended": "09"}
    course.grade(
        {f"HW_{n}_attempt_2026-10-{day}-12-00-00_a.ipynb": SOLVED for n, day in days.items()}
    )
    assert "(0 run now)" in grant_extension(course, "extended", days=7)
    expected = {"early": 7, "late": 0, "extended": 7}
    assert course.get_outcomes() == {name: (score, "graded") for name, score in expected.items()}
    with course.open_gradebook() as gradebook:
        assert gradebook.find_submission(ALPHA, "late").late_submission_penalty == 7


@pytest.mark.parametrize(
    "paths",
    [
        ("jo_1_901_a.ipynb", "jo_LATE_1_902_a-1.ipynb"),
        ("jo_1_901_a.ipynb", "jo_LATE_1_901_a.ipynb"),
        ("HW_jo_attempt_2026-10-01-12-00-00_a.ipynb", "HW_jo_attempt_2026-10-09-12-00-00_a.ipynb"),
    ],
    ids=["canvas", "canvas with the same file", "blackboard"],
)
@pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])
def test_same_notebook_submitted_again_late_is_on_time(course, paths, order):
    for path in paths[::order]:
        course.grade({path: SOLVED})
    assert list(course.get_outcomes().values()) == [(7, "graded")]


def test_better_attempt_whose_penalty_lowers_the_score_needs_review(course):
    course.grade({"jo_1_901_a.ipynb": PARTIAL})
    course.grade({"jo_LATE_1_902_a.ipynb": SOLVED})
    assert course.get_outcomes() == {"jo_1": (6, "needs-review")}


def test_extension_on_a_late_canvas_upload_needs_review(course):
    course.grade({"jo_LATE_1_901_a.ipynb": SOLVED})
    assert course.get_outcomes() == {"jo_1": (0, "graded")}
    grant_extension(course, "jo_1", minutes=1)
    assert course.get_outcomes() == {"jo_1": (7, "needs-review")}
    course.grade(accept=["jo_1"])
    assert course.get_outcomes() == {"jo_1": (7, "graded")}


def test_undated_replacement_of_a_late_upload_needs_review(course):
    course.grade({"jo_LATE_1_901_a.ipynb": "{"}, lessons=["01"])
    course.grade({"jo_1/a.ipynb": SOLVED})
    assert course.get_outcomes() == {"jo_1": (7, "needs-review")}


@pytest.mark.parametrize(("days", "score"), [(3, 0), (4, 7)])
def test_moodle_worksheet_gives_the_lateness(course, days, score):
    assert grade_moodle(course, SOLVED, LATE) == (0, "graded")
    grant_extension(course, "Jo", days=days)
    assert course.get_outcomes() == {"Jo": (score, "graded")}


def test_same_moodle_upload_reported_late_afterwards_is_on_time(course):
    grade_moodle(course, SOLVED, ON_TIME)
    assert grade_moodle(course, SOLVED, LATE) == (7, "graded")


@pytest.mark.parametrize(("decision", "score"), [("accept", 6), ("use_latest", 0)])
def test_lateness_reported_after_a_resubmission_needs_review(course, decision, score):
    grade_moodle(course, PARTIAL, ON_TIME)
    assert grade_moodle(course, SOLVED, None) == (7, "graded")
    assert grade_moodle(course, None, LATE) == (6, "needs-review")
    course.grade(**{decision: ["Jo"]})
    assert course.get_outcomes() == {"Jo": (score, "graded")}


def test_outdated_worksheet_does_not_date_a_newer_upload(course):
    heading = "Status,Last modified (submission)"
    for notebook, status in (
        (PARTIAL, "Submitted,1 Oct"),
        (SOLVED, "Submitted,1 Oct"),
        (SOLVED, f"{LATE},9 Oct"),
    ):
        sheet = format_worksheet((71, "Jo", "jo@x.test", status), extra_heading=heading)
        course.grade({make_moodle_path("Jo", 71): notebook}, sheet=sheet)
    assert course.get_outcomes() == {"Jo": (6, "needs-review")}


def test_unreadable_brightspace_time_is_reported(course):
    course.grade({"51-900 - Jo - 9 okt. 2026 2141 - a.ipynb": SOLVED})
    assert course.get_outcomes() == {"Jo_51": (7, "needs-review")}
    assert '"9 okt. 2026 2141" cannot be read' in course.get_note("Jo_51")


def test_timestamp_inside_an_lms_entry_is_ignored(course):
    timestamp = {make_moodle_path("Jo", 71, "timestamp.txt"): "2030-01-01 00:00:00 UTC"}
    course.grade({make_moodle_path("Jo", 71): SOLVED} | timestamp)
    assert course.get_outcomes() == {"Jo": (7, "graded")}


def test_time_zone_is_stored_once_and_can_be_corrected(course, monkeypatch):
    for student, zone in (("al", "Europe/Berlin"), ("bo", "America/New_York")):
        monkeypatch.setenv("TZ", zone)
        course.grade({f"HW_{student}_attempt_2026-10-05-13-00-00_a.ipynb": SOLVED})
    assert set(course.get_outcomes().values()) == {(7, "graded")}
    course.grade(time_zone="Europe/Lisbon")
    assert set(course.get_outcomes().values()) == {(7, "graded")}
    course.grade(time_zone="UTC")
    assert set(course.get_outcomes().values()) == {(0, "graded")}


def test_unknown_time_zone_is_refused(course):
    with pytest.raises(CourseError, match="--timezone .* got 'Mars/Base'"):
        course.grade(time_zone="Mars/Base")
