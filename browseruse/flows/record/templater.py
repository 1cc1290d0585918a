"""Turning the texts of a run into those of a flow, with a placeholder wherever a variable's value stood."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote, quote_plus, urlsplit

from browseruse.core.text import contains_words, whole_value_pattern
from browseruse.flows.variables import BRACES, PLACEHOLDER, names_in
from browseruse.guards.redact import placeholder

MIN_ECHO_LENGTH = 3  # one or two characters amid others are chance
ORIGIN = re.compile(r"\w+://[^/]*")


class Templater:
    """The inverse of `fill`."""

    def __init__(self, values: Mapping[str, str], secrets: Collection[str] = ()) -> None:
        self.values = dict(values)
        self.secrets = secrets
        self.used: list[str] = []  # the variables that have been typed or chosen so far
        self.start_url = ""

    def typed(self, text: str, field: str = "") -> str:
        """Return the template for a text that was typed or chosen in the field with this label.

        Of two variables with one value, the field gets the one that its label names, or else one not yet used.
        """

        def rank(name: str) -> tuple[bool, bool]:
            return not contains_words(field, name.replace("_", " ")), name in self.used

        names = sorted(self.values, key=rank)
        exact = [name for name in names if self.values[name].casefold() == text.casefold()]
        if exact:
            template = placeholder(exact[0])
        else:
            template = self._replace(text, [(self.values[name], name) for name in names])
        for name in self.variables_in(template):
            if name not in self.used:
                self.used.append(name)
        return template

    def shown(self, text: str) -> str:
        """Return the template for a text that the page showed. Pages change the case and spacing of what they echo."""
        spellings = []
        for name, value in self.values.items():
            if len(value) >= MIN_ECHO_LENGTH or not value.isascii() or value == text:
                spellings.append((" ".join(value.split()), name))
        return self._replace(text, spellings, re.IGNORECASE)

    def url(self, url: str) -> str:
        """Return the template for a URL. The folders of the start URL stay, even if one is called like a value."""
        spellings = []
        for name, value in self.values.items():
            if value and url.rstrip("/") == value.rstrip("/"):
                return placeholder(name)
            spellings += [(form, name) for form in (value, quote(value), quote(value, safe=""), quote_plus(value))]
        origin = ORIGIN.match(url)
        fixed_length = origin.end() if origin else 0
        fixed_length += self._length_of_start_folders(url[fixed_length:])
        return url[:fixed_length] + self._replace(url[fixed_length:], spellings)

    def variables_in(self, template: str) -> list[str]:
        """Return the names in a template that are not those of secrets."""
        return [name for name in names_in(template) if name in self.values]

    def _length_of_start_folders(self, path: str) -> int:
        folders = urlsplit(self.start_url).path.rstrip("/") + "/"
        ends = [slash.end() for slash in re.finditer("/", folders)]
        return max((end for end in ends if path.startswith(folders[:end])), default=0)

    def _replace(self, text: str, spellings: list[tuple[str, str]], flags: re.RegexFlag = re.NOFLAG) -> str:
        """Replace each spelling by its variable's placeholder, the longest first, and escape the text's own braces."""
        spellings = [(spelling, name) for spelling, name in spellings if spelling.strip()]
        spellings.sort(key=lambda each: -len(each[0]))
        patterns = [f"({whole_value_pattern(spelling)})" for spelling, _ in spellings]

        def replacement(match: re.Match[str]) -> str:
            if match.lastindex and match.lastindex > 1:  # the first group is that of PLACEHOLDER
                _, name = spellings[match.lastindex - 2]
                return placeholder(name)
            return match[0] if match[1] in self.secrets else BRACES + match[0][2:]

        return re.sub("|".join([PLACEHOLDER.pattern, *patterns]), replacement, text, flags=flags)
