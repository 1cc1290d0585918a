"""Reading the current tab, and remembering what each number stood for when it was shown."""

from __future__ import annotations

import time
from collections.abc import Iterable

from browseruse.browser.call_runner import Interrupted
from browseruse.browser.documents import Document
from browseruse.browser.tabs import Tabs
from browseruse.core.errors import ActionError
from browseruse.guards.hosts import SeenUrls
from browseruse.snapshots.lines import Element, Line
from browseruse.snapshots.page import Snapshot
from browseruse.snapshots.reader import read

FRESH_SECONDS = 0.04
MOST_REMEMBERED = 2000  # besides those just shown


class PageReader:
    def __init__(self, tabs: Tabs, tokens: int, seen: SeenUrls | None) -> None:
        self.tokens = tokens
        self.images = False  # whether pictures get numbers too
        self.covered: Snapshot | None = None  # the last reading before a dialog opened
        self._tabs, self._seen = tabs, seen
        self._kept: tuple[Snapshot, float] | None = None
        self._top_document: Document | None = None
        self._shown: dict[int, Element] = {}

    def read(self, seconds: float, whole: bool = False) -> Snapshot:
        """Raises Unanswered. Behind a dialog nothing can be read, and the snapshot is empty."""
        while not (tab := self._tabs.current).dialog:
            try:
                page = read(tab.connection, self.tokens, seconds, whole=whole, images=self.images)
            except Interrupted:
                continue
            if not whole:
                self.covered = page
            return page
        return Snapshot(tab.page.url)

    def recent(self, seconds: float) -> Snapshot:
        """The reading of a moment ago, or a new one."""
        if self._kept and time.monotonic() - self._kept[1] < FRESH_SECONDS:
            return self._kept[0]
        return self.keep(self.read(seconds))

    def keep(self, page: Snapshot) -> Snapshot:
        self._kept = (page, time.monotonic())
        return page

    def invalidate(self) -> None:
        """The page may have been touched, so the next reading is a new one."""
        self._kept = None

    def show(self, page: Snapshot, lines: Iterable[Line]) -> None:
        """From now on, these lines' numbers mean these elements."""
        if not page.places:
            return
        if page.places[0].document is not self._top_document or len(self._shown) > MOST_REMEMBERED:
            kept = (
                list(self._shown.items())[-MOST_REMEMBERED // 2 :]
                if page.places[0].document is self._top_document
                else []
            )
            self._top_document, self._shown = page.places[0].document, dict(kept)
        for line in lines:
            if isinstance(line, Element):
                self._shown.pop(line.index, None)
                self._shown[line.index] = line
            if self._seen is not None:
                self._seen.add(page.url, getattr(line, "href", ""))
                self._seen.add_from("" if isinstance(line, Element) else line.text)  # a value may be the model's own

    def element(self, index: int) -> Element:
        if index not in self._shown:
            raise ActionError(f"there is no element [{index}] on this page: use a number from the last snapshot")
        element = self._shown[index]
        if self._tabs.current.connection.numbered[0] is not self._top_document:
            raise ActionError(f"{element.name} was on an earlier page, so nothing was done")
        return element
