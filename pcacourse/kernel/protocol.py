"""Messages between the grader and a kernel, each one line of JSON.

The kernel answers a `Request` with a `Reply`. Before that, it may send empty lines: heartbeats,
which mean that a check has started another call of an answer.
"""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any


class Role(StrEnum):
    STUDENT = auto()  # A statement that the student wrote.
    SUPPLIED = auto()  # A statement of the lesson. `names` are those that it binds.
    TEST = auto()  # A test cell. It reads `names` as the lesson or Python defined them.
    DISABLE = auto()  # Later checks must not call the answers in `names`.


@dataclass(frozen=True)
class Request:
    role: Role
    source: str
    timeout: float
    names: tuple[str, ...] = ()
    display: bool = False  # Show the value and the open figures, as at the end of a cell.


@dataclass(frozen=True)
class Reply:
    outputs: Any = field(default_factory=list)
    modified_names: list[str] = field(default_factory=list)  # Attributes of the checker.
    error_line: int = 1  # Within the request's source.
