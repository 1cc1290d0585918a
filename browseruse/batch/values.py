"""What to type for each cell of a column.

Text is typed as it stands. But spreadsheets respell dates and numbers, and the value with which the flow was recorded
shows how the site wants them.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from browseruse.batch.sheets import Day, Number, Unusable

ISO = "%Y-%m-%d"
DATE_FORMATS = {  # by shape, so that few are tried on each cell
    r"\d{4}\D\d\d?\D\d\d?日?": (ISO, "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
    r"\d\d?\D\d\d?\D\d{4}": ("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"),
    r".*[A-Za-z]{3}.*\d{4}": ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
}
PART_OF_A_DATE = re.compile(r"\d{4,5}|\d\d?[./-](\d\d?|[A-Za-z]{3})[./-]\d\d")  # a serial number, or no century
SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")
PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
EXPONENT = re.compile(r"-?\d(?:[.,](\d+))?E([+-]\d\d)")


class Unclear(Exception):
    """What a cell means cannot be told. The message goes on from the cell's text."""


def speller(column: Sequence[str], recorded: str | None, date_format: str | None = None) -> Callable[[str], str]:
    """A function from a cell of `column` to the text to type. It raises Unclear."""
    recorded = recorded or ""
    wanted = list(_dates(recorded))
    if date_format and (wanted or any(isinstance(cell, Day) for cell in column)):
        wanted = [date_format]
    # One 31/01/2024 shows that the column has the day first.
    proven = {style for cell in column if len(fits := _dates(cell)) == 1 for style in fits} if wanted else set()

    def spell(cell: str) -> str:
        if isinstance(cell, Unusable):
            raise Unclear(cell.why)
        if SPREADSHEET_ERROR.fullmatch(cell):
            raise Unclear("is a spreadsheet's error: mend the formula or empty the cell")
        return _date(cell, recorded, wanted, proven) if wanted else _number(cell, recorded)

    return spell


def strays(typed: Mapping[int, str], recorded: str | None) -> list[int]:
    """The rows that would type more than a number, such as `12 kg`, where the flow was recorded with a plain one."""
    if not PLAIN_NUMBER.fullmatch(recorded or ""):
        return []
    return [number for number, text in typed.items() if text and not PLAIN_NUMBER.fullmatch(text)]


def _dates(text: str) -> dict[str, date]:
    """Each format that the text fits, and the day that it then means."""
    fits = {}
    for shape, styles in DATE_FORMATS.items():
        for style in styles if re.fullmatch(shape, text) else ():
            with suppress(ValueError):
                fits[style] = datetime.strptime(text, style).date()
    return fits


def _date(cell: str, recorded: str, wanted: list[str], proven: set[str]) -> str:
    fits = _dates(cell)
    if not fits and PART_OF_A_DATE.fullmatch(cell):
        raise Unclear("is not a whole date: format the column as dates with the full year, such as 2024-01-31")
    fits = {style: day for style, day in fits.items() if style in proven} or fits
    if not fits or (fits.keys() & wanted and wanted != [ISO]):
        return cell
    if len(set(fits.values())) > 1:
        raise Unclear("may have the day or the month first: write the dates as 2024-01-31")
    if len({date(2024, 5, 31).strftime(style) for style in wanted}) > 1:
        raise Unclear(
            f"is a date, and the flow's {recorded} does not show whether the site wants the day or the month first: "
            f"give --date-format {wanted[0]} or {wanted[1]}"
        )
    return next(iter(fits.values())).strftime(wanted[0])


def _number(cell: str, recorded: str) -> str:
    comma = bool(re.fullmatch(r"-?\d+,\d\d?", recorded))
    if (power := EXPONENT.fullmatch(cell)) and not EXPONENT.fullmatch(recorded):
        if int(power[2]) > len(power[1] or ""):
            raise Unclear("is a long number that a spreadsheet cut short: format the column as Text and enter it again")
        cell = Number(f"{Decimal(cell.replace(',', '.')).normalize():f}")
    if isinstance(cell, Number):
        return cell.replace(".", ",") if comma else str(cell)
    plain = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"-?\d+(\.\d+)?", recorded) and re.fullmatch(r"-?\d+(\.\d+)?", plain):
        return plain if "." in recorded else plain.removesuffix(".0")
    if re.fullmatch(r"-?\d+\.\d+", recorded):
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", plain):
            raise Unclear(f"may have a decimal or a thousands comma: write it like the flow's {recorded}")
        if re.fullmatch(r"-?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?", plain):
            return re.sub("[, ']", "", plain)
        if re.fullmatch(r"-?(\d+|\d{1,3}([. ]\d{3})+),\d+", plain):
            return re.sub("[. ]", "", plain).replace(",", ".")
    return cell
