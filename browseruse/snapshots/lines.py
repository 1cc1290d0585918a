"""What a snapshot is made of: lines of text and of elements, in reading order."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from browseruse.core.quoting import defused, quoted

if TYPE_CHECKING:
    from browseruse.browser.documents import Document

Box = tuple[float, float, float, float]  # x, y, width and height, in the top viewport
MAX_HREF_LENGTH = 70
HEADER_PREFIXES = ("URL:", "Title:", "Tabs:")


@dataclass(frozen=True)
class FrameRef:
    """A document, and the frame element that holds it. The top document has no parent."""

    document: Document
    parent: FrameRef | None = None
    frame_id: str = ""
    names: tuple[str, ...] = ()  # of the frames that lead to it, outermost first


@dataclass(kw_only=True)
class _Line:
    box: Box = (0, 0, 0, 0)
    passage: int = 0  # the lines of one row or paragraph share a number; 0 outside any
    distance: float = 0  # pixels from view
    floating: bool = False  # in a layer over the page
    restless: bool = False  # it changes by itself, like a clock


@dataclass(kw_only=True)
class Text(_Line):
    """A line of text that cannot be operated."""

    text: str
    heading: bool = False
    covered: bool = False  # the label of an element under an overlay
    remark: bool = False  # not the page's text, but a note of ours about a frame or a shape
    aligned: str = ""  # for a row with empty cells, the text with a place for each

    @property
    def words(self) -> str:
        """The text that a reader sees."""
        return self.text

    @property
    def line(self) -> str:
        """The line in a snapshot."""
        text = defused(self.aligned or self.text)
        if self.heading:
            return f"# {text}"
        if text.startswith(HEADER_PREFIXES):  # indented, so that it cannot pass for the snapshot's header
            return f" {text}"
        return text


@dataclass(kw_only=True)
class Element(_Line):
    """Something that can be operated, such as a link, a button or a field. Tools refer to it by `index`."""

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
    mark: list[str] = field(
        default_factory=list
    )  # what identified it when it was read, to tell later if it has changed
    page_url: str = ""
    former_label: str = ""  # another label under which a stored flow may know it. A model is never shown this.

    @property
    def frame(self) -> tuple[str, ...]:
        """The names of the frames that it is in, outermost first."""
        return self.place.names

    @property
    def words(self) -> str:
        """The label and the value, as a reader sees them."""
        return f"{self.label} {self.value}".strip()

    @property
    def name(self) -> str:
        """How messages refer to it: `[3] <button> Save`."""
        return f"[{self.index}] <{self.tag}> {defused(self.label)}".rstrip()

    @property
    def line(self) -> str:
        """The line in a snapshot."""
        return f"[{self.index}] {self.unnumbered}"

    @cached_property
    def unnumbered(self) -> str:
        """The line in a snapshot, without the index."""
        attributes = [f"{name}={quoted(value)}" for name, value in self.attributes.items()]
        opening_tag = " ".join([self.tag, *attributes, *self.states])
        parts = [f"<{opening_tag}>"]
        if self.label:
            parts.append(defused(self.label))
        if self.value:
            parts.append(f"= {quoted(self.value)}")
        if self.options:
            parts.append(f"options: {', '.join(map(quoted, self.options))}")
        if self.more_options:
            parts.append(f"(+{self.more_options} more)")
        if self.href:
            parts.append(f"→ {self._short_href()}")
        return " ".join(parts)

    def _short_href(self) -> str:
        """Return the link's URL, relative to the page or its origin where possible."""
        href = self.href
        page_url, _, _ = self.page_url.partition("#")
        origin = "/".join(page_url.split("/")[:3])
        if href.startswith(f"{page_url}#"):
            href = href.removeprefix(page_url)
        elif href.startswith(f"{origin}/"):
            href = href.removeprefix(origin)
        if len(href) > MAX_HREF_LENGTH:
            href = f"{href[:MAX_HREF_LENGTH]}…"
        return defused(href)


Line = Text | Element
