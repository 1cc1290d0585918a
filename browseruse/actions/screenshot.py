"""Screenshots of a Session's page, one pixel to a CSS pixel. Secrets are painted over before anyone gets one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING

from PIL import Image
from playwright.sync_api import Error

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.connection import connection_to
from browseruse.browser.documents import Gone
from browseruse.browser.launch import first_line
from browseruse.core.errors import ActionError
from browseruse.snapshots.drawing import Edges, draw_numbers, paint_over, within
from browseruse.snapshots.lines import Box
from browseruse.snapshots.masks import secret_places
from browseruse.snapshots.reader import read

if TYPE_CHECKING:
    from browseruse.actions.session import Session

TRIES = 3
REVEAL = """async (api, id) => {
  const element = api.elementOf(id);
  element?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await api.parts.nextFrame(), await api.parts.nextFrame();
}"""
VEIL = "(api, part, hidden) => api.overlay?.layer.classList.toggle(`without-${part}`, hidden)"


@dataclass
class Shot:
    picture: Image.Image
    cut: tuple[int, int] = (0, 0)  # how much of an element's left and top is out of view


def screenshot(session: Session, index: int | None = None, *, numbers: bool = False) -> bytes:
    """A PNG of all that is in view, or of one element. Raises ActionError if the page gives none."""
    return encode(take(session, index, numbers=numbers).picture)


def take(session: Session, index: int | None = None, *, numbers: bool = False) -> Shot:
    """An element is scrolled into view, and a position in its picture is the `x` and `y` that `click` takes."""
    box = None if index is None else _revealed(session, index)
    picture = capture(session)
    if numbers:
        elements = session.read().elements.values()
        draw_numbers(picture, {each.index: each.box for each in elements if not each.distance and each.index != index})
    if box is None:
        return Shot(picture)
    if not (edges := within(picture, box)):
        raise ActionError(f"[{index}] cannot be brought into view")
    return Shot(picture.crop(edges), (edges[0] - round(box[0]), edges[1] - round(box[1])))


def capture(session: Session, *, overlay: bool = False, seconds: float | None = None) -> Image.Image:
    """The viewport, masked. With `overlay`, it shows the overlay but for the pointer."""
    page, redact = session.page, session.secrets.redact
    connection, seconds = connection_to(page), seconds or session.settings.action_timeout

    def shoot() -> Image.Image:
        hidden, top = "pointer" if overlay else "all", connection.documents.top()
        top.run(VEIL, hidden, True)
        try:
            # Playwright would hide the caret by changing the page.
            return Image.open(BytesIO(page.screenshot(scale="css", caret="initial", timeout=seconds * 1000)))
        finally:
            top.run(VEIL, hidden, False)

    def attempt() -> tuple[Image.Image, list[Edges], list[Edges]]:
        if not redact:
            return connection.runner.call(shoot, seconds), [], []
        # Not the Session's reading: that would count as shown to the model, and let a changed target pass.
        find = partial(secret_places, read(connection, session.settings.snapshot_tokens, seconds), redact)
        before = connection.runner.call(find, seconds)
        return connection.runner.call(shoot, seconds), before, connection.runner.call(find, seconds)

    with _explained():
        for left in reversed(range(TRIES)):
            with suppress(Gone):
                picture, before, after = attempt()
                if before == after or not left:
                    picture = picture.convert("RGB")
                    paint_over(picture, before if before == after else [_around([*before, *after])])
                    return picture
        raise Gone


def encode(picture: Image.Image, kind: str = "PNG") -> bytes:
    file = BytesIO()
    picture.save(file, kind, quality=80)
    return file.getvalue()


def _around(places: list[Edges]) -> Edges:
    """All the ground that a moving secret may have been on."""
    lefts, tops, rights, bottoms = zip(*places, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _revealed(session: Session, index: int) -> Box:
    element = session.read().elements.get(index) or session.read(whole=True).elements.get(index)
    if element:
        with _explained():
            reveal = partial(element.place.document.run, REVEAL, index)
            connection_to(session.page).runner.call(reveal, session.settings.action_timeout)
        element = session.read().elements.get(index)
    if not element:
        raise ActionError(f"there is no element [{index}] on this page: use a number from the last snapshot")
    return element.box


@contextmanager
def _explained() -> Iterator[None]:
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
