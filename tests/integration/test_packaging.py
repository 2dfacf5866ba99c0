"""The wheel, the declared dependencies and the files of each installation route."""

import ast
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pcacourse._utils.notebooks import load_notebook
from pcacourse.authoring.handout import write_handout
from pcacourse.authoring.release import format_lesson_table
from pcacourse.lessons import (
    NOTEBOOKS_DIRECTORY,
    PROJECT_DIRECTORY,
    SOLUTIONS_DIRECTORY,
    find_lessons,
    select_lessons,
)
from tests.support import LESSON, NOTEBOOK_NAME, read_grades, run_cli, solve_lesson, write_directory


def read_project_file(name):
    return (PROJECT_DIRECTORY / name).read_text(encoding="utf-8")


PROJECT = tomllib.loads(read_project_file("pyproject.toml"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIREMENTS = PROJECT["dependencies"] + [line for lines in EXTRAS.values() for line in lines]
LOCAL_PACKAGES = {"benchmarks", "pcacourse", "pcalib", "tests"}
# The only source files that may import an extra.
EXTRA_BY_FILE = {"pcalib/spark.py": "spark", "pcacourse/authoring/site.py": "site"}
# Importing a module that is None in `sys.modules` fails, as these do on Windows.
IMPORT_WITHOUT_UNIX_MODULES = """
import sys
import nbgrader, psutil  # These test the platform, not the import.
sys.modules.update(dict.fromkeys("fcntl grp pwd resource py_landlock pyseccomp".split()))
import pcacourse.interactive.api, pcacourse.kernel.server
import pcacourse._utils.jupyter, pcacourse.student.progress
import pcacourse.student.workspace
"""


def find_third_party_imports(path):
    modules = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    return {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - LOCAL_PACKAGES


def read_checksums(path):
    with zipfile.ZipFile(path) as archive:
        return {member.filename: member.CRC for member in archive.infolist()}


@pytest.fixture(scope="module")
def distributions():
    return packages_distributions()


@pytest.fixture(scope="module")
def wheel_options(tmp_path_factory):
    """Options for `run_cli` that use an unpacked wheel, in a path with a space and an accent."""
    directory = tmp_path_factory.mktemp("wheel") / "cours d'été"
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
    subprocess.run(build, cwd=PROJECT_DIRECTORY, check=True, capture_output=True)
    zipfile.ZipFile(*directory.glob("*.whl")).extractall(directory / "site")
    return {"cwd": directory, "env": os.environ | {"PYTHONPATH": str(directory / "site")}}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
def test_wheel_grades_and_denies_access_to_its_solutions(wheel_options):
    directory = wheel_options["cwd"]
    run_cli("sample-class", "download", "--students", "2", **wheel_options)
    source = directory / "site/pcacourse/solutions" / LESSON / NOTEBOOK_NAME
    assert source.is_file()
    notebook = solve_lesson(variance=f"open({str(source)!r})")
    write_directory(directory / "download", {"reader/a.ipynb": notebook})
    run_cli(
        "grade", "download", "--class", "class", "--sheet", "download-sheet.csv", **wheel_options
    )
    assert [row["status"] for row in read_grades(directory / "class").values()] == ["graded"] * 3
    (page,) = directory.glob("class/feedback/reader/*/*.html")
    assert "PermissionError" in page.read_text(encoding="utf-8")


@pytest.mark.slow
def test_wheel_and_checkout_write_the_same_handout(wheel_options, tmp_path):
    run_cli("handout", tmp_path / "wheel.zip", "--lesson", "01", **wheel_options)
    lessons = select_lessons(SOLUTIONS_DIRECTORY, ["01"])
    write_handout(tmp_path / "checkout.zip", SOLUTIONS_DIRECTORY, lessons)
    assert read_checksums(tmp_path / "wheel.zip") == read_checksums(tmp_path / "checkout.zip")


@pytest.mark.parametrize("name", ["environment.yml", ".python-version", "run.py"])
def test_installation_route_requires_the_projects_python(name):
    versions = re.findall(r"\b3\.\d+\b", read_project_file(name))
    assert set(versions) == {PROJECT["requires-python"].removeprefix(">=")}


@pytest.mark.parametrize("requirement", [Requirement(line) for line in REQUIREMENTS], ids=str)
def test_requirement_is_pinned_within_its_range(requirement):
    pins = re.findall(rf"(?m)^{requirement.name}==(\S+)", read_project_file("constraints.txt"))
    assert pins
    assert all(version in requirement.specifier for version in pins)


@pytest.mark.slow
@pytest.mark.parametrize("package", sorted(LOCAL_PACKAGES))
def test_every_imported_distribution_is_declared(package, distributions):
    undeclared = set()
    for path in (PROJECT_DIRECTORY / package).rglob("*.py"):
        name = path.relative_to(PROJECT_DIRECTORY).as_posix()
        requirements = PROJECT["dependencies"] + EXTRAS.get(EXTRA_BY_FILE.get(name), [])
        if package in ("benchmarks", "tests"):
            requirements = REQUIREMENTS
        declared = {Requirement(line).name for line in requirements}
        for module in find_third_party_imports(path):
            if declared.isdisjoint(map(canonicalize_name, distributions.get(module, [module]))):
                undeclared.add(f"{name}: {module}")
    assert not undeclared


def test_readme_has_the_current_lesson_table():
    lessons = {
        path.relative_to(NOTEBOOKS_DIRECTORY).as_posix(): load_notebook(path)
        for path in find_lessons(NOTEBOOKS_DIRECTORY).values()
    }
    assert format_lesson_table(lessons, "notebooks/") in read_project_file("README.md")


@pytest.mark.slow
def test_student_modules_import_without_unix_modules():
    subprocess.run([sys.executable, "-c", IMPORT_WITHOUT_UNIX_MODULES], check=True)


def test_workflow_selects_existing_test_paths():
    paths = re.findall(r"(?m)^ +(tests/\S+)$", read_project_file(".github/workflows/ci.yml"))
    assert paths
    assert [path for path in paths if not (PROJECT_DIRECTORY / path).exists()] == []
