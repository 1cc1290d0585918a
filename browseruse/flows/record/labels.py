"""Which words of a label or a task say less than they seem to: a count in a label, and "the first" in a task."""

from __future__ import annotations

import re

from browseruse.core.text import contains_words
from browseruse.flows.locate.controls import NUMBER_IN_LABEL

_NO_POSITION = r"(?! +(?:name|time|day|week|month|quarter|year|login|aid|class|of (?:the|this|last|next) month)s?\b)"
FIRST = re.compile(rf"(?i)\b(?:the|its|their) (?:very )?(?:first|top|topmost)\b{_NO_POSITION}|第一[个条行项封张篇]")
LAST = re.compile(rf"(?i)\b(?:the|its|their) (?:very )?(?:last|bottom)\b{_NO_POSITION}|最后一[个条行项封张篇]")
AT_EITHER_END = re.compile(r"(?i)\bthe (?:latest|newest|oldest|earliest|most recent)\b|最新的")
CURRENCY = r"[$€£¥₹₩₽元円]|\b(?:USD|EUR|GBP|CHF|CNY|JPY|kr|zł)\b"
BEFORE_A_COUNT = re.compile(rf"(?:{CURRENCY}) ?-?$|(?:[^\W\ds]s|(?i:total|count|all|unread)):? $|[(\[（]$")
AFTER_A_COUNT = re.compile(rf" ?(?:{CURRENCY})| [a-z]+s\b| (?:new|unread|more|selected|open|closed)\b| ?[个条件项]")


def positions_named(task: str) -> list[str]:
    """Return those of "first" and "last" by which the task may pick an item of a list."""
    either = AT_EITHER_END.search(task)
    return [word for word, pattern in (("first", FIRST), ("last", LAST)) if either or pattern.search(task)]


def has_only_counts(label: str, badges: list[str], task: str) -> bool:
    """Return whether the label has words and numbers, and each number is a count or total that the task did not give.

    A number after a singular noun is a name, as in "Room 12", unless the page draws it as a badge.
    """
    numbers = list(NUMBER_IN_LABEL.finditer(label))
    if not numbers or not re.search(r"[^\W\d]{2}", label):
        return False
    for number in numbers:
        before = label[: number.start()]
        after = label[number.end() :]
        is_one_thing = number[0] == "1" and re.match(r" [a-z]+", after)
        is_count = number[0] in badges or is_one_thing or BEFORE_A_COUNT.search(before) or AFTER_A_COUNT.match(after)
        whole_part = re.sub(r"[.,]00$", "", number[0])
        is_year = re.fullmatch(r"(?:19|20)\d\d", number[0])
        if not is_count or is_year or contains_words(task, whole_part):
            return False
    return True
