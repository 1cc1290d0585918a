"""Reading a page: its top document, with each frame's lines put in where the frame stands."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from playwright.sync_api import Error, Page

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import PageConnection, connection_to
from browseruse.browser.documents import Document, Gone
from browseruse.core.errors import ActionError
from browseruse.core.messages import Json
from browseruse.snapshots.lines import Element, FrameRef, Line, Text
from browseruse.snapshots.page import Snapshot

CHARACTERS_A_TOKEN = 2.5
FRAME_SECONDS = 1.5
MOST_FRAMES = 30
NUMBERS_HELD = 1000  # for a frame whose reading may yet go through


def snapshot(page: Page, *, tokens: int = 2400, seconds: float = 15) -> str:
    """The page as a model would see it, within a budget of `tokens`. Its elements get their `data-bread-id`."""
    try:
        return str(read(connection_to(page), tokens, seconds))
    except Interrupted:
        raise ActionError("the page is closed") from None
    except Unanswered:
        raise ActionError(f"the page did not answer in {seconds:g} seconds: it hangs, or a dialog is open") from None


def read(
    connection: PageConnection, tokens: int, seconds: float, *, whole: bool = False, images: bool = False
) -> Snapshot:
    """Raises Interrupted or Unanswered. A document that is replaced meanwhile is read afresh."""
    deadline = time.monotonic() + seconds
    options = {"enough": 0 if whole else int(tokens * CHARACTERS_A_TOKEN), "images": images}
    while True:
        try:
            return _Reading(connection, options, deadline).snapshot(tokens)
        except Gone:
            if time.monotonic() > deadline:
                raise Unanswered from None
            connection.runner.sleep(0.01)


@dataclass
class _View:
    """How a document lies in the top viewport."""

    x: float = 0
    y: float = 0
    scale: float = 1
    distance: float = 0
    floating: bool = False
    covered: bool = False


class _Reading:
    def __init__(self, connection: PageConnection, options: Json, deadline: float) -> None:
        self._connection, self._options, self._deadline = connection, options, deadline
        self._page = Snapshot("")
        self._passages = count(1)

    def snapshot(self, tokens: int) -> Snapshot:
        def read_top() -> tuple[Document, Json, list[Callable[[], Document]]]:
            top = self._connection.documents.top()
            if self._connection.numbered[0] is not top:
                self._connection.numbered, self._connection.stalled = (top, 0), {}
            return self._read(top)

        document, data, frames = self._connection.runner.call(read_top, self._deadline - time.monotonic())
        page = self._page
        page.url, page.title, page.budget = data["url"], data["title"], tokens
        page.above, page.below, page.height = data["above"], data["below"], data["height"]
        page.lines = self._lines(FrameRef(document), data, frames, _View())
        return page

    def _read(self, document: Document) -> tuple[Document, Json, list[Callable[[], Document]]]:
        data, frames = document.read(self._options | {"next": self._connection.numbered[1]})
        self._reserve(data["next"])
        return document, data, frames

    def _reserve(self, number: int) -> None:
        top, following = self._connection.numbered
        self._connection.numbered = (top, max(following, number))

    def _lines(self, place: FrameRef, data: Json, frames: list[Callable[[], Document]], view: _View) -> list[Line]:
        self._page.places.append(place)
        self._page.partial |= bool(data.get("skipped"))
        if data.get("focus") is not None:
            self._page.focus = data["focus"]
        lines: list[Line] = []
        openers, passages = iter(frames), {0: 0}
        for raw in data["lines"]:
            x, y, width, height = raw.pop("box")
            scale = view.scale
            if (passage := raw.pop("passage")) not in passages:
                passages[passage] = next(self._passages)
            common: Json = {
                "box": (view.x + x * scale, view.y + y * scale, width * scale, height * scale),
                "passage": passages[passage],
                "distance": view.distance + raw.pop("distance"),
                "floating": raw.pop("floating", False) or view.floating,
                "restless": raw.pop("restless", False),
            }
            covered = raw.pop("covered", False) or view.covered
            if frame := raw.get("frame"):
                origin = (view.x + frame["x"] * scale, view.y + frame["y"] * scale, scale * frame["scale"])
                inner = _View(*origin, common["distance"], common["floating"], covered)
                lines += self._frame(place, frame, next(openers), inner, common)
            elif "tag" not in raw:
                lines.append(Text(**raw, **common))
            elif not covered:
                lines.append(Element(label=raw.pop("text"), place=place, page_url=self._page.url, **raw, **common))
            elif words := f"{raw['text']} {raw.get('value', '')}".strip():
                lines.append(Text(text=words, covered=True, **common))
        return lines

    def _frame(
        self, parent: FrameRef, frame: Json, opener: Callable[[], Document], view: _View, common: Json
    ) -> list[Line]:
        def remark(state: str) -> Text:
            return Text(text=f"({' '.join(filter(None, ['frame', frame['name'][:60]]))}{state})", remark=True, **common)

        connection, key = self._connection, (parent.document, frame["id"])
        if len(self._page.places) > MOST_FRAMES:
            return [remark(": not read, for the page has too many")]
        if key in connection.stalled and not connection.stalled[key].done():
            return [remark(": it does not answer")]
        connection.stalled.pop(key, None)

        def read_frame() -> tuple[Document, Json, list[Callable[[], Document]]]:
            document = opener()
            if (
                key in connection.stalled
            ):  # given up on meanwhile: the next numbers may be on their way to another frame
                raise Gone
            return self._read(document)

        call = connection.runner.start(read_frame)
        try:
            left = self._deadline - time.monotonic()
            document, data, frames = connection.runner.finish(
                call, min(left, FRAME_SECONDS) if self._options["enough"] else left
            )
        except Unanswered:
            connection.stalled[key] = call
            self._reserve(connection.numbered[1] + NUMBERS_HELD)
            return [remark(": it does not answer")]
        except (Gone, Error):
            return [remark(": not loaded")]
        if data["url"].startswith("chrome-error:"):
            return [remark(": it failed to load")]
        lines = self._lines(FrameRef(document, parent, frame["id"], (*parent.names, frame["name"])), data, frames, view)
        if not lines:
            return [remark(": empty or still loading")]
        return [remark(""), *lines] if frame["name"] else lines
