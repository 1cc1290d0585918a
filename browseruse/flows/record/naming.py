"""Deciding which variable a field stands for, by what the field and the variable are called."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browseruse.core.text import contains_words, normalize
from browseruse.flows.variables import pieces

NAMED_BY_MODEL = 4
SAME_NAME = 3
HOLDS_NAME = 2  # the least by which a field that the run never touched is taken for a variable's
SHARES_A_WORD = 1
FILLER_WORDS = frozenset(["is", "has", "wants", "want", "the", "a", "an", "of", "to", "for", "in", "on"])


@dataclass
class FieldClues:
    """What a control is called, and what it offers."""

    label: str = ""
    names: list[str] = field(default_factory=list)  # its name attribute, legend, column and the like
    placeholder: str = ""
    options: list[str] = field(default_factory=list)
    is_radio: bool = False

    @property
    def texts(self) -> list[str]:
        """Everything that names it."""
        return [text for text in (self.label, *self.names) if text]


def words_of(text: str) -> list[str]:
    """Return the words of a label or of a name in code, such as `startDate`, without a plural's s."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", text)
    words = re.findall(r"[^\W_]+", normalize(spaced))
    return [word.removesuffix("s") or word for word in words if word not in FILLER_WORDS] or words


def name_score(variable: str, clues: FieldClues, task: str = "") -> int:
    """Return how clearly the field is called like the variable, from 0 to SAME_NAME."""
    own = set(words_of(variable))
    best = 0
    for text in clues.texts:
        words = set(words_of(text))
        if own == words:
            return SAME_NAME
        is_in_unspaced_text = not variable.isascii() and contains_words(text, variable)
        if own <= words or is_in_unspaced_text or _task_calls_it(task, variable, words):
            best = HOLDS_NAME
        elif any(len(word) > 2 for word in own & words):
            best = max(best, SHARES_A_WORD)
    return best


def _task_calls_it(task: str, variable: str, words: set[str]) -> bool:
    """Whether just these words come before the variable in the task, as in "Newsletter: {{flag}}"."""
    for plain, name in pieces(task):
        clause = re.split(r"[,;.!?\n，；。]", plain)[-1]
        if name == variable and words and set(words_of(clause)[-len(words) :]) == words:
            return True
    return False
