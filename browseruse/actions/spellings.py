"""Turn the usual spellings of a number, date or time into the one that a particular field takes."""

from __future__ import annotations

import re
from datetime import time

from browseruse.core.messages import Json
from browseruse.core.text import normalize
from browseruse.core.values import parse_date, parse_number, parse_time, split_date_and_time

MAX_DATE_LENGTH = 50
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
# Applied in order, these rewrite a time into a spelling that `parse_time` reads.
TIME_SPELLINGS = (
    (r"^(12(:00)? )?(noon|midday)$", "12:00"),
    (r"^(12(:00)? )?midnight$", "0:00"),
    (r" in the morning$", " am"),
    (r" in the (afternoon|evening)$", " pm"),
    (r"^(?:上午|早上|午前) ?(.*)", r"\1 am"),
    (r"^(?:下午|午後) ?(.*)|^晚上 ?((?!12).*)", r"\1\2 pm"),
    (r"[点時时]半", ":30"),
    (r" ?(?:[点時时]|h|uhr) ?(\d\d)分?", r":\1"),
    (r"^(\d{1,2}) ?(?:o'clock|uhr|h|[点時时])", r"\1:00"),
    (r" ?(?:uhr|hrs|hours|h)$", ""),
    (r"^(\d{1,2}) ?(\d\d)(?![\d:.])", r"\1:\2"),
    (r"(\d ?[ap])$", r"\1m"),
)
NATIVE_TYPES = ("number", "range", "date", "time", "datetime-local", "month", "week", "color")


def spell_for_input(text: str, input_type: str) -> str:
    """Return `text` as an `<input>` of this type takes it. Text that has no one clear reading is left as it is."""
    if input_type not in NATIVE_TYPES:
        return text
    text = text.strip()
    date_text, time_text = _split(text)
    day = parse_date(date_text)
    if input_type in ("number", "range") and not PLAIN_NUMBER.fullmatch(text):
        number = parse_number(text)
        return text if number is None else f"{number:f}"
    if input_type == "date" and day and not time_text:
        return day.isoformat()
    if input_type == "month":
        first_day = parse_date(f"1 {text}") or parse_date("1." + text.replace("/", "."))
        return first_day.isoformat()[:-3] if first_day else text
    clock = _read_time(text if input_type == "time" else time_text)
    if input_type == "time" and clock is not None:
        return _iso_time(clock)
    if input_type == "datetime-local" and day and clock is not None:
        return f"{day.isoformat()}T{_iso_time(clock)}"
    return text


def spell_for_segments(text: str, segments: list[Json]) -> dict[int, str] | None:
    """Return what to type into which segment of a date or time field, by position, or None if `text` does not fit.

    Each segment has a `unit`, and `own` is true for the one that was asked for.
    """
    units = [segment["unit"] for segment in segments]
    by_unit = _parts_by_unit(text, has_period="period" in units)
    if by_unit and by_unit.keys() <= set(units):
        parts = {position: by_unit[unit] for position, unit in enumerate(units) if unit in by_unit}
    else:
        words = re.findall(r"\d+|[^\W\d]+", text) or [""]
        if len(words) == len(segments):
            parts = dict(enumerate(words))
        elif len(words) == 1:
            parts = {position: words[0] for position, segment in enumerate(segments) if segment["own"]}
        else:
            return None
    # Two digits complete a segment, whatever was typed into it before.
    return {position: part.zfill(2) if part.isdigit() else part for position, part in parts.items()}


def _parts_by_unit(text: str, has_period: bool) -> dict[str, str]:
    """Return the parts of a date, a time or both, or nothing if some of the text has no clear reading."""
    date_text, time_text = _split(text)
    day = parse_date(date_text)
    clock = _read_time(time_text if day else text, bare_digits=False)
    if day and time_text and clock is None:
        return {}
    parts: dict[str, str] = {}
    if day:
        parts.update(year=str(day.year), month=str(day.month), day=str(day.day))
    if clock is not None:
        parts.update(hour=str(clock.hour), minute=str(clock.minute))
        if clock.second:
            parts.update(second=str(clock.second))
        if has_period:
            parts.update(hour=clock.strftime("%I"), period="AM" if clock.hour < 12 else "PM")
    return parts


def _split(text: str) -> tuple[str, str]:
    """Split text into its date and its time, which may be as short as "9pm"."""
    for gap in re.finditer(r",? at |,? ", text[:MAX_DATE_LENGTH]):
        date_text = text[: gap.start()]
        time_text = text[gap.end() :]
        if parse_date(date_text) and _read_time(time_text) is not None:
            return date_text, time_text
    return split_date_and_time(text)


def _read_time(text: str, bare_digits: bool = True) -> time | None:
    """Return the time in any usual spelling. Only a field that is known to take a time can read "930" as one."""
    spelled = normalize(text)
    if not bare_digits and spelled.isdigit():
        return None
    for pattern, replacement in TIME_SPELLINGS:
        spelled = re.sub(pattern, replacement, spelled)
    return parse_time(spelled)


def _iso_time(clock: time) -> str:
    return clock.isoformat("seconds" if clock.second else "minutes")
