"""What the model is shown of a page: the passages that best match a query, within a budget."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import urldefrag

from browseruse.core.errors import ActionError
from browseruse.core.tokens import count_tokens, split_tokens
from browseruse.loop import prompts
from browseruse.research.documents import Document
from browseruse.research.ranking import match_scores

PASSAGE_TOKENS = 120
MAX_TITLE_SHOWN = 200
MAX_LINK_LABEL = 80
LINKS_HEADING_TOKENS = 3
GAP = "\n[…]\n"
SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？；])(?!\n)")
HEADING = re.compile("#{1,6} ")

# What follows a match often holds the answer. A match in a menu seldom does.
PREVIOUS_PASSAGE_WEIGHT = 0.3
NEXT_PASSAGE_WEIGHT = 0.1
MENU_WEIGHT = 0.6


@dataclass
class _Passage:
    position: int
    text: str
    is_content: bool  # as against a menu or a footer
    score: float = 0.0


def show(document: Document, query: str, part: int, budget: int) -> str:
    """Return one part of a page, in about `budget` tokens. Raise ActionError if there is no such part.

    Part 1 has the best passages, part 2 the next best, and so on. Each part is in the page's order.
    """
    query = re.sub(r"https?://[!-~]+", " ", query)
    passages = _passages_of(document, min(PASSAGE_TOKENS, budget // 3))
    _score(passages, query)
    parts = _into_parts(passages, budget - budget // 8)  # the rest is for links
    if not 1 <= part <= len(parts):
        raise ActionError(f"this page has parts 1 to {len(parts)}")

    heading = f"{document.title[:MAX_TITLE_SHOWN]} ({document.url})".strip()
    text = _join(parts[part - 1])
    links = _list_links(document, text, query, budget - count_tokens(text))
    shown = prompts.untrusted("\n".join(each for each in (heading, text, links) if each))
    if len(parts) == 1:
        return shown

    order = "best matches first" if any(passage.score for passage in passages) else "from the top"
    notice = f"part {part} of {len(parts)}, {order}"
    if part < len(parts):
        notice += f"; the same call with part={part + 1} reads on"
    return f"{shown}\n({notice})"


def _passages_of(document: Document, size: int) -> list[_Passage]:
    lines = document.plain.split("\n")
    first, last = document.main or (0, len(lines))
    sections = [(lines[:first], False), (lines[first:last], True), (lines[last:], False)]
    passages: list[_Passage] = []
    for section, is_content in sections:
        for text in _group_sentences(_sentences(section, size), size):
            passages.append(_Passage(len(passages), text, is_content))
    return passages


def _sentences(lines: list[str], size: int) -> list[str]:
    """Return the sentences of the lines. One of more than `size` tokens is cut."""
    sentences: list[str] = []
    for line in lines:
        if line.strip():
            for sentence in SENTENCE_END.split(line + "\n"):
                sentences += split_tokens(sentence, size) if count_tokens(sentence) > size else [sentence]
    return sentences


def _group_sentences(sentences: list[str], size: int) -> list[str]:
    """Return runs of sentences of up to `size` tokens. A heading starts a new one, unless the last has hardly begun."""
    groups: list[str] = []
    used = 0
    for sentence in sentences:
        cost = count_tokens(sentence)
        starts_section = HEADING.match(sentence) and used > size // 4
        if not groups or used + cost > size or starts_section:
            groups.append("")
            used = 0
        groups[-1] += sentence
        used += cost
    return groups


def _score(passages: list[_Passage], query: str) -> None:
    scores = match_scores([passage.text for passage in passages], query)
    content_scores = {each.position: scores[each.position] for each in passages if each.is_content}
    for passage in passages:
        passage.score = scores[passage.position]
        if passage.is_content:
            passage.score += PREVIOUS_PASSAGE_WEIGHT * content_scores.get(passage.position - 1, 0)
            passage.score += NEXT_PASSAGE_WEIGHT * content_scores.get(passage.position + 1, 0)
        else:
            passage.score *= MENU_WEIGHT


def _into_parts(passages: list[_Passage], budget: int) -> list[list[_Passage]]:
    """Menus and footers come in a last part of their own, unless they match the query."""
    ranked = sorted(passages, key=lambda passage: (-passage.score, not passage.is_content))
    wanted = [passage for passage in ranked if passage.score or passage.is_content]
    menus = [passage for passage in ranked if not passage.score and not passage.is_content]
    return _pack(wanted, budget) + _pack(menus, budget)


def _pack(passages: list[_Passage], budget: int) -> list[list[_Passage]]:
    parts: list[list[_Passage]] = []
    used = 0
    for passage in passages:
        cost = count_tokens(passage.text + GAP)
        if not parts or used + cost > budget:
            parts.append([])
            used = 0
        parts[-1].append(passage)
        used += cost
    return parts


def _join(passages: list[_Passage]) -> str:
    """Return the passages in the page's order, with a mark where some are left out."""
    text = ""
    previous = None
    for passage in sorted(passages, key=lambda each: each.position):
        if previous and passage.position != previous.position + 1:
            text += GAP
        text += passage.text
        previous = passage
    return text.strip()


def _list_links(document: Document, shown_text: str, query: str, budget: int) -> str:
    """List the links that match the query, then those in the text shown, then the rest, while there is room."""
    labels: dict[str, str] = {}
    for label, url in document.links:
        target = urldefrag(url).url
        if label and target != document.url:
            labels.setdefault(target, label[:MAX_LINK_LABEL])
    scores = dict(zip(labels, match_scores(list(labels.values()), query), strict=True))
    ranked_urls = sorted(labels, key=lambda url: (-scores[url], labels[url] not in shown_text))

    lines: list[str] = []
    used = LINKS_HEADING_TOKENS
    for url in ranked_urls:
        line = f"- {labels[url]}: {url}"
        used += count_tokens(line) + 1
        if used > budget:
            break
        lines.append(line)
    return "\n".join(["Links:", *lines]) if lines else ""
