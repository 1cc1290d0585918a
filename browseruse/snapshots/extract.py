"""A whole page as text, and the rows and passages of it that match a query."""

from __future__ import annotations

import re

from browseruse.snapshots.lines import Element, Line, Text, defused
from browseruse.snapshots.page import Snapshot

MOST_MATCHES = 40
LONGEST_PASSAGE = 40  # lines
_TERM = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def fold(text: str) -> str:
    """Text as it is compared: case, spacing and the bars between cells make no difference."""
    return " ".join(text.replace("|", " ").casefold().split())


def page_text(page: Snapshot, *, typed: bool = True) -> str:
    """A line for each passage. Without `typed`, what stands in fields that can be edited is left out."""

    def words(line: Line) -> str:
        editable = isinstance(line, Element) and not {"readonly", "disabled"} & set(line.states)
        return line.label if isinstance(line, Element) and editable and not typed else line.words

    said = ([line for line in passage if not (isinstance(line, Text) and line.remark)] for passage in _passages(page))
    return "\n".join(filter(None, (defused(" ".join(" ".join(map(words, lines)).split())) for lines in said)))


def find(page: Snapshot, query: str) -> tuple[list[list[Line]], int]:
    """The passages that hold the query, or else the most of its words; and how many there are in all."""
    passages = _passages(page)
    texts = [fold(" ".join(map(_searchable, passage))) for passage in passages]
    phrase, terms = fold(query), set(_TERM.findall(fold(query)))
    scores = [len(terms) + 1 if phrase in text else sum(term in text for term in terms) for text in texts]
    best = max(scores, default=0)
    hits = [n for n, score in enumerate(scores) if best and score == best]
    found = []
    for n in hits[:MOST_MATCHES]:
        # A heading or a term says little without what follows it.
        first, brief = passages[n][0], len(texts[n]) < 60 and len(passages[n]) == 1
        following = 3 if isinstance(first, Text) and first.heading else 1 if brief else 0
        more = [m for m in range(n + 1, min(n + 1 + following, len(passages))) if scores[m] != best]
        found.append([line for m in (n, *more) for line in passages[m]])
    return found, len(hits)


def _searchable(line: Line) -> str:
    return " ".join([line.words, *line.options]) if isinstance(line, Element) else line.words


def _passages(page: Snapshot) -> list[list[Line]]:
    """Lines that belong together: those of one row or paragraph, or else those that stand side by side."""
    passages: list[list[Line]] = []
    for line in page.lines:
        last = passages[-1][-1] if passages and len(passages[-1]) < LONGEST_PASSAGE else None
        if last and last.passage == line.passage and (line.passage or _side_by_side(last, line)):
            passages[-1].append(line)
        else:
            passages.append([line])
    return passages


def _side_by_side(one: Line, other: Line) -> bool:
    (_, top, _, height), (_, other_top, _, other_height) = one.box, other.box
    return min(top + height, other_top + other_height) - max(top, other_top) > min(height, other_height) / 2
