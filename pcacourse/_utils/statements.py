"""Splits a cell into top-level statements and finds their names, in linear time, for any text."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pcacourse._utils.files import compute_digest

# Python's parser and symbol table are not linear, so longer statements are analyzed lexically.
MAX_PARSED_CHARACTERS = 10_000
ANY_NAME = "*"  # Bound by `from module import *` and by `%run`.

_PARSER_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
_FILENAME = "<student>"
warnings.filterwarnings("ignore", module=_FILENAME)  # Invalid escape sequences and the like.

_STRING_OR_COMMENT = re.compile(
    "|".join(
        [rf"{q * 3}(?:[^{q}\\]|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?" for q in "\"'"]
        + [rf"{q}(?:[^{q}\\\n]|\\.)*+{q}?" for q in "\"'"]
        + [r"#[^\n]*+"]
    ),
    re.DOTALL,
)
_LINE = re.compile(rf"(?:{_STRING_OR_COMMENT.pattern}|\\\n|[^\n])*+\n?", re.DOTALL)
_MAGIC_LINE = re.compile(r"[ \t]*+(?:[\w, ]++= *+)?[%!](?:\\\n|[^\n])*+\n?")
_STATEMENT_START = re.compile(r"(?![\s#)\]}]|(?:else|elif|except|finally)\b)")
_DEFINITION_START = re.compile(r"(?:def|class|import) |from [\w.]++ import ")
_TRANSPARENT_CELL_MAGIC = re.compile(r"\A(\s*+)%%(?:time|capture|prun)\b.*")
_INDIVISIBLE_CELL = re.compile(r"\s*+(?:%%|>>>|In \[)")
_BINDING = re.compile(r"(?:%time )?(?:(?:async )?(?:def|class) ++(\w++)|(\w++) *+=)")
_WILDCARD_BINDING = re.compile(r"from [\w.]++ import \*|%run ")
_AUGMENTED_TARGET = re.compile(r"\b(\w++)\s*+(?:[-+*/@%&|^]|//|\*\*|<<|>>)=")


@dataclass(frozen=True)
class Names:
    """The global names that a statement binds and reads."""

    assigned: frozenset[str]  # Other than by an import.
    imported: frozenset[str]
    read: frozenset[str]  # When the statement runs.
    deferred: frozenset[str]  # When a function that it defines is called.

    @property
    def bound(self) -> frozenset[str]:
        return self.assigned | self.imported

    @property
    def used(self) -> frozenset[str]:
        return self.read | self.deferred


@dataclass(frozen=True)
class Statement:
    """A top-level statement, which may be a magic or have a syntax error."""

    source: str
    line_number: int = 1

    @property
    def names(self) -> Names:
        return _find_names(self.source)

    @property
    def digest(self) -> str:
        """A digest that ignores comments and layout, or "" if the statement is not Python."""
        try:
            is_short = len(self.source) <= MAX_PARSED_CHARACTERS
            text = ast.unparse(ast.parse(self.source, _FILENAME)) if is_short else self.source
        except _PARSER_ERRORS:
            return ""
        return compute_digest(text)[:16]


@lru_cache(maxsize=1024)
def split_statements(source: str) -> tuple[Statement, ...]:
    """Split a cell so that a syntax error stays within the statement that has it."""
    source = _TRANSPARENT_CELL_MAGIC.sub(r"\1", source)
    if _INDIVISIBLE_CELL.match(source):
        return (Statement(source),)
    statements = []
    for block, is_closed in _split_blocks(Statement(textwrap.dedent(source)), track_brackets=True):
        parts = [(block, True)] if is_closed else _split_blocks(block, track_brackets=False)
        statements += [statement for part, _ in parts for statement in _split_semicolons(part)]
    return tuple(statements)


def _split_blocks(text: Statement, *, track_brackets: bool) -> Iterator[tuple[Statement, bool]]:
    """Yield each unindented line with its continuation, and whether its brackets are closed."""
    source, line_number = text.source, text.line_number
    start = end = position = depth = start_line = 0
    is_decorated = False
    while position < len(source):
        if (_DEFINITION_START if depth else _STATEMENT_START).match(source, position):
            if start < end and not is_decorated:
                yield Statement(source[start:end].rstrip(), start_line), not depth
                start = end
            is_decorated, depth = source[position] == "@", 0
        magic = None if depth else _MAGIC_LINE.match(source, position)
        line = magic or _LINE.match(source, position)
        assert line
        code = "%" if magic else _STRING_OR_COMMENT.sub(_blank_literal, line[0])
        if code.strip():
            if start == end:
                start, start_line = position, line_number
            end = line.end()
        if track_brackets:
            depth = max(0, depth + sum(map(code.count, "([{")) - sum(map(code.count, ")]}")))
        position, line_number = line.end(), line_number + line[0].count("\n")
    if start < end:
        yield Statement(source[start:end].rstrip(), start_line), not depth


def _blank_literal(match: re.Match[str]) -> str:
    return "" if match[0].startswith("#") else "_"


def _split_semicolons(block: Statement) -> list[Statement]:
    if ";" not in block.source or len(block.source) > MAX_PARSED_CHARACTERS:
        return [block]
    try:
        nodes = ast.parse(block.source, _FILENAME).body
        parts = [Statement(ast.unparse(n), block.line_number + n.lineno - 1) for n in nodes]
    except _PARSER_ERRORS:
        return [block]
    return parts if len(parts) > 1 else [block]


@lru_cache(maxsize=4096)
def _find_names(source: str) -> Names:
    wildcard = frozenset([ANY_NAME] if _WILDCARD_BINDING.match(source) else [])
    try:
        if len(source) > MAX_PARSED_CHARACTERS:
            return _find_names_lexically(source, wildcard)
        table = symtable.symtable(source, _FILENAME, "exec")
        inner = [s for scope in _walk_scopes(table) for s in scope.get_symbols() if s.is_global()]
    except _PARSER_ERRORS:
        return _find_names_lexically(source, wildcard)
    symbols = table.get_symbols()
    # `total += 1` reads `total`, but the symbol table lists it only as assigned.
    augmented = set(_AUGMENTED_TARGET.findall(source))
    return Names(
        frozenset(s.get_name() for s in (*symbols, *inner) if s.is_assigned()),
        frozenset(s.get_name() for s in symbols if s.is_imported()) | wildcard,
        frozenset(s.get_name() for s in symbols if s.is_referenced() or s.get_name() in augmented),
        frozenset(s.get_name() for s in inner),
    )


def _find_names_lexically(source: str, imported: frozenset[str]) -> Names:
    """A magic can hide any use of a name, so every word counts as one."""
    words = frozenset(re.findall(r"\w+", source))
    binding = _BINDING.match(source)
    return Names(frozenset([binding[1] or binding[2]] if binding else []), imported, words, words)


def _walk_scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    pending = table.get_children()
    while pending:
        yield (scope := pending.pop())
        pending += scope.get_children()
