"""Finding rows of totals that no formula gives away: by their label, or because they are the sum of other rows."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal

from browseruse.batch.spreadsheet.cells import Row
from browseruse.batch.spreadsheet.numbers import decimal_mark_of, readings_of

TOTAL_WORDS = (
    r"(grand[ -]|sub[ -]?|sous[ -])?tota(ls?|le|les|al|ux|lt|li)|sum|summ[ae]|som[am]|somme|suma"
    r"|(zwischen|gesamt|end)summe|(ins)?gesamt|(gesamt|teil)?ergebnis|razem|ogółem|celkem|spolu|ukupno|összesen"
    r"|yhteensä|i alt|toplam|jumlah|tổng( cộng)?|σύνολο|итого?|всего|разом|всього|المجموع|الإجمالي|סה\"כ|कुल|รวม"
)
CJK_TOTAL_WORDS = r"[合总小總共]\s*[计計]|汇总|합\s*계|소\s*계|총\s*계"
TOTAL_LABEL = re.compile(rf"(?i)({TOTAL_WORDS}|{CJK_TOTAL_WORDS})\s*(\(.*\))?\s*[:：]?")
HAS_TOTAL_WORD = re.compile(rf"(?i)\b({TOTAL_WORDS})\b|{CJK_TOTAL_WORDS}")
AMOUNT = re.compile(r"\W*\d[\d\W]*")
CURRENCY_AROUND = re.compile(r"^[$€£¥￥₹ ]+|[$€£¥￥₹ ]+$")
MAX_AMOUNT_LENGTH = 30
MAX_LABEL_LENGTH = 100
MANY_ROWS = 3  # a number seldom equals the sum of this many others by chance
MANY_DIGITS = 3  # nor does one with this many significant digits


@dataclass
class _Sums:
    """The sum of each column over some rows."""

    totals: dict[int, Decimal] = field(default_factory=dict)
    counts: dict[int, int] = field(default_factory=dict)  # of the amounts that are not zero
    first: dict[int, Decimal] = field(default_factory=dict)

    def add(self, amounts: dict[int, Decimal]) -> None:
        for index, amount in amounts.items():
            if amount:
                self.totals[index] = self.totals.get(index, Decimal(0)) + amount
                self.counts[index] = self.counts.get(index, 0) + 1
                self.first.setdefault(index, amount)

    def matched_by(self, amounts: dict[int, Decimal]) -> list[int]:
        """Return the columns in which a row has the sum of two or more amounts."""
        return [
            index for index, amount in amounts.items() if self.counts.get(index, 0) > 1 and self.totals[index] == amount
        ]

    def is_counting(self, index: int) -> bool:
        """Return whether a column's sum is simply its next number, as in 1, 2, 3 or 125, 250, 375."""
        return self.counts[index] == 2 and self.totals[index] == 3 * self.first[index]

    def is_beyond_chance(self, index: int, is_outermost_row: bool) -> bool:
        """Return whether a row would hardly have a column's sum unless it were a total."""
        if self.is_counting(index):
            return False
        if len(self.totals[index].normalize().as_tuple().digits) >= MANY_DIGITS:
            return True
        return is_outermost_row and self.counts[index] >= MANY_ROWS


def find_totals(rows: list[Row], usual_columns: set[int], after_gap: Collection[int]) -> list[Row]:
    """Return the rows that look like totals, in any position.

    `usual_columns` are those that most rows fill, and `after_gap` holds the numbers of rows below an empty row.
    """
    amounts = _amounts(rows)
    found = []
    all_above = _Sums()
    group_above = _Sums()  # since the last total or empty row
    for row in rows:
        own = amounts[row.number]
        stands_out = row.number in after_gap or not usual_columns <= set(row.filled)
        is_last = row is rows[-1]
        is_sum = any(_is_sum(row, own, sums, stands_out, is_last) for sums in (group_above, all_above))
        if is_sum or _is_labelled_total(row, stands_out):
            found.append(row)
            group_above = _Sums()
            continue
        if row.number in after_gap:
            group_above = _Sums()
        group_above.add(own)
        all_above.add(own)

    top = rows[0]
    below = _Sums()
    found_numbers = {row.number for row in found}
    for row in rows[1:]:
        if row.number not in found_numbers:
            below.add(amounts[row.number])
    stands_out = not usual_columns <= set(top.filled)
    if top.number not in found_numbers and _is_sum(top, amounts[top.number], below, stands_out, True):
        found.insert(0, top)
    return found


def _amounts(rows: list[Row]) -> dict[int, dict[int, Decimal]]:
    """Return the numbers in each row, by row number and then by column."""
    texts_by_column: dict[int, dict[int, str]] = {}
    for row in rows:
        for index in row.filled:
            text = row.cells[index]
            if len(text) <= MAX_AMOUNT_LENGTH and AMOUNT.fullmatch(text):
                texts_by_column.setdefault(index, {})[row.number] = CURRENCY_AROUND.sub("", text)

    amounts: dict[int, dict[int, Decimal]] = {row.number: {} for row in rows}
    for index, texts in texts_by_column.items():
        mark = decimal_mark_of(texts.values()) or "."
        for number, text in texts.items():
            digits = readings_of(text).get(mark)
            if digits:
                amounts[number][index] = Decimal(digits)
    return amounts


def _labels(row: Row) -> list[str]:
    """Return the texts of a row that are not amounts."""
    return [text for text in filter(None, row.cells) if re.search(r"[^\W\d]", text) and not text.startswith("=")]


def _is_labelled_total(row: Row, stands_out: bool) -> bool:
    labels = _labels(row)
    if not labels or len(labels[0]) > MAX_LABEL_LENGTH:
        return False
    if TOTAL_LABEL.fullmatch(labels[0]):
        return stands_out or all(re.search(r"\d", label) for label in labels[1:])
    has_amounts = len(row.filled) > len(labels)
    return stands_out and has_amounts and len(labels) <= 2 and _has_total_word(labels)


def _has_total_word(labels: list[str]) -> bool:
    return any(HAS_TOTAL_WORD.search(label[:MAX_LABEL_LENGTH]) for label in labels)


def _is_sum(row: Row, amounts: dict[int, Decimal], sums: _Sums, stands_out: bool, is_outermost_row: bool) -> bool:
    """Return whether a row holds `sums`. Since 1, 2, 3 is no total, something else has to speak for it too."""
    matched = sums.matched_by(amounts)
    if not matched:
        return False
    labels = _labels(row)
    if _has_total_word(labels):
        return True
    if len(labels) > 1:
        return False
    if any(sums.is_beyond_chance(index, is_outermost_row) for index in matched):
        return stands_out or len(matched) == len(amounts)
    if all(sums.is_counting(index) for index in matched):
        return not labels and stands_out
    return stands_out
