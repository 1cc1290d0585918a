"""Pick a day in a calendar."""

from __future__ import annotations

from playwright.sync_api import Locator, Page

from browseruse.flows.export.helpers.activity import wait_for_timers
from browseruse.flows.export.helpers.form import Field
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling
from browseruse.flows.export.helpers.watch import Watch
from browseruse.flows.filters import require_date, require_day_number
from browseruse.flows.locate.calendar import looks_like_date, shows_date

CALENDAR_PARTS_JS = read_script("calendar_parts.js")
MAX_MONTHS_AWAY = 240


def pick_date(watch: Watch, page: Page, text: str, opener: Locator | None = None) -> None:
    """Open the calendar, go to the month, click the day, and make sure that the opener does not show another."""
    day = require_date(text)
    shown = Field(opener.element_handle(), text) if opener else None
    if opener and shown:
        if looks_like_date(shown.read() or "") and shows_date(shown.read() or "", day):
            return  # in some calendars a second click takes the day back
        watch.click(opener)
    month = day.year * 12 + day.month - 1
    _go_to_month(page, month)
    calendar = page.evaluate_handle(CALENDAR_PARTS_JS)
    found = calendar.evaluate_handle("(calendar, day) => calendar.days(day)", [month, day.day])
    elements = [handle.as_element() for handle in found.get_properties().values()]
    assert len(elements) == 1 and elements[0], f"{len(elements)} calendars on the page offer {day}"
    with watch.step(page, "click"):
        elements[0].click()
    held = (shown.read() if shown else None) or ""
    is_waiting_for_ok = bool(_months_shown(page))
    is_wrong = looks_like_date(held) and not shows_date(held, day)
    is_empty_field = shown is not None and shown.facts["kind"] == "text" and not held
    assert is_waiting_for_ok or not (is_wrong or is_empty_field), f"{day} was clicked, but the page holds {held!r}"


def pick_day(watch: Watch, page: Page, number: str) -> None:
    """Click a day of the one month that the open calendar shows."""
    months = _wait_for_months(page, other_than=[])
    assert len(months) == 1, f"the page shows {len(months)} months, so day {number} could be of either"
    year, month_index = divmod(months[0], 12)
    pick_date(watch, page, f"{year}-{month_index + 1:02}-{require_day_number(number):02}")


def _months_shown(page: Page) -> list[int]:
    return list(page.evaluate_handle(CALENDAR_PARTS_JS).evaluate("(calendar) => calendar.months()"))


def _go_to_month(page: Page, month: int) -> None:
    months = _wait_for_months(page, other_than=[])
    for _ in range(MAX_MONTHS_AWAY):
        if month in months:
            return
        calendar = page.evaluate_handle(CALENDAR_PARTS_JS)
        direction = 1 if month > max(months) else -1
        arrow = calendar.evaluate_handle("(calendar, step) => calendar.arrow(step)", direction).as_element()
        assert arrow, "the calendar has no button that leads to the month"
        arrow.click()
        wait_for_timers(page)
        months = _wait_for_months(page, other_than=months)
    raise AssertionError("the calendar's buttons do not lead to the month")


def _wait_for_months(page: Page, other_than: list[int]) -> list[int]:
    """Return the months shown, once they are others and the old ones have slid out of view."""
    for _ in polling(page):
        months = _months_shown(page)
        if months and not (other_than and set(other_than) <= set(months)):
            return months
    raise AssertionError("the page shows no calendar with a new month whose name and year can be read")
