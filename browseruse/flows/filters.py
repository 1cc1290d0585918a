"""What may follow a name in a placeholder, as in `{{day|+1 month|%d.%m.%Y}}`, and how cells spell yes and lists.

The grammar is narrow on purpose. Anything else between braces, such as a template that a flow types, stays text.
"""

from __future__ import annotations

import calendar
import re
from datetime import date, timedelta
from decimal import Decimal

from browseruse.core.errors import SetupError
from browseruse.core.text import normalize
from browseruse.core.values import parse_date, parse_number

YES_WORDS = ("yes", "true", "1", "是")
NO_WORDS = ("no", "false", "0", "否")
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
DAYS_IN = {"day": 1, "week": 7}

MOVE = r"[+-]\d{1,4} (?:day|week|month|quarter|year)s?"
EDGE = r"(?:start|end) of (?:week|month|quarter|year)"
DATE_FORMAT = r"%[^{}|\n]+"
NUMBER_FORMAT = r"(?:#[.,' ]##)?0(?:[.,]0+)?"
YES_NO_FORMAT = r"\w+/\w+"
FILTER = rf"\| *(?:{MOVE}|{EDGE}|{DATE_FORMAT}|{NUMBER_FORMAT}|{YES_NO_FORMAT}) *"
DATE_CODES = ("%Y", "%y", "%m", "%-m", "%B", "%b", "%d", "%-d", "%A", "%a")


class UnsuitableValue(SetupError):
    """A value is not the date, number, or yes or no that its step needs."""


def apply_filters(value: str, filters: list[str]) -> str:
    """Return the value after each filter in turn. An empty value stays empty. Raises UnsuitableValue."""
    if filters and not value.strip():
        return ""
    for each in filters:
        if is_date_filter(each):
            value = _apply_to_date(require_date(value), each)
        elif re.fullmatch(NUMBER_FORMAT, each):
            value = format_number(_require_number(value), each)
        else:
            yes, _, no = each.partition("/")
            is_own_word = normalize(value) in (normalize(yes), normalize(no))
            is_yes = normalize(value) == normalize(yes) if is_own_word else require_yes_or_no(value)
            value = yes if is_yes else no
    return value


def is_date_filter(text: str) -> bool:
    """Return whether a filter takes a date."""
    return re.fullmatch(f"{MOVE}|{EDGE}|{DATE_FORMAT}", text) is not None


def parse_yes_or_no(text: str) -> bool | None:
    """Return True for yes, true, 1 and 是, False for their opposites, and None for any other text."""
    word = normalize(text)
    return word in YES_WORDS if word in YES_WORDS + NO_WORDS else None


def require_yes_or_no(text: str) -> bool:
    """Return whether the text says yes. Raises UnsuitableValue if it says neither yes nor no."""
    answer = parse_yes_or_no(text)
    if answer is None:
        raise UnsuitableValue(f'"{text[:80]}" is neither yes nor no: write yes or no, true or false, 1 or 0, 是 or 否')
    return answer


def require_date(text: str) -> date:
    """Return the date that the text spells. Raises UnsuitableValue if it spells none, or could be either of two."""
    day = parse_date(text)
    if day is None:
        raise UnsuitableValue(f'"{text[:80]}" is not a date that can be read in only one way: write it as 2031-01-31')
    return day


def require_day_number(text: str) -> int:
    """Return the day of a month that the text spells. Raises UnsuitableValue if it is no number from 1 to 31."""
    if not re.fullmatch(r"0?[1-9]|[12][0-9]|3[01]", text.strip()):
        raise UnsuitableValue(f'"{text[:80]}" is not the day of a month: write a number from 1 to 31')
    return int(text)


def split_items(text: str) -> list[str]:
    """Return the items of a cell. Semicolons or line breaks separate them; in a cell with neither, commas do."""
    separator = r"[;；\n]" if re.search(r"[;；\n]", text.strip()) else r"[,，、]"
    items = [item.strip() for item in re.split(separator, text)]
    return list(dict.fromkeys(item for item in items if item))


def format_date(day: date, style: str) -> str:
    """Return the date in a format with `strftime` codes. `%-d` and `%-m` have no leading zero, on Windows too."""

    def text_for(code: re.Match[str]) -> str:
        if code[0] not in DATE_CODES:
            raise UnsuitableValue(f"{code[0]} cannot stand in a date's format: use {', '.join(DATE_CODES)}")
        text = day.strftime(code[0].replace("-", ""))
        return text.lstrip("0") if "-" in code[0] else text

    return re.sub(r"%-?.?", text_for, style)


def format_number(number: Decimal, style: str) -> str:
    """Return the number in a format such as `#,##0.00`. Zeros are added, but it is never rounded."""
    group_mark = style[1] if style.startswith("#") else ""
    decimals = style.partition("0")[2]
    decimal_mark = decimals[:1] or ("," if group_mark == "." else ".")
    whole, _, fraction = f"{number:,f}".partition(".")
    whole = whole.replace(",", group_mark)
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return whole + decimal_mark + fraction if fraction else whole


def _require_number(text: str) -> Decimal:
    number = parse_number(text)
    if number is None:
        raise UnsuitableValue(f'"{text[:80]}" is not a number that can be read in only one way: write it as 1250.75')
    return number


def _apply_to_date(day: date, operation: str) -> str:
    if operation.startswith("%"):
        return format_date(day, operation)
    words = operation.split()
    unit = words[-1].removesuffix("s")
    try:
        if words[0] == "start":
            return _start_of(day, unit).isoformat()
        if words[0] == "end":
            next_start = _moved(_start_of(day, unit), 1, unit)
            return _moved(next_start, -1, "day").isoformat()
        return _moved(day, int(words[0]), unit).isoformat()
    except (ValueError, OverflowError):
        raise UnsuitableValue(f"{operation} from {day} is beyond the calendar") from None


def _moved(day: date, count: int, unit: str) -> date:
    """Return a later or earlier day. A month after 31 January is the last day of February."""
    if unit in DAYS_IN:
        return day + timedelta(days=count * DAYS_IN[unit])
    year, month_index = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    _, length = calendar.monthrange(year, month_index + 1)
    return date(year, month_index + 1, min(day.day, length))


def _start_of(day: date, unit: str) -> date:
    if unit == "week":
        return day - timedelta(days=day.weekday())
    months_since_start = (day.month - 1) % MONTHS_IN[unit]
    return date(day.year, day.month - months_since_start, 1)
