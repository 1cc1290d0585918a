"""Writing a column's dates in the way that the flow's recorded value is written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time

from browseruse.batch.spreadsheet.cells import Cell, UnclearCell

ISO = "%Y-%m-%d"
DATE_FORMATS = {  # by shape, so that few are tried on each cell
    r"\d{4}\D\d\d?\D\d\d?日?": (ISO, "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
    r"\d\d?\D\d\d?\D\d{4}": ("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"),
    r".{0,4}[A-Za-z]{3}.{0,12}\d{4}": ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
}
MONTH_FORMATS = ("%Y-%m", "%Y/%m", "%Y年%m月", "%m/%Y", "%m-%Y", "%m.%Y", "%m/%y", "%b %Y", "%B %Y", "%b-%y")
PART_OF_A_DATE = re.compile(r"\d{4,5}|\d\d?[./-](\d\d?|[A-Za-z]{3})[./-]\d\d")  # a serial number, or no century
DATE_AND_TIME = re.compile(r"(?P<date>.{6,20}?)(?P<separator>,? |T)(?P<time>\d\d?:\d\d(:\d\d(\.0+)?)?( ?[AaPp][Mm])?)")
MIDNIGHT = re.compile(r"(?i)0?0:00(:00(\.0+)?)?|12:00(:00)? ?am")
TWELVE_HOUR_TIME = re.compile(r"(?i)\d\d?:\d\d(:\d\d)? ?[ap]m")
SAMPLE_DAY = date(2024, 5, 31)  # in May, the short and the long name of the month are the same


class DateColumn:
    """Converts the dates in one column.

    `recorded` is the variable's value in the flow, and `date_format` is `--date-format`, which overrides it.
    """

    def __init__(self, cells: Sequence[Cell], recorded: str, date_format: str | None) -> None:
        self._recorded = recorded
        self._date_format = date_format
        self._recorded_time = DATE_AND_TIME.fullmatch(recorded)
        recorded_date = self._recorded_time["date"] if self._recorded_time else recorded
        self._site_formats = list(_readings(recorded_date))
        has_date_cells = any(cell.date_kind not in (None, "time") for cell in cells)
        if date_format and (self._site_formats or has_date_cells):
            self._site_formats = [date_format]
        self._month_format = _month_format(recorded)
        self._column_formats: set[str] = set()  # one 31/01/2024 shows that the column has the day first
        if self._site_formats:
            for cell in cells:
                readings = _readings(_split_off_time(cell.text)[0])
                if len(readings) == 1:
                    self._column_formats.update(readings)

    def handles(self, cell: Cell) -> bool:
        """Return whether the cell is a date or a time, or the site wants one."""
        return bool(self._site_formats or cell.moment)

    def convert(self, cell: Cell) -> str:
        """Return the text to type. Raises UnclearCell if it cannot be told."""
        if cell.moment and cell.date_kind == "time":
            return _time_like(cell.moment, self._recorded)
        if cell.moment and cell.date_kind == "month":
            return self._month(cell.moment)
        if not self._site_formats:
            if cell.date_kind == "day_and_month":
                raise UnclearCell(
                    "is shown without its year, and may be a code that the spreadsheet took for a date: "
                    "format the column as dates with the year, or as Text and enter it again"
                )
            if self._month_format:
                raise UnclearCell(
                    f"is a day, and the flow's {self._recorded} is a month: give --date-format {self._month_format}"
                )
            return cell.text
        if cell.moment:
            return self._with_time(self._format(cell.moment), cell)
        date_text, _ = _split_off_time(cell.text)
        if not _readings(date_text):
            if PART_OF_A_DATE.fullmatch(date_text):
                raise UnclearCell(
                    "is not a whole date: format the column as dates with the full year, such as 2024-01-31"
                )
            return cell.text
        return self._with_time(self._convert_text(date_text), cell)

    def _convert_text(self, text: str) -> str:
        readings = _readings(text)
        if readings.keys() & self._column_formats:
            readings = {style: day for style, day in readings.items() if style in self._column_formats}
        if readings.keys() & self._site_formats and self._site_formats != [ISO]:
            return text
        days = set(readings.values())
        if len(days) > 1:
            raise UnclearCell("may have the day or the month first: write the dates as 2024-01-31")
        return self._format(days.pop())

    def _format(self, day: date) -> str:
        formats = self._site_formats
        if len({SAMPLE_DAY.strftime(style) for style in formats}) > 1:
            raise UnclearCell(
                f"is a date, and the flow's {self._recorded} does not show whether the site wants the day or the month "
                f"first: give --date-format {formats[0]} or {formats[1]}"
            )
        return day.strftime(formats[0])

    def _with_time(self, date_text: str, cell: Cell) -> str:
        """Return the converted date, with the cell's time of day if the site wants one."""
        _, time_text = _split_off_time(cell.text)
        if not time_text:
            return date_text
        if cell.moment and re.search("%[HI]", self._date_format or ""):
            return date_text  # --date-format has placed the time already
        if self._recorded_time:
            if cell.moment:
                time_text = _time_like(cell.moment, self._recorded_time["time"])
            return date_text + self._recorded_time["separator"] + time_text
        if MIDNIGHT.fullmatch(time_text):  # pandas and databases write every date so
            return date_text
        raise UnclearCell("has a time of day, and the site wants only a date: format the column as dates")

    def _month(self, moment: datetime) -> str:
        if self._date_format and "%d" not in self._date_format:
            return moment.strftime(self._date_format)
        if _readings(self._recorded):
            raise UnclearCell(f"is a month, and the flow's {self._recorded} is a day: format the column as dates")
        return moment.strftime(self._month_format or MONTH_FORMATS[0])


def _readings(text: str) -> dict[str, date]:
    """Return each format that a text fits, with the day that it then means."""
    readings = {}
    for shape, styles in DATE_FORMATS.items():
        if not re.fullmatch(shape, text):
            continue
        for style in styles:
            with suppress(ValueError):
                readings[style] = datetime.strptime(text, style).date()
    return readings


def _month_format(text: str) -> str | None:
    for style in MONTH_FORMATS:
        with suppress(ValueError):
            datetime.strptime(text, style)
            return style
    return None


def _split_off_time(text: str) -> tuple[str, str]:
    """Return the text before a time of day, and that time, which is empty if there is none."""
    match = DATE_AND_TIME.fullmatch(text)
    if match:
        return match["date"], match["time"]
    return text, ""


def _time_like(moment: datetime, recorded: str) -> str:
    """Return a time of day, on the 12-hour clock and with seconds if the recorded time has them."""
    seconds = f":{moment.second:02}" if moment.second or recorded.count(":") == 2 else ""
    if not TWELVE_HOUR_TIME.fullmatch(recorded):
        return f"{moment:%H:%M}{seconds}"
    half = "AM" if moment.time() < time(12) else "PM"
    return f"{moment.hour % 12 or 12}:{moment.minute:02}{seconds} {half}"
