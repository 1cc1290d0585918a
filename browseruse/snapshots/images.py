"""Opening an image that a model has named."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from browseruse.core.errors import ActionError

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
MOST_PIXELS = 64_000_000


def open_image(name: str, source: Path | BytesIO) -> Image.Image:
    """Upright, in RGBA."""
    too_large = ActionError(f"{name} is larger than the limit of {MOST_PIXELS // 1_000_000} megapixels")
    try:
        with Image.open(source, formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(opened)
            return (upright.point(lambda level: level / 256) if upright.mode == "I;16" else upright).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise ActionError(f"{name} is not an image of a kind that can be read: {', '.join(FORMATS)}") from None
    except (OSError, ValueError, SyntaxError) as failure:
        raise ActionError(f"{name} cannot be read: {failure}") from None


def on_ground(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """The image in the middle of an opaque ground, against which it can be seen."""
    alpha = image.getchannel("A")
    light_on_clear = alpha.getextrema()[0] == 0 and ImageStat.Stat(image.convert("L"), alpha).median[0] > 128
    ground = Image.new("RGB", size, "black" if light_on_clear else "white")
    ground.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2), alpha)
    return ground
