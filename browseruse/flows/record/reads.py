"""Working out the `read` step that finds a value on a page again."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from browseruse.core.text import contains_words, whole_value_pattern
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.parts import Selector
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Read
from browseruse.flows.variables import names_in, pieces
from browseruse.flows.wording import CONFIRMATION, VOLATILE, is_stable, stable_stretches
from browseruse.guards.redact import placeholder

ANCHOR_WORDS = 4
MAX_OCCURRENCES = 10
MAX_VALUE_LENGTH = 200
CLOSING_WORDS = ("done", "ok", "finished", "完成")  # a value only without a full stop, and if a cell is just that
FILLER_WORDS = ("your", "the", "is", "are", "a", "was", "s")


@dataclass
class ReadFinder:
    """Finds the ways to read `value` from `page` under a `name`."""

    page: PageText
    templater: Templater
    value: str
    name: str
    loosely: bool  # whether a heading, a field or the line above may serve, where no label stands beside the value

    def first(self, field_label: str = "") -> Read | None:
        """Return the best step that reads just this value. With `field_label`, the page must call the value that."""
        for step in self._candidates():
            last_word = name_for(step).rpartition("_")[2]
            if field_label and not contains_words(field_label, last_word):
                continue
            if step.field or self.page.read(step, self.templater.values) == [self.value]:
                return step
        return None

    def _candidates(self) -> Iterator[Read]:
        if self.loosely and self.value in self.page.headings:
            yield Read(read=self.name, heading=self.page.headings.index(self.value) + 1)
        for row_number, column, match in islice(self._occurrences(), MAX_OCCURRENCES):
            before = self.templater.shown(match.string[: match.start()])
            after = self.templater.shown(match.string[match.end() :])
            if not re.search(r"\w", before + after):
                yield from self._by_row_and_column(row_number, column)
            yield from self._by_words_around(row_number, column, before, after)
        if self.loosely:
            yield from self._by_field()

    def _occurrences(self) -> Iterator[tuple[int, int, re.Match[str]]]:
        pattern = re.compile(whole_value_pattern(self.value))
        for row_number, row in enumerate(self.page.rows):
            for column, cell in enumerate(row):
                match = pattern.search(cell)
                ends_a_label = match and cell[match.end() :].strip() in (":", "：")
                if match and not ends_a_label:
                    yield row_number, column, match

    def _by_row_and_column(self, row_number: int, column: int) -> Iterator[Read]:
        rows = self.page.rows
        row = rows[row_number]
        header_number = row_number
        while header_number and len(rows[header_number - 1]) == len(row):
            header_number -= 1
        header = rows[header_number]
        if len(row) <= 2 or header_number == row_number or not all(is_stable(cell) for cell in header):
            return
        keys = [self.templater.shown(cell) for position, cell in enumerate(row) if position != column]
        for key in sorted(keys, key=lambda key: (not names_in(key), not is_stable(key))):
            yield Read(read=self.name, row=key, column=self.templater.shown(header[column]))

    def _by_words_around(self, row_number: int, column: int, before: str, after: str) -> Iterator[Read]:
        next_word = re.findall(r"^\s*\S*", stable_stretches(after)[0])[0].rstrip()
        if next_word.startswith("."):
            next_word = "."
        for lead, word_count in self._leads(row_number, column, before):
            words = re.findall(rf"(?:\S+\s*){{0,{word_count}}}$", lead[-MAX_VALUE_LENGTH:])[0]
            last_sentence = re.split(r"[.!?]\s+(?=\w)", words)[-1].lstrip(" .,")
            anchor = last_sentence + next_word
            if re.search(r"[^\W\d]", anchor) and self.name not in names_in(anchor):
                yield Read(read=self.name, text=last_sentence + placeholder(self.name) + next_word)

    def _leads(self, row_number: int, column: int, before: str) -> list[tuple[str, int]]:
        """Return the texts that come before the value, each with how many of its last words to try."""
        row = self.page.rows[row_number]
        line_above = self.page.rows[row_number - 1][-1] if row_number else ""
        lead = stable_stretches(before)[-1]
        if re.search(r"\w", before):
            # The same words may stand before another value, as in a sample, so what is farther off is tried too.
            context = self.templater.shown(" ".join([line_above, *row[:column]]).strip())
            long_lead = stable_stretches(f"{context} {before}")[-1]
            return [(lead, ANCHOR_WORDS), (lead, 3 * ANCHOR_WORDS), (long_lead, 3), (long_lead, 2 * ANCHOR_WORDS)]
        label = row[column - 1] if column else line_above
        if column or label.endswith((":", "：")) or self.loosely:
            lead = stable_stretches(self.templater.shown(label))[-1] + " " + lead
        return [(lead, ANCHOR_WORDS), (lead, 3 * ANCHOR_WORDS)]

    def _by_field(self) -> Iterator[Read]:
        labels = [field.label for field in self.page.fields]
        for field in self.page.fields:
            if field.value == self.value and field.label and labels.count(field.label) == 1:
                selector = Selector(role=field.role or None, label=self.templater.shown(field.label))
                yield Read(read=self.name, field=selector)


def values_in(answer: str, page: PageText) -> list[str]:
    """Return what an answer may have taken from this page: all of itself, a number or code, or a cell."""
    is_sentence = answer.strip().endswith((".", "。"))
    answer = answer.strip().rstrip(".。")
    if is_sentence and answer.lower() in CLOSING_WORDS:
        return []
    cells = set()
    for row in page.rows:
        for cell in row:
            after_label = re.split(r"[:：] ?", cell, maxsplit=1)[-1]
            cells.update([cell, after_label])
    values = []
    is_short = 0 < len(answer.split()) <= 3 and answer.lower() not in CLOSING_WORDS
    if (is_short or answer in cells) and len(answer) <= MAX_VALUE_LENGTH and not CONFIRMATION.search(answer):
        values.append(answer)
    values += [match[0] for match in VOLATILE.finditer(answer) if re.search(r"\d", match[0])]
    quoted_cells = [cell for cell in cells if cell in answer and _is_quoted_value(cell, answer)]
    values += sorted(quoted_cells, key=lambda cell: (-len(cell), cell))
    return [value for value in dict.fromkeys(values) if value]


def name_for(step: Read) -> str:
    """Return a name made from the words around the value: "Your order number is" gives order_number."""
    if step.heading:
        return "heading"
    if step.field:
        label = step.field.label_words
    else:
        words_before, _ = next(pieces(step.text or ""))
        label = step.column or words_before
    label = label.rpartition("{")[2]  # a key in JSON is a name of its own
    words = [word for word in re.findall(r"[^\W\d]+", label.lower()) if word not in FILLER_WORDS]
    return "_".join(words[-2:]) or "value"


def _is_quoted_value(cell: str, answer: str) -> bool:
    if not 2 < len(cell) <= MAX_VALUE_LENGTH or not contains_words(answer, cell):
        return False
    return not CONFIRMATION.search(cell) and not re.search("[:：] ", cell)
