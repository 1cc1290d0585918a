"""The client behind the call that is under way: whether it still waits, and how to tell or ask it something."""

from __future__ import annotations

from typing import Protocol

from browseruse.core.errors import BrowserUseError
from browseruse.core.events import Watcher
from browseruse.core.messages import Json, Reply
from browseruse.core.result import Act, Step

MAX_PROGRESS_CHARACTERS = 200


class Caller(Protocol):
    """Whoever made a call. Its methods may be used from any thread."""

    def has_cancelled(self) -> bool:
        """Return whether the client has cancelled the call, or gone."""

    def report(self, message: str) -> None:
        """Tell the client of progress, if it asked for that."""

    def confirm(self, question: str) -> bool:
        """Have the client ask its user, and wait for the answer. Return False if it cannot ask."""


class CurrentCaller(Watcher):
    """Stands for the caller of each call in turn.

    Given to a run as a watcher, it reports each action, and ends the run once the client has cancelled.
    """

    def __init__(self) -> None:
        self.caller: Caller | None = None

    def approve(self, question: str) -> bool:
        """Return whether the client's user agrees to an action that `--confirm` has caught."""
        return self.caller is not None and self.caller.confirm(question)

    def asked(self, step: int, messages: list[Json], tools: list[Json]) -> None:
        """Stop before a cancelled run spends any more."""
        self._stop_if_cancelled()

    def replied(self, step: int, reply: Reply) -> None:
        """Stop before a cancelled run does any more."""
        self._stop_if_cancelled()

    def acted(self, step: int, act: Act) -> None:
        """Report the action to the client."""
        if self.caller:
            self.caller.report(f"step {step}: {one_short_line(act.outcome.text)}")

    def stepped(self, step: Step) -> None:
        """Stop between the steps of a cancelled replay, which asks no model."""
        self._stop_if_cancelled()

    def _stop_if_cancelled(self) -> None:
        if self.caller and self.caller.has_cancelled():
            raise BrowserUseError("the client cancelled the call")


def one_short_line(text: str) -> str:
    """Return the start of a tool's result, on one line."""
    return " ".join(text.split())[:MAX_PROGRESS_CHARACTERS]
