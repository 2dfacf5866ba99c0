"""Resource limits for one notebook."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timeouts:
    """In seconds. The first four count CPU time, so that a busy machine changes no score."""

    call: float = 5.0  # One call of an answer by a check.
    statement: float = 10.0  # A statement of the student, or a plain `assert` test.
    supplied: float = 30.0  # A statement of the lesson.
    grace: float = 3.0  # Until a kernel that ignores the interruption is killed.
    idle: float = 10.0  # Without use of the CPU.
    notebook: float = 1200.0  # Wall time. A notebook that exceeds it needs review.


DEFAULT_TIMEOUTS = Timeouts()
MAX_STOPPED_STATEMENTS = 12
MAX_STATEMENTS = 10_000

MAX_MEMORY_BYTES = 1024**3
MAX_THREADS = 64
MAX_FILE_BYTES = 100 * 1024**2
MAX_DIRECTORY_BYTES = 2 * MAX_FILE_BYTES
MAX_FILES = 2000

MAX_STORED_CHARACTERS = 20_000  # Of the text that one statement prints.
MAX_PRINTED_CHARACTERS = 2_000_000  # A statement that prints more is stopped.
MAX_REPLY_BYTES = 8 * 1024**2
MAX_NOTEBOOK_OUTPUT_BYTES = 30 * 1024**2
