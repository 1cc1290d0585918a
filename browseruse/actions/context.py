"""What one action works with, from the checks before it until its report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urljoin

from browseruse.actions.page_reader import PageReader
from browseruse.actions.pointer import Pointer
from browseruse.actions.settler import Settler
from browseruse.browser.tabs import Tab, Tabs
from browseruse.core.effect import Effect
from browseruse.guards.hosts import complete_url
from browseruse.guards.policy import ActionPolicy
from browseruse.snapshots.lines import Box, Element

RELATIVE_URL_STARTS = ("/", "?", "#", "./", "../")


@dataclass
class ActionContext:
    tabs: Tabs
    reader: PageReader
    policy: ActionPolicy
    settler: Settler
    pointer: Pointer
    effect: Effect
    element: Element | None = None  # the target, for an action that has one
    onto: Element | None = None  # where a drag ends
    origin: str = ""  # of the target's document
    box_in_view: Box | None = None  # the target's, if it needs no scrolling to
    person_input: Callable[[ActionContext], None] | None = None  # makes the input, if it is a person's
    verify: Callable[[], None] | None = None  # to be called once the page has settled

    @property
    def tab(self) -> Tab:
        """The tab in which the action began."""
        return self.pointer.tab

    @property
    def target(self) -> Element:
        assert self.element
        return self.element

    def absolute_url(self, url: str) -> str:
        url = url.strip()
        if url.startswith(RELATIVE_URL_STARTS):
            return urljoin(self.tab.page.url, url)
        return complete_url(url)
