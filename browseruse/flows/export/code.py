"""Writing Python: literals that stay literals, lines that fit, and only the imports and helpers that are used."""

from __future__ import annotations

import ast
import keyword
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files

WIDTH = 88  # ruff's default
INDENT = "    "
IMPORTS = {
    "": "base64 hmac json os re time",
    "collections.abc": "Iterator Sequence",
    "contextlib": "contextmanager suppress",
    "fnmatch": "fnmatch",
    "pathlib": "Path",
    "urllib.parse": "parse_qs quote urlsplit",
    "playwright.sync_api": "Dialog Error FileChooser Locator Page Position Response expect",
}


def literal(text: str) -> str:
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + "".join(_escaped(character, quote) for character in text) + quote


def identifier(words: str, taken: Iterable[str]) -> str:
    name = "".join(c if f"a{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", words))
    name = name if name.isidentifier() and name not in "lOI_" else f"v_{name}"
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    return name


class Lines:
    """Statements, each an expression with some words before and after it."""

    def __init__(self, depth: int = 0) -> None:
        self.lines: list[str] = []
        self._depth = depth

    def add(self, expression: str, before: str = "", after: str = "") -> None:
        margin = INDENT * self._depth
        node = ast.parse(expression, mode="eval").body
        self.lines.append(margin + before + _wrapped(node, expression, margin, len(before + after)) + after)

    def raw(self, statement: str) -> None:
        self.lines.append(INDENT * self._depth + statement if statement else "")

    @contextmanager
    def block(self, word: str, expression: str, after: str = "") -> Iterator[None]:
        self.add(expression, f"{word} ", f"{after}:")
        self._depth += 1
        yield
        self._depth -= 1

    @contextmanager
    def within(self, managers: list[tuple[str, str]]) -> Iterator[None]:
        """One `with` for them all. Each is an expression and its `as`."""
        if len(managers) == 1:
            self.add(managers[0][0], "with ", f"{managers[0][1]}:")
        elif managers:
            self.raw("with (")
            self._depth += 1
            for expression, name in managers:
                self.add(expression, after=f"{name},")
            self._depth -= 1
            self.raw("):")
        self._depth += bool(managers)
        yield
        self._depth -= bool(managers)


def module(about: str, constants: Lines, test: Lines) -> str:
    """The whole file. The helpers come last, so that the test is the first thing to read."""
    parts = ["\n".join(constants.lines), "\n".join(test.lines)]
    known = helpers()
    while wanted := [name for name in known if name in _names_in(parts)]:
        parts += [known.pop(name) for name in wanted]
    used, imports = _names_in(parts), Lines()
    for home, offered in IMPORTS.items():
        names = [name for name in offered.split() if name in used]
        if home.startswith("playwright") and imports.lines:
            imports.raw("")
        if not home or not names:
            imports.lines += [f"import {name}" for name in names]
        elif len(line := f"from {home} import {', '.join(names)}") <= WIDTH:
            imports.raw(line)
        else:
            imports.lines += [f"from {home} import (", *(f"{INDENT}{name}," for name in names), ")"]
    return "\n\n\n".join(["\n\n".join([_docstring(about), "\n".join(imports.lines), parts[0]]), *parts[1:]]) + "\n"


def helpers() -> dict[str, str]:
    source = files("browseruse.flows.export").joinpath("helpers.py").read_text(encoding="utf-8")
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    lines = source.split("\n")
    return {f.name: "\n".join(lines[f.lineno - 1 - len(f.decorator_list) : f.end_lineno]) for f in functions}


def _names_in(parts: list[str]) -> set[str]:
    return {node.id for part in parts for node in ast.walk(ast.parse(part)) if isinstance(node, ast.Name)}


def _docstring(text: str) -> str:
    pieces = ["".join(_escaped(c, '"') for c in line) for line in textwrap.wrap(text, 76 if text.isascii() else 38)]
    return '"""' + "\n".join(pieces) + "\n" * (len(pieces) > 1) + '"""'


def _escaped(character: str, quote: str) -> str:
    if character == quote:
        return f"\\{quote}"
    return character if character.isprintable() and character != "\\" else ascii(character)[1:-1]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def _wrapped(node: ast.expr | ast.keyword, source: str, margin: str, beside: int) -> str:
    """`beside` is how many columns of the node's lines are taken by other things."""
    text, inner = ast.get_source_segment(source, node) or "", margin + INDENT
    if len(margin) + beside + _width(text) <= WIDTH:
        return text

    def block(opening: str, lines: Iterable[str], closing: str) -> str:
        return opening + "".join(f"\n{inner}{line}" for line in lines) + f"\n{margin}{closing}"

    def items(nodes: Iterable[ast.expr | ast.keyword]) -> list[str]:
        return [_wrapped(each, source, inner, 1) + "," for each in nodes]

    match node:
        case ast.Call(function, arguments, keywords) if arguments or keywords:
            return block(_wrapped(function, source, margin, beside + 1) + "(", items([*arguments, *keywords]), ")")
        case ast.Call(function):
            return _wrapped(function, source, margin, beside + 2) + "()"
        case ast.Attribute(value, name):
            return f"{_wrapped(value, source, margin, beside + 1 + len(name))}.{name}"
        case ast.keyword(name, value):
            return f"{name}={_wrapped(value, source, margin, beside + len(name or '') + 1)}"
        case ast.List(elements) if elements:
            return block("[", items(elements), "]")
        case ast.BinOp(left, operator, right):
            terms = [right]
            while isinstance(left, ast.BinOp):
                terms.insert(0, left.right)
                left = left.left
            sign = "/" if isinstance(operator, ast.Div) else "+"
            rest = [f"{sign} {_wrapped(term, source, inner, 2)}" for term in terms]
            return block("(", [_wrapped(left, source, inner, 0), *rest], ")")
        case ast.Constant(str(value)) if value:
            chunks = [""]
            for word in re.findall(r"(?s)\S{1,5} ?|.", value):
                if chunks[-1] and len(inner) + _width(literal(chunks[-1] + word)) > WIDTH:
                    chunks.append("")
                chunks[-1] += word
            return block("(", map(literal, chunks), ")")
    return text
