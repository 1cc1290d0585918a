"""Recognising a variable's value in another spelling, and writing the placeholder that spells other values alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import product

from browseruse.core.text import normalize
from browseruse.core.values import parse_date, parse_number, same_value
from browseruse.flows.filters import format_date, format_number, parse_yes_or_no
from browseruse.flows.record.naming import FieldClues, words_of

UNIT_WORDS = {
    "year": "year yyyy yy 年 年份 jahr année año ano anno jaar rok",
    "month": "month mm 月 月份 monat moi me mê mese maand",
    "day": "day dd 日 日期 tag jour día dia giorno dag",
}
UNIT_CODES = {"year": ("%Y", "%y"), "month": ("%m", "%-m", "%B", "%b"), "day": ("%d", "%-d")}
NAMED_MONTH_FORMATS = ("%B %-d, %Y", "%b %-d, %Y", "%-d %B %Y", "%-d %b %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
OTHER_FORMATS = (
    "%b %d, %Y",
    "%B %d, %Y",
    "%A, %B %-d, %Y",
    "%a, %b %-d, %Y",
    "%Y年%-m月%-d日",
    "%Y年%m月%d日",
    "%Y%m%d",
)
YEAR_FIRST_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y/%-m/%-d", "%Y.%m.%d", "%Y年%-m月%-d日", "%Y年%m月%d日")
DAY_FIRST_FORMATS = ("%d.%m.%Y", "%-d.%-m.%Y", "%d.%m.%y", "%d/%m/%Y", "%-d/%-m/%Y", "%d/%m/%y", "%d-%m-%Y")
MONTH_FIRST_FORMATS = ("%m/%d/%Y", "%-m/%-d/%Y", "%m/%d/%y", "%-m/%-d/%y", "%m-%d-%Y")
DATE_FORMATS = YEAR_FIRST_FORMATS + DAY_FIRST_FORMATS + MONTH_FIRST_FORMATS + NAMED_MONTH_FORMATS + OTHER_FORMATS
MAX_DECIMALS = 4
MIN_NUMBER_LENGTH = 4  # a shorter number amid other text may be there by chance
MAX_OPTIONS_OF_YES_OR_NO = 3  # with the one that asks for a choice


def with_filter(name: str, style: str) -> str:
    """Return the placeholder that writes a variable in a format."""
    return "{{" + name + "|" + style + "}}"


def spellings_of(name: str, value: str, clues: FieldClues) -> dict[str, list[str]]:
    """Return the other spellings of a date or a number, each with its placeholder.

    One has two placeholders if it leaves open whether the day or the month comes first, as 05/05/2031 does.
    """
    spellings: dict[str, list[str]] = {}
    day = parse_date(value)
    number = parse_number(value)
    if day:
        for style in _date_formats(clues):
            found = spellings.setdefault(format_date(day, style), [])
            is_day_first = any(with_filter(name, other) in found for other in DAY_FIRST_FORMATS)
            if not found or (len(found) == 1 and is_day_first and style in MONTH_FIRST_FORMATS):
                found.append(with_filter(name, style))
    elif number is not None and same_value(value, f"{number:f}"):  # which the zeros of a postal code are not
        for style in _number_formats(number):
            spellings.setdefault(format_number(number, style), [with_filter(name, style)])
    spellings.pop(value, None)
    return spellings


def date_part(name: str, value: str, text: str, clues: FieldClues) -> str | None:
    """Return the placeholder for the year, month or day of a date, if the field asks for it and `text` is it."""
    day = parse_date(value)
    unit = _unit_of(clues)
    if not day or not unit:
        return None
    codes = [code for code in UNIT_CODES[unit] if normalize(format_date(day, code)) == normalize(text)]
    if not codes:
        return None
    sample = date(2001, 2, 3)  # December is 12 with or without a leading zero, so the other options decide
    offered = [code for code in codes if format_date(sample, code) in clues.options]
    return with_filter(name, (offered or codes)[0])


def unit_of_filter(style: str) -> str | None:
    """Return "year", "month" or "day" for a format that is just that part of a date."""
    return next((unit for unit, codes in UNIT_CODES.items() if style in codes), None)


def yes_or_no_choice(name: str, value: str, text: str, clues: FieldClues) -> str | None:
    """Return the placeholder that picks between the options Yes and No, if the field has those and `text` fits."""
    answers = {parse_yes_or_no(option): option for option in clues.options if option.isalpha()}
    most = 2 if clues.is_radio else MAX_OPTIONS_OF_YES_OR_NO
    if True not in answers or False not in answers or len(clues.options) > most:
        return None
    if parse_yes_or_no(value) is None or parse_yes_or_no(value) != parse_yes_or_no(text):
        return None
    return with_filter(name, f"{answers[True]}/{answers[False]}")


def _unit_of(clues: FieldClues) -> str | None:
    for text in (clues.label, clues.placeholder, *clues.names):
        if re.search(r"(?i)\b(?:years|months|days)\b", text):
            return None  # a duration
        words = set(words_of(text))
        units = [unit for unit, names in UNIT_WORDS.items() if words.intersection(names.split())]
        if len(units) == 1:
            return units[0]
    return None


def _date_formats(clues: FieldClues) -> list[str]:
    """Return the formats to try, without those that a hint such as "dd/mm/yyyy" rules out."""
    hint = normalize(f"{clues.label} {clues.placeholder}")
    ruled_out: tuple[str, ...] = ()
    if re.search(r"\bdd?[-/.]mm?\b", hint):
        ruled_out = MONTH_FIRST_FORMATS
    elif re.search(r"\bmm?[-/.]dd?[-/.]y", hint):
        ruled_out = DAY_FIRST_FORMATS
    return [style for style in DATE_FORMATS if style not in ruled_out]


def _number_formats(number: Decimal) -> Iterator[str]:
    groups = ("", "#,##", "#.##", "# ##", "#'##") if abs(number) >= 1000 else ("",)
    for group, places, mark in product(groups, range(MAX_DECIMALS + 1), ".,"):
        if mark not in group:
            yield f"{group}0{mark}{'0' * places}" if places else f"{group}0"
