"""Screenshots of a Session's page, at one pixel per CSS pixel. Secrets are painted over before anyone gets one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image
from playwright.sync_api import Error

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import connection_to
from browseruse.browser.documents import Gone
from browseruse.browser.launch import first_line
from browseruse.core.errors import ActionError
from browseruse.snapshots.drawing import Edges, draw_numbers, paint_over, visible_edges
from browseruse.snapshots.lines import Box
from browseruse.snapshots.masks import secret_areas
from browseruse.snapshots.reader import read

if TYPE_CHECKING:
    from browseruse.actions.session import Session

MAX_ATTEMPTS = 3
JPEG_QUALITY = 80
HIDE_OVERLAY_PART = "(api, part, hidden) => api.overlay?.layer.classList.toggle(`without-${part}`, hidden)"


@dataclass
class Shot:
    """A screenshot of the viewport or of an element."""

    picture: Image.Image
    cut: tuple[int, int] = (0, 0)  # the pixels of an element's left and top that are out of view


def screenshot(session: Session, index: int | None = None, *, numbers: bool = False) -> bytes:
    """Return a PNG of the viewport, or of the element with that index. Raises ActionError if there can be none."""
    shot = take(session, index, numbers=numbers)
    return encode(shot.picture)


def take(session: Session, index: int | None = None, *, numbers: bool = False) -> Shot:
    """Take a screenshot of the viewport, or of one element. With `numbers`, the other elements' indexes are drawn.

    An element is scrolled into view first. A position in its picture is the `x` and `y` that `click` takes.
    """
    box = None if index is None else _scroll_into_view(session, index)
    picture = capture(session)
    if numbers:
        boxes = {}
        for element in session.read().elements.values():
            if element.distance == 0 and element.index != index:
                boxes[element.index] = element.box
        draw_numbers(picture, boxes)
    if box is None:
        return Shot(picture)
    edges = visible_edges(picture, box)
    if edges is None:
        raise ActionError(f"[{index}] cannot be brought into view")
    cut_left = edges[0] - round(box[0])
    cut_top = edges[1] - round(box[1])
    return Shot(picture.crop(edges), (cut_left, cut_top))


def capture(session: Session, *, overlay: bool = False, seconds: float | None = None) -> Image.Image:
    """Return the viewport with its secrets masked. With `overlay`, the overlay is shown, except for its pointer."""
    timeout = seconds or session.settings.action_timeout
    with _as_action_errors():
        for attempt in range(1, MAX_ATTEMPTS + 1):
            try:
                picture, areas_before, areas_after = _capture_unmasked(session, overlay, timeout)
            except Gone:
                continue
            if areas_before == areas_after:
                paint_over(picture, areas_before)
                return picture
            if attempt == MAX_ATTEMPTS:  # a secret keeps moving, so cover everywhere that it may have been
                paint_over(picture, [_bounding_edges(areas_before + areas_after)])
                return picture
        raise Gone


def encode(picture: Image.Image, kind: str = "PNG") -> bytes:
    """Return the picture as the bytes of a PNG or JPEG file."""
    file = BytesIO()
    picture.save(file, kind, quality=JPEG_QUALITY)
    return file.getvalue()


def _capture_unmasked(session: Session, overlay: bool, timeout: float) -> tuple[Image.Image, list[Edges], list[Edges]]:
    """Return a screenshot, and the areas in which secrets showed just before and just after it."""
    page = session.page
    connection = connection_to(page)
    redact = session.secrets.redact
    hidden_part = "pointer" if overlay else "all"

    def take_png() -> bytes:
        top = connection.documents.top()
        top.run(HIDE_OVERLAY_PART, hidden_part, True)
        try:
            # By default Playwright hides the caret, which it does by changing the page.
            return page.screenshot(scale="css", caret="initial", timeout=timeout * 1000)
        finally:
            top.run(HIDE_OVERLAY_PART, hidden_part, False)

    if not redact:
        return _decode(connection.runner.call(take_png, timeout)), [], []
    # Not `session.read`, which would count as shown to the model, and so let a changed target pass.
    snapshot = read(connection, session.settings.snapshot_tokens, timeout)
    find_secrets = partial(secret_areas, snapshot, redact)
    areas_before = connection.runner.call(find_secrets, timeout)
    png = connection.runner.call(take_png, timeout)
    areas_after = connection.runner.call(find_secrets, timeout)
    return _decode(png), areas_before, areas_after


def _decode(png: bytes) -> Image.Image:
    return Image.open(BytesIO(png)).convert("RGB")


def _bounding_edges(areas: list[Edges]) -> Edges:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _scroll_into_view(session: Session, index: int) -> Box:
    """Scroll an element into view, and return its box."""
    element = session.read().elements.get(index)
    if element is None:
        element = session.read(whole=True).elements.get(index)
    if element is not None:
        scroll = partial(element.place.document.run, _reveal_script(), index)
        with _as_action_errors():
            connection_to(session.page).runner.call(scroll, session.settings.action_timeout)
        element = session.read().elements.get(index)
    if element is None:
        raise ActionError(f"there is no element [{index}] on this page: use a number from the last snapshot")
    return element.box


@cache
def _reveal_script() -> str:
    return files("browseruse.snapshots").joinpath("js/reveal.js").read_text(encoding="utf-8")


@contextmanager
def _as_action_errors() -> Iterator[None]:
    try:
        yield
    except Interrupted:
        raise ActionError("no screenshot can be taken while a dialog is open, or of a closed tab") from None
    except Unanswered:
        raise ActionError("the page gave no screenshot in time") from None
    except Gone:
        raise ActionError("the page kept changing, and gave no screenshot") from None
    except Error as failure:
        raise ActionError(f"the page gave no screenshot: {first_line(failure)}") from None
