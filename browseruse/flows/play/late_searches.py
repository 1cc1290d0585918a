"""Waiting for a search box or a filter that changes a list only some time after the input.

Until then the page looks settled, and shows the unfiltered list.
"""

from __future__ import annotations

import time

from browseruse.actions.delays import wait_for_answers, wait_for_delays
from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.requests import RequestKind

UNSEEN_DELAY_SECONDS = 2.0


def wait_for_late_search(session: Session, last: Effect, seconds: float) -> None:
    """Let the page act on the last input. What it requests meanwhile is added to `last`. Raises ActionError."""
    if wait_for_delays(session, last, seconds):
        return
    if last.tool != actions.TypeText.tool or last.navigated:
        return
    has_asked = any(request.kind == RequestKind.SCRIPT for request in last.requests)
    if not (has_asked or last.changes.lost_lines):  # it may work by a WebSocket, a worker or a timer of its own
        session.sleep(UNSEEN_DELAY_SECONDS)
        wait_for_answers(session, last, seconds, time.monotonic() + seconds)
