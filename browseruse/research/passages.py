"""What the model is shown of a page: the passages that best match a query, within a budget."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from urllib.parse import urldefrag

from browseruse.core.errors import ActionError
from browseruse.core.tokens import count_tokens, split_tokens
from browseruse.loop import prompts
from browseruse.research.documents import Document

PASSAGE_TOKENS = 120
GAP = "\n[…]\n"
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese, Korean
_COMMON = (
    "a an and are as at be by can did do does for from how i in is it of on or that the to was what when which who"
)
COMMON = set(_COMMON.split())


def show(document: Document, query: str, part: int, budget: int) -> str:
    """Part 1 has the best passages, part 2 the next best, and so on. Each part is in the page's order."""
    query = re.sub(r"https?://[!-~]+", " ", query)
    lines = document.plain.split("\n")
    first, last = document.main or (0, len(lines))
    size = min(PASSAGE_TOKENS, budget // 3)
    before, main, after = (_passages(some, size) for some in (lines[:first], lines[first:last], lines[last:]))
    passages = before + main + after
    content = range(len(before), len(before) + len(main))
    scores = _in_context(_scores(passages, query), content)
    ranked = sorted(range(len(passages)), key=lambda n: (-scores[n], n not in content))
    room = budget - budget // 8
    # Menus and footers come in a last part of their own, unless they match the query.
    parts = _pack([n for n in ranked if scores[n] or n in content], passages, room)
    parts += _pack([n for n in ranked if not scores[n] and n not in content], passages, room)
    if not 1 <= part <= len(parts):
        raise ActionError(f"this page has parts 1 to {len(parts)}")
    chosen = sorted(parts[part - 1])
    text = "".join(passages[n] if n - 1 in chosen or n == chosen[0] else GAP + passages[n] for n in chosen).strip()
    links = _links(document, text, query, budget - count_tokens(text))
    shown = prompts.untrusted(
        "\n".join(filter(None, [f"{document.title[:200]} ({document.url})".strip(), text, links]))
    )
    if len(parts) == 1:
        return shown
    order = "best matches first" if any(scores) else "from the top"
    onward = f"; the same call with part={part + 1} reads on" if part < len(parts) else ""
    return f"{shown}\n(part {part} of {len(parts)}, {order}{onward})"


def _passages(lines: list[str], size: int) -> list[str]:
    """Runs of whole sentences. A heading starts a new one."""
    passages: list[str] = []
    used = size
    for line in filter(str.strip, lines):
        for sentence in re.split(r"(?<=[.!?] )|(?<=[。！？；])(?!\n)", line + "\n"):
            cost = count_tokens(sentence)
            for piece in split_tokens(sentence, size) if cost > size else [sentence]:
                cost = count_tokens(piece) if piece is not sentence else cost
                if not passages or used + cost > size or (re.match("#{1,6} ", piece) and used > size // 4):
                    passages.append("")
                    used = 0
                passages[-1] += piece
                used += cost
    return passages


def _terms(text: str) -> list[str]:
    """Word stems, and pairs of characters for the scripts that put no space between words."""
    terms: list[str] = []
    for run, word in re.findall(rf"([{UNSPACED}]+)|([^\W{UNSPACED}]+)", unicodedata.normalize("NFKC", text).casefold()):
        if run:
            terms += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        elif word not in COMMON:
            pieces = word.split("_")
            terms += [re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", each) for each in {word, *pieces} if each]
    return terms


def _scores(passages: list[str], query: str) -> list[float]:
    """BM25, without the term for length: passages are of much the same size."""
    wanted = set(_terms(query))
    counts = [Counter(term for term in _terms(passage) if term in wanted) for passage in passages]
    spread = Counter(term for count in counts for term in count)
    weight = {term: math.log(1 + (len(passages) - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
    return [sum(weight[term] * n / (n + 1.2) for term, n in count.items()) for count in counts]


def _in_context(scores: list[float], content: range) -> list[float]:
    """What follows a match often holds the answer. A match in a menu seldom does."""
    around = [0.0, *(score if n in content else 0.0 for n, score in enumerate(scores)), 0.0]
    return [s + 0.3 * around[n] + 0.1 * around[n + 2] if n in content else 0.6 * s for n, s in enumerate(scores)]


def _pack(order: list[int], passages: list[str], room: int) -> list[list[int]]:
    parts: list[list[int]] = []
    used = 0
    for number in order:
        cost = count_tokens(passages[number] + GAP)
        if not parts or used + cost > room:
            parts.append([])
            used = 0
        parts[-1].append(number)
        used += cost
    return parts


def _links(document: Document, shown: str, query: str, room: int) -> str:
    """The links that match the query, then those in the text shown, then the rest, while there is room."""
    labels: dict[str, str] = {}
    for label, url in document.links:
        if label and (target := urldefrag(url).url) != document.url:
            labels.setdefault(target, label[:80])
    urls = list(labels)
    scores = dict(zip(urls, _scores(list(labels.values()), query), strict=True))
    lines: list[str] = []
    for url in sorted(urls, key=lambda url: (-scores[url], labels[url] not in shown)):
        line = f"- {labels[url]}: {url}"
        room -= count_tokens(line) + 1
        if room < 3:
            break
        lines.append(line)
    return "\n".join(["Links:", *lines]) if lines else ""
