"""A whole page as text, and the passages of it that match a query. A passage is a row or a paragraph."""

from __future__ import annotations

import re

from browseruse.core.quoting import defused
from browseruse.core.text import normalize
from browseruse.snapshots.lines import Element, Line, Text
from browseruse.snapshots.page import Snapshot

MAX_MATCHES = 40
MAX_PASSAGE_LINES = 40
SHORT_PASSAGE_LENGTH = 60  # characters
PASSAGES_AFTER_HEADING = 3
# A word. Chinese and Japanese have no spaces, so there it is two characters.
SEARCH_TERM = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def _searchable_form(text: str) -> str:
    """Return text as `find` compares it: normalized, and without the bars between table cells."""
    return normalize(text.replace("|", " "))


def page_text(page: Snapshot, *, typed: bool = True) -> str:
    """Return the page's text, with one line for each passage. Without `typed`, editable fields' values are left out."""
    text_lines = []
    for passage in _passages(page):
        words = " ".join([_words_of(line, typed) for line in passage])
        text = " ".join(words.split())
        if text:
            text_lines.append(defused(text))
    return "\n".join(text_lines)


def find(page: Snapshot, query: str) -> tuple[list[list[Line]], int]:
    """Return the first passages that match the query best, and the number of all that match as well as they do.

    A passage with the whole query matches best. Failing that, the passages with most of its words are returned.
    """
    passages = _passages(page)
    texts = [_searchable_text(passage) for passage in passages]
    phrase = _searchable_form(query)
    terms = set(SEARCH_TERM.findall(phrase))
    scores = [_score(text, phrase, terms) for text in texts]
    best_score = max(scores, default=0)
    if best_score == 0:
        return [], 0
    matches = [position for position, score in enumerate(scores) if score == best_score]
    found = []
    for position in matches[:MAX_MATCHES]:
        lines = list(passages[position])
        context_end = position + 1 + _context_length(passages[position], texts[position])
        for following in range(position + 1, min(context_end, len(passages))):
            if scores[following] != best_score:  # otherwise it is a match of its own
                lines.extend(passages[following])
        found.append(lines)
    return found, len(matches)


def _words_of(line: Line, typed: bool) -> str:
    if isinstance(line, Text):
        return "" if line.remark else line.words
    if typed or "readonly" in line.states or "disabled" in line.states:
        return line.words
    return line.label


def _searchable_text(passage: list[Line]) -> str:
    parts = []
    for line in passage:
        parts.append(line.words)
        if isinstance(line, Element):
            parts.extend(line.options)
    return _searchable_form(" ".join(parts))


def _score(text: str, phrase: str, terms: set[str]) -> int:
    if phrase in text:
        return len(terms) + 1
    return sum(term in text for term in terms)


def _context_length(passage: list[Line], text: str) -> int:
    """Return how many following passages to show too. A heading or a term says little without what follows it."""
    first_line = passage[0]
    if isinstance(first_line, Text) and first_line.heading:
        return PASSAGES_AFTER_HEADING
    if len(passage) == 1 and len(text) < SHORT_PASSAGE_LENGTH:
        return 1
    return 0


def _passages(page: Snapshot) -> list[list[Line]]:
    passages: list[list[Line]] = []
    for line in page.lines:
        if passages and _continues(passages[-1], line):
            passages[-1].append(line)
        else:
            passages.append([line])
    return passages


def _continues(passage: list[Line], line: Line) -> bool:
    """Return whether a line is of the same row or paragraph as the passage, or else stands beside its last line."""
    previous = passage[-1]
    if len(passage) >= MAX_PASSAGE_LINES or previous.passage != line.passage:
        return False
    return line.passage != 0 or _side_by_side(previous, line)


def _side_by_side(one: Line, other: Line) -> bool:
    _, top, _, height = one.box
    _, other_top, _, other_height = other.box
    shared_height = min(top + height, other_top + other_height) - max(top, other_top)
    return shared_height > min(height, other_height) / 2
