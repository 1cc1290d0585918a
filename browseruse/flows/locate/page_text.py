"""Reading a value from a page by the words around it, and working out those words from a run."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from browseruse.flows.steps import Read, Selector
from browseruse.flows.variables import Templater, fill, mentions, names_in, pieces, whole
from browseruse.flows.wording import CONFIRMATION, VOLATILE, cells_of, fold, is_steady, stretches
from browseruse.snapshots.lines import Element, Text
from browseruse.snapshots.page import Snapshot

ANCHOR_WORDS = 4


@dataclass
class PageText:
    """The words of a page, in rows of cells."""

    rows: list[list[str]]
    fields: list[tuple[str, str, str]]  # role, label and value
    headings: list[str]

    @classmethod
    def of(cls, snapshot: Snapshot, characters: float = math.inf) -> PageText:
        rows: list[list[str]] = []
        for passage, group in groupby(snapshot.lines, lambda line: line.passage):
            lines = [cells_of(line.label if isinstance(line, Element) else line.text) for line in group]
            rows += [[cell for line in lines for cell in line]] if passage else lines
            if (characters := characters - sum(len(cell) for line in lines for cell in line)) < 0:
                break
        fields = [(each.role, each.label, each.value) for each in snapshot.elements.values() if each.value]
        headings = [line.text for line in snapshot.lines if isinstance(line, Text) and line.heading]
        return cls(list(filter(None, rows)), fields, headings)

    def read(self, step: Read, values: Mapping[str, str]) -> list[str]:
        """The different values that fit a step without `field`. There should be one."""
        if step.heading:
            return self.headings[step.heading - 1 : step.heading]
        if step.text:
            text = "\n".join("\t".join(row) for row in self.rows)
            found = re.findall(pattern_of(step.text, step.read, values), text)
        else:
            found = list(self._crossings(fold(fill(step.row or "", values)), fold(fill(step.column or "", values))))
        return list(dict.fromkeys(value.strip() for value in found))

    def _crossings(self, row: str, column: str) -> Iterator[str]:
        header: list[str] = []
        for cells in self.rows:
            folded = list(map(fold, cells))
            if column in folded:
                header = folded
            elif row in folded and len(cells) == len(header):  # an empty cell would shift the others
                yield cells[header.index(column)]

    def ways_to(self, value: str, name: str, templater: Templater, loosely: bool, under: str = "") -> Iterator[Read]:
        """Steps that read just `value` here, and as `under` if given. `loosely`, the line above may be its label."""
        for way in self._ways(value, name, templater, loosely):
            if under and not mentions(under, name_for(way).rpartition("_")[2]):
                continue
            if way.field or self.read(way, templater.values) == [value]:
                yield way

    def _ways(self, value: str, name: str, templater: Templater, loosely: bool) -> Iterator[Read]:
        hole, pattern = f"{{{{{name}}}}}", re.compile(whole(value))
        if loosely and value in self.headings:
            yield Read(read=name, heading=self.headings.index(value) + 1)
        places = (
            (y, x, m) for y, row in enumerate(self.rows) for x, cell in enumerate(row) if (m := pattern.search(cell))
        )
        for (y, x, match), _ in zip(places, range(10), strict=False):
            row = self.rows[y]
            before, after = templater.shown(row[x][: match.start()]), templater.shown(row[x][match.end() :])
            if not re.search(r"\w", before + after):
                yield from self._in_table(y, x, name, templater)
            tail = re.findall(r"^\s*\S*", stretches(after)[0])[0].rstrip()
            tail = "." if tail.startswith(".") else tail
            lead = stretches(before)[-1]
            if not re.search(r"\w", before):
                label = row[x - 1] if x else self.rows[y - 1][-1] if y else ""
                if x or label.endswith((":", "：")) or loosely:
                    lead = stretches(templater.shown(label))[-1] + " " + lead
            leads = [(lead, ANCHOR_WORDS), (lead, 3 * ANCHOR_WORDS)]
            if re.search(r"\w", before):  # the same words may stand before another value, as in a sample
                above = " ".join([*self.rows[y - 1][-1:] * bool(y), *row[:x]])
                leads += [(stretches(f"{templater.shown(above)} {before}")[-1], n) for n in (3, 2 * ANCHOR_WORDS)]
            for lead, count in leads:
                words = re.findall(rf"(?:\S+\s*){{0,{count}}}$", lead[-200:])[0]
                words = re.split(r"[.!?]\s+(?=\w)", words)[-1].lstrip(" .,")
                if re.search(r"[^\W\d]", words + tail) and name not in names_in(words + tail):
                    yield Read(read=name, text=words + hole + tail)
        for role, label, held in self.fields:
            if held == value and label and loosely and sum(label == field[1] for field in self.fields) == 1:
                yield Read(read=name, field=Selector(role=role or None, label=templater.shown(label)))

    def _in_table(self, y: int, x: int, name: str, templater: Templater) -> Iterator[Read]:
        row, top = self.rows[y], y
        while top and len(self.rows[top - 1]) == len(row):
            top -= 1
        if len(row) > 2 and top < y and all(map(is_steady, self.rows[top])):
            keys = [templater.shown(cell) for at, cell in enumerate(row) if at != x]
            for key in sorted(keys, key=lambda key: (not names_in(key), not is_steady(key))):
                yield Read(read=name, row=key, column=templater.shown(self.rows[top][x]))


def pattern_of(text: str, name: str, values: Mapping[str, str]) -> str:
    """The value lies within one cell. Space in the words around it may be any gap, even between lines."""
    sides = [""]
    for plain, hole in pieces(text):
        sides[-1] += plain + ("" if hole == name else values.get(hole, ""))
        sides += [""] * (hole == name)
    before, after = (r"\s*".join(map(re.escape, side.split())) for side in sides)
    after = re.sub(r"(?<=[a-z]{3})s$", "s?", after)  # "1 result" and "2 results"
    start = r"(?<![a-z\d])" * bool(re.match(r"[A-Za-z\d]", sides[0])) if before else r"(?:^|(?<=\t))"
    gap = r"\s+" if re.search(r"[A-Za-z\d]\s+$", sides[0]) else r"\s*"
    end = rf"\s*{after}" + r"(?!\S)" * (after in (r"\.", ",")) if after else r" *(?:\t|$)"
    return rf"(?im){start}{before}{gap}(\S[^\t\n]*?){end}"


def values_in(answer: str, sheet: PageText) -> list[str]:
    """What an answer may have taken from this page: all of itself, a cell, or a number or code."""
    answer = answer.strip().rstrip(".。")
    cells = {part for row in sheet.rows for cell in row for part in (cell, re.split(r"[:：] ?", cell, maxsplit=1)[-1])}
    quoted = [cell for cell in cells if 2 < len(cell) <= 200 and cell in answer and mentions(answer, cell)]
    quoted = [cell for cell in quoted if not CONFIRMATION.search(cell) and not re.search("[:：] ", cell)]
    codes = [match[0] for match in VOLATILE.finditer(answer) if re.search(r"\d", match[0])]
    found = [answer] * (
        not CONFIRMATION.search(answer) and (0 < len(answer.split()) <= 3 or answer in cells) and len(answer) <= 200
    )
    return list(dict.fromkeys(filter(None, [*found, *codes, *sorted(quoted, key=lambda cell: (-len(cell), cell))])))


def name_for(step: Read) -> str:
    """A name from the words around the value: "Your order number is" gives order_number."""
    if step.heading:
        return "heading"
    around = step.column or (step.field and step.field.label) or next(pieces(step.text or ""))[0]
    around = around.rpartition("{")[2]  # a key in JSON is a name of its own
    words = [
        w for w in re.findall(r"[^\W\d]+", around.lower()) if w not in ("your", "the", "is", "are", "a", "was", "s")
    ]
    return "_".join(words[-2:]) or "value"
