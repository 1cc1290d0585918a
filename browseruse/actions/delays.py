"""Waiting for what a page does only some seconds after an input: a late search, an autosave, or a write with "Undo"."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import partial

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.payload import Payload
from browseruse.core.requests import RequestKind, RequestState, SentRequest

DELAY_STATE = "(api, ids) => ids.map(() => api.delayState())"
TAKE_POSTS = "(api, ids) => ids.map(() => api.takePosts())"
MAX_DELAYS_SECONDS = 30  # probe.js follows three timers in a row, of up to ten seconds each
POLL_SECONDS = 0.05
CHAIN_SECONDS = 0.1  # for one answer to lead to the next request
MAX_POLL_SECONDS = 2
MAX_IDLE_REQUESTS = 3  # in a row that change nothing. With so many, and MAX_IDLE_SECONDS gone, the page is polling
MAX_IDLE_SECONDS = 3
QUIET_SECONDS = 0.25  # for an answer to be drawn


class UnsentInput:
    """Knows whether the page may still be holding back a write. Give `note` the effect of each action."""

    def __init__(self) -> None:
        self._is_unsent = False

    def note(self, effect: Effect) -> None:
        action = actions.ACTIONS_BY_TOOL.get(effect.tool)
        was_acknowledged = effect.submitted and bool(effect.appeared or effect.messages)
        if effect.writes or effect.navigation.new_document:
            self._is_unsent = False
        elif was_acknowledged or (action and action.sets_value):
            self._is_unsent = True

    def wait(self, session: Session, last: Effect, seconds: float) -> None:
        """Let the page send what it has held back. The requests are added to `last`."""
        if self._is_unsent and not last.writes:
            with suppress(ActionError):  # a write without an answer is left for the judge
                wait_for_delays(session, last, seconds, until_a_write=True)
        self._is_unsent = False


def wait_for_delays(session: Session, last: Effect, seconds: float, until_a_write: bool = False) -> bool:
    """Wait for the long timers that inputs have set, and `seconds` for their requests. Return whether any ran."""
    if not last.tool or last.navigation.new_document or session.tabs.current.dialog:
        return False
    in_each_frame = list({each.place.document: each for each in session.peek().elements.values()}.values())
    states = session.evaluate_on(in_each_frame, DELAY_STATE)
    if not any(states):
        return False
    for awaited, longest in (({"running"}, MAX_DELAYS_SECONDS), ({"running", "asking"}, seconds)):
        deadline = time.monotonic() + longest
        while awaited.intersection(states) and time.monotonic() < deadline and not (until_a_write and last.writes):
            session.sleep(POLL_SECONDS)
            states = session.evaluate_on(in_each_frame, DELAY_STATE)
    session.sleep(QUIET_SECONDS)
    for posts in session.evaluate_on(in_each_frame, TAKE_POSTS):  # a late write may share a heartbeat's address
        if posts:
            session.requests.note_posts(posts["unprompted"], posts["prompted"])
    wait_for_answers(session, last, seconds, deadline)
    return True


class _Progress:
    """Tells a chain of requests that builds the page from a poll that never ends, by whether the text changes."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._length: int | None = None
        self._changed_at = 0.0
        self._idle_rounds = 0

    def has_stalled(self) -> bool:
        """Call it before each request that is waited for."""
        length = self._session.evaluate("() => document.body?.textContent.length ?? 0")
        if length != self._length:
            self._length = length
            self._changed_at = time.monotonic()
            self._idle_rounds = 0
            return False
        self._idle_rounds += 1
        return self._idle_rounds >= MAX_IDLE_REQUESTS and time.monotonic() > self._changed_at + MAX_IDLE_SECONDS


def wait_for_data(session: Session, seconds: float, quiet: float = CHAIN_SECONDS, with_repeats: bool = False) -> bool:
    """Wait until the page has fetched nothing new for `quiet` seconds. Return whether it had to be waited for.

    With `with_repeats`, a poll that is under way is waited for too.
    """
    loading = session.tabs.current.network.loading
    deadline = time.monotonic() + seconds
    has_waited = with_repeats and loading.is_under_way(with_repeats=True)
    if has_waited:
        session.sleep(min(seconds, MAX_POLL_SECONDS), until=lambda: not loading.is_under_way(with_repeats=True))
    progress = _Progress(session)
    while time.monotonic() < deadline:
        if loading.is_under_way():
            if progress.has_stalled():
                break
            quiet = max(quiet, CHAIN_SECONDS)
            session.sleep(deadline - time.monotonic(), until=partial(loading.has_ended_one, loading.last_end))
        elif time.monotonic() < loading.last_end + quiet:
            session.sleep(loading.last_end + quiet - time.monotonic(), until=loading.is_under_way)
        else:
            return has_waited
        has_waited = True
    loading.give_up()
    return has_waited


def wait_for_answers(session: Session, last: Effect, seconds: float, deadline: float) -> None:
    while _pending(last) and time.monotonic() < deadline:
        session.sleep(deadline - time.monotonic(), until=lambda: not _pending(last))
        session.sleep(QUIET_SECONDS)
    for request in _pending(last):  # any other may be one that the page always keeps open
        payload = request.payload or Payload(request.url, b"")
        if last.value and payload.mentions(last.value):
            raise ActionError(f"the search has had no answer in {seconds:g} seconds")


def _pending(last: Effect) -> list[SentRequest]:
    return [each for each in last.requests if each.state == RequestState.PENDING and each.kind != RequestKind.SOCKET]
