"""Finding the rows below the header that are not data: totals, notes and second header lines.

Where a formula or a merged cell proves it, the row is skipped. Where it only looks so, the table is refused, because
skipping a real row would be as wrong as submitting a total.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from browseruse.batch.spreadsheet.cells import Row, column_key
from browseruse.batch.spreadsheet.totals import find_totals

NOTE_START = re.compile(r"[*※†]|# |// |[^\W\d][\w ]{0,19}(: |：)")
IN_BRACKETS = re.compile(r"[(\[（【].*[)\]）】]")
MEASURED = re.compile(r"\W*\d[\d\W]*|[^@\s]+@[^@\s]+")  # a number, a date or an e-mail address
NO_VALUE = re.compile(r"(?i)[-–—?]+|n/?a|none|null")
MIN_NOTE_LENGTH = 15


def proven_non_data(header: Row, rows: list[Row], used_columns: Collection[int]) -> dict[int, str]:
    """Return what each row is that is certainly not data, by row number."""
    total_counts = Counter(index for row in rows for index in row.total_formulas)
    names = {index: column_key(header.cells[index]) for index in used_columns}
    found = {}
    for row in rows:
        repeats_names = len(names) > 1 and all(column_key(row.cells[index]) == names[index] for index in names)
        if repeats_names or (row.merged_from is not None and row.merged_from <= header.number):
            found[row.number] = "a line of the header"
        elif any(total_counts[index] < len(rows) for index in row.total_formulas):
            found[row.number] = "a row of totals"
        elif _is_merged_across_table(row, header):
            found[row.number] = "a note merged across the table"
    return found


def suspected_non_data(
    header: Row, rows: list[Row], used_columns: Collection[int], left_out: Collection[int]
) -> dict[int, str]:
    """Return what each row looks like that is probably not data, by row number.

    `left_out` holds the numbers of the rows that lie between `rows` and are not empty.
    """
    if not rows:
        return {}
    found = {}
    for row in rows:
        if _is_merged_over_own_columns(row, header, used_columns):
            found[row.number] = "a note or a heading, with a cell merged over several columns"
    if len(rows) == 1:
        return found

    fill_counts = Counter(index for row in rows for index in row.filled)
    usual_columns = {index for index, count in fill_counts.items() if count > len(rows) / 2}
    after_gap = {number for number in _rows_after_gaps(rows) if number - 1 not in left_out}
    for row in _find_notes(rows, usual_columns, after_gap):
        found[row.number] = "a note"
    if _is_second_header(rows[0], rows[1:]):
        found[rows[0].number] = "a row of units or a second header"
    others = [row for row in rows if row.number not in found]
    if others:
        for row in find_totals(others, usual_columns, after_gap):
            found[row.number] = "a row of totals"
    return found


def _is_merged_across_table(row: Row, header: Row) -> bool:
    if len(row.filled) != 1:
        return False
    named = header.filled
    return len(named) > 1 and any(named[0] in columns and named[-1] in columns for columns in row.merged_across)


def _is_merged_over_own_columns(row: Row, header: Row, used_columns: Collection[int]) -> bool:
    """Return whether a cell that would be typed is merged over columns that have different names."""
    for columns in row.merged_across:
        named = [index for index in header.filled if index in columns]
        if len(named) > 1 and columns.start in used_columns:
            return True
    return False


def _rows_after_gaps(rows: list[Row]) -> set[int]:
    """Return the numbers of the rows below an empty row, unless the whole file is double-spaced."""
    after_gap = {row.number for above, row in pairwise(rows) if row.number > above.number + 1}
    if len(after_gap) == len(rows) - 1 and len(rows) > 2:
        return set()
    return after_gap


def _find_notes(rows: list[Row], usual_columns: set[int], after_gap: set[int]) -> list[Row]:
    """Return the rows that leave most columns empty, and that stand apart or read like a remark."""
    longest: dict[int, int] = {}  # by column, among the rows that have several cells
    for row in rows:
        if len(row.filled) > 1:
            for index in row.filled:
                longest[index] = max(longest.get(index, 0), len(row.cells[index]))

    notes: list[Row] = []
    for row in rows:
        filled = row.filled
        text = row.cells[filled[0]]
        continues_note = bool(notes) and notes[-1].number == row.number - 1 and filled[0] in notes[-1].filled
        stands_apart = row.number in after_gap or continues_note
        if not longest:  # a table of one column
            is_long = _is_far_longer(text, len(rows[0].cells[filled[0]]))
            is_note = stands_apart and (is_long or bool(NOTE_START.match(text)))
        elif len(filled) == 1:
            is_long = _is_far_longer(text, longest.get(filled[0], 0))
            is_note = stands_apart or is_long or bool(NOTE_START.match(text))
        else:
            is_note = stands_apart and (len(filled) <= len(usual_columns) / 2 or text.endswith((":", "：")))
        if is_note:
            notes.append(row)
    return notes


def _is_far_longer(text: str, usual_length: int) -> bool:
    """Return whether a text is a sentence among shorter values. Two words may well be a long name."""
    is_sentence = text.count(" ") > 1 or not text.isascii()
    return is_sentence and len(text) >= max(MIN_NOTE_LENGTH, 2 * usual_length)


def _is_second_header(first: Row, rest: list[Row]) -> bool:
    """Return whether the first row has only words, where the columns below it have numbers, dates or addresses."""
    texts = [first.cells[index] for index in first.filled]
    if all(IN_BRACKETS.fullmatch(text) for text in texts):
        return not any(IN_BRACKETS.fullmatch(rest[0].cells[index]) for index in first.filled)
    if any(re.search(r"[\d@]", text) for text in texts):
        return False
    measured = []
    for index in first.filled:
        below = [row.cells[index] for row in rest if row.cells[index]]
        if below and all(MEASURED.fullmatch(text) for text in below):
            measured.append(index)
    if len(rest) > 1:
        return any(not NO_VALUE.fullmatch(first.cells[index]) for index in measured)
    return measured == first.filled and len(first.filled) < len(first.cells)
