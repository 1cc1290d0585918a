"""An answer, and the checks that its citations are real."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import asdict, dataclass, field
from urllib.parse import quote as escape_url

from browseruse.core.messages import Json
from browseruse.core.result import Result
from browseruse.guards.hosts import SeenUrls, complete_url, urls_in

MIN_QUOTE_LENGTH = 4
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
MARKER = re.compile(r"[\[【]\^?(\d{1,3}(?:\s*[,，、–-]\s*\d{1,3})*)[\]】]")  # such as [1], [1, 2] or 【3】
URL_IN_MARKDOWN = re.compile(r"https?://[!#-;=?-Z^-~]+")
URL_PUNCTUATION = "%/:?#[]@!$&()*+,;=~"
MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<]|(?<![^\W_])_|_(?![^\W_])")  # an underscore within a word is harmless

PLAIN_TYPOGRAPHY = str.maketrans("‘’“”«»‐–—−|", '\'\'""""---- ', "`*¶\u00ad\u200b\ufeff")
HEADING_OR_STRIKE_MARK = re.compile(r"(?m)^#{1,6} |~~")
# Any space but one between two words, or one that keeps "1927, 3" from reading as a number.
OPTIONAL_SPACE = re.compile(r"(?<![a-z0-9])(?<!\d[.,]) | (?![a-z0-9])|(?<=[.,]) (?!\d)")


@dataclass
class Citation:
    """A source of an answer, and the passage that is quoted from it."""

    url: str
    quote: str
    verified: bool = False  # the quote occurs in the text that was read from the URL
    problem: str = ""  # why it is not verified


@dataclass
class Answer(Result):
    """The result of a question. `[n]` in the answer stands for `citations[n - 1]`."""

    citations: list[Citation] = field(default_factory=list)

    def markdown(self) -> str:
        """Return the answer and its numbered sources. Whatever is not verified is marked."""
        paragraphs = [self.answer] if self.answer else []
        if self.citations:
            sources = [_source_line(number, each) for number, each in enumerate(self.citations, 1)]
            paragraphs += ["Sources:", "\n".join(sources)]
        if self.answer and self.status != "done":
            paragraphs.append(f"**Unverified:** {self.reason}.")
        return "\n\n".join(paragraphs)

    def to_json(self) -> Json:
        """Return the result as `--json` prints it, with its citations."""
        return super().to_json() | {"citations": [asdict(each) for each in self.citations]}


@dataclass
class _Source:
    urls: SeenUrls
    text: str  # as `quote_key` gives it


class Sources:
    """The text that was read, by URL. It is false while nothing has been read."""

    def __init__(self) -> None:
        self._sources: list[_Source] = []

    def __bool__(self) -> bool:
        return bool(self._sources)

    def add(self, text: str, *urls: str) -> None:
        """Keep the text of a page. `urls` are its addresses, such as those before and after a redirect."""
        text = quote_key(text)
        for source in self._sources:
            if source.text == text and all(url in source.urls for url in urls):
                return
        addresses = SeenUrls()
        addresses.add(*urls)
        self._sources.append(_Source(addresses, text))

    def cite(self, url: str, quote: str) -> Citation:
        """Return a citation, which is verified if the quote occurs in what was read from the URL."""
        url = complete_url(url)
        texts = [source.text for source in self._sources if url in source.urls]
        wanted = quote_key(quote).strip("\"'.,;:。")
        if not texts:
            return Citation(url, quote, problem="this URL was not fetched")
        if len(wanted) < MIN_QUOTE_LENGTH:
            return Citation(url, quote, problem="the quote is too short to show anything")
        if not any(_occurs_whole(wanted, text) for text in texts):
            return Citation(url, quote, problem="the quote is not in the text of this URL")
        return Citation(url, quote, verified=True)


def faults_of(text: str, citations: list[Citation], seen: SeenUrls) -> list[str]:
    """Return what is wrong with an answer: unverified citations, markers with no source, and invented URLs."""
    faults = [f"[{number}]: {each.problem}" for number, each in enumerate(citations, 1) if not each.verified]
    prose = CODE.sub(" ", text)

    marked_numbers: set[int] = set()
    for marker in MARKER.findall(prose):
        marked_numbers.update(map(int, re.findall(r"\d+", marker)))
    for number in sorted(marked_numbers):
        if not 1 <= number <= len(citations):
            faults.append(f"[{number}] has no source")

    for mention in URL_IN_MARKDOWN.findall(prose):
        readings = urls_in(mention) + urls_in(mention.rstrip("*_.,"))
        if not any(url in seen for url in readings):
            faults.append(f"{mention.rstrip('.,;:)')} came from no search or page")
    return faults


def quote_key(text: str) -> str:
    """Return `text` without what copying changes: case, typography, emphasis, and spaces other than between words."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(PLAIN_TYPOGRAPHY)
    text = HEADING_OR_STRIKE_MARK.sub("", text)
    text = " ".join(text.split())
    return OPTIONAL_SPACE.sub("", text)


def _occurs_whole(quote: str, text: str) -> bool:
    """A piece of a longer word or number does not count: "weighs 48" is not in "weighs 480" or "weighs 48.5"."""
    pattern = re.escape(quote)
    if re.match("[a-z0-9]", quote[0]):
        pattern = r"(?<![a-z0-9])" + pattern
    if quote[0].isdigit():
        pattern = r"(?<!\d[.,])" + pattern
    if re.match("[a-z0-9]", quote[-1]):
        pattern += r"(?![a-z0-9])"
    if quote[-1].isdigit():
        pattern += r"(?![.,]\d)"
    return re.search(pattern, text) is not None


def _source_line(number: int, citation: Citation) -> str:
    """The URL and the quote come from a page, so they are escaped to stay text in Markdown."""
    url = escape_url(citation.url, safe=URL_PUNCTUATION)
    quote = MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(citation.quote.split()))
    line = f"{number}. <{url}> “{quote}”"
    if not citation.verified:
        line += f" **(unverified: {citation.problem})**"
    return line
