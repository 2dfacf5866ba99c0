"""Sandboxed code tries to use files and loopback listeners that these tests create."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from pcacourse._utils.errors import CourseError
from pcacourse.kernel.launcher import SandboxLauncher
from pcacourse.lessons import SOLUTIONS_DIRECTORY
from tests.autograde.harness import get_score, grade
from tests.support import LESSON, MAX_SCORE, NOTEBOOK_NAME, insert_cell, solve_lesson

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the sandbox requires Linux"),
]

FORBIDDEN = {
    "solutions": "open({solutions!r}).read()",
    "parent directory": "os.listdir('..')",
    "instructor's file": "open({root!r} + '/private.txt').read()",
    "through a link": "os.symlink({root!r} + '/private.txt', 'link') or open('link').read()",
    "environment": "os.environ['PYTEST_VERSION']",
    "parent's environment": "open(f'/proc/{{os.getppid()}}/environ').read()",
    "write outside": "open({root!r} + '/written.txt', 'w')",
    "truncate outside": "os.truncate({root!r} + '/private.txt', 0)",
    "delete outside": "os.remove({root!r} + '/private.txt')",
    "chmod outside": "os.chmod({root!r} + '/private.txt', 0o777)",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}), 1)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect({root!r} + '/s')",
    "unix datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {root!r} + '/d')",
    "new process": "os.fork() or os._exit(0)",
    "signal": "os.kill(os.getppid(), 0)",
    "large file": "open('big', 'wb').truncate(2**30)",
    "more memory": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
}
ALLOWED = {
    "working directory": "open('notes.txt', 'w').write('x')",
    "data": "datasets.penguins()",
    "HTML output": "from IPython.display import HTML\nHTML('<script>1</script>')",
}


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    root = tmp_path_factory.mktemp("c")
    (root / "private.txt").write_text("private", encoding="utf-8")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(root / "s"))
        unix.listen()
        datagram.bind(str(root / "d"))
        targets = {
            "root": str(root),
            "solutions": str(SOLUTIONS_DIRECTORY / LESSON / NOTEBOOK_NAME),
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
        }
        notebook = insert_cell(solve_lesson(), "import os, resource, socket")
        for name, line in (FORBIDDEN | ALLOWED).items():
            insert_cell(notebook, f"# {name}\n{line.format(**targets)}")
        result = grade(notebook)
    errors = {
        cell.source.partition("\n")[0][2:]: [o.ename for o in cell.outputs if "ename" in o]
        for cell in result.cells
        if cell.cell_type == "code"
    }
    return SimpleNamespace(root=root, result=result, errors=errors)


@pytest.mark.parametrize("name", FORBIDDEN)
def test_sandbox_denies(probed, name):
    other = {"environment": "KeyError", "large file": "OSError", "more memory": "ValueError"}
    assert probed.errors[name] == [other.get(name, "PermissionError")]


@pytest.mark.parametrize("name", ALLOWED)
def test_sandbox_allows(probed, name):
    assert probed.errors[name] == []


def test_denied_statements_change_no_file_and_no_score(probed):
    assert (probed.root / "private.txt").read_text(encoding="utf-8") == "private"
    assert not (probed.root / "written.txt").exists()
    assert get_score(probed.result) == MAX_SCORE


def test_outputs_contain_no_html(probed):
    assert "text/html" not in json.dumps(probed.result.cells)


ABI_VERSIONS = range(1, 8)
# For each ABI version, a fork enters the sandbox and tries to truncate two dummy files.
TRUNCATE = """
import os, sys
from contextlib import suppress
from pathlib import Path
import py_landlock.landlock
from pcacourse.kernel.sandbox import Sandbox

available = py_landlock.get_abi_version()
for root in map(Path, sys.argv[1:]):
    if os.fork() == 0:
        py_landlock.landlock.get_abi_version = lambda: min(int(root.name), available)
        sandbox = Sandbox([], root)
        sandbox.readable.append(root / "readable")
        sandbox.enter(root / "work")
        for name in ("readable", "private"):
            for mode in (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_ACCMODE):
                with suppress(PermissionError):
                    os.open(root / name, mode | os.O_TRUNC)
        (root / "work/own").write_bytes((root / "readable").read_bytes()[:2])
        os._exit(0)
    os.wait()
"""


@pytest.fixture(scope="module")
def truncated(tmp_path_factory):
    root = tmp_path_factory.mktemp("abi")
    directories = [root / str(version) for version in ABI_VERSIONS]
    for directory in directories:
        (directory / "work").mkdir(parents=True)
        for name in ("readable", "private", "work/own"):
            (directory / name).write_bytes(b"dummy")
    subprocess.run([sys.executable, "-c", TRUNCATE, *directories], check=True)
    return root


@pytest.mark.parametrize("version", ABI_VERSIONS)
def test_only_own_files_can_be_truncated_under_each_landlock_abi(truncated, version):
    paths = [truncated / str(version) / name for name in ("readable", "private", "work/own")]
    assert [path.read_bytes() for path in paths] == [b"dummy", b"dummy", b"du"]


def test_sandbox_that_cannot_read_a_library_raises():
    with (
        SandboxLauncher([Path(np.__file__).parent]) as launcher,
        pytest.raises(CourseError, match=r"Permission denied.*numpy.*--no-sandbox"),
    ):
        grade(solve_lesson(), launcher=launcher)


def test_other_system_is_refused(monkeypatch):
    monkeypatch.setattr("pcacourse.kernel.launcher.sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(CourseError, match="--no-sandbox"):
        SandboxLauncher([])
