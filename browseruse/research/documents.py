"""HTML, PDF and plain text, each turned into a Document."""

from __future__ import annotations

import re
import threading
import warnings
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from browseruse.core.errors import ActionError, require
from browseruse.research.download import Download

MOST_PDF_PAGES = 1000
MOST_CHARACTERS = 2_000_000
DEEPEST = 200
LITTLE_TEXT = 250  # characters; a page with scripts and less than this has probably not been rendered yet
ASIDE = re.compile(r" ?⟨(?:https?:|mailto:|image: )[^⟩\n]*⟩")
RULE = "| --- |"  # follows a table's header row
EDGE, END, KEPT_SPACE = "\0\1\2"  # while text is built: a block's edge, the end of a block of blocks, a space in code

_LINES = "address blockquote caption dd dt figcaption h1 h2 h3 h4 h5 h6 hr legend li option p pre summary tr"
_BOXES = "article aside details div dl fieldset figure footer form header main nav ol section table ul"
BLOCKS = {*_LINES.split(), *_BOXES.split()}
UNSEEN = (
    "//head | //script | //style | //template | //noscript | //svg | //body//*[@hidden and @hidden != 'until-found']"
    "| //body//*[contains(translate(@style, ' ', ''), 'display:none')]"
    "| //body//*[contains(translate(@style, ' ', ''), 'visibility:hidden')]"
)
SCRIPTS = "//script[not(contains(@type, 'json'))] | //meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']"
OWN_TEXT = "//body//text()[not(ancestor::a or ancestor::nav or ancestor::header or ancestor::footer)]"
EMPTY_SHELL = "(//main | //tbody | //*[@id='root' or @id='app' or @id='__next'])[not(normalize-space())]"
WAITING = re.compile(r"^\W*(?:loading|please wait|正在加载|加载中).{0,20}$|enable javascript", re.I | re.M)

_pdfium_lock = threading.Lock()  # PDFium is not thread-safe
warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # importing trafilatura sets it off


@dataclass
class Document:
    url: str
    title: str
    text: str  # all of it, with ⟨URL⟩ after each link; the more blank lines, the larger the section that ended
    links: list[tuple[str, str]] = field(default_factory=list)  # label and URL
    main: tuple[int, int] | None = None  # the lines that are content, as against menus and footers
    unrendered: bool = False  # scripts would add to it

    @property
    def plain(self) -> str:
        return ASIDE.sub("", self.text)


def from_download(got: Download) -> Document:
    kind = got.response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if got.body.startswith(b"%PDF-") or kind == "application/pdf":
        return from_pdf(got.url, got.body)
    if not re.fullmatch(r"text/.*|.*(?:json|xml|yaml|javascript)|", kind):
        raise ActionError(f"it is {kind[:60]}, and only HTML, PDF and text can be read")
    if got.response.charset_encoding:
        text = got.body.decode(got.response.encoding or "utf-8", "replace")
    else:
        text = require("trafilatura.utils", "research").decode_file(got.body)
    return from_html(got.url, text) if "html" in kind or not kind else Document(got.url, "", text)


def from_pdf(url: str, data: bytes) -> Document:
    pdfium = require("pypdfium2", "research")
    try:
        with _pdfium_lock, closing(pdfium.PdfDocument(data)) as pdf:
            if len(pdf) > MOST_PDF_PAGES:
                raise ActionError(f"the PDF has {len(pdf)} pages, and the limit is {MOST_PDF_PAGES}")
            text = "\n\n".join(page.get_textpage().get_text_bounded() for page in pdf)
            title = pdf.get_metadata_value("Title")
    except pdfium.PdfiumError as failure:
        raise ActionError(f"the PDF cannot be read: {failure}") from None
    if not text.strip():
        raise ActionError("the PDF has no text; it may be a scan")
    return Document(url, title, re.sub("[\r\x02\ufffe]", "", text))  # the last two stand for a line's closing hyphen


def from_markdown(url: str, title: str, markdown: str) -> Document:
    link = re.compile(r"\[([^\[\]]*)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)(?: \"[^\"]*\")?\)")
    markdown = re.sub(f"!{link.pattern}", "", markdown)
    return Document(url, title, link.sub(r"\1 ⟨\2⟩", markdown), link.findall(markdown))


def from_html(url: str, source: str) -> Document:
    html = require("lxml.html", "research")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    etree = require("lxml.etree", "research")
    tree = etree.fromstring(source.encode(errors="replace"), parser)
    if tree is None:
        return Document(url, "", "")
    title = " ".join((tree.findtext("head/title") or "").split())
    base = _join(url, tree.xpath("string(//base/@href)"))
    scripted = bool(tree.xpath(SCRIPTS))
    for element in tree.xpath(UNSEEN):
        element.drop_tree()
    for element in tree.xpath("/*" * DEEPEST):  # tags that are never closed nest further than Python recurses
        for inner in element.iterdescendants(*BLOCKS, "br", "td"):
            inner.text = f" {inner.text or ''}"
        etree.strip_tags(element, "*")
    document = Document(url, title, "")
    document.text = _tidy(_text_of(tree, base, document.links))
    own = len(" ".join("".join(tree.xpath(OWN_TEXT)).split()))
    waiting = own < 8 * LITTLE_TEXT and bool(tree.xpath(EMPTY_SHELL) or WAITING.search(document.text))
    document.unrendered = scripted and (own < LITTLE_TEXT or waiting)
    if len(source) < MOST_CHARACTERS:
        content = require("trafilatura", "research").extract(tree, fast=True, favor_recall=True)
        document.main = _span_of(content or "", document.plain.split("\n"))
    return document


def _text_of(element: Any, base: str, links: list[tuple[str, str]], exact: bool = False) -> str:
    tag = element.tag
    exact = exact or tag == "pre"

    def words(text: str | None) -> str:
        return (text or "").replace(" ", KEPT_SPACE) if exact else re.sub(r"\s+", " ", text or "")

    inner = [words(element.text)]
    for child in element:
        inner += [_text_of(child, base, links, exact), words(child.tail) or _gap_after(child)]
    text = "".join(inner)
    if tag == "a" and not (href := element.get("href", "#")).startswith("#"):
        if (target := _join(base, href)).startswith(("http:", "https:", "mailto:")):
            links.append((" ".join(element.text_content().split()), target))
            text += f" ⟨{target}⟩"
    elif tag == "img" and (alt := " ".join(element.get("alt", "").split())):
        source = _join(base, element.get("src", ""))
        text = f" ⟨image: {alt} {source if source.startswith('http') else ''}⟩"
    elif tag == "sup" and text[:1].isdigit():
        text = f"^{text}"  # 10^6 is not 106
    elif tag in ("del", "s") and text.strip():
        text = f" ~~{text}~~ "  # as with a former price
    elif tag in ("td", "th"):
        text = (text if element.find(".//table") is not None else re.sub(f"[{EDGE}{END}]+", " ", text)) + " | "
    elif tag == "tr":
        text = f"| {text}" + (EDGE + RULE if len(element) > 1 and element.find("td") is None else "")
    elif tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
        text = f"{'#' * int(tag[1])} {text.strip('¶ ')}"
    elif tag in ("button", "label"):
        text = f" {text} "
    elif tag == "br":
        return EDGE
    return EDGE + text + (END if EDGE in text and tag != "tr" else EDGE) if tag in BLOCKS else text


def _gap_after(element: Any) -> str:
    """Labels in a row, such as tags, are kept apart by a style sheet. Tokens of highlighted code are not."""
    in_a_row = element.tag in ("a", "span") and getattr(element.getnext(), "tag", None) in ("a", "span")
    return " " if in_a_row and not element.xpath("ancestor::pre | ancestor::code | ancestor::dt") else ""


def _tidy(text: str) -> str:
    text = re.sub(r" +", " ", text)
    text = re.sub(f" ?[{EDGE}{END}][{EDGE}{END} ]*", lambda edge: "\n" * min(4, 1 + edge[0].count(END)), text)
    return text.replace(KEPT_SPACE, " ").strip()


def _join(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).replace(" ", "%20")
    except ValueError:
        return ""


def _span_of(content: str, lines: list[str]) -> tuple[int, int] | None:
    """Where trafilatura's content lies among the lines. The lines are kept, for it drops cells, tags and indents."""
    content = re.sub(r"[\W_]+", "", content)
    bare = [re.sub(r"[\W_]+", "", line) for line in lines]
    solid = [number for number, line in enumerate(bare) if len(line) >= 20]
    first = next((number for number in solid if bare[number] in content), None)
    if first is None:
        return None
    last = next(number for number in reversed(solid) if bare[number] in content)
    first = next((number for number in range(first, -1, -1) if lines[number].startswith("# ")), first)
    while first > 0 and bare[first - 1] in content:
        first -= 1
    while last + 1 < len(lines) and bare[last + 1] in content:
        last += 1
    return first, last + 1
