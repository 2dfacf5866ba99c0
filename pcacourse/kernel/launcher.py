"""Starts kernels: as sandboxed forks of one server, or each as an ordinary subprocess."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from pcacourse._utils.errors import CourseError
from pcacourse.lessons import PACKAGE_DIRECTORY

Streams = tuple[IO[bytes], IO[bytes]]  # Replies, requests.

# The only environment variables that a kernel inherits. The last four are for Windows.
_INHERITED_VARIABLES = """PATH HOME LANG LC_ALL TZ LD_LIBRARY_PATH MPLCONFIGDIR XDG_CACHE_HOME
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE SYSTEMROOT USERPROFILE LOCALAPPDATA TEMP"""
_FIXED_VARIABLES = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "1",  # Each further arena takes 64 MB of the memory limit.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}
_SANDBOX_ERROR = (
    "Students' code cannot be sandboxed on this computer ({}). Grade on Linux 5.13 or later, with "
    "Landlock on and libseccomp installed. Or, if you trust the submissions with your files, add "
    "--no-sandbox: the scores are the same."
)


class SubprocessLauncher:
    """Starts a new process for each notebook. Works on every system, without a sandbox."""

    is_sandboxed = False
    _error_template = "A kernel could not be started: {}"

    def __init__(self) -> None:
        self.closed = False
        self._processes: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._scratch.name, "errors")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        self._scratch.cleanup()

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for process in self._processes:
                process.kill()
                process.wait()

    def preload(self, modules: Iterable[str]) -> None:
        """Import `modules` once for all later kernels, if the launcher supports that."""

    def connect(self) -> Streams:
        pipe = subprocess.PIPE
        process: Any = self._start_server("once", os.getpid(), stdin=pipe, stdout=pipe)
        return process.stdout, process.stdin

    def make_start_error(self, cause: str = "") -> CourseError:
        """Return the error for a kernel that did not start, which no submission can cause."""
        if self.closed:
            return CourseError("Grading was stopped.")
        return CourseError(self._error_template.format(cause or self._read_last_error()))

    def _read_last_error(self) -> str:
        lines = self._log.read_text(encoding="utf-8", errors="replace").splitlines()
        return lines[-1] if lines else "it exited without a message"

    def _start_server(self, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
        environment = {n: os.environ[n] for n in _INHERITED_VARIABLES.split() if n in os.environ}
        environment |= _FIXED_VARIABLES | {"IPYTHONDIR": self._scratch.name}
        command = [sys.executable, "-m", "pcacourse.kernel.server", *map(str, arguments)]
        with self._lock, self._log.open("ab") as log:
            if self.closed:
                raise self.make_start_error()
            # In a session of its own, a kernel does not receive the terminal's Ctrl-C.
            process = subprocess.Popen(
                command,
                env=environment,
                cwd=PACKAGE_DIRECTORY.parent,
                stderr=log,
                start_new_session=True,
                **options,
            )
            self._processes = [*(p for p in self._processes if p.poll() is None), process]
        return process


class SandboxLauncher(SubprocessLauncher):
    """Forks each kernel from one process that has done the imports and has seen no submission."""

    is_sandboxed = True
    _error_template = _SANDBOX_ERROR

    def __init__(self, secret_paths: list[Path]) -> None:
        if sys.platform != "linux":
            raise CourseError(_SANDBOX_ERROR.format("it does not run Linux"))
        super().__init__()
        self._control, server_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with server_end:
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
            paths = [self._scratch.name, *(path.resolve() for path in secret_paths)]
            self._start_server(
                "forks", server_end.fileno(), *paths, pass_fds=[server_end.fileno()], **streams
            )

    def close(self) -> None:
        super().close()
        self._control.close()

    def preload(self, modules: Iterable[str]) -> None:
        with suppress(OSError):  # If the server has exited, the first kernel reports why.
            self._control.send(" ".join(["sys", *modules]).encode())

    def connect(self) -> Streams:
        client_end, server_end = socket.socketpair()
        with client_end, server_end:
            socket.send_fds(self._control, [b"fork"], [server_end.fileno()])
            return client_end.makefile("rb"), client_end.makefile("wb")
