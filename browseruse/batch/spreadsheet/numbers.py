"""Writing a column's numbers in the way that the flow's recorded value is written."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

from browseruse.batch.spreadsheet.cells import Cell, UnclearCell

PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
EXPONENT = re.compile(r"-?\d(?:[.,](?P<decimals>\d+))?E(?P<power>[+-]\d\d)")
WITH_MARK = {  # a number with each decimal mark, whose thousands may be grouped
    ".": re.compile(r"-?(\d+|[1-9]\d{0,2}([, '’]\d{3})+)(\.\d+)?"),
    ",": re.compile(r"-?(\d+|[1-9]\d{0,2}([. '’]\d{3})+)(,\d+)?"),
}
COMMA_DECIMAL = re.compile(r"-?[\d. ]+,\d\d?")


def readings_of(text: str) -> dict[str, str]:
    """Return each decimal mark under which a text is a number, with that number's digits and a decimal point."""
    text = unicodedata.normalize("NFKC", text)
    readings = {}
    for mark, pattern in WITH_MARK.items():
        if pattern.fullmatch(text):
            whole, _, fraction = text.partition(mark)
            whole = re.sub(r"[^\d-]", "", whole)
            readings[mark] = f"{whole}.{fraction}" if fraction else whole
    return readings


def decimal_mark_of(texts: Iterable[str]) -> str | None:
    """Return the decimal mark that some texts clearly have, or None if none shows it or they disagree."""
    marks: set[str] = set()
    for text in texts:
        readings = readings_of(text)
        if len(readings) == 1:
            marks.update(mark for mark, digits in readings.items() if "." in digits)
    return marks.pop() if len(marks) == 1 else None


class NumberColumn:
    """Converts the numbers in one column. `recorded` is the variable's value in the flow.

    `separator` is the CSV file's. Spreadsheets write semicolons where the comma is the decimal mark.
    """

    def __init__(self, cells: Sequence[Cell], recorded: str, separator: str = ",") -> None:
        self._recorded = recorded
        self._wants_number = bool(PLAIN_NUMBER.fullmatch(recorded))
        self._site_mark = None
        if COMMA_DECIMAL.fullmatch(recorded):
            self._site_mark = ","
        elif self._wants_number and "." in recorded:
            self._site_mark = "."
        self._column_mark = None
        self._may_group_with_points = separator == ";"
        if self._wants_number:
            texts = [cell.text for cell in cells if cell.number is None]
            self._column_mark = decimal_mark_of(texts)
            if any(COMMA_DECIMAL.fullmatch(text) for text in texts):
                self._may_group_with_points = True

    def convert(self, cell: Cell) -> str:
        """Return the text to type. Raises UnclearCell if it cannot be told."""
        if cell.number is not None:
            if cell.text != cell.number and not self._wants_number:
                return cell.text  # its format adds words, as in No. 12
            return self._with_site_mark(cell.number)
        exponent = EXPONENT.fullmatch(cell.text)
        if exponent and not EXPONENT.fullmatch(self._recorded):
            if int(exponent["power"]) > len(exponent["decimals"] or ""):
                raise UnclearCell(
                    "is a long number that a spreadsheet cut short: format the column as Text and enter it again"
                )
            number = Decimal(cell.text.replace(",", "."))
            return self._with_site_mark(f"{number.normalize():f}")
        if not self._wants_number:
            return cell.text
        digits = self._digits_of(cell.text)
        if digits is None:
            return cell.text
        if self._site_mark:
            return self._with_site_mark(digits)
        return self._like_a_whole_number(cell.text, digits)

    def _digits_of(self, text: str) -> str | None:
        """Return the number that a text means, with a decimal point, or None if it is to be typed as it stands."""
        readings = readings_of(text)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        if self._column_mark:
            return readings[self._column_mark]
        mark = "." if "." in text else ","
        is_like_recorded = len(set(readings_of(self._recorded).values())) > 1 and mark in self._recorded
        if is_like_recorded:
            return None
        if mark == "," and self._site_mark != ".":
            return None
        if mark == "." and self._site_mark != "," and not self._may_group_with_points:
            return readings["."]
        name = "point" if mark == "." else "comma"
        raise UnclearCell(f"may have a decimal or a thousands {name}: write it like the flow's {self._recorded}")

    def _like_a_whole_number(self, text: str, digits: str) -> str:
        """Return the text to type where the recorded number does not show the site's decimal mark."""
        plain = unicodedata.normalize("NFKC", text)
        if plain == digits:
            return digits.removesuffix(".0")
        if "." not in digits and re.search("[.,]", plain) and self._column_mark:
            return digits  # without grouping it is right under either mark
        return text

    def _with_site_mark(self, digits: str) -> str:
        return digits.replace(".", self._site_mark or ".")
