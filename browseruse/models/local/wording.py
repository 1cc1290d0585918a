"""The words of a task: which of them matter, which can be typed, and where a page repeats them. English only."""

from __future__ import annotations

import re
from collections import Counter

MAX_PHRASE_WORDS = 6  # longer text must be in quotes
MAX_SENTENCE_CHARS = 300

_STOP_WORD_TEXT = """a an and are as at be by do does for from i in into is it me my of on or please that the then this
    to use using was what when where which who how with you your click press enter type select choose go open find show
    box button field link"""
_STOP_WORDS = set(_STOP_WORD_TEXT.split())
_SPELLINGS = {"login": r"(log|sign)(ged|ed)?[ -]?(in|on)(to)?", "logout": r"(log|sign)(ged|ed)?[ -]?(out|off)"}
_PLURAL_ENDING = re.compile(r"(?<=\w[^su])s$")
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'(.+?)\'(?!\w)')
_QUESTION = re.compile(r"\?|^(what|when|where|which|who|how|tell me)\b", re.IGNORECASE)
_END_OF_CLAUSE = re.compile(r"[,;:.!?](?:\s|$)|[()]")
_END_OF_SENTENCE = re.compile(r"(?<=[.!?]) (?=[A-Z])")


def keywords(text: str) -> set[str]:
    """Return the words of a text in lower case and in the singular, without words such as "the" and "click"."""
    text = text.lower()
    for word, spellings in _SPELLINGS.items():
        text = re.sub(rf"\b{spellings}\b", word, text)
    words = re.findall(r"[^\W_]+", text)
    return {_PLURAL_ENDING.sub("", word) for word in words if word not in _STOP_WORDS}


def is_question(task: str) -> bool:
    """Return whether the task asks something. What it quotes does not count."""
    return bool(_QUESTION.search(_QUOTATION.sub("", task)))


def quotations(task: str) -> list[str]:
    """Return the texts that the task puts in quotes."""
    return ["".join(groups) for groups in _QUOTATION.findall(task)]


def phrases(task: str) -> list[str]:
    """Return all that may be typed: each quotation in the task, and each short run of its other words."""
    found = quotations(task)
    unquoted = _QUOTATION.sub("(", task)  # a quotation ends a clause, as a bracket does
    for clause in _END_OF_CLAUSE.split(unquoted):
        words = clause.split()
        for start in range(len(words)):
            last_end = min(start + MAX_PHRASE_WORDS, len(words))
            for end in range(start + 1, last_end + 1):
                if _can_border_a_phrase(words[start]) and _can_border_a_phrase(words[end - 1]):
                    found.append(" ".join(words[start:end]))
    return list(dict.fromkeys(found))


def follows_label(task: str, label: str, text: str) -> bool:
    """Return whether the task gives `text` right after a word of `label`, as in `the city is Leeds`."""
    words_before = re.findall(rf"(\w+)[:=]?(?: (?:is|to|as|of|for|=))? [\"“']?{re.escape(text)}(?!\w)", task)
    return bool(keywords(" ".join(words_before)) & keywords(label))


def starts_with_label(text: str, label: str) -> bool:
    """Return whether `text` starts with a word of `label`, and so names the field and is not its value."""
    first_word = text.split()[0]
    return first_word.isalpha() and bool(keywords(first_word) & keywords(label))


def best_sentence(lines: list[str], wanted: set[str]) -> str:
    """Return the sentence with the most wanted words, where a rare word counts for more. It is "" if none has any."""
    sentences = []
    for line in lines:
        sentences += _END_OF_SENTENCE.split(line)
    sentences_with_word: Counter[str] = Counter()
    for sentence in sentences:
        sentences_with_word.update(keywords(sentence) & wanted)
    if not sentences_with_word:
        return ""

    def score(sentence: str) -> float:
        return sum(1 + 1 / sentences_with_word[word] for word in keywords(sentence) & wanted)

    return max(sentences, key=score)[:MAX_SENTENCE_CHARS]


def _can_border_a_phrase(word: str) -> bool:
    return bool(keywords(word)) or word.istitle()
