"""Texts that a page shows in the place of a value that has not come yet."""

from __future__ import annotations

STAND_IN_SECONDS = 3  # after which a stand-in is taken to be what the page means to show
DASHES = ("-", "--", "\u2013", "\u2014")


def is_progress_text(text: str) -> bool:
    """Whether a text says that the page is at work, as "Loading…" does in any language."""
    return text.endswith(("…", "...")) and len(text.split()) <= 4


def may_be_stand_in(value: str) -> bool:
    """Whether a value may soon be replaced. A dash may also mean "none", and an ellipsis a text that was cut short."""
    return is_progress_text(value) or value.strip() in DASHES


def is_stand_in(value: str) -> bool:
    """Whether a value is a single word of progress, which is never what was asked for."""
    return is_progress_text(value) and len(value.rstrip("….").split()) <= 1
