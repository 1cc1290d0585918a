"""What has become of each row, in SQLite.

A row is written down as `uncertain` before a worker hears of it, and overwritten when the worker reports. So there is
nothing to repair after a kill: the journal is true at every moment.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from browseruse.core.errors import SetupError
from browseruse.flows.evidence import Evidence

VERSION = 2
APPLICATION_ID = int.from_bytes(b"brws")
LOCK_TIMEOUT = 0.5  # seconds
# The statements that lead to each version from the one before. A new journal goes through all of them.
MIGRATIONS = {
    1: (
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE batch (flow TEXT NOT NULL, input TEXT NOT NULL, variables TEXT NOT NULL)",
        "CREATE TABLE rows (key TEXT PRIMARY KEY, number INTEGER UNIQUE, status TEXT NOT NULL DEFAULT 'pending',"
        " error TEXT NOT NULL DEFAULT '', output TEXT NOT NULL DEFAULT '{}')",
    ),
    2: (
        "ALTER TABLE batch ADD COLUMN key_column TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE batch ADD COLUMN version INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE batch ADD COLUMN day TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE rows ADD COLUMN evidence TEXT NOT NULL DEFAULT 'null'",
        "ALTER TABLE rows ADD COLUMN content TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE rows ADD COLUMN loose_key TEXT NOT NULL DEFAULT ''",
    ),
}


@dataclass
class Entry:
    """What became of a row. `status` is `pending`, `done`, `failed`, `uncertain` or `skipped`."""

    status: str
    error: str = ""
    output: dict[str, Any] = field(default_factory=dict)  # what the flow read
    evidence: Evidence | None = None

    def to_json(self) -> dict[str, Any]:
        """Return the entry as plain data."""
        evidence = self.evidence.to_json() if self.evidence else None
        return {"status": self.status, "error": self.error, "output": self.output, "evidence": evidence}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Entry:
        """Return the entry that `to_json` wrote."""
        evidence = Evidence.from_json(data["evidence"]) if data["evidence"] else None
        return cls(data["status"], data["error"], data["output"], evidence)


@dataclass
class StoredBatch:
    """What a batch was last run with. The input and the flow are stored only as digests."""

    flow: str
    input: str
    variables: str  # the names of those that have a column, as JSON
    key_column: str = ""
    version: int = VERSION  # of the journal for which the input was read
    day: str = ""  # what `{{@today}}` stood for, if the batch uses it


@dataclass
class StoredRow:
    """A row that is in the input, or once was."""

    key: str  # a digest of its values, or of its cell in the key column, so that it is known wherever it moves
    number: int | None  # None once it has left the input
    entry: Entry
    content: str = ""  # a digest of its values; empty for a row that only version 1 has seen
    loose_key: str = ""  # a digest of its key without case, punctuation or leading zeros

    @property
    def was_sent(self) -> bool:
        """Whether the site may have it."""
        return self.entry.status in ("done", "uncertain")


@contextmanager
def open_journal(path: Path, *, dry_run: bool = False) -> Iterator[Journal]:
    """Open a journal, and lock it against every other process. The system releases the lock if this one dies.

    With `dry_run`, a journal that does not exist is not created.
    """
    place = ":memory:" if dry_run and not path.exists() else path
    try:
        connection = sqlite3.connect(place, timeout=LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
        with closing(connection) as db:
            db.execute("PRAGMA synchronous = FULL")
            db.execute("BEGIN EXCLUSIVE")
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            yield Journal(path, db)
    except sqlite3.Error as failure:
        if getattr(failure, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise SetupError(f"this batch is already running (another process holds {path}): wait for it") from None
        raise SetupError(f"cannot use the journal {path}: {failure}") from None


class Journal:
    """An open journal. Nothing is stored until `commit`; after it, each `write` is on the disk when it returns."""

    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self._db = db
        self.skipped: dict[int, str] = {}  # why each other row of the input is not run; this is not stored
        version = 0
        if self._value_of("SELECT count(*) FROM sqlite_master"):
            if self._value_of("PRAGMA application_id") != APPLICATION_ID:
                raise SetupError(f"{path} is not a batch's journal: move it, or give another --out")
            version = self._value_of("PRAGMA user_version")
        if version > VERSION:
            raise SetupError(f"{path} is a journal of version {version}, and this reads {VERSION}: upgrade browseruse")
        for next_version in range(version + 1, VERSION + 1):
            for statement in MIGRATIONS[next_version]:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {next_version}")

    def stored_batch(self) -> StoredBatch | None:
        """Return what the batch was last run with, or None if the journal is new."""
        found = self._db.execute("SELECT flow, input, variables, key_column, version, day FROM batch").fetchone()
        return StoredBatch(*found) if found else None

    def stored_rows(self) -> list[StoredRow]:
        """Return every row, including those that have left the input."""
        query = "SELECT key, number, content, loose_key, status, error, output, evidence FROM rows"
        rows = []
        for key, number, content, loose_key, *entry in self._db.execute(query):
            rows.append(StoredRow(key, number, _decode(*entry), content, loose_key))
        return rows

    def replace(self, batch: StoredBatch, rows: Iterable[StoredRow]) -> None:
        """Replace all that the journal holds."""
        self._db.execute("DELETE FROM batch")
        self._db.execute("INSERT INTO batch VALUES (?, ?, ?, ?, ?, ?)", astuple(batch))
        self._db.execute("DELETE FROM rows")
        self._db.executemany(
            "INSERT INTO rows (key, number, content, loose_key, status, error, output, evidence)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((row.key, row.number, row.content, row.loose_key, *_encode(row.entry)) for row in rows),
        )

    def commit(self) -> None:
        """Store what has been changed since the journal was opened."""
        self._db.execute("COMMIT")

    def write(self, number: int, entry: Entry) -> None:
        """Set the entry of the row with a number."""
        statement = "UPDATE rows SET status = ?, error = ?, output = ?, evidence = ? WHERE number = ?"
        self._db.execute(statement, (*_encode(entry), number))

    def read(self, number: int) -> Entry:
        """Return the entry of the row with a number."""
        query = "SELECT status, error, output, evidence FROM rows WHERE number = ?"
        found = self._db.execute(query, (number,)).fetchone()
        if not found:
            return Entry("skipped", self.skipped[number])
        return _decode(*found)

    def statuses(self) -> dict[int, str]:
        """Return the status of each row that is not skipped, in the order of the input."""
        return dict(self._db.execute("SELECT number, status FROM rows WHERE number IS NOT NULL ORDER BY number"))

    def _value_of(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]


def _encode(entry: Entry) -> tuple[str, str, str, str]:
    data = entry.to_json()
    error = entry.error.encode(errors="replace").decode()  # a page's text may hold half of a surrogate pair
    return entry.status, error, json.dumps(data["output"]), json.dumps(data["evidence"])


def _decode(status: str, error: str, output: str, evidence: str) -> Entry:
    data = {"status": status, "error": error, "output": json.loads(output), "evidence": json.loads(evidence)}
    return Entry.from_json(data)
