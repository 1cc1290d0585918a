"""Documents reached by plain Playwright, for Firefox and WebKit. Listeners and closed shadow roots go unseen."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from playwright.sync_api import Error, Frame, Page

from browseruse.browser.documents import Document, Gone, installer, invocation, probe_script
from browseruse.core.messages import Json


class PlainDocument:
    """A Document whose scripts run among the page's own."""

    def __init__(self, owner: PlainDocuments, frame: Frame) -> None:
        self._owner = owner
        self._frame = frame
        self._handle = f"bread_{secrets.token_hex(6)}"
        self._evaluate(probe_script(patched=owner.following))
        self._evaluate(installer(self._handle))

    def run(self, function: str, *arguments: Any) -> Any:
        """See `Document.run`."""
        text = self._evaluate(invocation(self._handle, function, arguments))
        if text is None:
            self._owner.forget(self)
            raise Gone
        return json.loads(text)

    def read(self, options: Json) -> tuple[Json, list[Callable[[], Document]]]:
        """See `Document.read`."""
        reading = json.loads(self.run("(api, options) => api.read(options)[0]", options))
        frame_tags = [line["frame"]["id"] for line in reading["lines"] if "frame" in line]
        return reading, [partial(self._open_frame, tag) for tag in frame_tags]

    def _open_frame(self, tag: str) -> Document:
        element = self._frame.evaluate_handle(f"tag => {self._handle}.elementOf(tag)", tag).as_element()
        frame = element.content_frame() if element else None
        if not frame or not frame.url:
            raise Gone
        return self._owner.document(frame)

    def _evaluate(self, expression: str) -> Any:
        try:
            return self._frame.evaluate(expression)
        except Error as failure:
            raise Gone from failure


class PlainDocuments:
    """The Documents of a page in any browser."""

    knows_intents = False

    def __init__(self, page: Page) -> None:
        self.following = False
        self._page = page
        self._documents: dict[Frame, PlainDocument] = {}

    def top(self) -> Document:
        """See `Documents.top`."""
        return self.document(self._page.main_frame)

    def document(self, frame: Frame) -> Document:
        """Return the document of `frame`, and install our scripts in it if they are not there."""
        if frame not in self._documents:
            self._documents = {known: each for known, each in self._documents.items() if not known.is_detached()}
            self._documents[frame] = PlainDocument(self, frame)
        return self._documents[frame]

    def forget(self, document: Document) -> None:
        """Drop a document that has been replaced."""
        self._documents = {frame: each for frame, each in self._documents.items() if each is not document}

    def follow_loads(self, on: bool) -> None:
        """See `Documents.follow_loads`. Here a new document is followed only from the first time it is read."""
        self.following = on
        for frame in list(self._documents):
            with suppress(Error):  # it may have gone
                frame.evaluate(probe_script(patched=on))

    def rescue(self, navigating: bool) -> None:
        """Do nothing, since plain Playwright cannot stop a load or a script."""

    def earlier_url(self) -> str | None:
        """Return None, since plain Playwright does not show the history."""
        return None
