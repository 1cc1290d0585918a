"""Counting tokens without a tokenizer. The estimate errs on the high side."""

from __future__ import annotations

import re

# Each match counts as one token.
TOKEN = re.compile(
    r"[A-Z]?[a-z]{1,6}"  # part of a word
    r"|[A-Z]{1,2}"
    r"|[0-9]{1,3}"
    r"|[!-/:-@\[-`{-~]{1,2}"  # ASCII punctuation
    r"|[\u0400-\u04ff]{1,2}"  # Cyrillic
    r"| (?=[0-9])"  # a space joins the word after it, but not a number
    r"|[^ ]"
)
# Symbols, rare Chinese characters and emoji take more than one token, so they are counted a second time.
COSTLY_CHARACTER = re.compile(r"[\u2190-\u2bff\u3400-\u4dff\U00010000-\U0010ffff]")


def count_tokens(text: str) -> int:
    """Return an estimate of the number of tokens in `text`."""
    count = len(TOKEN.findall(text))
    if not text.isascii():
        count += len(COSTLY_CHARACTER.findall(text))
    return count


def split_tokens(text: str, budget: int) -> list[str]:
    """Cut text into parts of at most `budget` tokens, between lines where possible."""
    parts: list[str] = []
    current: list[str] = []
    used = 0
    for line in text.splitlines(keepends=True):
        for piece in _pieces_of(line, budget):
            cost = count_tokens(piece)
            if current and used + cost > budget:
                parts.append("".join(current))
                current = []
                used = 0
            current.append(piece)
            used += cost
    parts.append("".join(current))
    return parts


def _pieces_of(line: str, budget: int) -> list[str]:
    """Cut a line that is over the budget into pieces that fit, even at two tokens a character."""
    if count_tokens(line) <= budget:
        return [line]
    length = max(1, budget // 2)
    return [line[start : start + length] for start in range(0, len(line), length)]
