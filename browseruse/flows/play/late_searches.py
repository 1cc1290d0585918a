"""Waiting for a search box or a filter that changes a list only some time after the input.

Until then the page looks settled, and shows the unfiltered list.
"""

from __future__ import annotations

import time

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.payload import Payload
from browseruse.core.requests import RequestKind, RequestState, SentRequest

DELAY_STATE = "(api, ids) => ids.map(() => api.delayState())"
MAX_DELAYS_SECONDS = 30  # probe.js follows three timers in a row, of up to ten seconds each
UNSEEN_DELAY_SECONDS = 2.0
POLL_SECONDS = 0.05
QUIET_SECONDS = 0.25  # for an answer to be drawn


def wait_for_late_search(session: Session, last: Effect, seconds: float) -> None:
    """Let the page act on the last input. What it requests meanwhile is added to `last`. Raises ActionError."""
    if wait_for_delays(session, last, seconds):
        return
    if last.tool != actions.TypeText.tool or last.navigated:
        return
    has_asked = any(request.kind == RequestKind.SCRIPT for request in last.requests)
    if not (has_asked or last.changes.lost_lines):  # it may work by a WebSocket, a worker or a timer of its own
        session.sleep(UNSEEN_DELAY_SECONDS)
        _wait_for_answers(session, last, seconds, time.monotonic() + seconds)


def wait_for_delays(session: Session, last: Effect, seconds: float) -> bool:
    """Wait for the long timers that inputs have set, and `seconds` for their requests. Return whether any ran."""
    if not last.tool or last.navigation.new_document or session.tabs.current.dialog:
        return False
    in_each_frame = list({each.place.document: each for each in session.peek().elements.values()}.values())
    states = session.evaluate_on(in_each_frame, DELAY_STATE)
    if not any(states):
        return False
    for awaited, longest in (({"running"}, MAX_DELAYS_SECONDS), ({"running", "asking"}, seconds)):
        deadline = time.monotonic() + longest
        while awaited.intersection(states) and time.monotonic() < deadline:
            session.sleep(POLL_SECONDS)
            states = session.evaluate_on(in_each_frame, DELAY_STATE)
    session.sleep(QUIET_SECONDS)
    _wait_for_answers(session, last, seconds, deadline)
    return True


def _wait_for_answers(session: Session, last: Effect, seconds: float, deadline: float) -> None:
    while _pending(last) and time.monotonic() < deadline:
        session.sleep(deadline - time.monotonic(), until=lambda: not _pending(last))
        session.sleep(QUIET_SECONDS)
    for request in _pending(last):  # any other may be one that the page always keeps open
        payload = request.payload or Payload(request.url, b"")
        if last.value and payload.mentions(last.value):
            raise ActionError(f"the search has had no answer in {seconds:g} seconds")


def _pending(last: Effect) -> list[SentRequest]:
    return [each for each in last.requests if each.state == RequestState.PENDING and each.kind != RequestKind.SOCKET]
