"""The visible text of an HTML tree, with headings, tables and links marked much as in Markdown."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import urljoin

from browseruse.core.errors import require

MAX_DEPTH = 200  # tags that are never closed nest further than Python recurses
MAX_LINE_BREAKS = 4  # in a row
HEADER_RULE = "| --- |"  # follows a table's header row

# Placeholders while the text is built.
BREAK = "\0"  # the edge of a block
SECTION_END = "\1"  # the end of a block that holds other blocks
KEPT_SPACE = "\2"  # a space in preformatted text
BREAKS = re.compile(f"[{BREAK}{SECTION_END}]+")
BREAKS_AND_SPACES = re.compile(f" ?[{BREAK}{SECTION_END}][{BREAK}{SECTION_END} ]*")

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TEXT_BLOCKS = "address blockquote caption dd dt figcaption hr legend li option p pre summary tr"
_CONTAINERS = "article aside details div dl fieldset figure footer form header main nav ol section table ul"
BLOCKS = {*HEADINGS, *_TEXT_BLOCKS.split(), *_CONTAINERS.split()}
INVISIBLE = (
    "//head | //title | //script | //style | //template | //noscript | //svg | //iframe | //noembed"
    "| //body//*[@hidden and @hidden != 'until-found']"
    "| //body//*[contains(translate(@style, ' ', ''), 'display:none')]"
    "| //body//*[contains(translate(@style, ' ', ''), 'visibility:hidden')]"
)


def parse(source: str) -> Any:
    """Parse HTML as a browser does, by the HTML5 rules, and return it as an lxml tree with no comments."""
    require("lxml.html", "research")
    turbohtml = require("turbohtml", "research")
    etree = require("turbohtml.etree", "research")
    # Templates are dropped anyway, and turbohtml 1.16 crashes on a declarative shadow root that is nested deeply.
    document = turbohtml.parse(source, scripting=True, allow_declarative_shadow_roots=False)
    return etree.to_lxml_html(etree.ElementView(document.root))


def remove_invisible(tree: Any) -> None:
    """Remove what a reader does not see, and flatten what is nested too deeply to walk."""
    for element in tree.xpath(INVISIBLE):
        element.drop_tree()
    for element in tree.xpath("/*" * MAX_DEPTH):
        for inner in element.iterdescendants(*BLOCKS, "br", "td"):
            inner.text = f" {inner.text or ''}"
        element.text = element.text_content()
        del element[:]


def text_and_links(tree: Any, base_url: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the text of a tree, with ⟨URL⟩ after each link, and the label and URL of each link."""
    writer = _TextWriter(base_url)
    text = writer.text_of(tree, preformatted=False)
    text = re.sub(r" +", " ", text)
    text = BREAKS_AND_SPACES.sub(_line_breaks, text)
    return text.replace(KEPT_SPACE, " ").strip(), writer.links


def absolute_url(base_url: str, href: str) -> str:
    """Return the URL that `href` stands for, or "" if it is malformed."""
    try:
        return urljoin(base_url, href.strip()).replace(" ", "%20")
    except ValueError:
        return ""


class _TextWriter:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self.links: list[tuple[str, str]] = []

    def text_of(self, element: Any, preformatted: bool) -> str:
        preformatted = preformatted or element.tag == "pre"
        pieces = [_spaced(element.text, preformatted)]
        for child in element:
            pieces.append(self.text_of(child, preformatted))
            pieces.append(_spaced(child.tail, preformatted) or _gap_after(child))
        text = self._marked_up(element, "".join(pieces))

        if element.tag not in BLOCKS:
            return text
        holds_blocks = BREAK in text and element.tag != "tr"
        return BREAK + text + (SECTION_END if holds_blocks else BREAK)

    def _marked_up(self, element: Any, text: str) -> str:
        tag = element.tag
        if tag == "a":
            return self._link(element, text)
        if tag == "img":
            return self._image(element)
        if tag == "br":
            return BREAK
        if tag == "sup" and text[:1].isdigit():
            return f"^{text}"  # 10^6 is not 106
        if tag in ("del", "s") and text.strip():
            return f" ~~{text}~~ "  # as with a former price
        if tag in ("td", "th"):
            holds_table = element.find(".//table") is not None
            cell = text if holds_table else BREAKS.sub(" ", text)
            return f"{cell} | "
        if tag == "tr":
            is_header = len(element) > 1 and element.find("td") is None
            return f"| {text}{BREAK}{HEADER_RULE}" if is_header else f"| {text}"
        if tag in HEADINGS:
            hashes = "#" * int(tag[1])
            return f"{hashes} {text.strip('¶ ')}"
        if tag in ("button", "label"):
            return f" {text} "
        return text

    def _link(self, element: Any, text: str) -> str:
        href = element.get("href", "#")
        url = absolute_url(self._base_url, href)
        if href.startswith("#") or not url.startswith(("http:", "https:", "mailto:")):
            return text
        label = " ".join(element.text_content().split())
        self.links.append((label, url))
        return f"{text} ⟨{url}⟩"

    def _image(self, element: Any) -> str:
        alt = " ".join(element.get("alt", "").split())
        if not alt:
            return ""
        url = absolute_url(self._base_url, element.get("src", ""))
        if not url.startswith("http"):
            url = ""
        return f" ⟨image: {alt} {url}⟩"


def _spaced(text: str | None, preformatted: bool) -> str:
    if not text:
        return ""
    return text.replace(" ", KEPT_SPACE) if preformatted else re.sub(r"\s+", " ", text)


def _gap_after(element: Any) -> str:
    """Labels in a row, such as tags, are kept apart by a style sheet. Tokens of highlighted code are not."""
    following = element.getnext()
    in_a_row = element.tag in ("a", "span") and following is not None and following.tag in ("a", "span")
    if in_a_row and not element.xpath("ancestor::pre | ancestor::code | ancestor::dt"):
        return " "
    return ""


def _line_breaks(breaks: re.Match[str]) -> str:
    """The more sections end at a place, the more blank lines it gets."""
    return "\n" * min(MAX_LINE_BREAKS, 1 + breaks[0].count(SECTION_END))
