"""The calendar that a page shows: the date of each of its days, and its buttons for other months."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from browseruse.actions.session import Session
from browseruse.core.values import MONTHS, parse_date, split_date_and_time
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

CALENDAR_PARTS = "(api, ids) => api.calendarParts(ids)"
WRITTEN_DATE = re.compile(r"\d+ ?[-/.年] ?\d+ ?[-/.月] ?\d+|\b\d\d?(?:st|nd|rd|th)?\b.*\b\d{4}\b")


@dataclass
class Day:
    """One day that can be clicked."""

    element: Element
    date: date
    is_outside: bool  # it only fills up the first or last week of another month


@dataclass
class Calendar:
    """All the calendars of one snapshot. It has no days if the page shows none, or none whose month can be told."""

    snapshot: Snapshot
    days: list[Day] = field(default_factory=list)
    arrows: dict[int, list[Element]] = field(default_factory=dict)  # under -1 those that go back, under 1 the others
    parts: set[int] = field(default_factory=set)  # the numbers of all its controls

    @classmethod
    def read(cls, session: Session, snapshot: Snapshot | None = None) -> Calendar:
        """Read the calendars of a snapshot, or of the whole page as it is now."""
        calendar = cls(snapshot or session.peek(whole=True))
        elements = list(calendar.snapshot.elements.values())
        for element, part in zip(elements, session.evaluate_on(elements, CALENDAR_PARTS), strict=True):
            if part is None:
                continue
            calendar.parts.add(element.index)
            if "step" in part:
                calendar.arrows.setdefault(part["step"], []).append(element)
            elif "day" in part:
                year, month_index = divmod(part["month"], 12)
                with suppress(ValueError):
                    calendar.days.append(Day(element, date(year, month_index + 1, part["day"]), part["outside"]))
        return calendar

    @property
    def months(self) -> set[date]:
        """The first day of each month that it shows."""
        return {day.date.replace(day=1) for day in self.days if not day.is_outside}

    def elements_for(self, wanted: date) -> list[Element]:
        """Return what stands for this day in its own month. A cell and the button in it count as one."""
        elements = [day.element for day in self.days if day.date == wanted and not day.is_outside]
        if len(elements) == 2 and _holds(elements[0], elements[1]):
            return elements[1:]
        return elements

    def date_of(self, index: int) -> date | None:
        """Return the date of the element with this number, if it is a day."""
        return next((day.date for day in self.days if day.element.index == index), None)


def looks_like_date(text: str) -> bool:
    """Return whether the text holds a day with its year."""
    return WRITTEN_DATE.search(text) is not None


def shows_date(text: str, day: date) -> bool:
    """Return whether the text can mean this day. It is for what a calendar wrote, in whatever order and language."""
    date_text, _ = split_date_and_time(text)
    parsed = parse_date(date_text)
    if parsed:
        return parsed == day
    numbers = [int(number) for number in re.findall(r"\d+", date_text)]
    if day.day not in numbers:
        return False
    numbers.remove(day.day)
    years = [number for number in numbers if number > 999]
    if years and day.year not in years:
        return False
    words = re.findall(r"[^\W\d]{3,}", date_text)
    named_months = [number for number, name in enumerate(MONTHS, 1) if name in words or name[:3] in words]
    if named_months:
        return day.month in named_months
    return day.month in numbers or bool(words)


def _holds(outer: Element, inner: Element) -> bool:
    left, top, width, height = outer.box
    x, y, inner_width, inner_height = inner.box
    return left <= x + inner_width / 2 <= left + width and top <= y + inner_height / 2 <= top + height
