"""Running an application's server on loopback for the length of a `with` block."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from browseruse.core.errors import SetupError

INSTALLED = Path(sys.prefix, "apps")  # where `make apps` puts what is not Debian's
PATIENCE = 120


def installed(path: Path) -> Path:
    if not path.exists():
        raise SetupError(f"{path} is missing: `make apps` installs it")
    return path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: Sequence[object], port: int, folder: Path, **env: str) -> Iterator[str]:
    """Gives the server's origin once it listens."""
    log = folder / "server.log"
    with log.open("w") as out:
        server = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=os.environ | env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
