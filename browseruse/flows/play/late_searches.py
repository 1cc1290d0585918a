"""Waiting for a search box that filters a list only some time after the last key."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.requests import SentRequest

MAX_DELAY_SECONDS = 2.0


def wait_for_late_search(session: Session, last: Effect) -> list[SentRequest]:
    """If the last action typed text, let the page act on it. Return the requests that it made meanwhile.

    Until then the page looks settled, and shows the unfiltered list.
    """
    if last.tool != actions.TypeText.tool or last.navigated:
        return []
    late = session.act(actions.Wait(seconds=MAX_DELAY_SECONDS)).effect
    return late.requests if late else []
