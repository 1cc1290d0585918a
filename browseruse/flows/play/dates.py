"""Playing `pick_date`: open the calendar, go to the month, click the day, and make sure that the page took it."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import date

from browseruse.actions.session import Session
from browseruse.core.values import parse_date
from browseruse.flows.filters import require_date, require_day_number
from browseruse.flows.locate.calendar import Calendar, looks_like_date, shows_date
from browseruse.flows.locate.finder import Finder
from browseruse.flows.play.actor import Actor
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.polling import SHORT_TIMEOUT, attempts
from browseruse.flows.steps import Click, PickDate, Step
from browseruse.snapshots.lines import Element

MAX_MONTHS_AWAY = 240
CHOSEN_STATES = {"selected", "pressed", "checked"}


@dataclass
class DatePicker:
    """One `pick_date` step, with its values filled in."""

    session: Session
    actor: Actor
    step: PickDate
    seconds: float

    def __post_init__(self) -> None:
        self.day = self._day_in_shown_month() if self.step.in_shown_month else require_date(self.step.pick_date)

    def clicks(self) -> Iterator[Step]:
        """Yield each click. The caller plays it before asking for the next. Raises StepFailed."""
        step = self.step
        field = None
        if step.field:
            field = Finder.for_selector(self.session, step.field).find(step.field)
            if field and parse_date(field.value) == self.day:  # in some calendars a second click takes the day back
                self.actor.fields.keep_date(step, field, self.day)
                self.actor.say(step, f"{step.field} holds {self.day} already")
                return
            performed = self.actor.performed
            yield Click(click=step.field, optional=step.optional, timeout=step.timeout)
            if self.actor.performed == performed:
                return
            opener = self.actor.last.target
            field = self.session.peek().elements.get(opener.index, field) if opener else field

        calendar = yield from self._go_to_month()
        element = self._element_of_day(calendar)
        click = self._click_on(element, calendar)
        yield click.model_copy(update={"then": step.then, "repeatable": step.repeatable})
        after = Calendar.read(self.session)
        again = after.elements_for(self.day)
        if _is_chosen(element) and len(again) == 1 and not _is_chosen(again[0]) and not self.actor.last.writes:
            yield self._click_on(again[0], after)
        if not self.actor.last.navigated:
            self._confirm(field, calendar)

    def _day_in_shown_month(self) -> date:
        number = require_day_number(self.step.pick_date)
        months = self._wait_for_calendar(other_than=set()).months
        if len(months) > 1:
            raise StepFailed(f"the page shows {len(months)} months, so day {number} could be of either", final=True)
        (month,) = months
        try:
            return month.replace(day=number)
        except ValueError:
            raise StepFailed(f"{month:%B %Y} has no day {number}", final=True) from None

    def _go_to_month(self) -> Generator[Step, None, Calendar]:
        month = self.day.replace(day=1)
        calendar = self._wait_for_calendar(other_than=set())
        while month not in calendar.months:
            distance = _distance(calendar, month)
            if abs(distance) > MAX_MONTHS_AWAY:
                raise StepFailed(f"{self.day} is more than {MAX_MONTHS_AWAY} months away in the calendar", final=True)
            yield self._click_on(self._arrow(calendar, 1 if distance > 0 else -1), calendar)
            calendar = self._wait_for_calendar(other_than=calendar.months)
            if abs(_distance(calendar, month)) >= abs(distance):
                raise StepFailed(f"the calendar's buttons do not lead to {month:%B %Y}", final=True)
        return calendar

    def _wait_for_calendar(self, other_than: set[date]) -> Calendar:
        """Return the calendar once it shows other months, and no longer the old ones beside them, as in a slide."""
        for _ in attempts(self.session, self.seconds):
            calendar = Calendar.read(self.session)
            if calendar.months and not (other_than and other_than <= calendar.months):
                return calendar
        if other_than:
            raise StepFailed(f"the calendar does not go on to {self.day:%B %Y}", final=True)
        raise StepFailed("the page shows no calendar whose month and year can be read")

    def _arrow(self, calendar: Calendar, direction: int) -> Element:
        arrows = [each for each in calendar.arrows.get(direction, []) if "disabled" not in each.states]
        if not arrows:
            raise StepFailed(f"the calendar has no button that leads to {self.day:%B %Y}", final=True)
        return arrows[-1] if direction < 0 else arrows[0]  # of « ‹ › », the inner ones move by a month

    def _element_of_day(self, calendar: Calendar) -> Element:
        elements = calendar.elements_for(self.day)
        if len(elements) > 1:
            raise StepFailed(f"{len(elements)} calendars on the page have {self.day}", final=True)
        if not elements or "disabled" in elements[0].states:
            raise StepFailed(f"the calendar does not offer {self.day}", final=True)
        return elements[0]

    def _click_on(self, element: Element, calendar: Calendar) -> Click:
        selector = Finder(self.session, calendar.snapshot).selector_of(element)
        return Click(click=selector, timeout=self.step.timeout)

    def _confirm(self, field: Element | None, before: Calendar) -> None:
        """Raise StepFailed unless the page has taken the day. The fields that show it are read back later."""
        for is_last_attempt in attempts(self.session, min(self.seconds, SHORT_TIMEOUT)):
            after = Calendar.read(self.session)
            shown = self._dates_shown(field, before, after)
            right = [each for each in shown if shows_date(each.value or each.label, self.day)]
            if right:
                for element in right:
                    if element.value:
                        self.actor.fields.keep_date(self.step, element, self.day)
                return
            is_marked = any(_is_chosen(each) for each in after.elements_for(self.day))
            if is_marked or is_last_attempt:
                break
        takes_text = field is not None and field.tag == "input"
        if field and takes_text and after.days:  # the calendar waits for its OK
            self.actor.fields.keep_date(self.step, field, self.day)
            return
        if is_marked:
            return
        if shown or takes_text:
            held = (shown[0].value or shown[0].label) if shown else ""
            raise StepFailed(f'{self.day} was clicked, but the page holds "{held}"', final=True)
        last = self.actor.last
        if not (last.changed or last.restyled or last.writes):
            raise StepFailed(f"{self.day} was clicked, but nothing changed", final=True)

    def _dates_shown(self, field: Element | None, before: Calendar, after: Calendar) -> list[Element]:
        """Return the step's own field if it shows a date; otherwise, the controls that show a new one."""
        own = after.snapshot.elements.get(field.index) if field else None
        if own and (looks_like_date(own.value or own.label) or shows_date(own.value, self.day)):
            return [own]
        shown = []
        for element in after.snapshot.elements.values():
            earlier = before.snapshot.elements.get(element.index)
            is_new = earlier is None or earlier.words != element.words
            if is_new and element.index not in after.parts and looks_like_date(element.value or element.label):
                shown.append(element)
        return shown


def _distance(calendar: Calendar, month: date) -> int:
    """Return how many months lie between the nearest one shown and `month`. It is negative for an earlier one."""
    distances = [(month.year - each.year) * 12 + month.month - each.month for each in calendar.months]
    return min(distances, key=abs)


def _is_chosen(element: Element) -> bool:
    return bool(CHOSEN_STATES.intersection(element.states))
