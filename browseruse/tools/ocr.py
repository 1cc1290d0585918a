"""The `ocr` set: the text in an image, read on this machine by RapidOCR."""

from __future__ import annotations

import functools
import importlib.util
import math
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from browseruse.core.errors import ActionError, require
from browseruse.core.tool import Arguments, Tool
from browseruse.loop import prompts
from browseruse.snapshots.images import on_ground, open_image
from browseruse.tools.folder import inside

if TYPE_CHECKING:
    from browseruse.actions.session import Session

MAX_PIXELS = 4_000_000  # a larger image is scaled down to this
MAX_ASPECT_RATIO = 10  # a thinner strip is padded to this
MIN_SIDE = 64
MAX_CACHED_FILES = 256

# By its own limits, the engine shrinks a long screenshot past reading, and enlarges a small sign until it falls apart.
ENGINE_OPTIONS = {"Global.log_level": "error", "Global.max_side_len": 10_000, "Det.limit_side_len": 320}


class OfElement(Arguments):
    index: int | None = Field(default=None, description="An element of the page; leave out for all that is in view")


class OfFile(OfElement):
    path: str = Field(default="", description="Or an image file in the user's folder")


@dataclass
class _Piece:
    """Some words that the engine found, and where."""

    text: str
    left: float
    middle: float
    bottom: float


def ocr_tools(session: Session, folder: Path | None = None) -> list[Tool]:
    """Return `read_image_text`. With a `folder`, it reads image files in it too."""
    for module in ("rapidocr", "onnxruntime"):
        if not importlib.util.find_spec(module):  # name a missing extra now, but load it on first use
            require(module, "ocr")

    def read(call: OfElement) -> str:
        if folder and isinstance(call, OfFile) and call.path:
            return _read_file(inside(folder, call.path), call.path)
        if not session.started:
            raise ActionError("no page is open: give the `path` of a file" if folder else "no page is open")
        from browseruse.actions.screenshot import screenshot

        name = "the page" if call.index is None else f"[{call.index}]"
        return _read_image(name, BytesIO(screenshot(session, call.index)))

    arguments = OfFile if folder else OfElement
    description = "Read the text in an image (OCR)."
    return [Tool("read_image_text", description, arguments, read, recorded=False, read_only=True)]


def _read_file(path: Path, name: str) -> str:
    try:
        status = path.stat()
    except OSError as failure:
        raise ActionError(f"{name} cannot be read: {failure.strerror}") from None
    if not path.is_file():
        raise ActionError(f"{name} is not a file")
    return _read_file_cached(name, path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=MAX_CACHED_FILES)
def _read_file_cached(name: str, path: Path, modified: int, size: int) -> str:
    """`modified` and `size` are only part of the cache's key, so that a file that changed is read again."""
    return _read_image(name, path)


def _read_image(name: str, source: Path | BytesIO) -> str:
    found = _engine()(_prepare(name, source))
    if not found.txts:
        return f"There is no text in {name}."
    pieces = []
    for corners, text in zip(found.boxes, found.txts, strict=True):
        xs, ys = corners.T
        pieces.append(_Piece(text, left=xs.min(), middle=ys.mean(), bottom=ys.max()))
    return f"The text in {name}:\n" + prompts.untrusted("\n".join(_into_lines(pieces)))


def _into_lines(pieces: list[_Piece]) -> list[str]:
    """A piece is on the same line as the first of a row if its middle is above that one's bottom."""
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda each: each.middle):
        if not rows or piece.middle > rows[-1][0].bottom:
            rows.append([])
        rows[-1].append(piece)

    lines = []
    for row in rows:
        row.sort(key=lambda each: each.left)
        lines.append("  ".join(piece.text for piece in row))
    return lines


def _prepare(name: str, source: Path | BytesIO) -> Any:
    """Return the image upright, opaque, and of a size and shape that the engine takes."""
    image = open_image(name, source)
    shortest_side = max(max(image.size) // MAX_ASPECT_RATIO, MIN_SIDE)
    width = max(image.width, shortest_side)
    height = max(image.height, shortest_side)
    scale = math.sqrt(MAX_PIXELS / (width * height))
    if scale < 1:
        width = int(width * scale)
        height = int(height * scale)
        image.thumbnail((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    return on_ground(image, (width, height))


@functools.cache
def _engine() -> Any:
    return require("rapidocr", "ocr").RapidOCR(params=ENGINE_OPTIONS)
