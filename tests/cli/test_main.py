"""The commands, as their users call them."""

import json
import shutil
import tomllib
from types import SimpleNamespace

import pytest

from pcacourse._utils import jupyter
from pcacourse.authoring.release import release_lessons
from pcacourse.cli.main import main
from pcacourse.lessons import (
    CONTENTS_NOTEBOOK,
    NOTEBOOKS_DIRECTORY,
    PROJECT_DIRECTORY,
    SOLUTIONS_DIRECTORY,
)
from tests.support import (
    DIVIDES_BY_N,
    LESSON,
    MAX_SCORE,
    NOTEBOOK_NAME,
    get_outcome,
    load_synthetic_lesson,
    read_grades,
    solve_lesson,
    write_directory,
)


@pytest.fixture
def server_arguments(monkeypatch):
    """The arguments of each Jupyter server, which is not started."""
    calls = []
    monkeypatch.setattr(jupyter, "_run_server", lambda arguments, *_: calls.append(arguments))
    return calls


@pytest.fixture
def one_lesson_class(tmp_path):
    shutil.copytree(SOLUTIONS_DIRECTORY / LESSON, tmp_path / "source" / LESSON)
    shutil.copy(SOLUTIONS_DIRECTORY / CONTENTS_NOTEBOOK, tmp_path / "source")
    return tmp_path


@pytest.mark.parametrize(
    ("options", "notebook"),
    [([], CONTENTS_NOTEBOOK), (["--fresh", "1"], f"{LESSON}/variance-and-covariance-fresh.ipynb")],
    ids=["contents", "fresh copy"],
)
def test_start_opens_the_notebook(tmp_path, server_arguments, options, notebook):
    assert main(["start", str(tmp_path), *options]) == 0
    assert (tmp_path / notebook).is_file()
    assert server_arguments == [["jupyterlab", f"--LabApp.default_url=/lab/tree/{notebook}"]]


@pytest.mark.slow
def test_check_reports_each_exercise(tmp_path, capsys):
    notebook = solve_lesson(variance=DIVIDES_BY_N, widest_direction="def widest_direction(X): ...")
    write_directory(tmp_path, {"renamed.ipynb": notebook})
    assert main(["check", str(tmp_path / "renamed.ipynb"), "--json"]) == 0
    rows = {row["exercise"]: row for row in json.loads(capsys.readouterr().out)}
    assert list(rows) == list(load_synthetic_lesson().model_answers)
    keys = ("lesson", "status", "points", "max_points")
    actual = [[rows[n][key] for key in keys] for n in ("variance", "center", "widest_direction")]
    assert actual == [
        [LESSON, "failed", 0, 1],
        [LESSON, "passed", 1, 1],
        [LESSON, "not-attempted", 0, 3],
    ]
    assert "divide by `n`" in rows["variance"]["message"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("check missing.ipynb", "missing.ipynb"),
        ("check notes.txt", "is not a notebook"),
        ("check", "no lesson"),
        ("start --fresh 99", "No lesson is called"),
        ("start {notebooks}", "gets overwritten"),
        ("grade missing.zip --class c --no-sandbox", "missing.zip does not exist"),
        ("grade --class c --no-sandbox", "not a class directory"),
        ("grade --class c --column HW", "--sheet"),
        ("mark --class c", "not a class directory"),
        ("release --check --class c", "not a class directory"),
        ("handout notes.txt", "ends in .zip"),
        ("sample-class notes.txt", "exists"),
    ],
)
def test_bad_input_gets_its_cause(tmp_path, monkeypatch, capsys, server_arguments, command, cause):
    monkeypatch.chdir(write_directory(tmp_path, {"notes.txt": "mine"}))
    for module in ("cli.student", "student.progress"):
        monkeypatch.setattr(f"pcacourse.{module}.WORKSPACE_DIRECTORY", tmp_path / "my-work")
    assert main([word.format(notebooks=NOTEBOOKS_DIRECTORY) for word in command.split()]) == 2
    assert cause in capsys.readouterr().err
    assert (tmp_path / "notes.txt").read_text(encoding="utf-8") == "mine"
    assert not (tmp_path / "c").exists()


@pytest.mark.parametrize(
    ("command", "has_traceback"),
    [("mark --class c", False), ("-v mark --class c", True), ("mark --class c -v", True)],
)
def test_verbose_option_shows_the_traceback(tmp_path, monkeypatch, capsys, command, has_traceback):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    assert ("Traceback" in capsys.readouterr().err) == has_traceback


def test_version_option_prints_the_projects_version(capsys):
    project = tomllib.loads((PROJECT_DIRECTORY / "pyproject.toml").read_text(encoding="utf-8"))
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"pca-course {project['project']['version']}\n"


@pytest.mark.slow
def test_released_notebooks_are_current():
    assert main(["release", "--check"]) == 0


@pytest.mark.slow
def test_release_check_finds_a_stale_notebook_and_keeps_it(one_lesson_class):
    release = one_lesson_class / "release"
    release_lessons(one_lesson_class / "source", release)
    write_directory(release / LESSON, {NOTEBOOK_NAME: "edited"})
    assert main(["release", "--check", "--class", str(one_lesson_class)]) == 1
    assert (release / LESSON / NOTEBOOK_NAME).read_text(encoding="utf-8") == "edited"


@pytest.mark.slow
def test_release_says_when_it_creates_a_class(tmp_path, capsys):
    for is_new in (True, False):
        assert main(["release", "--class", str(tmp_path / "mistyped")]) == 0
        assert ("Created a new class" in capsys.readouterr().out) == is_new


@pytest.mark.slow
def test_handout_lists_the_extra_files(one_lesson_class, capsys):
    write_directory(one_lesson_class / "source" / LESSON, {"solution.py": ""})
    assert main(["handout", str(one_lesson_class / "a.zip"), "--class", str(one_lesson_class)]) == 0
    assert f"{LESSON}/solution.py" in capsys.readouterr().out


def test_grade_without_a_sandbox_runs_nothing(tmp_path, monkeypatch, capsys):
    download = write_directory(tmp_path / "download", {"ann/a.ipynb": solve_lesson()})
    monkeypatch.setattr("pcacourse.kernel.launcher.sys", SimpleNamespace(platform="darwin"))
    assert main(["grade", str(download), "--class", str(tmp_path / "class")]) == 2
    assert "--no-sandbox" in capsys.readouterr().err
    assert not (tmp_path / "class").exists()


@pytest.mark.slow
def test_no_sandbox_option_grades_in_an_ordinary_process(tmp_path):
    notebook = solve_lesson(variance=DIVIDES_BY_N)
    download = write_directory(tmp_path / "download", {"ann/a.ipynb": notebook})
    assert main(["grade", str(download), "--class", str(tmp_path), "--no-sandbox"]) == 0
    assert get_outcome(read_grades(tmp_path)["ann"]) == (MAX_SCORE - 1, "graded")
