"""Telling the text that `wait` is waiting for from the same words that were on the page already."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from browseruse.actions.changes import is_same_document
from browseruse.core.text import contains_words, normalize
from browseruse.snapshots.extract import page_text
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot


@dataclass
class Baseline:
    """The page before the last input. What that input has brought up counts as new, however soon it came."""

    page: Snapshot
    typed_into: int | None = None  # the field that holds the model's own words
    flashes: list[str] = field(default_factory=list)  # what came and went since, or went and came back
    found: set[str] = field(default_factory=set)  # the texts that an earlier wait has reported


class AwaitedText:
    """One wait for a text. `start` is the whole page as the wait begins."""

    def __init__(self, text: str, baseline: Baseline, start: Snapshot) -> None:
        self._text = text
        self._baseline = baseline
        self._start = start
        self.old_line = ""  # a line that has the text, and does not count
        self._old = Counter(self._key(line) for line in self._old_lines())

    def in_flash(self) -> str:
        """Return a message with the text that the page showed anew before the wait, and between two readings."""
        if normalize(self._text) in self._baseline.found:
            return ""
        return next((flash for flash in self._baseline.flashes if contains_words(flash, self._text)), "")

    def new_line(self, page: Snapshot) -> str:
        """Return a line of the page that has the text and was not there before, or "" if there is none."""
        if not page.places:
            return ""
        if not is_same_document(self._start, page):
            self._start = page
            self._old.clear()
        lines = self._lines(page)
        self._old &= Counter(self._key(line) for line in lines)  # a line that has gone is new if it comes back
        unmatched = self._old.copy()
        self.old_line = ""
        for line in lines:
            unmatched[self._key(line)] -= 1
            if unmatched[self._key(line)] < 0:
                return line
            self.old_line = line
        return ""

    def _old_lines(self) -> list[str]:
        before = self._baseline.page
        if normalize(self._text) in self._baseline.found:
            return self._lines(self._start)
        if not is_same_document(before, self._start):
            return []
        if not before.partial:
            return self._lines(before)
        # What lies far from view was not read then, so it cannot be shown to be new.
        near = replace(before, lines=[line for line in before.lines if line.distance <= before.height])
        far = replace(self._start, lines=[line for line in self._start.lines if line.distance > before.height])
        return self._lines(near) + self._lines(far)

    def _lines(self, page: Snapshot) -> list[str]:
        """Return the passages that have the text, or the text itself if it runs over several."""
        typed_into = self._baseline.typed_into if is_same_document(self._baseline.page, page) else None
        kept = [line for line in page.lines if not (isinstance(line, Element) and line.index == typed_into)]
        whole = page_text(replace(page, lines=kept))
        if not contains_words(whole, self._text):
            return []
        return [line for line in whole.splitlines() if contains_words(line, self._text)] or [self._text]

    def _key(self, line: str) -> str:
        """Return a line's words. A countdown or a row of dots in it does not make it another line."""
        return " ".join(re.findall(r"[^\W\d_]+", normalize(line)))
