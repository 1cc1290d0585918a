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
    """Once the second model has taken over, it stays. `name` is that of the model now answering."""

    def __init__(self, first: Model, second: Model, notify: Callable[[str], None] = lambda line: None) -> None:
        self.first, self.second, self.name = first, second, first.name
        self._notify = notify
        self._handed_over = False
        self._own_turns: set[str] = set()  # the second model's

    def hand_over(self) -> bool:
        return self._switch(f"{self.first.name} is stuck")

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        if not self._handed_over:
            started = monotonic()
            try:  # a first model that hangs must leave the second some time
                return self.first.complete(messages, tools, seconds=seconds and seconds / 2)
            except (ContextOverflow, Misconfigured):
                raise
            except ModelError as down:
                self._switch(str(down))
            seconds = seconds and seconds - (monotonic() - started)
        reply = self.second.complete(list(map(self._for_second, messages)), tools, seconds=seconds)
        self._own_turns.add(_turn(reply.message))
        return reply

    def _switch(self, why: str) -> bool:
        if self._handed_over:
            return False
        self._handed_over, self.name = True, self.second.name
        self._notify(f"{self.name} takes over: {why}")
        return True

    def _for_second(self, message: Json) -> Json:
        """One provider's reasoning and signatures mean nothing to another, which may refuse them."""
        return (
            portable(message) if message["role"] == "assistant" and _turn(message) not in self._own_turns else message
        )


def _turn(message: Json) -> str:
    return " ".join(call["id"] for call in message.get("tool_calls") or []) or text_of(message)
