"""Finds the variables whose earlier values a sequence of statements can read."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from pcacourse._utils.statements import MAX_PARSED_CHARACTERS, Statement

_ASSIGNMENT = re.compile(r"[\w, ()]++=(?!=)")


def find_live_names(statements: list[Statement], live_after: set[str]) -> set[str]:
    """Return the names whose values before `statements` can still be read.

    A lab answer that assigns its own `ax` or `k` does not need the lesson's cells that use them.
    """
    live = set(live_after)
    for statement in reversed(statements):
        if targets := _ASSIGNMENT.match(statement.source):
            live -= statement.names.assigned & set(re.findall(r"\w+", targets[0]))
        live |= _find_exposed_reads(statement)
    return live


@lru_cache(maxsize=1024)
def _find_exposed_reads(statement: Statement) -> frozenset[str]:
    """Omit names that the statement always binds before it reads them, such as a loop's."""
    names = statement.names.read
    if len(statement.source) > MAX_PARSED_CHARACTERS:
        return names
    try:
        return names & set(_iter_reads(ast.parse(statement.source).body, set()))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return names


def _iter_reads(nodes: Iterable[ast.AST], bound: set[str]) -> Iterator[str]:
    """Visit `nodes` in order of evaluation, and add the names that they always bind to `bound`."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()):
                bound.add(name)
            case ast.Name(name) if name not in bound:
                yield name
            case ast.Assign(targets, value):
                yield from _iter_reads([value, *targets], bound)
            case ast.AugAssign(ast.Name(name), _, value):
                yield from _iter_reads([ast.Name(name), value], bound)
            case ast.comprehension(target, iterable, conditions):
                yield from _iter_reads([iterable, target, *conditions], bound)
            case ast.For(target, iterable, body, orelse):
                yield from _iter_reads([iterable, target, *body], set(bound))
                yield from _iter_reads(orelse, set(bound))
            case (
                ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops)
            ):
                yield from _iter_reads([*loops, item], set(bound))
            case ast.DictComp(key, value, loops):
                yield from _iter_reads(filter(None, [*loops, key, value]), set(bound))
            case ast.With() | ast.withitem() | ast.Tuple():
                yield from _iter_reads(ast.iter_child_nodes(node), bound)
            case _:  # Any part of it may be skipped, so no binding in one counts for another.
                for child in ast.iter_child_nodes(node):
                    yield from _iter_reads([child], set(bound))
