"""Trying something again until a timeout, while the page goes on."""

from __future__ import annotations

import time
from collections.abc import Iterator

from browseruse.actions.session import Session

SHORT_TIMEOUT = 1.0  # seconds to wait for an optional target, or on a page that has just shown an error
FIRST_PAUSE = 0.02
MAX_PAUSE = 0.2


def attempts(session: Session, seconds: float) -> Iterator[bool]:
    """Yield for each attempt, with a pause between two, whether it is the last."""
    deadline = time.monotonic() + seconds
    pause = FIRST_PAUSE
    while time.monotonic() < deadline:
        yield False
        session.sleep(pause)
        pause = min(2 * pause, MAX_PAUSE)
    yield True
