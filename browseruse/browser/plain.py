"""Documents reached by plain Playwright, for Firefox and WebKit. Listeners and closed shadow roots go unseen."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable
from typing import Any

from playwright.sync_api import Error, Frame, Page

from browseruse.browser.documents import Document, Gone, installer, invocation, script
from browseruse.core.messages import Json


class PlainDocument:
    def __init__(self, owner: PlainDocuments, frame: Frame) -> None:
        self._owner, self._frame, self._handle = owner, frame, f"bread_{secrets.token_hex(6)}"
        self._evaluate(script("probe"))
        self._evaluate(installer(self._handle))

    def run(self, function: str, *arguments: Any) -> Any:
        text = self._evaluate(invocation(self._handle, function, arguments))
        if text is None:
            self._owner.forget(self)
            raise Gone
        return json.loads(text)

    def read(self, options: Json) -> tuple[Json, list[Callable[[], Document]]]:
        reading = json.loads(self.run("(api, options) => api.read(options)[0]", options))
        return reading, [self._opener(line["frame"]["id"]) for line in reading["lines"] if "frame" in line]

    def _opener(self, tag: str) -> Callable[[], Document]:
        def open_document() -> Document:
            element = self._frame.evaluate_handle(f"tag => {self._handle}.elementOf(tag)", tag).as_element()
            if not (frame := element and element.content_frame()) or not frame.url:
                raise Gone
            return self._owner.document(frame)

        return open_document

    def _evaluate(self, expression: str) -> Any:
        try:
            return self._frame.evaluate(expression)
        except Error as failure:
            raise Gone from failure


class PlainDocuments:
    knows_intents = False

    def __init__(self, page: Page) -> None:
        self._page = page
        self._documents: dict[Frame, PlainDocument] = {}

    def top(self) -> Document:
        return self.document(self._page.main_frame)

    def document(self, frame: Frame) -> Document:
        if frame not in self._documents:
            self._documents = {
                known: document for known, document in self._documents.items() if not known.is_detached()
            }
            self._documents[frame] = PlainDocument(self, frame)
        return self._documents[frame]

    def forget(self, document: Document) -> None:
        self._documents = {frame: each for frame, each in self._documents.items() if each is not document}

    def follow_loads(self, on: bool) -> None:
        """The probe arrives with the first reading of each document."""

    def rescue(self, navigating: bool) -> None:
        """Plain Playwright has no way."""

    def earlier_url(self) -> str | None:
        return None
