"""A column's `pattern`, for a value that is only part of a text: `{}` is the value, and `*` is any other text."""

from __future__ import annotations

import re
from functools import lru_cache

from browseruse.core.text import whole_value_pattern

SEPARATOR = re.compile(r" ?[\n·•|] ?| [-–—/] |[,;] ")
NUMBER = re.compile(r"\d[\d.,:/-]*\d|\d")


def pattern_for(text: str, value: str, other_values: list[str]) -> str | None:
    """Return the pattern that takes `value` out of `text`, or None if there is none. `other_values` may vary too."""
    words = r"\s+".join(re.escape(word) for word in value.split())
    found = re.search(whole_value_pattern(value), text, re.IGNORECASE) or re.search(words, text, re.IGNORECASE)
    if not found:
        return None
    before = text[: found.start()]
    after = text[found.end() :]
    # Of the text beyond a separator, nothing is taken to be the same in other items.
    start = "".join(f"*{separator}" for separator in SEPARATOR.findall(before))
    near_before = SEPARATOR.split(before)[-1]
    near_after = SEPARATOR.split(after)[0]
    end = "".join(f"{separator}*" for separator in SEPARATOR.findall(after)[:1])
    pattern = start + _generalized(near_before, other_values) + "{}" + _generalized(near_after, other_values) + end
    return pattern if value_in(text, pattern).casefold() == " ".join(found[0].split()).casefold() else None


def value_in(text: str, pattern: str | None) -> str:
    """Return a cell's value on one line. Raise nothing: a text that lacks the value's part gives an empty one."""
    if pattern:
        found = _regex(pattern).fullmatch(text)
        if found:
            text = found[1]
        elif "*" in pattern.partition("{}")[0]:
            text = ""
        elif "*" in pattern:
            text = SEPARATOR.split(text)[0]
    return " ".join(text.split())


def _generalized(text: str, other_values: list[str]) -> str:
    for value in other_values:
        if value.strip():
            text = re.sub(whole_value_pattern(value), "*", text)
    return NUMBER.sub("*", text)


@lru_cache(maxsize=64)
def _regex(pattern: str) -> re.Pattern[str]:
    before, _, after = pattern.partition("{}")
    start = ".*?".join(re.escape(part) for part in before.split("*"))
    end = ".*?".join(re.escape(part) for part in after.split("*"))
    return re.compile(f"{start}(.+?){end}", re.DOTALL)
