"""The `ocr` set: the text in an image, read on this machine by RapidOCR."""

from __future__ import annotations

import functools
import importlib.util
import math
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

WORKING_PIXELS = 4_000_000  # a larger image is scaled down to this
THINNEST = 10  # a thinner strip is padded to this ratio


class OfElement(Arguments):
    index: int | None = Field(default=None, description="An element of the page; leave out for all that is in view")


class OfFile(OfElement):
    path: str = Field(default="", description="Or an image file in the user's folder")


def ocr_tools(session: Session, folder: Path | None = None) -> list[Tool]:
    for module in ("rapidocr", "onnxruntime"):
        if not importlib.util.find_spec(module):  # name a missing extra now, but load it on first use
            require(module, "ocr")

    def read(call: OfElement) -> str:
        if folder and isinstance(call, OfFile) and call.path:
            return _of_file(inside(folder, call.path), call.path)
        if not session.started:
            raise ActionError("no page is open" + (": give the `path` of a file" if folder else ""))
        from browseruse.actions.screenshot import screenshot

        return _shown("the page" if call.index is None else f"[{call.index}]", BytesIO(screenshot(session, call.index)))

    arguments = OfFile if folder else OfElement
    return [Tool("read_image_text", "Read the text in an image (OCR).", arguments, read, recorded=False)]


def _of_file(path: Path, name: str) -> str:
    try:
        status = path.stat()
    except OSError as failure:
        raise ActionError(f"{name} cannot be read: {failure.strerror}") from None
    if not path.is_file():
        raise ActionError(f"{name} is not a file")
    return _remembered(name, path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=256)
def _remembered(name: str, path: Path, *stamp: int) -> str:
    return _shown(name, path)


def _shown(name: str, source: Path | BytesIO) -> str:
    found = _engine()(_picture(name, source))
    if not found.txts:
        return f"There is no text in {name}."
    rows: list[tuple[float, list[tuple[float, str]]]] = []  # each row's lower edge, and its pieces
    for box, text in sorted(zip(found.boxes, found.txts, strict=True), key=lambda piece: piece[0][:, 1].mean()):
        if not rows or box[:, 1].mean() > rows[-1][0]:
            rows.append((box[:, 1].max(), []))
        rows[-1][1].append((box[:, 0].min(), text))
    lines = ["  ".join(text for _, text in sorted(pieces)) for _, pieces in rows]
    return f"The text in {name}:\n" + prompts.untrusted("\n".join(lines))


def _picture(name: str, source: Path | BytesIO) -> Any:
    """Upright, opaque, and of a size and shape that the engine takes."""
    image = open_image(name, source)
    width, height = (max(side, max(image.size) // THINNEST, 64) for side in image.size)
    if (scale := math.sqrt(WORKING_PIXELS / (width * height))) < 1:
        width, height = int(width * scale), int(height * scale)
        image.thumbnail((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    return on_ground(image, (width, height))


@functools.cache
def _engine() -> Any:
    # By its own limits, it shrinks a long screenshot past reading, and enlarges a small sign until words fall apart.
    sizes = {"Global.max_side_len": 10_000, "Det.limit_side_len": 320}
    return require("rapidocr", "ocr").RapidOCR(params={"Global.log_level": "error", **sizes})
