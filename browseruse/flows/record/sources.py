"""Tracing what a model typed or answered back to the page it came from, so that a replay can read it afresh."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

from pydantic_core import to_jsonable_python

from browseruse.core.events import Redact
from browseruse.core.text import contains_words
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.record.reads import MAX_VALUE_LENGTH, ReadFinder, name_for, values_in
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Read, Step
from browseruse.flows.variables import names_in
from browseruse.snapshots.page import Snapshot

MAX_PAGES = 12
MAX_PAGE_CHARACTERS = 200_000
MAX_VALUES_FROM_AN_ANSWER = 5
MAX_TYPED = 100
MIN_COPY_LENGTH = 3  # a shorter text may be on the page by chance
MIN_COPIED_CELL_LENGTH = 4


@dataclass
class SeenPage:
    first_position: int  # how many steps had been made when the page first read so
    position: int  # and when it last did
    text: PageText


@dataclass
class PlacedRead:
    position: int  # it comes after this many steps
    step: Read
    changed_at: int | None = None  # the position at which the page began to show this value in place of another


class Sources:
    def __init__(self, templater: Templater, task: str, redact: Redact) -> None:
        self._templater = templater
        self._task = task
        self._redact = redact
        self._pages: deque[SeenPage] = deque(maxlen=MAX_PAGES)
        self._reads: list[PlacedRead] = []
        self._reads_if_used: list[PlacedRead] = []
        self._typed: deque[str] = deque(maxlen=MAX_TYPED)

    def saw(self, position: int, snapshot: Snapshot) -> None:
        """Remember a page that was shown after `position` steps."""
        text = PageText.of(snapshot, MAX_PAGE_CHARACTERS)
        page = SeenPage(position, position, text)
        if self._pages and self._pages[-1].text.rows == text.rows:
            page.first_position = self._pages.pop().first_position
        self._pages.append(page)

    def before_typing(self, text: str, field_label: str = "") -> None:
        """If a page showed this text and the task does not give it, it was copied: make it a value that is read.

        A short text must have been shown under the name of the field that it goes into.
        """
        is_short = len(text) < MIN_COPY_LENGTH
        could_be_copied = self._task and 0 < len(text) <= MAX_VALUE_LENGTH and "{{" not in text
        if could_be_copied and not self._is_given(text) and (field_label or not is_short):
            read = self._locate(text, field_label=field_label if is_short else "")
            if read:
                self._reads.append(read)
                self._templater.values[read.step.read] = text
        self._typed.append(text)

    def add_if_used(self, read: PlacedRead) -> None:
        """Add a read that stays out of the flow unless a step uses its value."""
        self._reads_if_used.append(read)

    def copied_cells(self, text: str) -> list[str]:
        """Return the parts of `text` that a page showed and that the user did not give."""
        if not self._task:
            return []
        given = " ".join([self._task, *self._templater.values.values()])
        cells = {cell for page in self._pages for row in page.text.rows for cell in row if cell in text}
        long_cells = [cell for cell in cells if len(cell) >= MIN_COPIED_CELL_LENGTH and contains_words(text, cell)]
        return sorted((cell for cell in long_cells if not contains_words(given, cell)), key=text.index)

    def of_result(self, answer: str, output: object) -> list[PlacedRead]:
        """Return the reads that give a run's structured output, or else the values in its answer."""
        reads: list[PlacedRead] = []
        if output is None:
            return self._of_answer(answer)
        for name, value in _leaves(to_jsonable_python(output)):
            for spelling in _spellings(value):
                read = self._locate(spelling, name, loosely=True, others=reads)
                if read:
                    reads.append(read)
                    break
        return reads

    def with_reads(self, steps: list[Step | None], result_reads: list[PlacedRead]) -> list[Step]:
        """Return the steps that are not None, with each read where its value was in sight."""
        reads_by_position: dict[int, list[Step]] = {}
        users = [*steps, *(each.step for each in [*self._reads, *result_reads])]
        used = {name for step in users if step for text in step.texts() for name in names_in(text)}
        needed = [read for read in self._reads_if_used if read.step.read in used]
        for read in [*needed, *self._reads, *result_reads]:
            if read.changed_at is not None:
                waiting = read.step.model_copy(update={"changes": True})
                reads_by_position.setdefault(read.changed_at, []).append(waiting)
            if read.changed_at != read.position:
                reads_by_position.setdefault(read.position, []).append(read.step)
        merged: list[Step] = []
        for position, step in enumerate([*steps, None]):
            merged += reads_by_position.get(position, [])
            if step:
                merged.append(step)
        return [step.model_copy(deep=True) for step in merged]

    def without_idle_reads(self, steps: list[Step]) -> list[Step]:
        """Return the steps without the reads that served only steps which a loop has since replaced."""
        ours = {each.step.read for each in [*self._reads, *self._reads_if_used]}
        used: set[str] = set()
        kept = []
        for step in reversed(steps):
            if isinstance(step, Read) and step.read in ours and step.read not in used:
                continue
            used.update(name for text in step.texts() for name in names_in(text))
            kept.append(step)
        return kept[::-1]

    def _of_answer(self, answer: str) -> list[PlacedRead]:
        reads: list[PlacedRead] = []
        values: list[str] = []
        for page in reversed(self._pages):
            for value in values_in(answer, page.text):
                overlaps = any(contains_words(other, value) or contains_words(value, other) for other in values)
                if overlaps or self._is_given(value) or len(reads) == MAX_VALUES_FROM_AN_ANSWER:
                    continue
                is_whole_answer = value == answer.strip().rstrip(".。")
                read = self._locate(value, loosely=is_whole_answer, others=reads)
                if read:
                    reads.append(read)
                    values.append(value)
        return reads

    def _is_given(self, value: str) -> bool:
        texts = [self._task, *self._typed, *self._templater.values.values()]
        return any(contains_words(text, value) for text in texts)

    def _locate(
        self,
        value: str,
        name: str = "",
        *,
        loosely: bool = False,
        others: Collection[PlacedRead] = (),
        field_label: str = "",
    ) -> PlacedRead | None:
        """Return a read of `value` from the latest page that showed it."""
        known = self._templater.values
        taken_names = {*known, *self._templater.secrets, *(each.step.read for each in others)}
        read_names = {
            each.step.read for each in [*self._reads, *self._reads_if_used]
        }  # these may come later than this one
        variables = {key: each for key, each in known.items() if each != value and key not in read_names}
        templater = Templater(variables, self._templater.secrets)
        for page in reversed(self._pages):
            unnamed = ReadFinder(page.text, templater, value, "_", loosely).first(field_label)
            if not unnamed:
                continue
            name = unused_name(name or name_for(unnamed), taken_names)
            step = ReadFinder(page.text, templater, value, name, loosely).first(field_label)
            if step:
                return PlacedRead(page.position, self._redact(step), self._changed_at(step, value, page, variables))
        return None

    def _changed_at(self, step: Read, value: str, page: SeenPage, variables: dict[str, str]) -> int | None:
        """Return the position at which this value took the place of another on the page, if it did."""
        pages = list(self._pages)
        since = page
        for earlier in reversed(pages[: pages.index(page)]):
            shown = earlier.text.read(step, variables)
            if shown != [value]:
                is_replacement = len(shown) == 1 and earlier.position < since.first_position
                return since.first_position if is_replacement else None
            since = earlier
        return None


def unused_name(stem: str, taken: Collection[str]) -> str:
    """Return `stem`, or else the first of `stem_2`, `stem_3` and so on that is not taken."""
    if stem not in taken:
        return stem
    return next(name for name in (f"{stem}_{number}" for number in count(2)) if name not in taken)


def _spellings(value: str | float) -> list[str]:
    """Return the ways in which a page may have written a value of the output."""
    if isinstance(value, str):
        return [" ".join(value.split())] if value.strip() else []
    shortest = [f"{value:.0f}", f"{value:,.0f}"] if value == int(value) else [str(value), f"{value:,}"]
    return [*shortest, f"{value:.2f}", f"{value:,.2f}"]


def _leaves(output: object, name: str = "") -> Iterator[tuple[str, str | float]]:
    """Yield each text and number with a name. A list's length is not the same next time, so its items are left out."""
    if isinstance(output, dict):
        for key, value in output.items():
            inner_name = f"{name}_{key}" if name else key
            yield from _leaves(value, re.sub(r"\W", "_", inner_name))
    elif isinstance(output, str | int | float) and not isinstance(output, bool):
        yield name or "value", output
