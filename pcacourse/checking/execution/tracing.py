"""Traces the calls that an answer makes, to detect those that are off limits."""

import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from sys import monitoring
from types import CodeType, FrameType
from typing import Any

from pcacourse.checking.execution.introspection import is_importing
from pcacourse.checking.off_limits import OffLimits

_TOOL_ID = 4  # For sys.monitoring, which reserves 0, 1, 2 and 5 for other tools.
_RUNNER_MODULE = f"{__package__}.runner"
_REFERENCE = OffLimits("the checker's own reference answer", ("pcacourse.exercises.*",))


@dataclass
class CallTracer:
    """Records which functions ran, and the first call that violated one of `rules`."""

    rules: tuple[OffLimits, ...]
    # An exercise's own `use` may call anything: only calls made under the student's code count.
    namespace: dict[str, Any]
    # References substituted for earlier answers may call anything too.
    substitutes: frozenset[CodeType] = frozenset()
    called: dict[CodeType, OffLimits | None] = field(default_factory=dict)
    violated_rule: OffLimits | None = None
    line: str = ""

    @contextmanager
    def trace_calls(self) -> Iterator[None]:
        if monitoring.get_tool(_TOOL_ID) is None:
            monitoring.use_tool_id(_TOOL_ID, __name__)
        if not self.called:
            monitoring.restart_events()  # An earlier tracer has disabled the events that it saw.
        self._thread = threading.get_ident()
        monitoring.register_callback(_TOOL_ID, monitoring.events.PY_START, self._record_call)
        monitoring.set_events(_TOOL_ID, monitoring.events.PY_START)
        try:
            yield
        finally:
            monitoring.set_events(_TOOL_ID, monitoring.events.NO_EVENTS)

    def _record_call(self, code: CodeType, _offset: int) -> object:
        """Record a call. A permitted function is reported once, and then runs at full speed."""
        if threading.get_ident() != self._thread:
            return None
        frame = sys._getframe(1)
        if code not in self.called:
            self.called[code] = self._find_rule(f"{frame.f_globals.get('__name__')}.{code.co_name}")
        rule = self.called[code]
        # A local function that a `use` passes to the answer is not a reference.
        if (
            not rule
            or self.violated_rule
            or (rule is _REFERENCE and "<locals>" in code.co_qualname)
        ):
            return monitoring.DISABLE
        if not is_importing(frame):
            self._record_violation(rule, frame)
        return None

    def _find_rule(self, function: str) -> OffLimits | None:
        for rule in (*self.rules, _REFERENCE):
            if any(fnmatchcase(function, pattern) for pattern in rule.patterns):
                return rule
        return None

    def _record_violation(self, rule: OffLimits, frame: FrameType) -> None:
        for caller, _ in traceback.walk_stack(frame):
            # Above `run_case` there is only the check cell, which is not the student's code.
            if (
                caller.f_code in self.substitutes
                or caller.f_globals.get("__name__") == _RUNNER_MODULE
            ):
                return
            if caller.f_globals is self.namespace:
                self.violated_rule = rule
                self.line = traceback.extract_stack(caller, limit=1)[0].line or ""
                return

    def check_alias(self, answer: object) -> None:
        """Detect `variance = np.var`, where no line of the student's is ever on the stack."""
        module, name = (getattr(answer, key, "") for key in ("__module__", "__name__"))
        if module != self.namespace.get("__name__"):
            # NumPy's public functions give their module as plain "numpy".
            self.violated_rule = self._find_rule(f"{module}..{name}") or (
                _REFERENCE if str(module).startswith("pcacourse.") else None
            )
