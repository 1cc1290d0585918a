"""Reading pictures by their colours."""

import base64
from io import BytesIO

from PIL import Image, ImageChops, ImageColor

CAPTION_INK, BOX_INK = "#151827", "#4f46e5"


def picture_of(source):
    """From bytes or a data: URL."""
    data = base64.b64decode(source.partition(",")[2]) if isinstance(source, str) else source
    return Image.open(BytesIO(data)).convert("RGB")


def where(picture, colour, within=12):
    """The edges around all that has about this colour, or None."""
    apart = ImageChops.difference(picture.convert("RGB"), Image.new("RGB", picture.size, ImageColor.getrgb(colour)))
    red, green, blue = apart.split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda gap: 255 * (gap <= within)).getbbox()


def surrounds(outer, inner, by=30):
    """Whether the edges `outer` lie just outside the edges `inner`."""
    gaps = [inner[0] - outer[0], inner[1] - outer[1], outer[2] - inner[2], outer[3] - inner[3]]
    return all(0 <= gap <= by for gap in gaps)
