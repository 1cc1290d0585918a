"""Tracing what a model typed or answered back to the page it came from, so that a replay can read it afresh."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count

from pydantic_core import to_jsonable_python

from browseruse.flows.locate.page_text import PageText, name_for, values_in
from browseruse.flows.steps import Read, Step
from browseruse.flows.variables import Templater, mentions
from browseruse.snapshots.page import Snapshot

MOST_PAGES = 12
MOST_CHARACTERS = 200_000  # of one page
MOST_FROM_AN_ANSWER = 5
Placed = tuple[int, Read]  # it comes after this many steps


class Sources:
    def __init__(self, templater: Templater, task: str) -> None:
        self._templater, self._task = templater, task
        self._pages: deque[tuple[int, PageText]] = deque(maxlen=MOST_PAGES)
        self._reads: list[Placed] = []
        self._typed: deque[str] = deque(maxlen=100)
        self._redact: Callable[[Read], Read] = lambda step: step

    def saw(self, position: int, snapshot: Snapshot, redact: Callable[[Read], Read]) -> None:
        sheet, self._redact = PageText.of(snapshot, MOST_CHARACTERS), redact
        if self._pages and self._pages[-1][1].rows == sheet.rows:
            self._pages.pop()
        self._pages.append((position, sheet))

    def before_typing(self, text: str, field: str = "") -> None:
        """A text that the task does not give, and a page showed, was copied.

        A short one may be there by chance, so the page must have shown it under the name of its `field`.
        """
        short = len(text) < 3
        unexplained = self._task and 0 < len(text) <= 200 and not self._is_given(text) and "{{" not in text
        if unexplained and (field or not short) and (found := self._locate(text, "", False, [], field * short)):
            self._reads.append(found)
            self._templater.values[found[1].read] = text
        self._typed.append(text)

    def of_result(self, answer: str, output: object) -> list[Placed]:
        found: list[Placed] = []
        if output is not None:
            for name, value in _leaves(to_jsonable_python(output)):
                ways = (self._locate(form, name, True, found) for form in self._forms(value))
                found += [way] if (way := next(filter(None, ways), None)) else []
            return found
        values: list[str] = []
        for _, sheet in reversed(self._pages):
            for value in values_in(answer, sheet):
                known = self._is_given(value) or any(
                    mentions(other, value) or mentions(value, other) for other in values
                )
                alone = value == answer.strip().rstrip(".。")
                if not known and len(found) < MOST_FROM_AN_ANSWER and (way := self._locate(value, "", alone, found)):
                    found.append(way)
                    values.append(value)
        return found

    def woven(self, steps: list[Step], reads: list[Placed]) -> list[Step]:
        """The steps, with each read where its value was in sight."""
        placed = [*((at, read) for at, read in [*self._reads, *reads]), *((at + 0.5, s) for at, s in enumerate(steps))]
        return [step.model_copy(deep=True) for _, step in sorted(placed, key=lambda each: each[0])]

    def _is_given(self, value: str) -> bool:
        return any(mentions(text, value) for text in [self._task, *self._typed, *self._templater.values.values()])

    def _forms(self, value: str | float) -> list[str]:
        if isinstance(value, str):
            return [" ".join(value.split())] if value.strip() else []
        whole = [f"{value:.0f}", f"{value:,.0f}"] if value == int(value) else [str(value), f"{value:,}"]
        return [*whole, f"{value:.2f}", f"{value:,.2f}"]

    def _locate(self, value: str, name: str, loosely: bool, taken: list[Placed], under: str = "") -> Placed | None:
        names = {*self._templater.values, *self._templater.secrets, *(read.read for _, read in taken)}
        read = {step.read for _, step in self._reads}  # these may come later than this one
        given = {n: v for n, v in self._templater.values.items() if v != value and n not in read}
        others = Templater(given, self._templater.secrets)
        for position, sheet in reversed(self._pages):
            if first := next(sheet.ways_to(value, "_", others, loosely, under), None):
                stem = name or name_for(first)
                name = next(each for n in count(1) if (each := stem + f"_{n}" * (n > 1)) not in names)
                return position, self._redact(next(sheet.ways_to(value, name, others, loosely, under)))
        return None


def _leaves(output: object, name: str = "") -> Iterator[tuple[str, str | float]]:
    """A list's length is not the same next time, so its items are not traced."""
    if isinstance(output, dict):
        for key, value in output.items():
            yield from _leaves(value, re.sub(r"\W", "_", f"{name}_{key}" if name else key))
    elif isinstance(output, str | int | float) and not isinstance(output, bool):
        yield name or "value", output
