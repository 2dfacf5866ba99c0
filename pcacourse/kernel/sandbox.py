"""Sandboxes the calling process: Landlock for files, seccomp for everything else.

Neither needs root or user namespaces. This module imports on Linux only.
"""

import ctypes
import errno
import os
import resource
import signal
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pyseccomp
from py_landlock import AccessFs, Landlock, get_abi_version

import pcacourse
import pcalib.datasets
from pcacourse.kernel.limits import MAX_FILE_BYTES, MAX_MEMORY_BYTES

_SYSTEM_PATHS = """/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu"""
_REQUIRED_MODULES = ("json", "numpy", "scipy", "pandas", "sklearn", "matplotlib", "pcalib")

# System calls for computation and file I/O. Denied: sockets, new processes, signals to other
# processes, and changes to file metadata, which Landlock does not restrict.
_SYSTEM_CALLS = """read write readv writev pread64 pwrite64 close lseek stat lstat
    fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    fsync fdatasync sendfile dup dup2 dup3 pipe pipe2 sendto recvfrom getsockname poll
    ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait mmap munmap mremap mprotect
    madvise mbind brk futex set_robust_list rseq membarrier sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday times getrusage getrlimit sysinfo uname getrandom getpid
    getppid gettid getuid geteuid getgid getegid umask exit exit_group"""
_CLONE_THREAD, _PR_SET_PDEATHSIG = 0x10000, 1
_FILE_CONTROLS = (0, 1, 2, 3, 4, 1030)  # F_DUPFD to F_SETFL, and F_DUPFD_CLOEXEC.
_BLOCKING_CONTROLS = (0x5421, 0x5450, 0x5451)  # FIONBIO, FIONCLEX and FIOCLEX.
_SAFE_OPEN_FLAGS = ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR))
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR


class Sandbox:
    """Computed once, and entered by each forked kernel. Denies reading `secret_paths`."""

    def __init__(self, secret_paths: list[Path], scratch_directory: Path) -> None:
        get_abi_version()  # Raises where the system has no Landlock.
        self.libraries = sorted({path.resolve() for path in _list_libraries() if path.exists()})
        secret_paths = [path.resolve() for path in secret_paths]
        self.readable = [p for path in self.libraries for p in _exclude_paths(path, secret_paths)]
        self.filter = _build_system_call_filter()
        self.required_files = [
            *(
                Path(spec.origin)
                for n in _REQUIRED_MODULES
                if (spec := find_spec(n)) and spec.origin
            ),
            *list(pcalib.datasets.FOLDER.glob("*.csv"))[:1],
        ]
        self.canary_file = scratch_directory / "canary"
        self.canary_file.write_bytes(b"canary")

    def enter(self, directory: Path) -> None:
        """Irreversibly restrict writing to `directory`, and exit with the parent process."""
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.environ.update(HOME=str(directory), TMPDIR=str(directory))
        limits = {
            resource.RLIMIT_AS: psutil.Process().memory_info().vms + MAX_MEMORY_BYTES,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_NOFILE: 256,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            resource.setrlimit(kind, (limit, limit))
        rules = Landlock(strict=False)  # seccomp covers what an older Landlock ABI does not.
        # An import must be able to list a library directory that contains a secret path.
        rules.add_path_rule(*filter(Path.is_dir, self.libraries), access=AccessFs.READ_DIR)
        rules.add_path_rule(*self.readable, "/proc/self", access=AccessFs.READ_FILE)
        rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        rules.add_path_rule(directory, access=_READ | AccessFs.REFER).allow_write(directory).apply()
        self.filter.load()
        self._run_self_test(directory)

    def _run_self_test(self, directory: Path) -> None:
        """Raise OSError unless the libraries and `directory` are usable, and other files not."""
        for path in self.required_files:
            os.close(os.open(path, os.O_RDONLY))
        tempfile.TemporaryFile(dir=directory).close()
        for flags in (os.O_RDONLY, os.O_WRONLY, os.O_ACCMODE | os.O_TRUNC):
            with suppress(PermissionError):
                os.close(os.open(self.canary_file, flags))
                raise OSError(f"the sandbox did not deny opening {self.canary_file}")


def _list_libraries() -> Iterator[Path]:
    yield from map(Path, _SYSTEM_PATHS.split())
    yield from (Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    yield from map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    yield from (*map(Path, [*pcalib.__path__, *pcacourse.__path__]), pcalib.datasets.FOLDER)


def _exclude_paths(root: Path, excluded: list[Path]) -> Iterator[Path]:
    """Yield the subtrees of `root` that are not `excluded`. Landlock has no rule that denies."""
    if root in excluded:
        return
    if not any(path.is_relative_to(root) for path in excluded):
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():
            yield from _exclude_paths(child, excluded)


def _build_system_call_filter() -> pyseccomp.SyscallFilter:
    calls = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in _SYSTEM_CALLS.split():
        calls.add_rule(pyseccomp.ALLOW, name)
    for name, commands in (("fcntl", _FILE_CONTROLS), ("ioctl", _BLOCKING_CONTROLS)):
        for command in commands:
            calls.add_rule(pyseccomp.ALLOW, name, pyseccomp.Arg(1, pyseccomp.EQ, command))
    # Before ABI 3, Landlock does not restrict O_TRUNC unless the file is also opened for writing.
    for name, flags_index in (("open", 1), ("openat", 2)):
        for mask, value in _SAFE_OPEN_FLAGS:
            flags = pyseccomp.Arg(flags_index, pyseccomp.MASKED_EQ, mask, value)
            calls.add_rule(pyseccomp.ALLOW, name, flags)
    # asyncio needs a connected pair. A pair of datagram sockets could write to any other socket.
    streams_only = pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM)
    calls.add_rule(pyseccomp.ALLOW, "socketpair", streams_only)
    only_reading = pyseccomp.Arg(2, pyseccomp.EQ, 0)
    calls.add_rule(pyseccomp.ALLOW, "prlimit64", only_reading)
    threads_only = pyseccomp.Arg(0, pyseccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    calls.add_rule(pyseccomp.ALLOW, "clone", threads_only)
    # A filter cannot see clone3's flags. On ENOSYS, the C library uses clone.
    calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    return calls
