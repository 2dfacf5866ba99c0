"""Inspects code objects and stack frames."""

import dis
import inspect
import traceback
from types import CodeType, FrameType


def get_code_objects(answer: object) -> frozenset[CodeType]:
    """Return the code of a function, or of a class's own methods."""
    members = vars(answer).values() if inspect.isclass(answer) else [answer]
    return frozenset(member.__code__ for member in members if inspect.isfunction(member))


def is_stub(answer: object) -> bool:
    """Whether a function, or any method of a class, still has an empty body."""
    empty = _list_instructions((lambda: None).__code__)
    return any(
        _list_instructions(code) == empty
        for code in get_code_objects(answer)
        if code.co_name != "__init__"
    )


def _list_instructions(code: CodeType) -> list[tuple[str, object]]:
    """Return the bytecode, which does not depend on docstring, comments or layout."""
    return [(op.opname, op.argval) for op in dis.get_instructions(code) if op.opname != "NOP"]


def is_importing(frame: FrameType | None) -> bool:
    """Whether `frame` runs on behalf of an import statement, which is not the answer's work."""
    return frame is not None and any(
        caller.f_code.co_name == "_find_and_load" for caller, _ in traceback.walk_stack(frame)
    )
