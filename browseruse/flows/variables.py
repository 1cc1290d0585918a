"""Placeholders, written `{{name}}`, and filling values into them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date, timedelta
from typing import TypeVar
from urllib.parse import quote

from browseruse.core.errors import SetupError
from browseruse.core.text import COUNT_IN_BRACKETS
from browseruse.flows.filters import FILTER, UnsuitableValue, apply_filters, require_date
from browseruse.flows.parts import Part
from browseruse.guards.redact import placeholder

P = TypeVar("P", bound=Part)
URL_KEYS = ("goto", "href")
BRACES = '{{"{{"}}'  # how a flow writes two opening braces that are only text
TODAY = "@today"
DAYS_FROM_TODAY = {TODAY: 0, "@yesterday": -1, "@tomorrow": 1}  # no variable or column can have such a name
# An item's value has no space around its name, so that it stays as it is where it is only text.
ITEM_NAME = r"(?<=\{\{)\w+\.\w+(?=\}\}| ?\|)"
NAME = ITEM_NAME + r"|\w+|" + "|".join(DAYS_FROM_TODAY)
PLACEHOLDER = re.compile(r"\{\{\s*(" + NAME + r")\s*(?:" + FILTER + r')*\}\}|\{\{"\{\{"\}\}')


def item_name(list_name: str, column: str) -> str:
    """Return the name by which a placeholder stands for a column of the current item."""
    return list_name + "." + re.sub(r"\W", "_", column)


def is_item_name(name: str) -> bool:
    """Return whether a placeholder's name has the form `list.column`."""
    return "." in name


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


def filters_of(match: re.Match[str]) -> list[str]:
    """Return the filters of a placeholder that PLACEHOLDER has matched."""
    return [each.strip() for each in match[0][2:-2].split("|")[1:]]


def has_relative_date(text: str) -> bool:
    """Return whether the text has a placeholder such as `{{@today}}`."""
    return any(name in DAYS_FROM_TODAY for name in names_in(text))


def is_computed(text: str) -> bool:
    """Return whether the text has a placeholder with a filter, or one for a relative date."""
    return has_relative_date(text) or any(filters_of(match) for match in PLACEHOLDER.finditer(text))


def fill(text: str, values: Mapping[str, str]) -> str:
    """Put the values in. Names without one, such as those of secrets, stay. A value is never filled in again."""
    return PLACEHOLDER.sub(lambda match: _text_for(match, values), text)


def fill_url(url: str, values: Mapping[str, str]) -> str:
    """Put the values in, escaped so that none can change the shape of the URL. One at its very start is not escaped."""
    filled = ""
    position = 0
    for match in PLACEHOLDER.finditer(url):
        filled += url[position : match.start()]
        position = match.end()
        text = _text_for(match, values)
        if match[1] in values and filled:
            text = quote(text, safe="" if "?" in filled else "/:")
        filled += text
    return filled + url[position:]


def _text_for(match: re.Match[str], values: Mapping[str, str]) -> str:
    name = match[1]
    if not name:
        return "{{"
    if name not in values:
        return match[0] if filters_of(match) else placeholder(name)
    try:
        return apply_filters(values[name], filters_of(match))
    except UnsuitableValue as unsuitable:
        raise UnsuitableValue(f"{name}: {unsuitable}") from None


def relative_days(given: Mapping[str, str]) -> dict[str, str]:
    """Return the values of `@today` and its like. Today is this machine's, unless `given` has `@today`."""
    today = require_date(given[TODAY]) if TODAY in given else date.today()
    return {name: (today + timedelta(days=days)).isoformat() for name, days in DAYS_FROM_TODAY.items()}


def fill_days(text: str, days: Mapping[str, str]) -> str:
    """Put in the relative dates, and leave all else as it is. Use it only on what the user wrote, never on data."""
    return PLACEHOLDER.sub(lambda match: _text_for(match, days) if match[1] in days else match[0], text)


def with_days_filled(variables: Mapping[str, object] | None) -> dict[str, str]:
    """Return the values of `--var` with their relative dates put in."""
    values = as_text(variables)
    days = relative_days(values)
    return {name: fill_days(value, days) for name, value in values.items()}


def fill_task(task: str, variables: Mapping[str, object] | None, secrets: Collection[str] = ()) -> str:
    """Return the task as a model is given it. Raises SetupError for a bad or missing variable."""
    values = with_days_filled(variables)
    days = relative_days(values)
    values.pop(TODAY, None)
    task = fill_days(task, days)
    for name in values:
        if not re.fullmatch(r"\w+", name):
            raise SetupError(f"{name!r} cannot name a variable: use letters, digits and underscores")
        if name in secrets:
            raise SetupError(f"{name} is both a variable and a secret: give it as one of them")
    named = names_in(task)
    for name in named:
        if name not in values and name not in secrets and not is_item_name(name):
            raise SetupError(f"the task uses {placeholder(name)}: give --var {name}=VALUE or --secret {name}")
    others = [f"{name}: {value}" for name, value in values.items() if name not in named]
    return "\n".join([fill(task, values), *others])


def as_text(variables: Mapping[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (variables or {}).items() if value is not None}


class NumberedName(str):
    """A variable's value such as "Budget (2023)". Its number in brackets is part of the name, and no count."""


def filled(part: P, values: Mapping[str, str]) -> P:
    """Return a copy of a step or a selector with the values in all its texts."""

    def fill_text(key: str, text: str) -> str:
        if key in URL_KEYS:
            return fill_url(text, values)
        is_numbered = PLACEHOLDER.fullmatch(text) and COUNT_IN_BRACKETS.search(fill(text, values))
        return NumberedName(fill(text, values)) if is_numbered and key in ("label", "row") else fill(text, values)

    return part.rewritten(fill_text)
