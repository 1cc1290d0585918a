"""An answer, and the checks that its citations are real."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import asdict, dataclass, field
from urllib.parse import quote as escape_url

from browseruse.core.messages import Json
from browseruse.core.result import Result
from browseruse.guards.hosts import SeenUrls, complete_url, urls_in

SHORTEST_QUOTE = 4
CODE = r"```.*?```|`[^`\n]*`"
MARKER = re.compile(rf"{CODE}|[\[【]\^?(\d{{1,3}}(?:\s*[,，、–-]\s*\d{{1,3}})*)[\]】]", re.DOTALL)
TYPOGRAPHY = str.maketrans("‘’“”«»‐–—−|", '\'\'""""---- ', "`*¶\u00ad\u200b\ufeff")


@dataclass
class Citation:
    url: str
    quote: str
    verified: bool = False  # the quote occurs in the text that was read from the URL
    problem: str = ""  # why it is not verified


@dataclass
class Answer(Result):
    """`[n]` in the answer stands for `citations[n - 1]`."""

    citations: list[Citation] = field(default_factory=list)

    def markdown(self) -> str:
        """The answer and its numbered sources. Whatever is not verified is marked."""
        sources = [
            f"{number}. <{escape_url(each.url, safe='%/:?#[]@!$&()*+,;=~')}> “{_literal(each.quote)}”"
            + ("" if each.verified else f" **(unverified: {each.problem})**")
            for number, each in enumerate(self.citations, 1)
        ]
        warning = f"**Unverified:** {self.reason}." if self.answer and self.status != "done" else ""
        listed = "\n".join(["Sources:\n", *sources]) if sources else ""
        return "\n\n".join(filter(None, [self.answer, listed, warning]))

    def to_json(self) -> Json:
        return super().to_json() | {"citations": [asdict(each) for each in self.citations]}


class Sources:
    """The text that was read, by URL."""

    def __init__(self) -> None:
        self._read: list[tuple[SeenUrls, str]] = []

    def __bool__(self) -> bool:
        return bool(self._read)

    def add(self, text: str, *urls: str) -> None:
        """`urls` are the names of one page, such as those before and after a redirect."""
        text, names = _fold(text), SeenUrls()
        if not any(text == known and all(url in its for url in urls) for its, known in self._read):
            names.add(*urls)
            self._read.append((names, text))

    def cite(self, url: str, quote: str) -> Citation:
        url = complete_url(url)
        texts = [text for names, text in self._read if url in names]
        wanted = _fold(quote).strip("\"'.,;:。")
        if not texts:
            problem = "this URL was not fetched"
        elif len(wanted) < SHORTEST_QUOTE:
            problem = "the quote is too short to show anything"
        elif not any(_occurs(wanted, text) for text in texts):
            problem = "the quote is not in the text of this URL"
        else:
            problem = ""
        return Citation(url, quote, not problem, problem)


def faults_of(text: str, citations: list[Citation], seen: SeenUrls) -> list[str]:
    faults = [f"[{number}]: {each.problem}" for number, each in enumerate(citations, 1) if not each.verified]
    marked = {int(number) for marker in MARKER.findall(text) for number in re.findall(r"\d+", marker)}
    faults += [f"[{number}] has no source" for number in sorted(marked) if not 1 <= number <= len(citations)]
    for mention in re.findall(r"https?://[!#-;=?-Z^-~]+", re.sub(CODE, "", text, flags=re.DOTALL)):
        if not any(url in seen for url in urls_in(mention) + urls_in(mention.rstrip("*_.,"))):
            faults.append(f"{mention.rstrip('.,;:)')} came from no search or page")
    return faults


def _fold(text: str) -> str:
    """Even out what copying changes: case, typography, emphasis, and every space but those between words."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(TYPOGRAPHY)
    text = " ".join(re.sub(r"(?m)^#{1,6} |~~", "", text).split())
    return re.sub(r"(?<![a-z0-9])(?<!\d[.,]) | (?![a-z0-9])|(?<=[.,]) (?!\d)", "", text)


def _occurs(wanted: str, text: str) -> bool:
    """Not as a piece of a longer word or number: "weighs 48" is not in "weighs 480", nor in "weighs 48.5"."""
    start = r"(?<![a-z0-9])" if re.match("[a-z0-9]", wanted) else ""
    end = r"(?![a-z0-9])" if re.match("[a-z0-9]", wanted[-1]) else ""
    start += r"(?<!\d[.,])" if wanted[0].isdigit() else ""
    end += r"(?![.,]\d)" if wanted[-1].isdigit() else ""
    return bool(re.search(start + re.escape(wanted) + end, text))


def _literal(text: str) -> str:
    """A page's words stay words in Markdown."""
    return re.sub(r"[\\`*\[\]<]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
