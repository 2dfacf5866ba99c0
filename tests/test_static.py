"""ruff on all code and notebooks, mypy on the source, and import-linter on the packages."""

import os
import shutil
import subprocess

import pytest

from pcacourse.lessons import PROJECT_DIRECTORY

pytestmark = pytest.mark.slow

LINT_IMPORTS = "lint-imports --no-cache"
# A module, and a module that it may not import.
FORBIDDEN_IMPORTS = [
    ("pcacourse.checking.violation", "pcacourse.kernel"),
    ("pcacourse.student.violation", "pcacourse.grading"),
    ("pcacourse.student.violation", "pcacourse.authoring"),
    ("pcacourse.exercises.violation", "pcacourse.exercises.eigen_pca"),
    ("pcalib.violation", "pcacourse"),
    ("pcalib.violation", "IPython"),
    ("pcalib.violation", "nbgrader"),
]


def run_tool(command, directory=PROJECT_DIRECTORY):
    environment = os.environ | {"PYTHONUTF8": "1", "COLUMNS": "200"}
    return subprocess.run(
        command.split(), cwd=directory, env=environment, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize("command", ["ruff check", "ruff format --check", "mypy", LINT_IMPORTS])
def test_tool_reports_no_violations(command):
    result = run_tool(command)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def violation_report(tmp_path_factory):
    """Run import-linter on a copy of the packages that has each forbidden import, as `lazy`."""
    directory = tmp_path_factory.mktemp("violations")
    shutil.copy(PROJECT_DIRECTORY / "pyproject.toml", directory)
    for package in ("pcacourse", "pcalib"):
        shutil.copytree(PROJECT_DIRECTORY / package, directory / package)
    for importer, imported in FORBIDDEN_IMPORTS:
        with (directory / f"{importer.replace('.', '/')}.py").open("a", encoding="utf-8") as file:
            file.write(f"lazy from {imported} import name\n")
    result = run_tool(LINT_IMPORTS, directory)
    assert result.returncode == 1
    return result.stdout


@pytest.mark.parametrize(("importer", "imported"), FORBIDDEN_IMPORTS)
def test_import_linter_reports_lazy_violation(violation_report, importer, imported):
    assert f"{importer} -> {imported} " in violation_report
