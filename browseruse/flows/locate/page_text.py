"""Reading a value from a page by the words around it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from browseruse.core.text import normalize
from browseruse.flows.addresses import path_of
from browseruse.flows.steps import Read
from browseruse.flows.variables import PLACEHOLDER, fill, fill_url, names_in
from browseruse.flows.wording import cells_of
from browseruse.guards.redact import placeholder
from browseruse.snapshots.lines import Element, Text
from browseruse.snapshots.page import Snapshot


@dataclass
class FilledField:
    role: str
    label: str
    value: str


@dataclass
class PageText:
    """The words of a page, in rows of cells."""

    rows: list[list[str]]
    fields: list[FilledField]
    headings: list[str]
    url: str = ""

    @classmethod
    def of(cls, snapshot: Snapshot, max_characters: float = math.inf) -> PageText:
        rows: list[list[str]] = []
        characters = 0
        for passage, group in groupby(snapshot.lines, lambda line: line.passage):
            lines = [cells_of(line.label if isinstance(line, Element) else line.text) for line in group]
            cells = [cell for line in lines for cell in line]
            rows += [cells] if passage else lines
            characters += sum(len(cell) for cell in cells)
            if characters > max_characters:
                break
        fields = [FilledField(each.role, each.label, each.value) for each in snapshot.elements.values() if each.value]
        headings = [line.text for line in snapshot.lines if isinstance(line, Text) and line.heading]
        return cls([row for row in rows if row], fields, headings, snapshot.url)

    def read(self, step: Read, values: Mapping[str, str]) -> list[str]:
        """Return the different values that fit a `read` step. There should be one."""
        if step.heading:
            return self.headings[step.heading - 1 : step.heading]
        if step.url:
            found = re.findall(_url_pattern(step.url, step.read, values), path_of(self.url, query=True))
        elif step.field:
            found = [each.value for each in self.fields if each.label == fill(step.field.label_words, values)]
        elif step.text:
            text = "\n".join("\t".join(row) for row in self.rows)
            found = re.findall(pattern_of(step.text, step.read, values), text)
        else:
            found = list(self._cells_at(fill(step.row or "", values), fill(step.column or "", values)))
        return list(dict.fromkeys(value.strip() for value in found))

    def _cells_at(self, row: str, column: str) -> Iterator[str]:
        row = normalize(row)
        column = normalize(column)
        header: list[str] = []
        for cells in self.rows:
            normalized = [normalize(cell) for cell in cells]
            if column in normalized:
                header = normalized
            elif row in normalized and len(cells) == len(header):  # an empty cell would shift the others
                yield cells[header.index(column)]


def pattern_of(template: str, name: str, values: Mapping[str, str]) -> str:
    """Return a regular expression for the value `name` of a template, in text with a tab between cells.

    The value lies within one cell. A space in the words around it may be any gap, even between lines.
    """
    hole = next(match for match in PLACEHOLDER.finditer(template) if match[1] == name)
    known = dict.fromkeys(names_in(template), "") | dict(values)
    before = fill(template[: hole.start()], known)
    after = fill(template[hole.end() :], known)
    return rf"(?im){pattern_before(before)}(\S[^\t\n]*?){pattern_after(after)}"


def _url_pattern(template: str, name: str, values: Mapping[str, str]) -> str:
    """Return a regular expression for the value `name` in an address. The template gives what stands around it."""
    before, _, after = template.partition(placeholder(name))
    return re.escape(fill_url(before, values)) + r"([^/?&#]+)" + re.escape(fill_url(after, values))


def _with_any_gaps(words: str) -> str:
    return r"\s*".join(re.escape(word) for word in words.split())


def pattern_before(words: str) -> str:
    """Return a regular expression for the words that stand before a value."""
    if not words.strip():
        return r"(?:^|(?<=\t))\s*"
    word_start = r"(?<![a-z\d])" if re.match(r"[A-Za-z\d]", words) else ""
    gap = r"\s+" if re.search(r"[A-Za-z\d]\s+$", words) else r"\s*"
    return word_start + _with_any_gaps(words) + gap


def pattern_after(words: str) -> str:
    """Return a regular expression for the words that stand after a value."""
    if not words.strip():
        return r" *(?:\t|$)"
    pattern = re.sub(r"(?<=[a-z]{3})s$", "s?", _with_any_gaps(words))  # "1 result" and "2 results"
    if words.strip() in (".", ","):
        pattern += r"(?!\S)"  # not the point within a number
    return r"\s*" + pattern
