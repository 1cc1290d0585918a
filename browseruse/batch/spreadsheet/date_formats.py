"""What a workbook shows of a date, a time or a duration. Parts that its format code hides are left out."""

from __future__ import annotations

from datetime import date, datetime, time, timedelta

from browseruse.batch.spreadsheet.cells import Cell
from browseruse.batch.spreadsheet.format_codes import sections_of, unknown_format

WEEKDAY_LENGTH = len("ddd")


def date_cell(value: date | time, code: str) -> Cell:
    """Return the cell for a date or a time, with its text in ISO order. Raises UnclearCell for other formats."""
    parts = _parts_shown(code)
    moment = _as_datetime(value)
    if "second" not in parts:
        moment = moment.replace(second=0)
    clock = moment.time().isoformat("seconds" if moment.second else "minutes")
    date_parts = parts & {"year", "month", "day"}

    if not date_parts and {"hour", "minute"} <= parts:
        return Cell(clock, moment=moment, date_kind="time")
    if parts == {"minute", "second"}:
        return Cell(f"{moment:%M:%S}")
    if isinstance(value, time):  # a number below 1, under the format of a date
        raise unknown_format(code)
    day = moment.date().isoformat()
    if {"month", "day", "hour"} <= parts:
        return Cell(f"{day} {clock}", moment=moment, date_kind="date_and_time")
    if parts == {"year", "month", "day"}:
        return Cell(day, moment=moment, date_kind="date")
    if parts == {"month", "day"}:
        return Cell(day, moment=moment, date_kind="day_and_month")
    if parts == {"year", "month"}:
        return Cell(f"{moment:%Y-%m}", moment=moment, date_kind="month")
    if parts == {"year"}:
        return Cell(str(moment.year))
    raise unknown_format(code)


def duration_cell(value: timedelta, code: str) -> Cell:
    """Return the cell for a duration under a format such as `[h]:mm`."""
    symbols = sections_of(code)[0].symbols
    seconds = round(abs(value.total_seconds()))
    sign = "-" if value < timedelta(0) else ""
    pieces = []
    if "[h]" in symbols:
        pieces.append(str(seconds // 3600))
        if "m" in symbols or "mm" in symbols:
            pieces.append(f"{seconds // 60 % 60:02}")
    elif "[m]" in symbols:
        pieces.append(str(seconds // 60))
    else:
        pieces.append(str(seconds))
    if "s" in symbols or "ss" in symbols:
        pieces.append(f"{seconds % 60:02}")
    if "0" in symbols:  # fractions of a second
        raise unknown_format(code)
    return Cell(sign + ":".join(pieces))


def _as_datetime(value: date | time) -> datetime:
    """Return a value as a datetime, to the nearest second, since 09:00 is often stored as 08:59:59.999."""
    if isinstance(value, time):
        moment = datetime.combine(date.min, value)
    elif isinstance(value, datetime):
        moment = value
    else:
        moment = datetime.combine(value, time())
    if moment.microsecond >= 500_000 and moment.date() < date.max:
        moment += timedelta(seconds=1)
    return moment.replace(microsecond=0)


def _parts_shown(code: str) -> set[str]:
    """Return which of year, month, day, hour, minute and second a format code shows."""
    section = sections_of(code)[0]
    symbols = [symbol for symbol in section.symbols if symbol[0] in "ymdhs"]
    letters = "".join(symbol[0] for symbol in symbols)
    parts = set()
    for index, symbol in enumerate(symbols):
        letter = symbol[0]
        if letter == "m":
            is_minute = letters[:index].endswith("h") or letters[index + 1 :].startswith("s")
            parts.add("minute" if is_minute else "month")
        elif letter == "d":
            if len(symbol) < WEEKDAY_LENGTH:
                parts.add("day")
        else:
            parts.add({"y": "year", "h": "hour", "s": "second"}[letter])
    if parts == {"minute", "second"} and "0" in section.symbols:  # a lap time, with fractions of a second
        raise unknown_format(code)
    return parts
