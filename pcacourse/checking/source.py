"""Writes a known mistake out as the cell that a student would have typed."""

import ast
import inspect
import sys
import textwrap
from typing import Any

from pcacourse.checking.exercise import Answer, Exercise


def get_answer_source(answer: Answer, name: str) -> str:
    """Return the source of `answer`, renamed and unannotated, after its dependencies."""
    tree: Any = ast.parse(textwrap.dedent(inspect.getsource(answer))).body[0]
    tree.name, tree.decorator_list = name, []
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    scope = answer.__globals__ if inspect.isfunction(answer) else _get_module_globals(answer)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {answer.__name__}
    dependencies = [
        _get_definition_source(word, scope) for word in sorted(used & scope.keys() - {"_"})
    ]
    return "\n".join([*filter(None, dependencies), ast.unparse(tree)])


def _get_module_globals(item: object) -> dict[str, Any]:
    return vars(sys.modules[item.__module__])


def _get_definition_source(name: str, scope: dict[str, Any]) -> str:
    value = scope[name]
    if isinstance(value, Exercise):
        return ""  # The student's own earlier answer has this name.
    if inspect.ismodule(value):
        return f"import {value.__name__} as {name}"
    if not callable(value):
        return f"{name} = {value!r}"
    if value.__module__ == scope["__name__"]:
        return get_answer_source(value, name)
    return f"from {value.__module__} import {value.__name__} as {name}"
