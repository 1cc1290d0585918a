"""Cells, rows and sheets, as they are read from a file."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import compress
from pathlib import Path
from typing import Literal

from browseruse.core.errors import SetupError

MAX_MEGABYTES = 30  # of a file, and of a workbook when it is unpacked
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff]")

DateKind = Literal["date", "date_and_time", "month", "day_and_month", "time"]


class UnclearCell(Exception):
    """What a cell means cannot be told. The message is the rest of a sentence that starts with the cell's text."""


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell's text, and what a workbook knows about it besides."""

    text: str
    number: str | None = None  # for a quantity: its digits with a decimal point, and no unit, currency or grouping
    moment: datetime | None = None  # for a date or a time
    date_kind: DateKind | None = None  # the parts of `moment` that the cell shows
    problem: str = ""  # why it cannot be typed, worded as for UnclearCell


@dataclass(slots=True)
class Row:
    """A row that is not empty. Only a workbook fills in the fields after `cells`."""

    number: int  # as a spreadsheet shows it
    cells: list[str]
    hidden: bool = False
    details: dict[int, Cell] = field(default_factory=dict)  # by column index, for cells that are more than text
    version1_texts: dict[int, str] = field(default_factory=dict)  # by column index, where they differ: see version1.py
    total_formulas: tuple[int, ...] = ()  # the columns in which a formula adds up other rows
    merged_across: tuple[range, ...] = ()  # the columns of each filled cell that is merged sideways
    merged_from: int | None = None  # the first row of a merged cell that reaches down into this row

    def cell(self, index: int) -> Cell:
        """Return the cell in a column."""
        return self.details.get(index) or Cell(self.cells[index])

    @property
    def filled(self) -> list[int]:
        """The indexes of the cells that are not empty."""
        return list(compress(range(len(self.cells)), self.cells))


@dataclass
class Sheet:
    """One way to read a file: a sheet of a workbook, or a CSV file split at one separator."""

    rows: Iterator[Row]
    name: str = ""
    separator: str = ""


def check_size(path: Path, size: int, when: str = "") -> None:
    """Raise SetupError if `size`, in bytes, is over the limit."""
    if size > MAX_MEGABYTES * 10**6:
        raise SetupError(f"{path} is over the limit of {MAX_MEGABYTES} MB{when}: split it into several batches")


def clean_text(text: str) -> str:
    """Return a cell's text without the characters that nobody sees and nobody means to type."""
    text = INVISIBLE.sub("", text)
    text = text.replace("\r\n", "\n").replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", text).strip()


def column_key(name: str) -> str:
    """Return a name in the form in which names are compared: `First Name *` and `first_name` are the same."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
