"""Token counts without a tokenizer: an estimate that errs on the high side."""

from __future__ import annotations

import re

_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|[\u0400-\u04ff]{1,2}| (?=[0-9])|[^ ]")
_RARE = re.compile(r"[\u2190-\u2bff\u3400-\u4dff\U00010000-\U0010ffff]")  # symbols and emoji take several each


def count_tokens(text: str) -> int:
    return len(_PIECE.findall(text)) + (0 if text.isascii() else len(_RARE.findall(text)))


def split_tokens(text: str, budget: int) -> list[str]:
    """Cut text into parts of at most `budget` tokens, between lines where it can."""
    parts: list[str] = []
    lines: list[str] = []
    used = 0
    for line in text.splitlines(keepends=True):
        width = len(line) if count_tokens(line) <= budget else max(1, budget // 2)
        for start in range(0, len(line), width):
            piece = line[start : start + width]
            cost = count_tokens(piece)
            if lines and used + cost > budget:
                parts.append("".join(lines))
                lines, used = [], 0
            lines.append(piece)
            used += cost
    return [*parts, "".join(lines)]
