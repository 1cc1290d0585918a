"""What is kept for a Page from one run or snapshot to the next."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, cast

from playwright.sync_api import Page

from browseruse.browser.call_runner import CallRunner, Interrupted
from browseruse.browser.chromium import ChromiumDocuments
from browseruse.browser.documents import Document, Documents, PageEvent
from browseruse.browser.plain import PlainDocuments

ATTRIBUTE = "_browseruse"


class PageConnection:
    """Our access to one Page. It lasts as long as the Page does, so that elements keep their numbers."""

    def __init__(self, page: Page) -> None:
        self.runner = CallRunner(page)
        self.on_event: Callable[[PageEvent], None] | None = None
        self.numbered: tuple[Document | None, int] = (None, 0)  # the top document, and its next element number
        self.stalled: dict[tuple[Document, str], Future[Any]] = {}  # reads that a frame has not answered
        self._page = page
        self._documents = self.runner.start(self._connect)

    @property
    def documents(self) -> Documents:
        """The page's documents. Use this only within `runner.call`, since it waits with no timeout of its own."""
        self.runner.wait(lambda: self._documents.done() or self._page.is_closed(), math.inf, self._documents)
        if not self._documents.done():
            raise Interrupted
        return self._documents.result()

    def _connect(self) -> Documents:
        if is_chromium(self._page):
            return ChromiumDocuments(self._page, self._emit)
        return PlainDocuments(self._page)

    def _emit(self, event: PageEvent) -> None:
        if self.on_event:
            self.on_event(event)


def connection_to(page: Page) -> PageConnection:
    """Return the page's connection, which is made on first use."""
    attributes = vars(page)  # a table of our own would keep the Page alive
    if ATTRIBUTE not in attributes:
        attributes[ATTRIBUTE] = PageConnection(page)
    return cast(PageConnection, attributes[ATTRIBUTE])


def is_chromium(page: Page) -> bool:
    """Return whether the page's browser speaks Chromium's protocol."""
    browser = page.context.browser
    return browser is None or browser.browser_type.name == "chromium"
