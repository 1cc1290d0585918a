"""Two models, of which the second takes over when the first is down or stuck."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic

from browseruse.core.errors import ContextOverflow, ModelError
from browseruse.core.messages import Json, Reply
from browseruse.models.base import Model
from browseruse.models.failures import Misconfigured
from browseruse.models.replies import portable, text_of


class FallbackModel:
    """Asks `first` until it fails or is stuck, and `second` from then on. `name` is that of the model now in use."""

    def __init__(self, first: Model, second: Model, notify: Callable[[str], None] = lambda line: None) -> None:
        self.first = first
        self.second = second
        self.name = first.name
        self._notify = notify
        self._has_switched = False
        self._turns_of_second: set[str] = set()

    def hand_over(self) -> bool:
        """Switch to the second model, because the first is stuck. Return False if that has happened already."""
        if self._has_switched:
            return False
        self._switch(f"{self.first.name} is stuck")
        return True

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the reply of the model in use. If the first model fails, the second is asked in the same call."""
        if not self._has_switched:
            started = monotonic()
            # A first model that hangs must leave the second some time.
            seconds_for_first = None if seconds is None else seconds / 2
            try:
                return self.first.complete(messages, tools, seconds=seconds_for_first)
            except (ContextOverflow, Misconfigured):
                raise
            except ModelError as error:
                self._switch(str(error))
            if seconds is not None:
                seconds -= monotonic() - started

        messages = [self._message_for_second(message) for message in messages]
        reply = self.second.complete(messages, tools, seconds=seconds)
        self._turns_of_second.add(_turn_key(reply.message))
        return reply

    def _switch(self, reason: str) -> None:
        self._has_switched = True
        self.name = self.second.name
        self._notify(f"{self.name} takes over: {reason}")

    def _message_for_second(self, message: Json) -> Json:
        """One provider's reasoning and signatures mean nothing to another, which may refuse them."""
        if message["role"] == "assistant" and _turn_key(message) not in self._turns_of_second:
            return portable(message)
        return message


def _turn_key(message: Json) -> str:
    calls = message.get("tool_calls")
    if calls:
        return " ".join(call["id"] for call in calls)
    return text_of(message)
