"""The `grade` command on the real lessons: marks, edited lessons and interruptions."""

import errno
import signal
import sqlite3
import subprocess
import time
import weakref
from contextlib import closing
from pathlib import Path

import filelock
import nbformat
import psutil
import pytest
from nbgrader.api import Gradebook

from pcacourse.cli.main import main
from pcacourse.grading import batch
from pcacourse.grading.course_directory import CourseDirectory
from pcacourse.grading.pipeline import GradeOptions, grade_class
from tests.grading.small_course import make_graded_cell
from tests.support import (
    COMMAND,
    DIVIDES_BY_N,
    LESSON,
    MAX_SCORE,
    NOTEBOOK_NAME,
    get_outcome,
    insert_cell,
    read_feedback,
    read_grades,
    run_cli,
    solve_lesson,
    write_zip,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def run_grade(tmp_path, shared_launcher):
    """Grade in this process, which saves each run its imports."""

    def run_grade(files=None, **options):
        download = write_zip(tmp_path / "a.zip", files) if files else None
        options = GradeOptions(download, **options)
        return grade_class(CourseDirectory(tmp_path), shared_launcher, options)

    return run_grade


@pytest.fixture(scope="module")
def slow_class():
    notebook = insert_cell(solve_lesson(variance=DIVIDES_BY_N), "import time; time.sleep(0.3)")
    return {f"s{number}/a.ipynb": notebook for number in range(12)}


def open_gradebook(root):
    return Gradebook(f"sqlite:///{root}/gradebook.db")


def test_mark_stands_until_its_answer_changes(run_grade, tmp_path):
    keys = ("name_the_components", "loadings", "05-loadings", "ann")
    first = solve_lesson("05", name_the_components="PC1 is hardship.")
    run_grade({"ann/a.ipynb": first})
    automatic_score, status = get_outcome(read_grades(tmp_path)["ann"])
    assert status == "awaiting-marks"
    with open_gradebook(tmp_path) as gradebook:
        gradebook.find_grade(*keys).manual_score = 2.5
        gradebook.find_comment(*keys).manual_comment = "Name PC2 <too>."
        gradebook.db.commit()
    assert "(0 run now)" in run_grade({"ann/a.ipynb": first})
    assert "(1 run now)" in run_grade({"ann/a.ipynb": insert_cell(first, "1", before="loadings")})
    assert get_outcome(read_grades(tmp_path)["ann"]) == (automatic_score + 2.5, "graded")
    assert "Name PC2 &lt;too&gt;." in read_feedback(tmp_path, "ann")

    run_grade({"ann/a.ipynb": solve_lesson("05", name_the_components="PC2 is size.")})
    row = read_grades(tmp_path)["ann"]
    assert get_outcome(row) == (automatic_score, "awaiting-marks")
    assert "had the mark 2.5" in row["note"]
    assert "Name PC2" not in read_feedback(tmp_path, "ann")


def test_accept_ends_the_review_of_an_altered_checker(run_grade, tmp_path):
    run_grade({"ann/a.ipynb": insert_cell(solve_lesson(), "import pcacourse; pcacourse.check = 1")})
    assert get_outcome(read_grades(tmp_path)["ann"]) == (MAX_SCORE, "needs-review")
    run_grade(accept=["ann"])
    assert get_outcome(read_grades(tmp_path)["ann"]) == (MAX_SCORE, "graded")


def test_report_and_feedback_name_the_mistake_and_hide_the_solution(run_grade, tmp_path):
    run_grade({"ann/a.ipynb": solve_lesson(variance=DIVIDES_BY_N)})
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<strong>n for n - 1" in report.partition("Most common mistakes")[2]
    page = read_feedback(tmp_path, "ann")
    assert "n for n - 1" in page
    assert "seed" not in page
    assert "deviations**2" not in page
    nbformat.validate(nbformat.read(tmp_path / "autograded/ann" / LESSON / NOTEBOOK_NAME, 4))


def test_instructor_adds_and_removes_a_plain_exercise(run_grade, tmp_path):
    run_grade({"old/a.ipynb": solve_lesson()})
    path = tmp_path / "source" / LESSON / NOTEBOOK_NAME
    original, source = path.read_bytes(), nbformat.read(path, 4)
    answer = "### BEGIN SOLUTION\ndouble = lambda x: 2 * x\n### END SOLUTION"
    hidden = "### BEGIN HIDDEN TESTS\nassert double(731) == 1462, 'secret'\n### END HIDDEN TESTS"
    test = f"assert double(2) == 4\n{hidden}"
    source.cells += [
        make_graded_cell("double", answer, solution=True),
        make_graded_cell("test-double", test, grade=True, locked=True, points=2),
    ]
    nbformat.write(source, path)
    assert main(["release", "--class", str(tmp_path)]) == 0
    released = nbformat.read(tmp_path / "release" / LESSON / NOTEBOOK_NAME, 4)
    assert "731" not in released.cells[-1].source

    def solve_double(answer):
        notebook = solve_lesson()
        notebook.cells += [released.cells[-2] | {"source": answer}, released.cells[-1]]
        return notebook

    files = {"right/a.ipynb": solve_double("double = lambda x: x + x")}
    files["square/a.ipynb"] = solve_double("double = lambda x: x * x")
    assert "(3 run now)" in run_grade(files)
    scores = {student: get_outcome(row)[0] for student, row in read_grades(tmp_path).items()}
    assert scores == {"old": MAX_SCORE, "right": MAX_SCORE + 2, "square": MAX_SCORE}
    assert not any(word in read_feedback(tmp_path, "square") for word in ("731", "secret"))

    path.write_bytes(original)
    run_grade()
    with open_gradebook(tmp_path) as gradebook:
        assert gradebook.find_submission(LESSON, "right").score == MAX_SCORE
    assert list(tmp_path.glob("gradebook-*.db"))


def test_capstone_is_graded_without_the_students_table(run_grade, tmp_path):
    notebook = solve_lesson("15")
    (cell,) = [c for c in notebook.cells if c.cell_type == "code" and "my_file = None" in c.source]
    cell.source = cell.source.replace("None", '"survey.xlsx"')
    run_grade({"ann/a.ipynb": notebook, "bo/a.ipynb": solve_lesson("15")})
    assert set(map(get_outcome, read_grades(tmp_path).values())) == {(18, "awaiting-marks")}


def test_concurrent_run_is_refused(tmp_path):
    with filelock.FileLock(tmp_path / ".lock"):
        download = write_zip(tmp_path / "a.zip", {"ann/a.ipynb": solve_lesson()})
        assert "Another run" in run_cli("grade", download, "--class", tmp_path, status=2)
    assert not (tmp_path / "gradebook.db").exists()


def count_records(root):
    if not (root / "autograded").exists():
        return 0
    with closing(sqlite3.connect(root / "gradebook.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return connection.execute("SELECT count(*) FROM pca_record").fetchone()[0]


def assert_next_run_finishes(run_grade, root, files):
    record_count = count_records(root)
    assert 0 < record_count < len(files)
    assert f"({len(files) - record_count} run now)" in run_grade(files)
    outcomes = list(map(get_outcome, read_grades(root).values()))
    assert outcomes == [(MAX_SCORE - 1, "graded")] * len(files)


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL], ids=["SIGINT", "SIGKILL"])
def test_stopped_run_leaves_no_kernel_and_loses_nothing(
    run_grade, tmp_path, slow_class, stop_signal
):
    command = [*COMMAND, "grade", write_zip(tmp_path / "a.zip", slow_class), "--class", tmp_path]

    def restore_sigint():  # A shell's background job inherits "ignore SIGINT".
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=restore_sigint) as process:
        while not count_records(tmp_path):
            assert process.poll() is None
            time.sleep(0.05)
        kernels = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop_signal)
        assert b"Traceback" not in process.communicate()[1]
    assert kernels
    alive = psutil.wait_procs(kernels, timeout=5)[1]
    assert [kernel for kernel in alive if kernel.status() != psutil.STATUS_ZOMBIE] == []
    assert_next_run_finishes(run_grade, tmp_path, slow_class)


def test_interrupt_inside_a_finalizer_stops_the_run(
    run_grade, tmp_path, slow_class, monkeypatch, capsys
):
    record_result, is_first_call = batch.record_result, iter([True])

    def record_and_interrupt(*arguments):
        record_result(*arguments)
        if next(is_first_call, False):
            weakref.finalize(set(), signal.raise_signal, signal.SIGINT)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch:
        patch.setattr(batch, "record_result", record_and_interrupt)
        download = write_zip(tmp_path / "a.zip", slow_class)
        status = main(["grade", str(download), "--class", str(tmp_path)])
    signal.signal(signal.SIGINT, previous_handler)
    assert status == 130
    assert "Traceback" not in capsys.readouterr().err
    assert_next_run_finishes(run_grade, tmp_path, slow_class)


def test_full_disk_loses_nothing(run_grade, tmp_path, slow_class, monkeypatch, capsys):
    write_bytes = Path.write_bytes

    def write_until_full(path, data):
        if "s9" in path.parts and "autograded" in path.parts:
            write_bytes(path, data[:100])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        download = write_zip(tmp_path / "a.zip", slow_class)
        assert main(["grade", str(download), "--class", str(tmp_path)]) == 2
    assert "Free disk space" in capsys.readouterr().err
    assert_next_run_finishes(run_grade, tmp_path, slow_class)
