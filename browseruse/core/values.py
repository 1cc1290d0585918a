"""Decide whether a field or a request holds the value that was meant, however the site has formatted it."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from itertools import accumulate

from browseruse.core.text import normalize

MAX_FORMATTED_LENGTH = 100  # longer text is no number, date or mask
MIN_MASK_LENGTH = 4
MIN_PHONE_DIGITS = 7

# Letters beside a number can change its value ("5k") or be other text ("12 Main"), so only known units are ignored.
UNIT_NAMES = (
    "usd eur gbp jpy cny rmb chf cad aud nzd inr brl mxn sek nok dkk pln czk huf rub krw hkd sgd zar kr zł kč 元 円 원 "
    "% ° °c °f mg g kg lb lbs oz mm cm m km in ft mi m2 m3 ml l px pt em kb mb gb tb kw kwh pc pcs units items "
    "ms s sec min h hr hrs hours day days weeks months years"
)
UNITS = frozenset(UNIT_NAMES.split())
MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = MONTH_NAMES.split()
MINUS_SIGNS = str.maketrans(dict.fromkeys("−–‐‑", "-"))

AMOUNT = re.compile(r"(?P<before>[^\d.,]*)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<after>\D*|\s?m[23])")
GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[.,' ])(?:\d{2,3}(?P=mark))*\d{3}")  # also the Indian 12,34,567
TIME = re.compile(r"(\d{1,2})(?:[:.h](\d\d)(?::(\d\d)(?:\.0+)?)?)? ?(?:([ap])\.? ?m\.?)?")
DATE_WITH_TIME = re.compile(r"(.{6,}?)(?:t|,? at |,? )(\d{1,2}:\d\d.*?)z?")
NUMERIC_DATE = re.compile(r"(\d{1,4}) ?([-/.年]) ?(\d{1,2}) ?[-/.月] ?(\d{1,4})[日.]?")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
MASK_PUNCTUATION = re.compile(r"[ ()./:_+-]+")


@dataclass(frozen=True)
class _Number:
    """A number as it was written."""

    readings: dict[str, Decimal]  # its value for each decimal mark that it can have been written with
    digits: str
    unit: str


def same_value(wanted: str, held: str) -> bool:
    """Return whether `held` is the value `wanted`, apart from formatting.

    Formatting is case, spacing, digit grouping, trailing zeros, a currency sign or unit, an input mask with its fixed
    prefix, and another spelling of a date or time. Anything else is a change. So is a number or date that can be read
    in two ways, when nothing decides between them: "1,250" may not be 1250, nor "03/04/2031" the third of April.
    """
    wanted = _simplify(wanted)
    held = _simplify(held)
    if wanted == held:
        return True
    if not wanted:
        return _is_empty_mask(held)
    if max(len(wanted), len(held)) > MAX_FORMATTED_LENGTH:
        return False
    for compare in (_same_number, _same_date, _same_time):
        verdict = compare(wanted, held)
        if verdict is not None:
            return verdict
    return _same_under_mask(wanted, held)


def is_a_reading_of(typed: str, sent: str) -> bool:
    """Return whether `sent` is one of the two days that a typed date such as 11/05/2032 may mean.

    A form that kept the text as it was typed has read it in the order that it shows its users.
    """
    if len(sent) > MAX_FORMATTED_LENGTH:
        return False
    day, _ = split_date_and_time(_simplify(sent))
    return parse_date(day) in _date_readings(_simplify(typed))


def parse_number(text: str) -> Decimal | None:
    """Return the number that `text` spells, or None if it spells none or can be read in two ways."""
    number = _read_number(_simplify(text))
    values = set(number.readings.values()) if number else set()
    return values.pop() if len(values) == 1 else None


def parse_date(text: str) -> date | None:
    """Return the date that `text` spells, or None if it spells none or can be read in two ways."""
    readings = _date_readings(_simplify(text))
    return readings.pop() if len(readings) == 1 else None


def parse_time(text: str) -> time | None:
    """Return the time of day in a spelling such as "21:30", "9:30 PM" or "9pm", or None if `text` is not one."""
    match = TIME.fullmatch(_simplify(text))
    if not match:
        return None
    hours, minutes, seconds, half = match.groups()
    hour = int(hours)
    if half and 1 <= hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    elif half or minutes is None:
        return None
    try:
        return time(hour, int(minutes or 0), int(seconds or 0))
    except ValueError:
        return None


def split_date_and_time(text: str) -> tuple[str, str]:
    """Split text such as "3 May 2031, 9:30" into its date and its time. The time is "" if there is none."""
    simple = _simplify(text)
    match = DATE_WITH_TIME.fullmatch(simple)
    return (match[1], match[2]) if match else (simple, "")


def _simplify(text: str) -> str:
    """Normalize text, and also drop direction marks and write every script's digits as 0 to 9."""
    visible = re.sub("[\u200e\u200f\u2066-\u2069\ufeff]", "", text)
    narrow = re.sub("[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), visible)
    western = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), narrow)
    return normalize(western).translate(MINUS_SIGNS)


def _same_number(wanted_text: str, held_text: str) -> bool | None:
    """Compare two numbers. Return None if the texts are not to be compared as numbers."""
    wanted = _read_number(wanted_text)
    held = _read_number(held_text)
    if wanted is None or held is None:
        number = wanted or held
        is_amount = number is not None and any(value < 0 or value % 1 for value in number.readings.values())
        return False if is_amount else None
    if held_text.startswith("+") and len(wanted.digits) >= MIN_PHONE_DIGITS and wanted.digits.isdigit():
        return None  # a phone number
    if wanted.unit and held.unit and wanted.unit != held.unit:
        return False
    if re.match(r"0\d\d", wanted.digits) and not held.digits.startswith(wanted.digits):
        return False  # the zeros of a postal code or an account number matter
    wanted_values = set(wanted.readings.values())
    held_values = set(held.readings.values())
    if len(wanted_values) == 1 and len(held_values) == 1:
        return wanted_values == held_values
    if wanted.digits in (held.digits, re.sub(r"\D", "", held.digits)):
        return bool(wanted_values & held_values)  # the digits are as typed, and were at most grouped
    # One of the two is like "1,250". The other decides only if it shows which mark is the decimal one.
    marks = wanted.readings.keys() & held.readings.keys()
    return all(wanted.readings[mark] == held.readings[mark] for mark in marks)


def _read_number(text: str) -> _Number | None:
    match = AMOUNT.fullmatch(text) if len(text) <= MAX_FORMATTED_LENGTH else None
    if not match:
        return None
    before = match["before"]
    unit = (re.sub(r"[+-]", "", before, count=1) + match["after"]).strip()
    if unit and not _is_unit(unit):
        return None
    sign = "-" if "-" in before else ""
    readings = {}
    for mark in ".,":
        whole, _, fraction = match["digits"].partition(mark)
        if re.fullmatch(r"\d*", fraction) and (re.fullmatch(r"\d*", whole) or GROUPED.fullmatch(whole)):
            ungrouped = re.sub(r"\D", "", whole)
            readings[mark] = Decimal(f"{sign}0{ungrouped}.{fraction}")
    too_long = len(re.sub(r"\D", "", match["digits"])) > 25  # for the precision of Decimal's arithmetic
    return _Number(readings, match["digits"], unit) if readings and not too_long else None


def _is_unit(text: str) -> bool:
    is_currency_sign = len(text) <= 3 and unicodedata.category(text[-1]) == "Sc"  # "€", "US$"
    return is_currency_sign or text in UNITS


def _same_date(wanted_text: str, held_text: str) -> bool | None:
    """Compare two dates, each with or without a time. Return None if the texts are not to be compared as dates."""
    wanted, wanted_time = split_date_and_time(wanted_text)
    held, held_time = split_date_and_time(held_text)
    wanted_numbers = _date_numbers(wanted)
    wanted_readings = _date_readings(wanted)
    if not wanted_readings and not wanted_numbers:
        return None
    if held.isdigit():
        return not wanted_time and not held_time and held == re.sub(r"[-/.]", "", wanted)
    if wanted_time != held_time and not _same_time(wanted_time or "0:00", held_time or "0:00"):
        return False
    if wanted_numbers and wanted_numbers == _date_numbers(held):
        return True  # the same numbers in the same order
    return len(wanted_readings) == 1 and wanted_readings == _date_readings(held)


def _date_numbers(text: str) -> list[int]:
    """Return the three numbers of a date that is written in digits with its year in full."""
    match = NUMERIC_DATE.fullmatch(text)
    if not match or sorted([len(match[1]), len(match[4])]) not in ([1, 4], [2, 4]):
        return []
    return [int(match[1]), int(match[3]), int(match[4])]


def _date_readings(text: str) -> set[date]:
    readings = set()
    for year, month, day in _numeric_date_orders(text) or _worded_date_orders(text):
        with suppress(ValueError):
            readings.add(date(year, month, day))
    return readings


def _numeric_date_orders(text: str) -> list[tuple[int, int, int]]:
    """Return each (year, month, day) that a date in digits may mean."""
    numbers = _date_numbers(text)
    if not numbers:
        return []
    first, second, third = numbers
    if re.match(r"\d{4}", text):
        return [(first, second, third)]
    if "." in text and second <= 12:
        return [(third, second, first)]  # countries that write dates with dots put the day first
    return [(third, second, first), (third, first, second)]


def _worded_date_orders(text: str) -> list[tuple[int, int, int]]:
    """Return the (year, month, day) of a date with an English month name, in a list that is empty if it is none."""
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b| of\b", "", WEEKDAY.sub("", text))
    parts = re.findall(r"[^ ,./-]+", bare)
    years = [int(part) for part in parts if re.fullmatch(r"\d{4}", part)]
    days = [int(part) for part in parts if re.fullmatch(r"\d\d?", part)]
    months = []
    for number, name in enumerate(MONTHS, start=1):
        if any(len(part) >= 3 and name.startswith(part) for part in parts):
            months.append(number)
    if len(parts) == 3 and years and months and days:
        return [(years[0], months[0], days[0])]
    return []


def _same_time(wanted_text: str, held_text: str) -> bool | None:
    """Compare two times of day. Return None if the wanted text is not one."""
    wanted = parse_time(wanted_text)
    return None if wanted is None else wanted == parse_time(held_text)


def _is_empty_mask(held: str) -> bool:
    return re.fullmatch(r"(?:\+\d{1,3}(?= ?[(_]))?[ ()./:_-]*|[$€£¥%]", held) is not None


def _same_under_mask(wanted: str, held: str) -> bool:
    """Compare codes such as phone and card numbers, whose punctuation an input mask sets."""
    wanted_groups = MASK_PUNCTUATION.split(wanted)
    held_groups = MASK_PUNCTUATION.split(held)
    wanted_code = "".join(wanted_groups)
    held_code = "".join(held_groups)
    if len(wanted_code) < MIN_MASK_LENGTH or not wanted_code.isalnum() or re.fullmatch(r"-.*|.*-|\([^()]*\)", held):
        return False
    digit_count = sum(character.isdigit() for character in wanted_code)
    is_long_code = digit_count >= MIN_PHONE_DIGITS and not ("." in wanted and "." in held)  # not an IP address
    if wanted_code != held_code:
        return is_long_code and not wanted.startswith("+") and _has_dialling_prefix(held, held_code, wanted_code)
    if is_long_code:
        return True
    # In shorter text a mask may add punctuation, but what was typed has a meaning: "10-20" is not "1020".
    is_postal_code = digit_count > 0 and not wanted_code.isdigit() and wanted.replace(" ", "") == wanted_code
    return is_postal_code or _group_ends(wanted_groups) <= _group_ends(held_groups)


def _group_ends(groups: list[str]) -> set[int]:
    return set(accumulate(len(group) for group in groups))


def _has_dialling_prefix(held: str, held_code: str, wanted_code: str) -> bool:
    """Return whether a phone number has only gained a country code, which may replace its leading zero."""
    if not re.match(r"\+\d|\d ?\(", held) or not wanted_code.isdigit():
        return False
    national = wanted_code.removeprefix("0")
    return re.fullmatch(rf"\d{{1,3}}0?{national}", held_code) is not None
