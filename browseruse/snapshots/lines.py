"""What a snapshot is made of: lines of text and of elements, in reading order."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from browseruse.browser.documents import Document

Box = tuple[float, float, float, float]  # x, y, width and height, in the top viewport
HREF_LENGTH = 70
_FORGED = re.compile(r"^(\W{0,4}?)\[\s*(\d+)\s*\]|()\[\s*(\d+)\s*\](?=\s*<)")


def defused(text: str) -> str:
    """Page text that cannot pass for an element's line."""
    return _FORGED.sub(lambda found: f"{found[1] or ''}({found[2] or found[4]})", text) if "[" in text else text


def quoted(text: str) -> str:
    return re.sub("[\x85\u2028\u2029]", " ", defused(json.dumps(text, ensure_ascii=False)))


@dataclass(frozen=True)
class FrameRef:
    """A document, and the frame element that holds it."""

    document: Document
    parent: FrameRef | None = None
    frame_id: str = ""
    names: tuple[str, ...] = ()


@dataclass(kw_only=True)
class _Line:
    box: Box = (0, 0, 0, 0)
    passage: int = 0  # the lines of one row or paragraph share a number; 0 outside any
    distance: float = 0  # pixels from view
    floating: bool = False  # in a layer over the page
    restless: bool = False  # it changes by itself, like a clock


@dataclass(kw_only=True)
class Text(_Line):
    text: str
    heading: bool = False
    covered: bool = False  # the label of an element under an overlay
    remark: bool = False  # our own words, about a frame

    @property
    def words(self) -> str:
        return self.text

    @property
    def line(self) -> str:
        text = defused(self.text)
        return f"# {text}" if self.heading else f" {text}" if text.startswith(("URL:", "Title:", "Tabs:")) else text


@dataclass(kw_only=True)
class Element(_Line):
    index: int
    tag: str
    role: str
    label: str
    place: FrameRef
    attributes: dict[str, str] = field(default_factory=dict)
    states: list[str] = field(default_factory=list)
    value: str = ""
    href: str = ""
    options: list[str] = field(default_factory=list)
    more_options: int = 0
    mark: list[str] = field(default_factory=list)  # what it stood for when it was read
    page_url: str = ""

    @property
    def frame(self) -> tuple[str, ...]:
        return self.place.names

    @property
    def words(self) -> str:
        return f"{self.label} {self.value}".strip()

    @property
    def name(self) -> str:
        return f"[{self.index}] <{self.tag}> {defused(self.label)}".rstrip()

    @property
    def line(self) -> str:
        return f"[{self.index}] {self.unnumbered}"

    @cached_property
    def unnumbered(self) -> str:
        inside = [self.tag, *(f"{name}={quoted(value)}" for name, value in self.attributes.items()), *self.states]
        parts = [f"<{' '.join(inside)}>", defused(self.label)]
        if self.value:
            parts.append(f"= {quoted(self.value)}")
        if self.options:
            parts.append(f"options: {', '.join(map(quoted, self.options))}")
        if self.more_options:
            parts.append(f"(+{self.more_options} more)")
        if self.href:
            parts.append(f"→ {self._short_href()}")
        return " ".join(filter(None, parts))

    def _short_href(self) -> str:
        href, page = self.href, self.page_url.partition("#")[0]
        site = "/".join(page.split("/")[:3])
        if href.startswith(f"{page}#"):
            href = href.removeprefix(page)
        elif href.startswith(f"{site}/"):
            href = href.removeprefix(site)
        return defused(href if len(href) <= HREF_LENGTH else f"{href[:HREF_LENGTH]}…")


Line = Text | Element
