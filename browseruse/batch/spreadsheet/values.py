"""What to type for each cell of a column.

Text is typed as it stands. But spreadsheets rewrite dates and numbers, and the value with which the flow was recorded
shows how the site wants them.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from browseruse.batch.spreadsheet.cells import Cell, UnclearCell
from browseruse.batch.spreadsheet.dates import DateColumn
from browseruse.batch.spreadsheet.numbers import NumberColumn

SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")


class ColumnConverter:
    """Turns the cells of one column into the texts to type.

    It is given all of them first, because one cell can show how to read the others: 31/01/2024, or 0,75.
    """

    def __init__(
        self, cells: Sequence[Cell], recorded: str | None, date_format: str | None = None, separator: str = ","
    ) -> None:
        self._dates = DateColumn(cells, recorded or "", date_format)
        self._numbers = NumberColumn(cells, recorded or "", separator)

    def convert(self, cell: Cell) -> str:
        """Return the text to type for a cell. Raises UnclearCell if it cannot be told."""
        if cell.problem:
            raise UnclearCell(cell.problem)
        if SPREADSHEET_ERROR.fullmatch(cell.text):
            raise UnclearCell("is a spreadsheet's error: mend the formula or empty the cell")
        if self._dates.handles(cell):
            return self._dates.convert(cell)
        return self._numbers.convert(cell)
