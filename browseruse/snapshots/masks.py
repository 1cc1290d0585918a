"""Finding where secrets show on the screen, in every frame.

The page's text is searched in Python, so that no secret is ever sent to the page.
"""

from __future__ import annotations

from functools import cache
from importlib.resources import files

from browseruse.browser.documents import Document
from browseruse.guards.redact import Redactor
from browseruse.snapshots.drawing import Edges
from browseruse.snapshots.page import Snapshot

Frames = dict[tuple[Document, str], Document]  # from a document and the id of a frame in it, to the frame's document


def secret_areas(page: Snapshot, redact: Redactor) -> list[Edges]:
    """Return the areas of the viewport to paint over. They include the whole of each frame that could not be read."""
    if not redact:
        return []
    frames: Frames = {}
    for place in page.places:
        if place.parent:
            frames[place.parent.document, place.frame_id] = place.document
    return _areas_in(page.places[0].document, frames, redact)


def _areas_in(document: Document, frames: Frames, redact: Redactor) -> list[Edges]:
    """Return the areas to paint over in a document and its frames, in that document's coordinates."""
    text = document.run(_script())
    spans = [[_utf16_length(text[:start]), _utf16_length(text[:end])] for start, end, _ in redact.spans(text)]
    found = document.run(_script(), spans)
    areas: list[Edges] = [tuple(edges) for edges in found["places"]]
    for frame in found["frames"]:
        frame_document = frames.get((document, frame["id"]))
        if frame_document is None:  # it could show anything
            areas.append(tuple(frame["edges"]))
            continue
        x = frame["x"]
        y = frame["y"]
        scale = frame["scale"]
        for left, top, right, bottom in _areas_in(frame_document, frames, redact):
            areas.append((x + left * scale, y + top * scale, x + right * scale, y + bottom * scale))
    return areas


@cache
def _script() -> str:
    return files("browseruse.snapshots").joinpath("js/masks.js").read_text(encoding="utf-8")


def _utf16_length(text: str) -> int:
    """Return the length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
