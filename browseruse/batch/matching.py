"""Finding the rows of today's table in the journal, so that none that was sent is taken for a new one.

A row is known by a digest of the values that it types or, with `--key`, by its cell in the key column.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from dataclasses import replace

from browseruse.batch.journal import Entry, Journal, StoredBatch, StoredRow
from browseruse.batch.spreadsheet.cells import column_key
from browseruse.batch.spreadsheet.table import Table
from browseruse.batch.spreadsheet.wording import name_rows
from browseruse.core.errors import SetupError

RESTART_ADVICE = "to run every row again, give --restart"
EDITED = "this key was submitted before with other values, so the row was not sent again"
READ_DIFFERENTLY = "an earlier version of browseruse read this row's cells differently: check its values on the site"
SENT_BEFORE_KEY = "a row with these values was sent before the batch had a --key: check the site before you retry it"


def digest(value: object) -> str:
    """Return a short hash of JSON data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def input_digest(table: Table) -> str:
    """Return a hash of all the table's cells."""
    return digest([table.header, *(row.cells for row in table.rows)])


def load_table(
    journal: Journal, table: Table, flow: str, *, accept_changes: bool = False, restart: bool = False, day: str = ""
) -> list[str]:
    """Put the rows of `table` into the journal, keeping what is known of them, and return notes for the user.

    `flow` is a digest of what is done with each row. Raises SetupError if the table or the flow has changed in a way
    that was not accepted, or in a way that could send a row twice.
    """
    matcher = _Matcher(table, flow, accept_changes)
    stored = [] if restart else journal.stored_rows()
    rows = matcher.match(journal.stored_batch(), stored)
    journal.replace(replace(matcher.batch, day=day), rows)
    journal.skipped = matcher.skipped
    return matcher.notes


class _Matcher:
    def __init__(self, table: Table, flow: str, accept_changes: bool) -> None:
        self._table = table
        self._accept_changes = accept_changes
        self._value_keys = _value_keys(table)
        key_column = "" if table.key_column is None else column_key(table.header[table.key_column])
        self.batch = StoredBatch(flow, input_digest(table), json.dumps(sorted(table.columns)), key_column)
        self.skipped = dict(table.skipped)
        self.notes: list[str] = []

    def match(self, before: StoredBatch | None, stored: list[StoredRow]) -> list[StoredRow]:
        """Return the rows that the journal is to hold."""
        if before and any(row.entry.status != "pending" for row in stored):
            if before.key_column:
                self._check_keyed_batch(before)
            else:
                stored = self._check_unkeyed_batch(before, stored)
        known = {row.key: row for row in stored if row.entry.status != "pending"}
        rows = self._match_by_key(known) if self.batch.key_column else self._match_by_values(known)
        placed = {row.key for row in rows}
        return rows + [replace(row, number=None) for row in known.values() if row.key not in placed]

    def _check_keyed_batch(self, before: StoredBatch) -> None:
        if before.key_column != self.batch.key_column:
            raise SetupError(
                f"this batch knows its rows by the column {before.key_column}: "
                f"give --key {before.key_column} again; or, {RESTART_ADVICE}"
            )
        self._require_acceptance(before, input_change="")

    def _check_unkeyed_batch(self, before: StoredBatch, stored: list[StoredRow]) -> list[StoredRow]:
        """Check the changes to a batch that had no --key, and return its rows with the keys that they have now."""
        if before.variables != self.batch.variables:
            raise SetupError(
                f"this batch began with the columns {', '.join(json.loads(before.variables))} and now has "
                f"{', '.join(json.loads(self.batch.variables))}, so rows that have run cannot be recognised: "
                f"go back; or, {RESTART_ADVICE}"
            )
        is_same_input = before.input == self.batch.input
        if before.version == 1 and before.input == _version1_digest(self._table):
            is_same_input = True
            stored = self._from_version1(stored)

        known_keys = {row.key for row in stored}
        added = [number for number, key in self._value_keys.items() if key not in known_keys]
        self._refuse_possible_repeats(stored, added)
        if self.batch.key_column:
            if not is_same_input and self._table.key_column not in self._table.columns.values():
                raise SetupError(
                    "this batch began without --key, and the input has changed since, so the keys of the rows that "
                    "have run are not known: run it once with --key on the input as it was"
                )
            self._require_acceptance(before, input_change="")
            return self._with_column_keys(stored)
        input_change = ""
        if not is_same_input:
            input_change = f"the input (new or edited: {name_rows(added)})" if added else "the input"
        self._require_acceptance(before, input_change)
        return stored

    def _from_version1(self, stored: list[StoredRow]) -> list[StoredRow]:
        """Return the rows of a version 1 journal with today's keys. The table is the same, so their numbers hold."""
        rows = {row.key: replace(row, number=None) for row in stored if row.number not in self._value_keys}
        changed = []
        for row in stored:
            if row.number is None or row.number not in self._value_keys:
                continue
            key = self._value_keys[row.number]
            entry = row.entry
            if row.was_sent and key.partition("-")[0] != row.key.partition("-")[0]:
                changed.append(row.number)
                entry = replace(entry, error=f"{entry.error}; {READ_DIFFERENTLY}".removeprefix("; "))
            earlier = rows.get(key)
            if earlier and earlier.was_sent and not row.was_sent:
                entry = earlier.entry
            rows[key] = StoredRow(key, row.number, entry, digest(self._table.values[row.number]))
        if changed:
            self.notes.append(
                f"An earlier version of browseruse read the cells of {name_rows(changed)} differently. "
                "What it sent is not sent again: check those values on the site."
            )
        return list(rows.values())

    def _refuse_possible_repeats(self, stored: list[StoredRow], added: list[int]) -> None:
        """Raise SetupError if a row that seems new may be one that was sent, and has since changed."""
        current_keys = set(self._value_keys.values())
        gone = [row for row in stored if row.was_sent and row.key not in current_keys]
        if any(not row.content for row in gone):
            converted = self._converted_rows(added)
            if converted:
                raise SetupError(
                    f"an earlier version of browseruse began this batch, and may have read {name_rows(converted)} "
                    "differently and submitted that: run this once on the input as it was; "
                    "or put only the rows that have not run into a new file, with another --out"
                )
        numbers = [row.number for row in gone if row.number]
        if numbers and added:
            raise SetupError(
                f"the input has changed: what was submitted as {name_rows(numbers)} is gone, and {name_rows(added)} "
                f"may be the same with an edit: put back what was submitted; or, {RESTART_ADVICE}"
            )

    def _converted_rows(self, numbers: list[int]) -> list[int]:
        """Return those of some rows that do not simply type their cells' texts as version 1 read them."""
        wanted = set(numbers)
        converted = []
        for row in self._table.rows:
            if row.number not in wanted:
                continue
            texts = {name: row.version1_texts.get(at, row.cells[at]) for name, at in self._table.columns.items()}
            if texts != self._table.values[row.number]:
                converted.append(row.number)
        return converted

    def _require_acceptance(self, before: StoredBatch, input_change: str) -> None:
        changes = []
        if before.flow != self.batch.flow:
            changes.append("the flow (or --var or --url)")
        if input_change:
            changes.append(input_change)
        if changes and not self._accept_changes:
            raise SetupError(
                f"{' and '.join(changes)} changed since this batch began: "
                f"to go on and keep what has run, give --accept-changes; {RESTART_ADVICE}"
            )

    def _with_column_keys(self, stored: list[StoredRow]) -> list[StoredRow]:
        """Return the rows of a batch that gets its --key now. Those in the table are known by that from here on."""
        number_of = {key: number for number, key in self._value_keys.items()}
        rows = []
        for row in stored:
            if row.key in number_of:
                rows.append(self._keyed_row(number_of[row.key], row.entry))
            else:
                rows.append(row)
        return rows

    def _match_by_values(self, known: dict[str, StoredRow]) -> list[StoredRow]:
        rows = []
        for number, key in self._value_keys.items():
            entry = known[key].entry if key in known else Entry("pending")
            rows.append(StoredRow(key, number, entry, digest(self._table.values[number])))
        return rows

    def _keyed_row(self, number: int, entry: Entry) -> StoredRow:
        text = self._table.keys[number]
        loose_text = column_key(re.sub(r"(?<!\d)0+(?=\d)", "", text))
        return StoredRow(f"key-{digest(text)}", number, entry, digest(self._table.values[number]), digest(loose_text))

    def _match_by_key(self, known: dict[str, StoredRow]) -> list[StoredRow]:
        current = {number: self._keyed_row(number, Entry("pending")) for number in self._table.values}
        current_keys = {row.key for row in current.values()}
        gone = [row for row in known.values() if row.key not in current_keys]
        gone_loose_keys = {row.loose_key for row in gone if row.was_sent}

        rows = []
        edited = []
        rewritten = []
        for number, row in current.items():
            earlier = known.get(row.key)
            unkeyed = known.get(self._value_keys[number])
            if earlier is None:
                if row.loose_key in gone_loose_keys:
                    rewritten.append(number)
                if unkeyed and unkeyed.was_sent:
                    row.entry = Entry("uncertain", SENT_BEFORE_KEY)
            elif earlier.content == row.content or earlier.entry.status == "uncertain":
                row.entry = earlier.entry
            elif earlier.entry.status == "done":
                edited.append(number)  # the site does not have these values, so the row cannot be called done
                continue
            rows.append(row)  # a failed row that has been edited is pending again

        if rewritten and not self._accept_changes:
            raise SetupError(
                f"the key in {name_rows(rewritten)} differs from one that was submitted only in case, punctuation or "
                "leading zeros: write it as it was; or, if the row is really new, give --accept-changes"
            )
        if edited:
            self.skipped.update(dict.fromkeys(edited, EDITED))
            self.notes.append(f"Skipping {name_rows(edited)}: the key was submitted before, with other values.")
        unresolved = [row for row in gone if row.number and row.entry.status != "done"]
        if unresolved:
            self.notes.append(
                f"Failed or uncertain rows that have left the input and the results: {len(unresolved):,}."
            )
        return rows


def _value_keys(table: Table) -> dict[int, str]:
    """Return each row's key by its values. Rows with the same values are counted: `-1`, `-2`."""
    seen: Counter[str] = Counter()
    keys = {}
    for number, values in table.values.items():
        content = digest(values)
        seen[content] += 1
        keys[number] = f"{content}-{seen[content]}"
    return keys


def _version1_digest(table: Table) -> str:
    """Return the digest that a journal of version 1 holds for the same table."""
    lines = [table.header]
    for row in table.rows:
        lines.append([row.version1_texts.get(index, text) for index, text in enumerate(row.cells)])
    return digest(lines)
