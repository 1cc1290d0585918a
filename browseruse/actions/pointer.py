"""The pointer: aiming at an element through its frames, then clicking, hovering and dragging with real events."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from playwright.sync_api import Error, Locator, TimeoutError

from browseruse.actions.settler import Settler
from browseruse.browser.documents import Gone
from browseruse.browser.tabs import Tab
from browseruse.core.errors import ActionError
from browseruse.core.messages import Json
from browseruse.snapshots.lines import Box, Element, FrameRef

T = TypeVar("T")
Point = tuple[float | None, float | None]
Offsets = list[tuple[float, float]]
CENTRE: Point = (None, None)
DRAG_STEPS = 8


@dataclass
class Aim:
    x: float  # in the top viewport
    y: float
    box: Box
    locator: Locator  # the element; or what holds it, where a locator cannot go
    position: Any
    scrolled: bool


class Pointer:
    def __init__(self, tab: Tab, settler: Settler) -> None:
        self.tab, self.settler = tab, settler
        self._ready: tuple[Element, Point, Aim] | None = None

    def call(self, function: Callable[[], T]) -> T:
        return self.tab.runner.call(function, self.settler.left)

    def ask(self, element: Element, name: str, *arguments: object) -> Any:
        """Call `api[name](element's number, ...arguments)` in the element's document."""
        script = f"(api, ...given) => api.{name}(...given)"
        return self.call(partial(element.place.document.run, script, element.index, *arguments))

    def prepare(self, element: Element, at: Point = CENTRE, anyway: bool = False) -> Aim:
        """Bring the element into view. A press that follows at once uses this aim."""
        aim = self.aim(element, at, anyway)
        self._ready = None if anyway else (element, at, aim)
        return aim

    def forget(self) -> None:
        self._ready = None

    def aim(self, element: Element, at: Point = CENTRE, anyway: bool = False) -> Aim:
        ready, self._ready = self._ready, None
        if ready and ready[0] is element and ready[1] == at:
            return ready[2]
        point: Json | None = None if at == CENTRE else {"x": at[0], "y": at[1]}
        number: int | str = element.index
        place: FrameRef | None = element.place
        answers: list[Json] = []
        while place:
            answer = self.call(
                partial(place.document.run, "(api, ...given) => api.aim(...given)", number, point, anyway)
            )
            if problem := answer.get("problem"):
                raise ActionError(f"{element.name} {'is in a frame that ' if answers else ''}{problem}")
            answers.append(answer)
            point, number, place = answer["point"], place.frame_id, place.parent
        own, top = answers[0], answers[-1]
        x, y = top["point"]["x"], top["point"]["y"]
        left, upper, width, height = own["box"]
        box = (left + x - own["point"]["x"], upper + y - own["point"]["y"], width, height)
        locator = self.tab.page.locator(f'[data-bread-id="{top["tag"]}"]')
        return Aim(x, y, box, locator, top["place"], any(answer["scrolled"] for answer in answers))

    def click(
        self,
        element: Element,
        at: Point = CENTRE,
        button: Literal["left", "right", "middle"] = "left",
        count: int = 1,
        keys: Any = None,
    ) -> None:
        """A press that would land beside the element is swallowed in the page, and tried again."""
        for _ in range(3):
            aim = self.aim(element, at)
            options = {"button": button, "click_count": count, "modifiers": keys, "no_wait_after": True}
            if self._pointed(aim, aim.locator.click, options) and not self._missed(element):
                return
        raise ActionError(f"{element.name} keeps moving away from the pointer, and was not clicked")

    def hover(self, element: Element, at: Point = CENTRE) -> None:
        aim = self.aim(element, at)
        if not self._pointed(aim, aim.locator.hover, {}):
            raise ActionError(f"{element.name} went away before the pointer reached it")

    def drag(self, element: Element, at: Point, onto: Element | None, dx: float, dy: float, via: Offsets) -> None:
        mouse, start = self.tab.page.mouse, self.aim(element, at)
        end = self.aim(onto, anyway=True) if onto else start
        if end.scrolled and onto:
            start = self.aim(element, at)
        else:
            self._missed(element)  # the guard on presses would take the end of the drag for a miss
        self.call(partial(mouse.move, start.x, start.y))
        self.call(mouse.down)
        try:
            for x, y in via:
                self.call(partial(mouse.move, start.x + x, start.y + y, steps=3))
            if onto:
                # Libraries take up the element only once it has moved a little, and may then shift the rest.
                self._glide(start.x + (6 if end.x >= start.x else -6), start.y + (6 if end.y >= start.y else -6), 2)
                end = self.aim(onto, anyway=True)
                self._missed(onto)
                if not (dx or dy):  # a list gives way only once the pointer is past the middle of an item
                    dx, dy = _beyond(end.x - start.x, end.box[2]), _beyond(end.y - start.y, end.box[3])
            self._glide(end.x + dx, end.y + dy, DRAG_STEPS)
            self._glide(end.x + dx, end.y + dy, 1)
            self.tab.runner.sleep(0.06)
        finally:
            self.call(mouse.up)

    def _glide(self, x: float, y: float, steps: int) -> None:
        self.call(partial(self.tab.page.mouse.move, x, y, steps=steps))
        self.tab.runner.sleep(0.03)

    def _pointed(self, aim: Aim, act: Callable[..., None], options: Json) -> bool:
        """We have checked what Playwright would wait for. False if the element left in the moment since."""
        try:
            self.call(partial(act, position=aim.position, force=True, scroll="none", timeout=0, **options))
        except TimeoutError:
            return False
        except Error as failure:
            if not any(sign in failure.message for sign in ("not visible", "not attached", "outside of the viewport")):
                raise
            return False
        return True

    def _missed(self, element: Element) -> bool:
        place: FrameRef | None = element.place
        missed = False
        while place and not self.tab.network.navigating:
            with suppress(Gone):
                missed |= self.call(partial(place.document.run, "(api) => api.release()"))
            place = place.parent
        return missed


def _beyond(travel: float, size: float) -> float:
    """A little further the same way, and still well within a target of that size."""
    return math.copysign(min(size / 6, 8), travel) if abs(travel) > size / 2 else 0
