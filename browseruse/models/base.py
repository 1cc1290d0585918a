"""What the loop needs of a model. Messages and tool schemas are in OpenAI's Chat Completions format."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from browseruse.core.messages import Json, Reply, ToolCall, Usage

__all__ = ["HasFallback", "Json", "Model", "Reply", "ToolCall", "Usage"]  # all that a model of your own needs


class Model(Protocol):
    """Anything that answers a prompt with tool calls. Pass an instance as `Agent(model=...)`."""

    name: str

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the model's reply to `messages`, with calls of `tools`.

        `seconds` is the time limit, retries included. Raise ContextOverflow if the prompt is too long, and ModelError
        if no reply can be had for another reason.
        """


@runtime_checkable
class HasFallback(Protocol):
    """A model that can pass the run to another model."""

    def hand_over(self) -> bool:
        """Switch to the other model, because this one is stuck. Return False if there is none left."""
