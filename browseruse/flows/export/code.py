"""Write Python source: string literals, identifiers, and statements whose lines fit."""

from __future__ import annotations

import ast
import keyword
import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

WIDTH = 88  # ruff's default
INDENT = "    "
AMBIGUOUS_NAMES = ("l", "O", "I", "_")  # linters refuse these


@dataclass(frozen=True)
class Manager:
    """One item of a `with` statement."""

    expression: str
    name: str = ""  # what follows `as`


class Lines:
    """A block of statements that is being written."""

    def __init__(self, depth: int = 0) -> None:
        self.lines: list[str] = []
        self._depth = depth

    def add(self, expression: str, before: str = "", after: str = "") -> None:
        """Add a statement made of an expression, wrapped if it is too long, and the text before and after it."""
        margin = INDENT * self._depth
        node = ast.parse(expression, mode="eval").body
        wrapped = _Wrapper(expression).wrap(node, margin, len(before + after))
        self.lines.append(margin + before + wrapped + after)

    def raw(self, statement: str) -> None:
        """Add a short statement as it is."""
        self.lines.append(INDENT * self._depth + statement)

    def blank(self) -> None:
        """Add an empty line, unless one or the head of a block has just been added."""
        if self.lines and self.lines[-1] and not self.lines[-1].endswith(":"):
            self.lines.append("")

    @contextmanager
    def indented(self) -> Iterator[None]:
        """Indent the statements that are added inside the `with`."""
        self._depth += 1
        yield
        self._depth -= 1

    @contextmanager
    def block(self, keywords: str, expression: str) -> Iterator[None]:
        """Write a compound statement such as `if x:`, whose body is added inside the `with`."""
        self.add(expression, before=f"{keywords} ", after=":")
        with self.indented():
            yield

    @contextmanager
    def within(self, managers: Sequence[Manager]) -> Iterator[None]:
        """Write one `with` statement for all the managers, or none if there are none."""
        if not managers:
            yield
            return
        if len(managers) == 1:
            self.add(managers[0].expression, before="with ", after=_as_clause(managers[0]) + ":")
        else:
            self.raw("with (")
            with self.indented():
                for manager in managers:
                    self.add(manager.expression, after=_as_clause(manager) + ",")
            self.raw("):")
        with self.indented():
            yield

    def __str__(self) -> str:
        return "\n".join(self.lines).rstrip("\n")


def literal(text: str) -> str:
    """Return a Python string literal for any text."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + _escape(text, quote) + quote


def list_of(items: Iterable[str]) -> str:
    """Return a list display of the given expressions."""
    return f"[{', '.join(items)}]"


def call(function: str, *arguments: str) -> str:
    """Return a call of `function` with the given expressions."""
    return f"{function}({', '.join(arguments)})"


def identifier(words: str, taken: Collection[str]) -> str:
    """Return a valid Python name that resembles `words` and is not among the names that are taken."""
    name = ""
    for character in unicodedata.normalize("NFKC", words):
        name += character if f"a{character}".isidentifier() else "_"
    if not name.isidentifier() or name in AMBIGUOUS_NAMES:
        name = f"v_{name}"
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    return name


def docstring(text: str) -> str:
    """Return a docstring that says `text`."""
    width = WIDTH - 12  # room for the quotes and some escapes
    if not text.isascii():
        width //= 2  # a character may be two columns wide
    lines = [_escape(line, '"') for line in textwrap.wrap(text, width)]
    if len(lines) > 1:
        lines.append("")
    return '"""' + "\n".join(lines) + '"""'


def _as_clause(manager: Manager) -> str:
    return f" as {manager.name}" if manager.name else ""


def _escape(text: str, quote: str) -> str:
    escaped = ""
    for character in text:
        if character == quote:
            escaped += f"\\{quote}"
        elif character.isprintable() and character != "\\":
            escaped += character
        else:
            escaped += ascii(character)[1:-1]
    return escaped


def _columns(text: str) -> int:
    wide = [character for character in text if unicodedata.east_asian_width(character) in "WF"]
    return len(text) + len(wide)


@dataclass
class _Wrapper:
    """Breaks one expression over several lines, much as a formatter would."""

    source: str

    def wrap(self, node: ast.expr | ast.keyword, margin: str, used: int) -> str:
        """Return the node's source, wrapped. `used` is how many columns of its line other things take."""
        text = ast.get_source_segment(self.source, node) or ""
        if len(margin) + used + _columns(text) <= WIDTH:
            return text
        match node:
            case ast.Call(function, arguments, keywords) if arguments or keywords:
                opening = self.wrap(function, margin, used + 1) + "("
                return _bracketed(opening, self._items([*arguments, *keywords], margin), ")", margin)
            case ast.Call(function):
                return self.wrap(function, margin, used + 2) + "()"
            case ast.Attribute(value, name):
                return self.wrap(value, margin, used + 1 + len(name)) + f".{name}"
            case ast.keyword(str(name), value):
                return f"{name}=" + self.wrap(value, margin, used + 1 + len(name))
            case ast.List(elements) if elements:
                return _bracketed("[", self._items(elements, margin), "]", margin)
            case ast.Dict(keys, values) if keys:
                return _bracketed("{", self._pairs(keys, values, margin + INDENT), "}", margin)
            case ast.BinOp():
                return _bracketed("(", self._terms(node, margin + INDENT), ")", margin)
            case ast.Constant(str(value)) if value:
                return _bracketed("(", _split_string(value, margin + INDENT), ")", margin)
        return text

    def _items(self, nodes: Iterable[ast.expr | ast.keyword], margin: str) -> list[str]:
        return [self.wrap(node, margin + INDENT, 1) + "," for node in nodes]

    def _pairs(self, keys: list[ast.expr | None], values: list[ast.expr], margin: str) -> list[str]:
        lines = []
        for key, value in zip(keys, values, strict=True):
            assert key
            start = f"{ast.get_source_segment(self.source, key)}: "
            lines.append(start + self.wrap(value, margin, len(start) + 1) + ",")
        return lines

    def _terms(self, node: ast.expr, margin: str) -> list[str]:
        """Return a line for each term of a sum of strings, or of a path that is joined by slashes."""
        if not isinstance(node, ast.BinOp):
            return [self.wrap(node, margin, 0)]
        sign = "/" if isinstance(node.op, ast.Div) else "+"
        return [*self._terms(node.left, margin), f"{sign} {self.wrap(node.right, margin, 2)}"]


def _bracketed(opening: str, lines: Iterable[str], closing: str, margin: str) -> str:
    body = "".join(f"\n{margin}{INDENT}{line}" for line in lines)
    return f"{opening}{body}\n{margin}{closing}"


def _split_string(text: str, margin: str) -> list[str]:
    """Return literals that each fit on a line, and that Python joins to `text`."""
    chunks = [""]
    for piece in re.findall(r"(?s)\S{1,5} ?|.", text):
        if chunks[-1] and len(margin) + _columns(literal(chunks[-1] + piece)) > WIDTH:
            chunks.append("")
        chunks[-1] += piece
    return [literal(chunk) for chunk in chunks]
