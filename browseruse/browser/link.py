"""What we keep of a Page from one run or snapshot to the next."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, cast

from playwright.sync_api import Page

from browseruse.browser.chromium import ChromiumWorlds
from browseruse.browser.plain import PlainWorlds
from browseruse.browser.pump import Pump
from browseruse.browser.worlds import World, Worlds


class Link:
    """Our way into one Page. It lasts as long as the Page does, so that elements keep their numbers."""

    def __init__(self, page: Page) -> None:
        self.pump = Pump(page)
        self.on_event: Callable[[str], None] = lambda _: None  # "navigation", "tab" or "dialog closed"
        self.numbered: tuple[World | None, int] = (None, 0)  # the top document, and its next number
        self.stalled: dict[tuple[World, str], Future[Any]] = {}  # frames that have not answered a reading
        self._worlds: Future[Worlds] = self.pump.start(
            lambda: ChromiumWorlds(page, lambda event: self.on_event(event)) if is_chromium(page) else PlainWorlds(page)
        )

    @property
    def worlds(self) -> Worlds:
        """For use within `pump.call`, which sets the bound."""
        self.pump.wait(self._worlds.done, float("inf"), self._worlds)
        return self._worlds.result()


def link_to(page: Page) -> Link:
    links = vars(page)  # a table of our own would keep the Page alive
    if "_browseruse" not in links:
        links["_browseruse"] = Link(page)
    return cast(Link, links["_browseruse"])


def is_chromium(page: Page) -> bool:
    browser = page.context.browser
    return browser is None or browser.browser_type.name == "chromium"
