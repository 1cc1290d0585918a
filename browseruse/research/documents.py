"""HTML, PDF, Markdown and plain text, each turned into a Document."""

from __future__ import annotations

import re
import warnings
from dataclasses import dataclass, field
from typing import Any

from browseruse.core.errors import ActionError, require
from browseruse.core.pdf import read_pdf
from browseruse.research import html_text
from browseruse.research.download import Download

MAX_CHARACTERS = 2_000_000
LITTLE_TEXT = 250  # characters; a page with scripts and less than this has probably not been rendered yet
SHORT_PAGE = 2000  # characters; with more than this, a sign that the page is loading is not believed
MIN_TELLING_LINE = 20  # characters; a shorter line may occur in the main content by chance

TEXT_TYPE = re.compile(r"text/.*|.*(?:json|xml|yaml|javascript)")
LINK_OR_IMAGE_NOTE = re.compile(r" ?⟨(?:https?:|mailto:|image: )[^⟩\n]*⟩")
MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)(?: \"[^\"]*\")?\)")
MARKDOWN_IMAGE = re.compile(f"!{MARKDOWN_LINK.pattern}")
LOADING_WORDS = re.compile(r"(?im)^\W*(?:loading|please wait|正在加载|加载中).{0,20}$|enable javascript")

# XPath expressions
SCRIPTS = "//script[not(contains(@type, 'json'))] | //meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh']"
OWN_TEXT = "/html/body/descendant::text()[not(ancestor::a or ancestor::nav or ancestor::header or ancestor::footer)]"
EMPTY_CONTAINER = "(//main | //tbody | //*[@id='root' or @id='app' or @id='__next'])[not(normalize-space())]"
PASSWORD_FIELDS = "//input[translate(@type, 'PASWORD', 'pasword') = 'password']"

warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # importing trafilatura sets it off


@dataclass
class Document:
    """The text of a page or a PDF."""

    url: str
    title: str
    text: str  # all of it, with ⟨URL⟩ after each link; the more blank lines, the larger the section that ended
    links: list[tuple[str, str]] = field(default_factory=list)  # label and URL
    main: tuple[int, int] | None = None  # the lines that are content, as against menus and footers
    unrendered: bool = False  # scripts would add to it
    scripted: bool = False  # it has scripts, which may or may not add to it
    login_form: bool = False  # it has one password field, and little else

    @property
    def plain(self) -> str:
        """The text without the addresses of links and images."""
        return LINK_OR_IMAGE_NOTE.sub("", self.text)


def from_download(download: Download) -> Document:
    """Return the document that was downloaded. Raise ActionError if it is not HTML, PDF or text."""
    content_type = download.response.headers.get("content-type", "")
    media_type = content_type.partition(";")[0].strip().lower()
    if download.body.startswith(b"%PDF-") or media_type == "application/pdf":
        return from_pdf(download.url, download.body)
    if media_type and not TEXT_TYPE.fullmatch(media_type):
        raise ActionError(f"it is {media_type[:60]}, and only HTML, PDF and text can be read")

    _, text = require("w3lib.encoding", "research").html_to_unicode(content_type, download.body, url=download.url)
    if "html" in media_type or not media_type:
        return from_html(download.url, text)
    return Document(download.url, "", text)


def from_pdf(url: str, data: bytes) -> Document:
    """Return the text of a PDF. Raise ActionError if it is broken, too long or has no text."""
    title, text = read_pdf(data)
    return Document(url, title, text)


def from_markdown(url: str, title: str, markdown: str) -> Document:
    """Return the document for a page that a reader service has turned into Markdown."""
    markdown = MARKDOWN_IMAGE.sub("", markdown)
    text = MARKDOWN_LINK.sub(r"\1 ⟨\2⟩", markdown)
    return Document(url, title, text, MARKDOWN_LINK.findall(markdown))


def from_html(url: str, source: str) -> Document:
    """Return the visible text of an HTML page."""
    tree = html_text.parse(source)
    title = " ".join(tree.xpath("string((//title[not(ancestor::svg)])[1])").split())
    base_url = html_text.absolute_url(url, tree.xpath("string(//base/@href)"))
    scripted = bool(tree.xpath(SCRIPTS))

    html_text.remove_invisible(tree)
    text, links = html_text.text_and_links(tree, base_url)
    document = Document(url, title, text, links, scripted=scripted)

    own_text = " ".join("".join(tree.xpath(OWN_TEXT)).split())
    is_short = len(own_text) < SHORT_PAGE
    is_loading = is_short and bool(tree.xpath(EMPTY_CONTAINER) or LOADING_WORDS.search(text))
    document.unrendered = scripted and (len(own_text) < LITTLE_TEXT or is_loading)
    document.login_form = is_short and len(tree.xpath(PASSWORD_FIELDS)) == 1
    if len(source) < MAX_CHARACTERS:
        document.main = _main_lines(tree, document.plain.split("\n"))
    return document


def _main_lines(tree: Any, lines: list[str]) -> tuple[int, int] | None:
    """Return the range of lines that trafilatura takes for the main content.

    Its own text is not used, because it drops table cells, tags and indents.
    """
    extracted = require("trafilatura", "research").extract(tree, fast=True, favor_recall=True)
    content = _letters_and_digits(extracted or "")
    bare_lines = [_letters_and_digits(line) for line in lines]

    def is_content(number: int) -> bool:
        return bare_lines[number] in content

    telling = [number for number, line in enumerate(bare_lines) if len(line) >= MIN_TELLING_LINE]
    first = next(filter(is_content, telling), None)
    if first is None:
        return None
    last = next(filter(is_content, reversed(telling)))

    for number in range(first, -1, -1):  # the content starts at its top heading
        if lines[number].startswith("# "):
            first = number
            break
    while first > 0 and is_content(first - 1):
        first -= 1
    while last + 1 < len(lines) and is_content(last + 1):
        last += 1
    return first, last + 1


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
