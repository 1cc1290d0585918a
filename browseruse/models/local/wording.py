"""The words of a task: which of them count, which can be typed, and where a page echoes them. English only."""

from __future__ import annotations

import re
from collections import Counter

LONGEST_SPAN = 6  # words; longer text must be in quotes
_FILLER = """a an and are as at be by do does for from i in into is it me my of on or please that the then this to use
    using was what when where which who how with you your click press enter type select choose go open find show
    box button field link"""
FILLER = set(_FILLER.split())
_SYNONYMS = {"login": r"(log|sign)(ged|ed)?[ -]?(in|on)(to)?", "logout": r"(log|sign)(ged|ed)?[ -]?(out|off)"}
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'(.+?)\'(?!\w)')


def words(text: str) -> set[str]:
    text = text.lower()
    for word, spellings in _SYNONYMS.items():
        text = re.sub(rf"\b{spellings}\b", word, text)
    found = re.findall(r"[^\W_]+", text)
    return {re.sub(r"(?<=\w[^su])s$", "", word) for word in found if word not in FILLER}


def is_question(task: str) -> bool:
    return bool(re.search(r"(?i)\?|^(what|when|where|which|who|how|tell me)\b", _QUOTATION.sub("", task)))


def quotations(task: str) -> list[str]:
    return ["".join(groups) for groups in _QUOTATION.findall(task)]


def spans(task: str) -> list[str]:
    """What may be typed: each quotation in the task, and each short run of its other words."""
    found = quotations(task)
    for clause in re.split(r"[,;:.!?](?:\s|$)|[()]", _QUOTATION.sub("(", task)):
        tokens = clause.split()
        for start, first in enumerate(tokens):
            for end, last in enumerate(tokens[start : start + LONGEST_SPAN], start + 1):
                if all(words(edge) or edge.istitle() for edge in (first, last)):
                    found.append(" ".join(tokens[start:end]))
    return list(dict.fromkeys(found))


def follows(task: str, label: str, text: str) -> bool:
    """Whether the task gives `text` right after a word of `label`, as in `the city is Leeds`."""
    before = re.findall(rf"(\w+)[:=]?(?: (?:is|to|as|of|for|=))? [\"“']?{re.escape(text)}(?!\w)", task)
    return bool(words(" ".join(before)) & words(label))


def opens_with(text: str, label: str) -> bool:
    """Whether `text` starts with a word of `label`, and so names the field and is not its value."""
    first = text.split()[0]
    return first.isalpha() and bool(words(first) & words(label))


def best_sentence(lines: list[str], wanted: set[str]) -> str:
    """The one with the most of the wanted words, where a rare word counts for more. Empty if none has any."""
    sentences = [sentence for line in lines for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", line)]
    counts = Counter(word for sentence in sentences for word in words(sentence) & wanted)
    best = max(sentences, key=lambda each: sum(1 + 1 / counts[word] for word in words(each) & wanted), default="")
    return best[:300] if counts else ""
