"""The process that runs students' code. `launcher` starts it, and gives it nothing secret.

With `once`, it is one kernel on its standard streams. With `forks`, it imports the libraries once
and forks a sandboxed kernel for each socket that it receives.
"""

import builtins
import gc
import json
import os
import random
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
import psutil
import threadpoolctl
from jupyter_client.jsonutil import json_default
from sklearn.decomposition import PCA

import pcacourse
from pcacourse import exercises
from pcacourse.checking.evaluate import disable_answer
from pcacourse.checking.execution import timeout
from pcacourse.checking.steps.step import Step, compute_result
from pcacourse.kernel.guard import ModuleGuard
from pcacourse.kernel.limits import DEFAULT_TIMEOUTS
from pcacourse.kernel.protocol import Reply, Request, Role
from pcacourse.kernel.shell import Shell
from pcacourse.verdict import calls_checker

_HEARTBEAT_INTERVAL = 0.1
_MODIFIED_ERROR = {"output_type": "error", "ename": "CheckerAltered", "evalue": "", "traceback": []}


class Kernel:
    def __init__(self) -> None:
        self.shell = Shell.start()
        for module in ("pcalib.datasets", "pcalib.plots", "pcacourse.widgets.explorer"):
            import_module(module)
        list(exercises.iter_lessons())
        vars(pcacourse).update({name: getattr(pcacourse, name) for name in pcacourse.__all__})
        threadpoolctl.threadpool_info()  # Finds the C library by a method that the sandbox denies.
        plt.close(plt.subplots()[0])  # Initializes the backend.
        self.guard = ModuleGuard()
        self._may_be_modified = False
        self.supplied_values: dict[str, Any] = {}
        self._heartbeat_time = 0.0

    def serve(
        self, requests: IO[bytes], replies: IO[bytes], enter_sandbox: Callable[[Path], None]
    ) -> None:
        self._replies = replies
        settings = json.loads(requests.readline())
        self.directory = Path(settings["directory"])
        timeout.CPU_TIMEOUT = settings["call_timeout"]
        self.guard.accept_changes(timeout)
        timeout.start_callbacks.append(self._send_heartbeat)
        # A fixed random state makes scores repeatable.
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        try:
            os.chdir(self.directory)
            enter_sandbox(self.directory)
        except Exception as error:
            self._send(json.dumps({"error": str(error)}))
            return
        sys.path += ["", str(self.directory)]  # Submitted modules load only inside the sandbox.
        self._send(json.dumps({"pid": os.getpid()}))
        for line in requests:
            fields = json.loads(line)
            reply = self.execute(Request(**fields | {"role": Role(fields["role"])}))
            self._send(json.dumps(vars(reply), default=json_default))

    def execute(self, request: Request) -> Reply:
        shell = self.shell
        if request.role is Role.TEST:
            return self._run_test(request)
        if request.role is Role.DISABLE:
            for name in request.names:
                disable_answer(name, shell.user_ns)
            return Reply()
        shell.run_statement(request.source, request.timeout, display=request.display)
        if request.role is Role.SUPPLIED:
            bound = shell.user_ns.keys() & request.names
            self.supplied_values |= {name: shell.user_ns[name] for name in bound}
        self._may_be_modified |= not request.source.startswith("def ")
        self._restore_directory()
        return Reply(shell.outputs, error_line=shell.error_line)

    def _run_test(self, request: Request) -> Reply:
        modified_before = self.guard.restore() if self._may_be_modified else []
        self._may_be_modified = False
        namespace, originals = self.shell.user_ns, vars(builtins) | self.supplied_values
        shadowed = {n: namespace[n] for n in request.names if n in namespace and n in originals}
        namespace.update({name: originals[name] for name in shadowed})
        # A check has a timeout for each call of the answer, and none for their sum.
        is_check = calls_checker({"cell_type": "code", "source": request.source})
        seconds = DEFAULT_TIMEOUTS.notebook if is_check else request.timeout
        self.shell.run_test(request.source, seconds)
        namespace.update(shadowed)
        # The result is invalid if the answer modified the checker while it ran.
        modified = self.guard.restore()
        plt.close("all")
        outputs = [_MODIFIED_ERROR] if modified else self.shell.outputs
        return Reply(outputs, modified_before + modified)

    def _restore_directory(self) -> None:
        """Undo a `chdir` that leaves the working directory: no submitted file is outside it."""
        with suppress(OSError):
            if Path.cwd().is_relative_to(self.directory):
                return
        with suppress(OSError):
            os.chdir(self.directory)

    def _send_heartbeat(self) -> None:
        if time.monotonic() - self._heartbeat_time > _HEARTBEAT_INTERVAL:
            self._heartbeat_time = time.monotonic()
            self._send("")

    def _send(self, line: str) -> None:
        self._replies.write(line.encode() + b"\n")
        self._replies.flush()


def _redirect_standard_streams() -> None:
    null_device = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(null_device, descriptor)


def _exit_after(process: psutil.Process) -> None:
    while process.is_running():
        time.sleep(0.5)
    os._exit(1)


def serve_once(grader_pid: int) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    kernel = Kernel()
    _redirect_standard_streams()
    threading.Thread(target=_exit_after, args=(psutil.Process(grader_pid),), daemon=True).start()
    kernel.serve(requests, replies, lambda directory: None)
    os._exit(0)


def serve_forks(control: socket.socket, scratch_directory: Path, secret_paths: list[Path]) -> None:
    from pcacourse.kernel.sandbox import Sandbox  # Imports on Linux only.

    sandbox, kernel = Sandbox(secret_paths, scratch_directory), Kernel()
    PCA(1).fit(np.eye(2))  # scikit-learn scans for plugins at its first call, in every process.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        gc.freeze()  # Prevents the collector from copying every page into each fork.
        message, descriptors, _, _ = socket.recv_fds(control, 65536, 1)
        if not message:
            os._exit(0)
        if not descriptors:
            _import_modules(message.decode().split())
            continue
        if os.fork() == 0:
            try:
                control.close()
                _redirect_standard_streams()
                with socket.socket(fileno=descriptors[0]) as stream:
                    kernel.serve(stream.makefile("rb"), stream.makefile("wb"), sandbox.enter)
            finally:
                os._exit(0)
        os.close(descriptors[0])


def _import_modules(modules: list[str]) -> None:
    for module in modules:
        with suppress(Exception):  # The notebook's own import or check reports it.
            imported = import_module(module)
            if module.startswith("pcacourse.labs."):
                _cache_lab_results(imported)


def _cache_lab_results(module: ModuleType) -> None:
    """Compute the results of a lab's references and mistakes once, for all forks."""
    for step in vars(module).values():
        if isinstance(step, Step):
            for function in (step.reference, *(mistake.answer for mistake in step.mistakes)):
                compute_result(function)


if __name__ == "__main__":
    mode, number, *paths = sys.argv[1:]
    if mode == "once":
        serve_once(int(number))
    serve_forks(socket.socket(fileno=int(number)), Path(paths[0]), [*map(Path, paths[1:])])
