"""The grader's connection to one kernel: validates replies, and enforces the resource limits."""

import json
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

from pcacourse.kernel import limits
from pcacourse.kernel.launcher import SubprocessLauncher
from pcacourse.kernel.protocol import Reply, Request

CRASHED = "It ended or crashed the Python process."
TIMED_OUT = "It ran for too long: look for a loop that never ends."
OUT_OF_MEMORY = "It used too much memory."
_POLL_INTERVAL = 0.1


class KernelDiedError(Exception):
    """The kernel exited or was killed. The message tells the student why."""


@dataclass
class _TimeUsage:
    """Seconds since the request or its last heartbeat."""

    cpu_timeout: float
    cpu: float = 0.0
    idle: float = 0.0


class KernelClient:
    """Starts a kernel in `working_directory`, and kills it at the monotonic time `deadline`."""

    def __init__(
        self,
        launcher: SubprocessLauncher,
        working_directory: Path,
        timeouts: limits.Timeouts,
        deadline: float,
    ) -> None:
        self.launcher, self.working_directory = launcher, working_directory
        self.timeouts, self.deadline = timeouts, deadline
        self._usage = _TimeUsage(timeouts.supplied)
        self._exit_cause = CRASHED
        self._closed = threading.Event()
        settings = {"directory": str(working_directory.resolve()), "call_timeout": timeouts.call}
        try:
            self._replies, self._requests = launcher.connect()
        except OSError:
            raise launcher.make_start_error() from None
        reply: dict[str, Any] = {}
        try:
            reply = self._exchange(settings)
            self.process = psutil.Process(reply["pid"])
        except OSError, ValueError, KeyError, psutil.Error:
            self._close_streams()
            raise launcher.make_start_error(reply.get("error", "")) from None
        threading.Thread(target=self._enforce_limits, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._kill()
        self._close_streams()

    def execute(self, request: Request) -> Reply:
        """Return the reply to `request`. Its `outputs` are untrusted, and not yet sanitized."""
        self._usage = _TimeUsage(request.timeout + self.timeouts.grace)
        try:
            reply = Reply(**self._exchange(vars(request)))
            names = [str(name)[:100] for name in reply.modified_names]
            return Reply(reply.outputs, names, int(reply.error_line))
        except OSError, ValueError, TypeError, OverflowError, RecursionError:
            if self.launcher.closed:
                raise self.launcher.make_start_error() from None
            raise KernelDiedError(self._exit_cause) from None

    def _exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        self._requests.write(json.dumps(message).encode() + b"\n")
        self._requests.flush()
        while (line := self._replies.readline(limits.MAX_REPLY_BYTES)) == b"\n":
            self._usage = _TimeUsage(self._usage.cpu_timeout)
        if len(line) == limits.MAX_REPLY_BYTES:
            self._exit_cause = "It produced too much output."
        return json.loads(line)

    def _close_streams(self) -> None:
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()

    def _kill(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()

    def _enforce_limits(self) -> None:
        with suppress(psutil.Error):
            previous = sum(self.process.cpu_times()[:2])
            while not self._closed.wait(_POLL_INTERVAL):
                usage, total = self._usage, sum(self.process.cpu_times()[:2])
                if total == previous and self.process.status() != psutil.STATUS_RUNNING:
                    usage.idle += _POLL_INTERVAL
                usage.cpu += total - previous
                previous = total
                if cause := self._find_exceeded_limit(usage):
                    self._exit_cause = cause
                    self._kill()

    def _find_exceeded_limit(self, usage: _TimeUsage) -> str:
        if usage.cpu > usage.cpu_timeout or time.monotonic() > self.deadline:
            return TIMED_OUT
        if usage.idle > self.timeouts.idle:
            return f"It was idle for more than {self.timeouts.idle:g} seconds."
        if self.process.memory_info().rss > 1.5 * limits.MAX_MEMORY_BYTES:
            return OUT_OF_MEMORY
        if self.process.num_threads() > limits.MAX_THREADS:
            return "It started too many threads."
        if self.launcher.is_sandboxed and _exceeds_disk_limits(self.working_directory):
            return "It wrote too much to disk."
        return ""


def _exceeds_disk_limits(directory: Path) -> bool:
    entry_count = byte_count = 0
    for parent, directories, files in os.walk(directory):
        entry_count += len(directories) + len(files)
        if entry_count > limits.MAX_FILES:
            return True
        with suppress(OSError):  # The kernel may delete a file while it is counted.
            byte_count += sum(Path(parent, name).lstat().st_size for name in files)
    return byte_count > limits.MAX_DIRECTORY_BYTES
