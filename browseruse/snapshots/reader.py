"""Reading a page: its top document, with each frame's lines inserted at the frame's position."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from playwright.sync_api import Error, Page

from browseruse.browser.bridge import as_async, as_sync, is_async_object
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import PageConnection, connection_to
from browseruse.browser.documents import Document, Gone
from browseruse.browser.event_loops import run_async
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.messages import Json
from browseruse.snapshots.lines import Element, FrameRef, Line, Text
from browseruse.snapshots.page import Snapshot

if TYPE_CHECKING:
    from playwright.async_api import Page as AsyncPage

CHARACTERS_PER_TOKEN = 2.5
FRAME_TIMEOUT_SECONDS = 1.5
RETRY_SECONDS = 0.01
MAX_FRAMES = 30
MAX_FRAME_NAME_LENGTH = 60
RESERVED_INDEXES = 1000  # for a frame that timed out, since its script may still run and number its elements

OpenFrame = Callable[[], Document]


def snapshot(page: Page, *, tokens: int = 2400, seconds: float = 15) -> str:
    """Return the page as a model would see it, in at most `tokens` tokens.

    Each numbered element gets its number as the attribute `data-bread-id`. Raises ActionError if the page is closed,
    or does not answer within `seconds`.
    """
    if is_async_object(page):
        raise SetupError("this Page is of playwright.async_api: await asnapshot(page)")
    try:
        return str(read(connection_to(page), tokens, seconds))
    except Interrupted:
        raise ActionError("the page is closed") from None
    except Unanswered:
        raise ActionError(f"the page did not answer in {seconds:g} seconds: it hangs, or a dialog is open") from None


async def asnapshot(page: AsyncPage, *, tokens: int = 2400, seconds: float = 15) -> str:
    """Return what `snapshot` does, for a Page of `playwright.async_api`."""
    page = as_async(page)
    if not is_async_object(page):
        raise SetupError("asnapshot takes a Page of playwright.async_api: call snapshot(page) with a sync one")
    return await run_async(lambda: snapshot(as_sync(page), tokens=tokens, seconds=seconds))


def read(
    connection: PageConnection,
    tokens: int,
    seconds: float,
    *,
    whole: bool = False,
    images: bool = False,
    words: Sequence[str] = (),
) -> Snapshot:
    """Read enough of the page around the viewport to fill `tokens`, or with `whole` all of it.

    With `images`, pictures are numbered too. If the document is replaced meanwhile, the new one is read.
    With `words`, every element whose label has them all is read too, however far from view it is.
    Raises Interrupted or Unanswered.
    """
    deadline = time.monotonic() + seconds
    while True:
        try:
            return _SnapshotBuilder(connection, tokens, deadline, whole, images, words).build()
        except Gone:
            if time.monotonic() > deadline:
                raise Unanswered from None
            connection.runner.sleep(RETRY_SECONDS)


@dataclass
class _Content:
    """What the page script found in one document."""

    document: Document
    data: Json
    frames: list[OpenFrame]  # one for each frame among its lines, in order


@dataclass
class _Placement:
    """How a document lies in the top viewport."""

    x: float = 0
    y: float = 0
    scale: float = 1
    distance: float = 0
    floating: bool = False
    covered: bool = False


class _FrameUnreadable(Exception):
    """A frame could not be read. The message is what the snapshot says in its place."""


class _SnapshotBuilder:
    """One attempt at reading a page."""

    def __init__(
        self, connection: PageConnection, tokens: int, deadline: float, whole: bool, images: bool, words: Sequence[str]
    ) -> None:
        self._connection = connection
        self._deadline = deadline
        self._waits_for_frames = whole or bool(words)
        self._options = {
            "enough": 0 if whole else int(tokens * CHARACTERS_PER_TOKEN),
            "images": images,
            "words": list(words),
        }
        self._page = Snapshot("", budget=tokens)
        self._passage_numbers = count(1)

    def build(self) -> Snapshot:
        content = self._connection.runner.call(self._read_top, self._deadline - time.monotonic())
        page = self._page
        page.url = content.data["url"]
        page.title = content.data["title"]
        page.above = content.data["above"]
        page.below = content.data["below"]
        page.height = content.data["height"]
        page.lines = self._lines_of(content, FrameRef(content.document), _Placement())
        return page

    def _read_top(self) -> _Content:
        top = self._connection.documents.top()
        numbered_document, _ = self._connection.numbered
        if numbered_document is not top:  # a new page, whose elements are numbered from 0
            self._connection.numbered = (top, 0)
            self._connection.stalled = {}
        return self._read_document(top)

    def _read_document(self, document: Document) -> _Content:
        _, next_index = self._connection.numbered
        data, frames = document.read({**self._options, "next": next_index})
        self._reserve_indexes_below(data["next"])
        return _Content(document, data, frames)

    def _reserve_indexes_below(self, index: int) -> None:
        top, next_index = self._connection.numbered
        self._connection.numbered = (top, max(next_index, index))

    def _lines_of(self, content: _Content, place: FrameRef, placement: _Placement) -> list[Line]:
        """Turn the page script's data into lines, with boxes in the top viewport."""
        self._page.places.append(place)
        if content.data.get("skipped"):
            self._page.partial = True
        if content.data.get("focus") is not None:
            self._page.focus = content.data["focus"]
        lines: list[Line] = []
        frames = iter(content.frames)
        passages = {0: 0}  # each document counts its passages from 1, so they are renumbered across the page
        scale = placement.scale
        for raw in content.data["lines"]:
            x, y, width, height = raw.pop("box")
            passage = raw.pop("passage")
            if passage not in passages:
                passages[passage] = next(self._passage_numbers)
            layout: Json = {
                "box": (placement.x + x * scale, placement.y + y * scale, width * scale, height * scale),
                "passage": passages[passage],
                "distance": placement.distance + raw.pop("distance"),
                "floating": raw.pop("floating", False) or placement.floating,
                "restless": raw.pop("restless", False),
            }
            covered = raw.pop("covered", False) or placement.covered
            frame = raw.get("frame")
            if frame:
                frame_placement = _Placement(
                    x=placement.x + frame["x"] * scale,
                    y=placement.y + frame["y"] * scale,
                    scale=scale * frame["scale"],
                    distance=layout["distance"],
                    floating=layout["floating"],
                    covered=covered,
                )
                lines += self._frame_lines(place, frame, next(frames), frame_placement, layout)
            elif "tag" not in raw:
                lines.append(Text(**raw, **layout))
            elif not covered:
                label = raw.pop("text")
                lines.append(Element(label=label, place=place, page_url=self._page.url, **raw, **layout))
            else:  # an element under an overlay cannot be operated, so only its text is shown
                text = f"{raw['text']} {raw.get('value', '')}".strip()
                if text:
                    lines.append(Text(text=text, covered=True, **layout))
        return lines

    def _frame_lines(
        self, parent: FrameRef, frame: Json, open_frame: OpenFrame, placement: _Placement, layout: Json
    ) -> list[Line]:
        """Return a frame's lines, or a remark that says why there are none."""
        name = frame["name"]
        title = f"frame {name[:MAX_FRAME_NAME_LENGTH]}" if name else "frame"
        try:
            content = self._read_frame(parent.document, frame["id"], open_frame)
        except _FrameUnreadable as problem:
            return [Text(text=f"({title}: {problem})", remark=True, **layout)]
        place = FrameRef(content.document, parent, frame["id"], (*parent.names, name))
        lines = self._lines_of(content, place, placement)
        if not lines:
            return [Text(text=f"({title}: empty or still loading)", remark=True, **layout)]
        if name:
            lines.insert(0, Text(text=f"({title})", remark=True, **layout))
        return lines

    def _read_frame(self, parent: Document, frame_id: str, open_frame: OpenFrame) -> _Content:
        """Read a frame's document. One that timed out is not asked again until it has answered."""
        connection = self._connection
        key = (parent, frame_id)
        if len(self._page.places) > MAX_FRAMES:
            raise _FrameUnreadable("not read, for the page has too many")
        if key in connection.stalled and not connection.stalled[key].done():
            raise _FrameUnreadable("it does not answer")
        connection.stalled.pop(key, None)

        def open_and_read() -> _Content:
            document = open_frame()
            if key in connection.stalled:  # it timed out meanwhile, and another frame may be getting the next indexes
                raise Gone
            return self._read_document(document)

        call = connection.runner.start(open_and_read)
        timeout = self._deadline - time.monotonic()
        if not self._waits_for_frames:
            timeout = min(timeout, FRAME_TIMEOUT_SECONDS)
        try:
            content = connection.runner.finish(call, timeout)
        except Unanswered:
            connection.stalled[key] = call
            _, next_index = connection.numbered
            self._reserve_indexes_below(next_index + RESERVED_INDEXES)
            raise _FrameUnreadable("it does not answer") from None
        except (Gone, Error):
            raise _FrameUnreadable("not loaded") from None
        if content.data["url"].startswith("chrome-error:"):
            raise _FrameUnreadable("it failed to load")
        return content
