"""`{{name}}` in a text: filling values in, and finding where they were used."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from urllib.parse import quote, quote_plus, urlsplit

from browseruse.core.errors import SetupError

BRACES = '{{"{{"}}'  # how a flow writes two opening braces that are only text
HOLE = re.compile(r'\{\{\s*(\w+)\s*\}\}|\{\{"\{\{"\}\}')
LETTER = r"[^\W_\u2e80-\ud7ff]"  # of a script that sets its words apart


def names_in(text: str) -> list[str]:
    return [name for name in HOLE.findall(text) if name]


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each stretch of plain text with the name that follows it, which is empty at the end."""
    plain, at = "", 0
    for hole in HOLE.finditer(text):
        plain, at = plain + text[at : hole.start()] + ("" if hole[1] else "{{"), hole.end()
        if hole[1]:
            yield plain, hole[1]
            plain = ""
    yield plain + text[at:], ""


def fill(text: str, values: Mapping[str, str]) -> str:
    """Names without a value, such as those of secrets, stay as they are. Values are never filled in again."""
    return "".join(plain + (name and values.get(name, f"{{{{{name}}}}}")) for plain, name in pieces(text))


def fill_url(url: str, values: Mapping[str, str]) -> str:
    """A value cannot change the shape of an address, unless it is its start."""
    filled = ""
    for plain, name in pieces(url):
        filled += plain
        if name in values:
            filled += quote(values[name], safe="" if "?" in filled else "/:") if filled else values[name]
        elif name:
            filled += f"{{{{{name}}}}}"
    return filled


def fill_task(task: str, variables: Mapping[str, object] | None, secrets: Collection[str] = ()) -> str:
    """The task as a model is given it."""
    values = as_text(variables)
    for name in values:
        if not re.fullmatch(r"\w+", name):
            raise SetupError(f"{name!r} cannot name a variable: use letters, digits and underscores")
        if name in secrets:
            raise SetupError(f"{name} is both a variable and a secret: give it as one of them")
    if missing := [name for name in names_in(task) if name not in values and name not in secrets]:
        raise SetupError(f"the task uses {{{{{missing[0]}}}}}: give --var {missing[0]}=VALUE or --secret {missing[0]}")
    unnamed = [f"{name}: {value}" for name, value in values.items() if name not in names_in(task)]
    return "\n".join([fill(task, values), *unnamed])


def as_text(variables: Mapping[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (variables or {}).items() if value is not None}


def whole(value: str) -> str:
    """A pattern for `value` where it is not part of a longer word or number."""
    before = rf"(?<!{LETTER})" * bool(re.match(LETTER, value)) + r"(?<!\d[.,:/-])" * value[0].isdigit()
    after = rf"(?!{LETTER})" * bool(re.match(LETTER, value[-1])) + r"(?![.,:/-]\d)" * value[-1].isdigit()
    return before + re.escape(value) + after


def mentions(text: str, value: str) -> bool:
    return bool(value and re.search(whole(value), text, re.IGNORECASE))


class Templater:
    """Turns the texts of a run into those of a flow: the inverse of `fill`."""

    def __init__(self, values: Mapping[str, str], secrets: Collection[str] = ()) -> None:
        self.values, self.secrets = dict(values), secrets
        self.used: list[str] = []
        self.start = ""  # the folders of the start address are the site's own, even if one is called like a value

    def typed(self, text: str, field: str = "") -> str:
        """Of two variables with one value, `field` gets the one that its label names, or else one not yet used."""
        fits = sorted(self.values, key=lambda name: (not mentions(field, name.replace("_", " ")), name in self.used))
        exact = [name for name in fits if self.values[name].casefold() == text.casefold()]
        template = f"{{{{{exact[0]}}}}}" if exact else self._replace(text, fits, lambda value: [value], re.NOFLAG)
        self.used += [name for name in names_in(template) if name in self.values and name not in self.used]
        return template

    def shown(self, text: str) -> str:
        """Pages change the case and spacing of what they echo. One or two characters amid others are chance."""
        names = [name for name, value in self.values.items() if len(value) > 2 or not value.isascii() or value == text]
        return self._replace(text, names, lambda value: [" ".join(value.split())], re.IGNORECASE)

    def url(self, url: str) -> str:
        if same := [name for name, value in self.values.items() if value and url.rstrip("/") == value.rstrip("/")]:
            return f"{{{{{same[0]}}}}}"
        origin, rest = re.findall(r"(?s)^(\w+://[^/]*)?(.*)", url)[0]
        folders = urlsplit(self.start).path.rstrip("/") + "/"
        shared = max(end.end() for end in re.finditer("^|/", folders) if rest.startswith(folders[: end.end()]))
        return str(origin + rest[:shared]) + self._replace(rest[shared:], list(self.values), _url_forms, re.NOFLAG)

    def _replace(self, text: str, names: list[str], forms: Callable[[str], list[str]], flags: re.RegexFlag) -> str:
        found = [(form, name) for name in names for form in forms(self.values[name]) if form.strip()]
        found.sort(key=lambda each: -len(each[0]))

        def stand_in(match: re.Match[str]) -> str:
            if match.lastindex and match.lastindex > 1:
                return f"{{{{{found[match.lastindex - 2][1]}}}}}"
            return match[0] if match[1] in self.secrets else BRACES + match[0][2:]

        return re.sub("|".join([HOLE.pattern, *(f"({whole(form)})" for form, _ in found)]), stand_in, text, flags=flags)


def _url_forms(value: str) -> list[str]:
    return [value, quote(value), quote(value, safe=""), quote_plus(value)]
