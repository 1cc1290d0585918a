"""A snapshot, and its text for a model: all of a small page, and of a large one what is nearest to view."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from browseruse.core.quoting import defused
from browseruse.core.tokens import count_tokens
from browseruse.snapshots.lines import Element, FrameRef, Line, Text

MAX_URL_LENGTH = 300
SPECK_PIXELS = 8
NOTES_TOKENS = 80  # kept free for notes such as "More below"


@dataclass
class Snapshot:
    """What was read of a page. `str(snapshot)` is the text that a model gets, within `budget` tokens."""

    url: str
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    places: list[FrameRef] = field(default_factory=list)  # its documents, the top one first
    partial: bool = False  # parts far from view were not read
    above: int = 0  # pixels of the page above the viewport
    below: int = 0  # and below it
    height: int = 1  # of the viewport
    focus: int | None = None  # the index of the focused element
    budget: int = 2400
    remarks: list[str] = field(default_factory=list)  # lines for the header, about tabs and dialogs

    @cached_property
    def elements(self) -> dict[int, Element]:
        """The elements, by their index."""
        return {line.index: line for line in self.lines if isinstance(line, Element)}

    @cached_property
    def shown(self) -> list[Line]:
        """The lines that fit the budget, in reading order. Those nearest to the viewport are chosen first."""
        tokens_left = self.budget - NOTES_TOKENS - count_tokens("\n".join(self._header()))
        by_priority = sorted(range(len(self.lines)), key=lambda position: _priority(self.lines[position]))
        chosen: list[int] = []
        for position in by_priority:
            tokens_left -= count_tokens(self.lines[position].line) + 1
            if tokens_left < 0 and chosen:
                break
            chosen.append(position)
        return [self.lines[position] for position in sorted(chosen)]

    def __str__(self) -> str:
        body = [line.line for line in self.shown]
        if not body and not self.remarks:
            body = ["(The page is empty.)"]
        notes_before, notes_after = self._notes()
        return "\n".join([*self._header(), *notes_before, *body, *notes_after])

    def _header(self) -> list[str]:
        url = self.url
        if len(url) > MAX_URL_LENGTH:
            url = f"{url[:MAX_URL_LENGTH]}…"
        header = [f"URL: {defused(url)}"]
        if self.title:
            header.append(f"Title: {defused(self.title)}")
        return header + self.remarks

    def _notes(self) -> tuple[list[str], list[str]]:
        """Return the notes on what the model is not shown: those that go before the lines, and those after."""
        shown_ids = {id(line) for line in self.shown}
        left_out = [line for line in self.lines if id(line) not in shown_ids]
        before: list[str] = []
        after: list[str] = []
        if any(_is_covered(line) for line in self.shown):
            before.append("(Some elements lie under an overlay, and have no number until it is gone.)")
        if not self.partial and not left_out:
            return before, after
        tops = [line.box[1] for line in left_out]
        if self.above > self.height * 2 or any(top < 0 for top in tops):
            before.append(f"(More above: {self._screens_note(self.above)}scroll up.)")
        if any(line.distance == 0 for line in left_out):
            after.append("(More is in view than fits here: extract_text finds or reads it.)")
        if self.below or any(top >= 0 for top in tops) or not before:
            after.append(f"(More below: {self._screens_note(self.below)}scroll, or search with extract_text.)")
        return before, after

    def _screens_note(self, pixels: int) -> str:
        screens = round(pixels / max(self.height, 1))
        return f"the page goes on for {screens} screens; " if screens > 1 else ""


def _is_covered(line: Line) -> bool:
    return isinstance(line, Text) and line.covered


def _is_speck(line: Line) -> bool:
    """Whether it is a tiny shape that is known only by its position, as the bars of a small chart are."""
    _, _, width, height = line.box
    return isinstance(line, Element) and "at" in line.attributes and min(width, height) < SPECK_PIXELS


def _priority(line: Line) -> tuple[float, bool, bool]:
    """Return a sort key: nearest first. What floats over the page comes before the page, and what is covered after."""
    distance = line.distance + 1 if _is_covered(line) else line.distance
    return distance, _is_speck(line), not line.floating
