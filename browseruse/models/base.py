"""What the loop asks of a model. Messages and tool schemas are in OpenAI's Chat Completions shape."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from browseruse.core.messages import Json, Reply, ToolCall, Usage

__all__ = ["HasFallback", "Json", "Model", "Reply", "ToolCall", "Usage"]  # all that a model of your own needs


class Model(Protocol):
    name: str

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Ask for tool calls, within `seconds` (retries included) if given. Raises ModelError."""


@runtime_checkable
class HasFallback(Protocol):
    def hand_over(self) -> bool:
        """Let another model take over because this one is stuck. False when none is left."""
