"""Drawing masks and numbers on a screenshot. They are drawn on the picture, so the page is not touched."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw, ImageFont

Box = Sequence[float]  # x, y, width, height
Edges = tuple[float, float, float, float]  # left, top, right, bottom

# Several colours, so that it is clear which box a number belongs to.
INKS = ("#4f46e5", "#c2410c", "#0f766e", "#a21caf", "#1d4ed8", "#4d7c0f")
TARGET_INK = "#e11d74"
MASK_INK = "#3a3f52"

# In pixels.
MASK_MARGIN = 2
NUMBER_FONT_SIZE = 12
TARGET_FONT_SIZE = 24
TARGET_LINE_WIDTH = 5
TARGET_CORNER_RADIUS = 8


def paint_over(picture: Image.Image, areas: Sequence[Edges]) -> None:
    """Cover each area with an opaque rectangle."""
    draw = ImageDraw.Draw(picture)
    for left, top, right, bottom in areas:
        with_margin = (left - MASK_MARGIN, top - MASK_MARGIN, right + MASK_MARGIN, bottom + MASK_MARGIN)
        draw.rectangle(with_margin, fill=MASK_INK)


def draw_numbers(picture: Image.Image, boxes: Mapping[int, Box]) -> None:
    """Outline each element's box, and label it with its index."""
    draw = ImageDraw.Draw(picture)
    visible: dict[int, Edges] = {}
    for index, box in boxes.items():
        edges = visible_edges(picture, box)
        if edges:
            visible[index] = edges
            draw.rectangle(edges, outline=_ink_of(index))
    labels: list[Edges] = []
    for index, box_edges in visible.items():  # after all the outlines, so that none crosses a number
        label = _draw_label(picture, str(index), box_edges, _ink_of(index), NUMBER_FONT_SIZE, labels)
        labels.append(label)


def mark_target(picture: Image.Image, index: int, box: Box) -> None:
    """Draw a thick outline and a large number, which can still be seen when the picture is shown small."""
    x, y, width, height = box
    margin = TARGET_LINE_WIDTH
    edges = visible_edges(picture, (x - margin, y - margin, width + 2 * margin, height + 2 * margin))
    if edges:
        draw = ImageDraw.Draw(picture)
        draw.rounded_rectangle(edges, TARGET_CORNER_RADIUS, outline=TARGET_INK, width=TARGET_LINE_WIDTH)
        _draw_label(picture, str(index), edges, TARGET_INK, TARGET_FONT_SIZE, [])


def visible_edges(picture: Image.Image, box: Box) -> tuple[int, int, int, int] | None:
    """Return the edges of the part of a box that is in the picture, or None if no part is."""
    x, y, width, height = map(round, box)
    left = max(x, 0)
    top = max(y, 0)
    right = min(x + width, picture.width)
    bottom = min(y + height, picture.height)
    if left >= right or top >= bottom:
        return None
    return left, top, right, bottom


def _ink_of(index: int) -> str:
    return INKS[index % len(INKS)]


def _draw_label(picture: Image.Image, text: str, edges: Edges, ink: str, font_size: int, taken: list[Edges]) -> Edges:
    """Draw a number at a corner of a box, and return the area that it covers."""
    font = ImageFont.load_default(font_size)
    width = font.getlength(text) + font_size / 2
    height = font_size + 1
    area = _free_corner(picture, edges, width, height, taken)
    centre = (area[0] + width / 2, area[1] + height / 2)
    draw = ImageDraw.Draw(picture)
    draw.rectangle(area, fill=ink)
    draw.text(centre, text, "white", font, anchor="mm", stroke_width=0.2)
    return area


def _free_corner(picture: Image.Image, edges: Edges, width: float, height: float, taken: list[Edges]) -> Edges:
    """Return the first area beside a box that is in the picture and covers no other label."""
    left, top, right, bottom = edges
    for x, y in [(right - width, top - height), (right, top), (left - width, top), (right - width, bottom)]:
        area = (x, y, x + width, y + height)
        in_picture = x >= 0 and y >= 0 and x + width <= picture.width and y + height <= picture.height
        if in_picture and not any(_overlap(area, other) for other in taken):
            return area
    # The box's own upper left comes last, since that is where a field's label or a button's text begins.
    return left, top, left + width, top + height


def _overlap(one: Edges, other: Edges) -> bool:
    left, top, right, bottom = one
    other_left, other_top, other_right, other_bottom = other
    return left < other_right and other_left < right and top < other_bottom and other_top < bottom
