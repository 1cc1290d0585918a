"""Putting a page's text into our own lines, so that it cannot pass for a part of them."""

from __future__ import annotations

import json
import re

FORGED_NUMBER = re.compile(r"^(\W{0,4}?)\[\s*(\d+)\s*\]|()\[\s*(\d+)\s*\](?=\s*<)")
UNUSUAL_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


def defused(text: str) -> str:
    """Return page text with anything that looks like an element's number, such as `[3]`, changed to `(3)`."""
    if "[" not in text:
        return text
    return FORGED_NUMBER.sub(_in_parentheses, text)


def quoted(text: str) -> str:
    """Return page text in double quotes, on one line."""
    in_quotes = json.dumps(text, ensure_ascii=False)
    return UNUSUAL_LINE_BREAK.sub(" ", defused(in_quotes))


def _in_parentheses(match: re.Match[str]) -> str:
    lead = match[1] or ""
    number = match[2] or match[4]
    return f"{lead}({number})"
