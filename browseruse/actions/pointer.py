"""The mouse: finding where an element can be hit, through its frames, then clicking, hovering and dragging."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from playwright.sync_api import Error, Locator, TimeoutError

from browseruse.actions.settler import Settler
from browseruse.browser.cancellation import cancellable
from browseruse.browser.documents import Gone
from browseruse.browser.tabs import Tab
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.messages import Json
from browseruse.core.quoting import quoted
from browseruse.core.values import same_value
from browseruse.snapshots.lines import Box, Element, FrameRef

T = TypeVar("T")
Point = tuple[float | None, float | None]
Offsets = list[tuple[float, float]]

CENTRE: Point = (None, None)
MAX_CLICK_ATTEMPTS = 3
MAX_QUOTED_LENGTH = 300
DRAG_STEPS = 8
DRAG_START_PIXELS = 6
MAX_OVERSHOOT_PIXELS = 8
DRAG_PAUSE_SECONDS = 0.03
# Playwright has one error type, so these words of its messages tell that an element went away.
ELEMENT_LEFT = ("not visible", "not attached", "outside of the viewport")


@dataclass
class Aim:
    """Where an element can be hit."""

    x: float  # in the top viewport
    y: float
    box: Box
    locator: Locator  # the element; or what holds it, where a locator cannot go
    position: Any  # the same point, within the locator's element
    scrolled: bool
    position_ignored: bool  # the point that was asked for misses an ordinary control, so another is used
    leaves_field: bool  # the element is a button, and the focus is still in a field that was typed into
    zoomed: bool  # the page is magnified, as on a phone, so the mouse's coordinates may not be the page's
    by_script: bool  # the element is offered only to screen readers, so the mouse cannot reach it


def raise_problem(element: Element, answer: Json | None) -> None:
    """Raise ActionError if a page script's answer holds a problem."""
    if answer and "problem" in answer:
        raise ActionError(f"{element.name} {answer['problem']}", code=ErrorCode(answer["code"]))


@contextmanager
def no_retry() -> Iterator[None]:
    """Mark errors raised within as unfit for a retry, because some input has already reached the page."""
    try:
        yield
    except ActionError as failure:
        if failure.code in (ErrorCode.AMBIGUOUS, ErrorCode.NOT_KEPT):
            raise
        raise ActionError(str(failure), code=ErrorCode.OTHER) from None


class Pointer:
    """The mouse of one tab, for the length of one action."""

    def __init__(self, tab: Tab, settler: Settler) -> None:
        self.tab = tab
        self.settler = settler
        self._prepared: dict[tuple[int, Point], Aim] = {}

    def call(self, function: Callable[[], T]) -> T:
        """Make a Playwright call within the time that the action has left."""
        return self.tab.runner.call(function, self.settler.left)

    def ask(self, element: Element, name: str, *arguments: object) -> Any:
        """Call `api[name](element's number, ...arguments)` in the element's document, and return its answer."""
        script = f"(api, ...given) => api.{name}(...given)"
        return self.call(partial(element.place.document.run, script, element.index, *arguments))

    def prepare(self, element: Element, at: Point = CENTRE, anyway: bool = False) -> Aim:
        """Bring the element into view, and keep the aim for a click that follows at once."""
        aim = self.aim(element, at, anyway)
        if not anyway:
            self._prepared[element.index, at] = aim
        return aim

    def forget(self) -> None:
        """Drop the aim that `prepare` kept, because the page may have moved."""
        self._prepared.clear()

    def aim(self, element: Element, at: Point = CENTRE, anyway: bool = False) -> Aim:
        """Scroll to the element and return where to hit it. With `anyway`, it may be covered."""
        prepared = self._prepared.get((element.index, at))
        self.forget()
        if prepared:
            return prepared
        answers = self._aim_through_frames(element, at, anyway)
        own = answers[0]
        top = answers[-1]
        x = top["point"]["x"]
        y = top["point"]["y"]
        left, upper, width, height = own["box"]
        return Aim(
            x=x,
            y=y,
            box=(left + x - own["point"]["x"], upper + y - own["point"]["y"], width, height),
            locator=self.tab.page.locator(f'[data-bread-id="{top["tag"]}"]'),
            position=top["place"],
            scrolled=any(answer["scrolled"] for answer in answers),
            position_ignored=own.get("positionIgnored", False),
            leaves_field=own.get("leavesField", False),
            zoomed=top.get("zoomed", False),
            by_script=own.get("byScript", False),
        )

    def click(
        self,
        element: Element,
        at: Point = CENTRE,
        button: Literal["left", "right", "middle"] = "left",
        count: int = 1,
        keys: Any = None,
    ) -> None:
        """Click the element. A press that would land beside it is swallowed in the page, and tried again."""
        options = {"button": button, "click_count": count, "modifiers": keys, "no_wait_after": True}
        is_plain_click = button == "left" and count == 1 and not keys
        for attempt in range(MAX_CLICK_ATTEMPTS):
            aim = self.aim(element, at)
            if aim.by_script and is_plain_click:
                raise_problem(element, self.ask(element, "clickByScript"))
                return
            if aim.leaves_field and is_plain_click:
                self._click_unless_field_changes(element, aim)
            elif attempt == 0 and not keys and not aim.zoomed:
                # A locator follows an element that moves, but first loads Playwright's scripts into each document.
                self.call(partial(self.tab.page.mouse.click, aim.x, aim.y, button=button, click_count=count))
            elif not self._act(aim, aim.locator.click, options):
                continue
            if not self._release_guard(element):
                return
        problem = f"{element.name} keeps moving away from the pointer, and was not clicked"
        raise ActionError(problem, code=ErrorCode.CHANGED)

    def hover(self, element: Element, at: Point = CENTRE) -> None:
        """Move the mouse onto the element."""
        aim = self.aim(element, at)
        if not self._act(aim, aim.locator.hover, {}):
            raise ActionError(f"{element.name} went away before the pointer reached it", code=ErrorCode.GONE)

    def drag(self, element: Element, at: Point, onto: Element | None, dx: float, dy: float, via: Offsets) -> None:
        """Drag the element through the offsets `via`, onto another element, and then by `dx` and `dy`."""
        mouse = self.tab.page.mouse
        start = self.aim(element, at)
        end = self.aim(onto, anyway=True) if onto else start
        if end.scrolled and onto:
            start = self.aim(element, at)
        else:
            self._release_guard(element)  # the guard would take the end of the drag for a miss
        self.call(partial(mouse.move, start.x, start.y))
        with cancellable(None):  # a press that has begun is completed
            self.call(mouse.down)
            try:
                for x, y in via:
                    self.call(partial(mouse.move, start.x + x, start.y + y, steps=3))
                if onto:
                    end = self._pick_up(start, end, onto)
                if onto and not dx and not dy:  # a list gives way only once the pointer is past an item's middle
                    dx = _overshoot(end.x - start.x, end.box[2])
                    dy = _overshoot(end.y - start.y, end.box[3])
                self._move(end.x + dx, end.y + dy, DRAG_STEPS)
                self._move(end.x + dx, end.y + dy, 1)
                self.tab.runner.sleep(2 * DRAG_PAUSE_SECONDS)
            finally:
                self.call(mouse.up)

    def _aim_through_frames(self, element: Element, at: Point, anyway: bool) -> list[Json]:
        """Aim in the element's document, then at that point of each frame around it. Return each answer."""
        script = "(api, ...given) => api.aim(...given)"
        point: Json | None = None if at == CENTRE else {"x": at[0], "y": at[1]}
        number: int | str = element.index
        frame: FrameRef | None = element.place
        answers: list[Json] = []
        while frame:
            answer = self.call(partial(frame.document.run, script, number, point, anyway))
            if answers and "problem" in answer:
                answer["problem"] = f"is in a frame that {answer['problem']}"
            raise_problem(element, answer)
            answers.append(answer)
            point = answer["point"]
            number = frame.frame_id
            frame = frame.parent
        return answers

    def _click_unless_field_changes(self, button: Element, aim: Aim) -> None:
        """Press the button, and complete the click only if the field that loses the focus keeps its value.

        Many sites round or clamp a value when its field is left, which is a moment before the form is sent.
        """
        mouse = self.tab.page.mouse
        self.call(partial(mouse.move, aim.x, aim.y))
        with cancellable(None):  # a press that has begun is completed
            try:
                self.call(mouse.down)
                field = None
                with suppress(Gone):  # the press alone may have led to another page
                    field = None if self.tab.network.navigating else self.ask(button, "changeOnLeaving")
                if field and not any(same_value(value, field["now"]) for value in field["earlier"]):
                    self.ask(button, "cancelClick")
                    problem = (
                        f"{button.name} was not clicked: on losing the focus, the field {quoted(field['label'])} "
                        f"changed from {quoted(field['earlier'][0][:MAX_QUOTED_LENGTH])} "
                        f"to {quoted(field['now'][:MAX_QUOTED_LENGTH])}"
                    )
                    raise ActionError(problem, code=ErrorCode.NOT_KEPT)
            finally:
                self.call(mouse.up)

    def _pick_up(self, start: Aim, end: Aim, onto: Element) -> Aim:
        """Move a little, since pages begin a drag only then and may shift their layout. Return the target's new aim."""
        x = start.x + math.copysign(DRAG_START_PIXELS, end.x - start.x)
        y = start.y + math.copysign(DRAG_START_PIXELS, end.y - start.y)
        self._move(x, y, 2)
        with no_retry():
            end = self.aim(onto, anyway=True)
        self._release_guard(onto)
        return end

    def _move(self, x: float, y: float, steps: int) -> None:
        self.call(partial(self.tab.page.mouse.move, x, y, steps=steps))
        self.tab.runner.sleep(DRAG_PAUSE_SECONDS)

    def _act(self, aim: Aim, method: Callable[..., None], options: Json) -> bool:
        """Call a locator's method without Playwright's checks, which `aim` made. Return False if the element left."""
        try:
            self.call(partial(method, position=aim.position, force=True, scroll="none", timeout=0, **options))
        except TimeoutError:
            return False
        except Error as failure:
            if any(words in failure.message for words in ELEMENT_LEFT):
                return False
            raise
        return True

    def _release_guard(self, element: Element) -> bool:
        """Remove the guard that swallows stray presses, in every frame. Return whether it swallowed one."""
        frame: FrameRef | None = element.place
        swallowed = False
        while frame and not self.tab.network.navigating:
            with suppress(Gone):
                swallowed |= self.call(partial(frame.document.run, "(api) => api.release()"))
            frame = frame.parent
        return swallowed


def _overshoot(travel: float, size: float) -> float:
    """Return a small further distance in the direction of travel that stays well within a target of this size."""
    if abs(travel) <= size / 2:
        return 0
    return math.copysign(min(size / 6, MAX_OVERSHOOT_PIXELS), travel)
