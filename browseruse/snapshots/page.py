"""A snapshot, and its text for a model: all of a small page, and of a large one what is nearest to view."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from browseruse.core.tokens import count_tokens
from browseruse.snapshots.lines import Element, FrameRef, Line, Text, defused

URL_LENGTH = 300
NOTES_TOKENS = 80


@dataclass
class Snapshot:
    url: str
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    places: list[FrameRef] = field(default_factory=list)  # its documents, the top one first
    partial: bool = False  # parts far from view were not read
    above: int = 0  # pixels of the page beyond the viewport
    below: int = 0
    height: int = 1
    focus: int | None = None
    budget: int = 2400
    remarks: list[str] = field(default_factory=list)  # lines for the head, on tabs and dialogs

    @cached_property
    def elements(self) -> dict[int, Element]:
        return {line.index: line for line in self.lines if isinstance(line, Element)}

    @cached_property
    def shown(self) -> list[Line]:
        """The lines that fit the budget."""
        room = self.budget - NOTES_TOKENS - count_tokens("\n".join(self._head()))
        chosen: list[int] = []
        for n in sorted(range(len(self.lines)), key=lambda n: _urgency(self.lines[n])):
            room -= count_tokens(self.lines[n].line) + 1
            if room < 0 and chosen:
                break
            chosen.append(n)
        return [self.lines[n] for n in sorted(chosen)]

    def __str__(self) -> str:
        shown = self.shown
        kept = set(map(id, shown))
        left_out = [line for line in self.lines if id(line) not in kept]
        before, after = [], []
        if any(isinstance(line, Text) and line.covered for line in shown):
            before.append("(Some elements lie under an overlay, and have no number until it is gone.)")
        if self.partial or left_out:
            if self.above > self.height * 2 or any(line.box[1] < 0 for line in left_out):
                before.append(f"(More above: {self._screens(self.above)}scroll up.)")
            if any(line.distance == 0 for line in left_out):
                after.append("(More is in view than fits here: extract_text finds or reads it.)")
            if self.below or any(line.box[1] >= 0 for line in left_out) or not before:
                after.append(f"(More below: {self._screens(self.below)}scroll, or search with extract_text.)")
        body = [line.line for line in shown] or ([] if self.remarks else ["(The page is empty.)"])
        return "\n".join([*self._head(), *before, *body, *after])

    def _head(self) -> list[str]:
        url = self.url if len(self.url) <= URL_LENGTH else f"{self.url[:URL_LENGTH]}…"
        return [f"URL: {defused(url)}", *([f"Title: {defused(self.title)}"] if self.title else []), *self.remarks]

    def _screens(self, pixels: int) -> str:
        screens = round(pixels / max(self.height, 1))
        return f"the page goes on for {screens} screens; " if screens > 1 else ""


def _urgency(line: Line) -> tuple[float, bool]:
    """What floats over the page comes before the page, and what is covered after."""
    return line.distance + (isinstance(line, Text) and line.covered), not line.floating
