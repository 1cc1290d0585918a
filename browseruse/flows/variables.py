"""Placeholders, written `{{name}}`, and filling values into them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar
from urllib.parse import quote

from browseruse.core.errors import SetupError
from browseruse.flows.parts import Part
from browseruse.guards.redact import placeholder

P = TypeVar("P", bound=Part)
URL_KEYS = ("goto", "href")
BRACES = '{{"{{"}}'  # how a flow writes two opening braces that are only text
PLACEHOLDER = re.compile(r'\{\{\s*(\w+)\s*\}\}|\{\{"\{\{"\}\}')


def names_in(text: str) -> list[str]:
    return [name for name in PLACEHOLDER.findall(text) if name]


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """Yield each stretch of plain text with the name that follows it. The last name is empty."""
    plain = ""
    position = 0
    for match in PLACEHOLDER.finditer(text):
        plain += text[position : match.start()]
        position = match.end()
        if match[1]:
            yield plain, match[1]
            plain = ""
        else:
            plain += "{{"
    yield plain + text[position:], ""


def fill(text: str, values: Mapping[str, str]) -> str:
    """Put the values in. Names without one, such as those of secrets, stay. A value is never filled in again."""
    filled = ""
    for plain, name in pieces(text):
        filled += plain
        if name:
            filled += values.get(name, placeholder(name))
    return filled


def fill_url(url: str, values: Mapping[str, str]) -> str:
    """Put the values in, escaped so that none can change the shape of the URL. One at its very start is not escaped."""
    filled = ""
    for plain, name in pieces(url):
        filled += plain
        if name not in values:
            filled += placeholder(name) if name else ""
        elif not filled:
            filled = values[name]
        else:
            filled += quote(values[name], safe="" if "?" in filled else "/:")
    return filled


def fill_task(task: str, variables: Mapping[str, object] | None, secrets: Collection[str] = ()) -> str:
    """Return the task as a model is given it. Raises SetupError for a bad or missing variable."""
    values = as_text(variables)
    for name in values:
        if not re.fullmatch(r"\w+", name):
            raise SetupError(f"{name!r} cannot name a variable: use letters, digits and underscores")
        if name in secrets:
            raise SetupError(f"{name} is both a variable and a secret: give it as one of them")
    named = names_in(task)
    for name in named:
        if name not in values and name not in secrets:
            raise SetupError(f"the task uses {placeholder(name)}: give --var {name}=VALUE or --secret {name}")
    others = [f"{name}: {value}" for name, value in values.items() if name not in named]
    return "\n".join([fill(task, values), *others])


def as_text(variables: Mapping[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (variables or {}).items() if value is not None}


def filled(part: P, values: Mapping[str, str]) -> P:
    """Return a copy of a step or a selector with the values in all its texts."""

    def fill_text(key: str, text: str) -> str:
        return fill_url(text, values) if key in URL_KEYS else fill(text, values)

    return part.rewritten(fill_text)
