"""Reading the current tab, and remembering which element each number stood for when it was shown."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from browseruse.actions.awaited_text import Baseline
from browseruse.browser.call_runner import Interrupted
from browseruse.browser.documents import Document, Gone
from browseruse.browser.tabs import Tabs
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.guards.hosts import SeenUrls
from browseruse.snapshots.lines import Element, Line
from browseruse.snapshots.page import Snapshot
from browseruse.snapshots.reader import read

CACHE_SECONDS = 0.04
MAX_CACHE_SECONDS = 0.5
MAX_REMEMBERED = 2000  # elements, besides those just shown


class PageReader:
    def __init__(self, tabs: Tabs, tokens: int, seen: SeenUrls | None) -> None:
        self.tokens = tokens
        self.images = False  # whether pictures get numbers too
        self.latest: Snapshot | None = None  # it stays while a dialog keeps the page from being read
        self.baseline: Baseline | None = None  # what `wait` takes to have been there already
        self._tabs = tabs
        self._seen = seen
        self._cached: Snapshot | None = None
        self._cached_until = 0.0
        self._reading_seconds = 0.0  # that `latest` took
        self._top_document: Document | None = None
        self._shown: dict[int, Element] = {}

    def read(self, seconds: float, whole: bool = False, words: Sequence[str] = ()) -> Snapshot:
        """Take a snapshot. Behind a dialog nothing can be read, and it is empty. Raises Unanswered."""
        began = time.monotonic()
        while not self._tabs.current.dialog:
            try:
                connection = self._tabs.current.connection
                page = read(connection, self.tokens, seconds, whole=whole, images=self.images, words=words)
            except Interrupted:
                continue
            if not whole and not words:
                self.latest = page
                self._reading_seconds = time.monotonic() - began
            return page
        return Snapshot(self._tabs.current.page.url)

    def recent(self, seconds: float) -> Snapshot:
        """Return the snapshot of a moment ago, or a new one."""
        return self._fresh() or self.keep(self.read(seconds))

    def search(self, seconds: float, words: Sequence[str]) -> Snapshot:
        """Return a snapshot that has each place with these words. Often the one of a moment ago has them all."""
        page = self._fresh()
        if page and page is self.latest and len(page.places) == 1:
            ask = partial(page.places[0].document.run, "(api, words) => api.hasWordsOutOfReach(words)", list(words))
            with suppress(Gone, Interrupted):
                if not self._tabs.current.runner.call(ask, seconds):
                    return page
        return self.read(seconds, words=words)

    def keep(self, page: Snapshot, seconds: float = CACHE_SECONDS) -> Snapshot:
        """Let `recent` return this snapshot for `seconds`, or for its `lifetime` if that is longer."""
        self._cached = page
        self._cached_until = time.monotonic() + max(seconds, self.lifetime(page))
        return page

    def lifetime(self, page: Snapshot) -> float:
        """Return the seconds for which the snapshot of a large page is not worth taking again: as long as it took."""
        return min(self._reading_seconds, MAX_CACHE_SECONDS) if page.partial else 0

    def invalidate(self) -> None:
        """Make the next snapshot a new one, since the page may have been touched."""
        self._cached = None

    def start_here(self) -> None:
        """Take the page as it was last read for the start of a run, and so for nothing that an action brought up."""
        self.baseline = Baseline(self.latest) if self.latest else None

    def show(self, page: Snapshot, lines: Iterable[Line]) -> None:
        """From now on, take these lines' numbers to mean these elements."""
        if not page.places:
            return
        self.baseline = self.baseline or Baseline(page)
        if page.places[0].document is not self._top_document:
            self._top_document = page.places[0].document
            self._shown = {}
        elif len(self._shown) > MAX_REMEMBERED:
            newest = list(self._shown.items())[-MAX_REMEMBERED // 2 :]
            self._shown = dict(newest)
        for line in lines:
            if isinstance(line, Element):
                self._shown.pop(line.index, None)
                self._shown[line.index] = line
            self._note_urls(page, line)

    def element(self, index: int) -> Element:
        """Return the element that was last shown with this number."""
        if index not in self._shown:
            advice = "use a number from the last snapshot"
            raise ActionError(f"there is no element [{index}] on this page: {advice}", ErrorCode.GONE)
        element = self._shown[index]
        if self._tabs.current.connection.numbered[0] is not self._top_document:
            raise ActionError(f"{element.name} was on an earlier page, so nothing was done", ErrorCode.GONE)
        return element

    def _fresh(self) -> Snapshot | None:
        return self._cached if time.monotonic() < self._cached_until else None

    def _note_urls(self, page: Snapshot, line: Line) -> None:
        if self._seen is None:
            return
        if isinstance(line, Element):
            self._seen.add(page.url, line.href)  # not its value, which may be the model's own
        else:
            self._seen.add(page.url)
            self._seen.add_from(line.text)
