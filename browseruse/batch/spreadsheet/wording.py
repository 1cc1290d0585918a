"""Rows and cells as they are named in messages."""

from __future__ import annotations

from collections.abc import Collection

MAX_ROWS_NAMED = 5


def name_rows(numbers: Collection[int]) -> str:
    """Return `row 2`, or `rows 2, 3, 4, 5, 6 and 7 more`."""
    noun = "row" if len(numbers) == 1 else "rows"
    named = ", ".join(str(number) for number in sorted(numbers)[:MAX_ROWS_NAMED])
    if len(numbers) > MAX_ROWS_NAMED:
        return f"{noun} {named} and {len(numbers) - MAX_ROWS_NAMED:,} more"
    return f"{noun} {named}"


def shorten(text: str, length: int = 60) -> str:
    """Return a text on one line, cut to `length` characters."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    return text[:length] + "…"
