"""Marks on a screenshot. They are drawn on the picture, so the page is not touched."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw, ImageFont

Box = Sequence[float]  # x, y, width, height
Edges = tuple[float, float, float, float]  # left, top, right, bottom

INKS = (
    "#4f46e5",
    "#c2410c",
    "#0f766e",
    "#a21caf",
    "#1d4ed8",
    "#4d7c0f",
)  # so that a number is told from its neighbour's
TARGET_INK, MASK_INK = "#e11d74", "#3a3f52"


def paint_over(picture: Image.Image, places: Sequence[Edges]) -> None:
    pen = ImageDraw.Draw(picture)
    for left, top, right, bottom in places:
        pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), fill=MASK_INK)


def draw_numbers(picture: Image.Image, boxes: Mapping[int, Box]) -> None:
    pen = ImageDraw.Draw(picture)
    seen = {index: edges for index, box in boxes.items() if (edges := within(picture, box))}
    for index, edges in seen.items():
        pen.rectangle(edges, outline=INKS[index % len(INKS)])
    taken: list[Edges] = []
    for index, edges in seen.items():
        taken.append(_label(picture, str(index), edges, INKS[index % len(INKS)], 12, taken))


def mark_target(picture: Image.Image, index: int, box: Box) -> None:
    """A frame and a number that are still plain when the picture is shown small."""
    x, y, width, height = box
    if edges := within(picture, (x - 5, y - 5, width + 10, height + 10)):
        ImageDraw.Draw(picture).rounded_rectangle(edges, 8, outline=TARGET_INK, width=5)
        _label(picture, str(index), edges, TARGET_INK, 24, [])


def within(picture: Image.Image, box: Box) -> tuple[int, int, int, int] | None:
    """The edges of as much of a box as is in the picture."""
    x, y, width, height = map(round, box)
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, picture.width), min(y + height, picture.height)
    return (left, top, right, bottom) if left < right and top < bottom else None


def _label(picture: Image.Image, text: str, edges: Edges, ink: str, size: int, taken: list[Edges]) -> Edges:
    """Put a number at the first corner of a box where it is in the picture and covers no other.

    The upper left comes last, since that is where a field's label or a button's words begin.
    """
    font, (left, top, right, bottom) = ImageFont.load_default(size), edges
    width, height = font.getlength(text) + size / 2, size + 1
    corners = [(right - width, top - height), (right, top), (left - width, top), (right - width, bottom), (left, top)]
    places = [(x, y, x + width, y + height) for x, y in corners]

    def is_free(place: Edges) -> bool:
        fits = min(place) >= 0 and place[2] <= picture.width and place[3] <= picture.height
        return fits and not any(a < place[2] and place[0] < c and b < place[3] and place[1] < d for a, b, c, d in taken)

    place = next(filter(is_free, places), places[-1])
    pen = ImageDraw.Draw(picture)
    pen.rectangle(place, fill=ink)
    pen.text((place[0] + width / 2, place[1] + height / 2), text, "white", font, anchor="mm", stroke_width=0.2)
    return place
