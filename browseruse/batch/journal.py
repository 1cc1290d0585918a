"""What has become of each row, in SQLite.

A row is written down as `uncertain` before a worker hears of it, and overwritten when the worker reports. So there is
nothing to repair after a kill: the journal is true at every moment.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from browseruse.batch.table import Table, listed
from browseruse.core.errors import SetupError

VERSION = 1
APPLICATION_ID = int.from_bytes(b"brws")
SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
    "CREATE TABLE batch (flow TEXT NOT NULL, input TEXT NOT NULL, variables TEXT NOT NULL)",
    # `key` is a digest of the row's values, so a row is known wherever it moves. `number` is NULL once it is gone.
    "CREATE TABLE rows (key TEXT PRIMARY KEY, number INTEGER UNIQUE, status TEXT NOT NULL DEFAULT 'pending',"
    " error TEXT NOT NULL DEFAULT '', output TEXT NOT NULL DEFAULT '{}')",
)
AFRESH = "to run every row again, give --restart"


@dataclass
class Entry:
    """What became of a row: `pending`, `done`, `failed`, `uncertain` or `skipped`."""

    status: str
    error: str = ""
    output: dict[str, Any] = field(default_factory=dict)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def open_journal(path: Path, *, rehearsal: bool = False) -> Iterator[Journal]:
    """Hold the journal against every other process. The system lets go of it when this one dies.

    A `rehearsal` leaves the disk as it is.
    """
    place = ":memory:" if rehearsal and not path.exists() else path
    try:
        with closing(sqlite3.connect(place, timeout=0.5, isolation_level=None, check_same_thread=False)) as db:
            db.execute("PRAGMA synchronous = FULL")
            db.execute("BEGIN EXCLUSIVE")
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            yield Journal(path, db)
    except sqlite3.Error as failure:
        if getattr(failure, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise SetupError(f"this batch is already running (another process holds {path}): wait for it") from None
        raise SetupError(f"cannot use the journal {path}: {failure}") from None


class Journal:
    """Nothing is stored until `commit`; after it, each `write` is on the disk when it returns."""

    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self._path, self._db = path, db
        if not self._one("SELECT count(*) FROM sqlite_master"):
            for statement in SCHEMA:
                db.execute(statement)
        if self._one("PRAGMA application_id") != APPLICATION_ID:
            raise SetupError(f"{path} is not a batch's journal: move it, or give another --out")
        if (version := self._one("PRAGMA user_version")) > VERSION:
            raise SetupError(f"{path} is a journal of version {version}, and this reads {VERSION}: upgrade browseruse")

    @property
    def new(self) -> bool:
        return not self._one("SELECT count(*) FROM batch")

    def adopt(self, table: Table, flow: str, *, accept_changes: bool = False, restart: bool = False) -> None:
        """Take in the rows of `table`, and keep what is known of them. `flow` is a digest of what is done with each."""
        db = self._db
        now = (flow, digest([table.header, *(row.cells for row in table.rows)]), json.dumps(sorted(table.columns)))
        keys = dict(_keys(table.values))
        if restart:
            db.execute("DELETE FROM rows")
        if self._one("SELECT count(*) FROM rows WHERE status != 'pending'"):
            self._check(db.execute("SELECT * FROM batch").fetchone(), now, keys, accept_changes)
        db.execute("DELETE FROM batch")
        db.execute("INSERT INTO batch VALUES (?, ?, ?)", now)
        db.execute("DELETE FROM rows WHERE status = 'pending'")
        db.execute("UPDATE rows SET number = NULL")
        db.executemany(
            "INSERT INTO rows (key, number) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET number = excluded.number",
            keys.items(),
        )

    def commit(self) -> None:
        self._db.execute("COMMIT")

    def write(self, number: int, entry: Entry) -> None:
        self._db.execute(
            "UPDATE rows SET status = ?, error = ?, output = ? WHERE number = ?",
            (entry.status, entry.error.encode(errors="replace").decode(), json.dumps(entry.output), number),
        )

    def read(self, number: int) -> Entry:
        found = self._db.execute("SELECT status, error, output FROM rows WHERE number = ?", (number,)).fetchone()
        return Entry(found[0], found[1], json.loads(found[2])) if found else Entry("skipped", "no values")

    def statuses(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT number, status FROM rows WHERE number IS NOT NULL ORDER BY number"))

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]

    def _check(self, then: tuple[str, ...], now: tuple[str, ...], keys: Mapping[str, int], accepted: bool) -> None:
        if then[2] != now[2]:
            raise SetupError(
                f"this batch began with the columns {', '.join(json.loads(then[2]))} and now has "
                f"{', '.join(json.loads(now[2]))}, so rows that have run cannot be recognised: go back; or, {AFRESH}"
            )
        known = {
            key: (number, status) for key, number, status in self._db.execute("SELECT key, number, status FROM rows")
        }
        added = [number for key, number in keys.items() if key not in known]
        sent = [n for key, (n, status) in known.items() if n and key not in keys and status in ("done", "uncertain")]
        if sent and added:
            raise SetupError(
                f"the input has changed: what was submitted as {listed(sent)} is gone, and {listed(added)} may be the "
                f"same with an edit: put back what was submitted; or, {AFRESH}"
            )
        changed = ["the flow (or --var or --url)"] if then[0] != now[0] else []
        if then[1] != now[1]:
            changed.append(f"the input (new or edited: {listed(added)})" if added else "the input")
        if changed and not accepted:
            raise SetupError(
                f"{' and '.join(changed)} changed since this batch began: "
                f"to go on and keep what has run, give --accept-changes; {AFRESH}"
            )


def _keys(values: Mapping[int, Mapping[str, str]]) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for number, each in values.items():
        key = digest(each)
        seen[key] += 1
        yield f"{key}-{seen[key]}", number
