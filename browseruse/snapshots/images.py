"""Opening an image that a model has named."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from browseruse.core.errors import ActionError

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MAX_PIXELS = 64_000_000
MID_GREY = 128


def open_image(name: str, source: Path | BytesIO) -> Image.Image:
    """Return the image upright and in RGBA. Raises ActionError, which calls it `name`, if it cannot be read."""
    too_large = ActionError(f"{name} is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels")
    try:
        with Image.open(source, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(opened)
            if upright.mode == "I;16":  # converting would clip 16-bit levels instead of scaling them
                upright = upright.point(lambda level: level / 256)
            return upright.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise ActionError(f"{name} is not an image of a kind that can be read: {', '.join(FORMATS)}") from None
    except (OSError, ValueError, SyntaxError) as failure:
        raise ActionError(f"{name} cannot be read: {failure}") from None


def on_ground(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Return the image centred on an opaque background: black if it is light and transparent, otherwise white."""
    alpha = image.getchannel("A")
    lowest_alpha, _ = alpha.getextrema()
    colour = "white"
    if lowest_alpha == 0:
        brightness = ImageStat.Stat(image.convert("L"), alpha).median[0]
        if brightness > MID_GREY:
            colour = "black"
    background = Image.new("RGB", size, colour)
    left = (background.width - image.width) // 2
    top = (background.height - image.height) // 2
    background.paste(image, (left, top), alpha)
    return background
