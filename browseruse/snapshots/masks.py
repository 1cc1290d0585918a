"""Finding where secrets show on the screen, in every frame. The secrets stay in Python: the page's text comes here."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from browseruse.browser.documents import Document
from browseruse.guards.redact import Redactor
from browseruse.snapshots.drawing import Edges
from browseruse.snapshots.page import Snapshot


@cache
def asset(name: str) -> str:
    return files("browseruse.snapshots").joinpath(f"js/{name}").read_text(encoding="utf-8")


def secret_places(page: Snapshot, redact: Redactor) -> list[Edges]:
    """What to paint over, in the top viewport. A frame that could not be read may show anything, so all of it is."""
    inner = {(place.parent.document, place.frame_id): place.document for place in page.places if place.parent}

    def places_in(document: Document) -> Iterator[Edges]:
        text = document.run(asset("masks.js"))
        spans = [[_units(text[:start]), _units(text[:end])] for start, end, _ in redact.spans(text)]
        found = document.run(asset("masks.js"), spans)
        yield from map(tuple, found["places"])
        for frame in found["frames"]:
            if (document, frame["id"]) not in inner:
                yield tuple(frame["edges"])
                continue
            x, y, scale = frame["x"], frame["y"], frame["scale"]
            for left, top, right, bottom in places_in(inner[document, frame["id"]]):
                yield x + left * scale, y + top * scale, x + right * scale, y + bottom * scale

    return list(places_in(page.places[0].document)) if redact else []


def _units(text: str) -> int:
    """The length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
