"""A call on its way between two threads: the protocol's, which is async, and the browser's."""

from __future__ import annotations

import asyncio
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

from browseruse.core.messages import ToolCall
from browseruse.core.tool import Outcome

ANSWER_SECONDS = 300  # for the client's user to say yes or no


@dataclass
class Progress:
    """News of a call that is still under way."""

    message: str


@dataclass
class Question:
    """Something for the client's user to approve. The browser's thread waits for the answer."""

    text: str
    approved: Future[bool] = field(default_factory=Future)

    def answer(self, approved: bool) -> None:
        """Give the answer. Only the first one counts."""
        with suppress(InvalidStateError):
            self.approved.set_result(approved)


Update = Progress | Question | Outcome


class Job:
    """One call. Make it on the protocol's thread, which then reads `updates` until an Outcome comes."""

    def __init__(self, call: ToolCall, can_ask: bool) -> None:
        self.call = call
        self.updates: asyncio.Queue[Update] = asyncio.Queue()
        self._can_ask = can_ask
        self._loop = asyncio.get_running_loop()
        self._cancelled = threading.Event()
        self._question: Question | None = None

    def cancel(self) -> None:
        """Note that nobody waits for the outcome any more. An open question is answered with no."""
        self._cancelled.set()
        if self._question:
            self._question.answer(False)

    def has_cancelled(self) -> bool:
        """Return whether the client has cancelled the call, or gone."""
        return self._cancelled.is_set()

    def report(self, message: str) -> None:
        """Tell the client of progress."""
        self._send(Progress(message))

    def confirm(self, question: str) -> bool:
        """Have the client ask its user, and wait for the answer. Return False if it cannot ask, or takes too long."""
        self._question = Question(question)
        if not self._can_ask or self.has_cancelled():
            return False
        self._send(self._question)
        try:
            return self._question.approved.result(ANSWER_SECONDS)
        except TimeoutError:
            self._question.answer(False)
            return self._question.approved.result()

    def finish(self, outcome: Outcome) -> None:
        """Send the outcome, which is the last update."""
        self._send(outcome)

    def _send(self, update: Update) -> None:
        with suppress(RuntimeError):  # the client has hung up, and the event loop is closed
            self._loop.call_soon_threadsafe(self.updates.put_nowait, update)
