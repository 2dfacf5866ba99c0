"""An IPython shell that runs one statement at a time and returns its outputs in notebook format."""

import ast
import builtins
import inspect
import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from pcacourse.checking.diagnosis.mistakes import find_student_line
from pcacourse.checking.execution.runner import refuse_input
from pcacourse.checking.execution.timeout import enforce_timeout
from pcacourse.checking.feedback import Note
from pcacourse.kernel import limits

_MAX_OUTPUTS = 50


class OutputLimitExceeded(BaseException):
    """The statement printed more than `limits.MAX_PRINTED_CHARACTERS`."""


class _OutputStream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: Shell, name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        shell = self.shell
        if stored := text[: max(0, limits.MAX_STORED_CHARACTERS - shell.printed_count)]:
            if shell.outputs and shell.outputs[-1].get("name") == self.name:
                shell.outputs[-1]["text"] += stored
            elif len(shell.outputs) < _MAX_OUTPUTS:
                shell.outputs.append({"output_type": "stream", "name": self.name, "text": stored})
        shell.printed_count += len(text)
        if shell.printed_count > limits.MAX_PRINTED_CHARACTERS:
            raise OutputLimitExceeded
        return len(text)


class _DisplayPublisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        self.shell.append_display_data(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _DisplayHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.append_display_data(format_dict)


class Shell(InteractiveShell):
    """Runs code as a Jupyter kernel does, without its sockets and its start-up time."""

    displayhook_class, display_pub_class = _DisplayHook, _DisplayPublisher
    outputs: list[dict[str, Any]]
    printed_count = 0
    error_line = 1
    _filename = ""

    @classmethod
    def start(cls) -> Shell:
        builtins.input = refuse_input
        shell = cls.instance(config=Config({"HistoryManager": {"enabled": False}}))
        shell.db = {}  # `%cd` and `%store` would write to the profile, outside the sandbox.
        # Rendering a figure costs more than grading it. The marker sees the saved images.
        shell.display_formatter.active_types = ["text/plain"]  # type: ignore[union-attr]
        # `%timeit` computes for seconds, and defines nothing.
        shell.register_magic_function(lambda line, cell=None: None, "line_cell", "timeit")
        return shell

    def enable_gui(self, gui: object = None) -> None:
        """There is no event loop."""

    def enable_matplotlib(self, gui: object = None) -> tuple[None, str]:
        """Keep the inline backend, whichever one `%matplotlib` requests."""
        return None, "inline"

    def ask_exit(self) -> None:
        """Ignore `exit()`."""

    def system(self, cmd: str) -> None:
        """Skip a shell command such as `!pip install`."""
        print("Shell commands are not run in grading.")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        self.system(cmd)
        return SList()

    def showtraceback(self, *_: Any, **__: Any) -> None:
        error = sys.exception() or RuntimeError()
        # Python reports an unclosed bracket by a private subclass of SyntaxError.
        name = next(kind.__name__ for kind in type(error).mro() if kind.__name__[:1] != "_")
        frames = traceback.walk_tb(error.__traceback__)
        numbers = [number for frame, number in frames if frame.f_code.co_filename == self._filename]
        if isinstance(error, SyntaxError) and not numbers:
            value, self.error_line = str(error.msg), error.lineno or 1
        else:
            value, self.error_line = str(error)[:500], numbers[-1] if numbers else 1
        lines = [find_student_line(error, self.user_ns), f"{name}: {value}"]
        self.outputs.append(
            {"output_type": "error", "ename": name, "evalue": value, "traceback": lines}
        )

    showsyntaxerror = showindentationerror = showtraceback

    def append_display_data(self, data: dict[str, Any]) -> None:
        text = data.get("text/plain", "")
        if len(self.outputs) < _MAX_OUTPUTS and not text.startswith("<Figure size"):
            data = {"text/plain": text}
            self.outputs.append({"output_type": "display_data", "data": data, "metadata": {}})

    def run_statement(self, source: str, timeout: float, *, display: bool) -> None:
        """Run `source`. With `display`, show its value and close the open figures."""
        with self._capture_outputs(timeout):
            try:
                tree = ast.parse(source)
            except SyntaxError:
                tree = ast.parse(source := self.transform_cell(source))
            self._filename = self.compile.cache(source)
            value = self._evaluate(tree)
            if display:
                if not source.endswith(";"):
                    self.displayhook(value)
                self.events.trigger("post_execute")

    def run_test(self, source: str, timeout: float) -> None:
        """Run a test cell without the shell's hooks and settings, which a notebook can change."""
        with self._capture_outputs(timeout):
            self._filename = "<test>"  # Not in the line cache: no traceback quotes a hidden test.
            try:
                tree = ast.parse(source)
            except SyntaxError:
                tree = ast.parse(TransformerManager().transform_cell(source))
            value = self._evaluate(tree)
            if value is not None and not source.rstrip().endswith(";"):
                self.outputs.append(
                    {
                        "output_type": "execute_result",
                        "data": {"text/plain": repr(value)},
                        "metadata": value.metadata if isinstance(value, Note) else {},
                    }
                )

    def _evaluate(self, tree: ast.Module) -> Any:
        """Run `tree`, and return the value of its last statement if that is an expression."""
        last: Any = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        self._run_compiled(tree, "exec")
        return self._run_compiled(ast.Expression(last.value), "eval") if last else None

    def _run_compiled(self, tree: ast.Module | ast.Expression, mode: str) -> Any:
        code = compile(tree, self._filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, self.user_ns)
        return self.loop_runner(value) if code.co_flags & inspect.CO_COROUTINE else value

    @contextmanager
    def _capture_outputs(self, timeout: float) -> Iterator[None]:
        self.outputs, self.printed_count, self.error_line = [], 0, 1
        stdout, stderr = _OutputStream(self, "stdout"), _OutputStream(self, "stderr")
        try:
            with redirect_stdout(stdout), redirect_stderr(stderr), enforce_timeout(timeout):
                yield
        except BaseException:
            self.showtraceback()
