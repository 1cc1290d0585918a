"""Running an application's server on loopback for the length of a `with` block."""

from __future__ import annotations

import os
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from browseruse.core.errors import SetupError

INSTALLED = Path(sys.prefix, "apps")  # where `make apps` puts what is not Debian's
START_SECONDS = 120
STOP_SECONDS = 30
POLL_SECONDS = 0.2
MAX_LOG_LENGTH = 2000

Record = dict[str, Any]
State = dict[str, list[Record]]  # the records of each kind that an application holds


def installed(path: Path) -> Path:
    """Return the path, or raise SetupError if it does not exist."""
    if not path.exists():
        raise SetupError(f"{path} is missing: `make apps` installs it")
    return path


def free_port() -> int:
    """Return a port on which nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: Sequence[object], port: int, folder: Path, **env: str) -> Iterator[str]:
    """Start a server, yield its origin once it listens, and stop it afterwards."""
    log = folder / "server.log"
    with log.open("w") as out:
        server = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"{command[0]} did not start:\n{log.read_text()[-MAX_LOG_LENGTH:]}")
            time.sleep(POLL_SECONDS)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        try:
            server.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass(frozen=True)
class Site:
    """A running application."""

    origin: str
    folder: Path
    password: str


def query(database: Path, sql: str) -> list[Record]:
    """Run a statement on a SQLite file, and return its rows."""
    with closing(sqlite3.connect(database, timeout=STOP_SECONDS)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql)]


def copy_database(source: Path, target: Path) -> None:
    """Replace the contents of a SQLite file, which a server may have open."""
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
