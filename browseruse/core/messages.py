"""What a model sends back: tool calls, and the tokens that they cost."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Usage:
    """Tokens and their price. `cost` is in US dollars, and None when a price is unknown."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # part of input_tokens
    cost: float | None = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


@dataclass
class ToolCall:
    name: str
    arguments: Json = field(default_factory=dict)
    id: str = ""


@dataclass
class Reply:
    """One model turn."""

    calls: list[ToolCall]
    message: Json  # goes into the history as it is; its tool_calls have the ids of `calls`
    usage: Usage = field(default_factory=Usage)
    raw: Any = None  # what the provider sent, as JSON values, for the record
    blind: bool = False  # the model takes no images, so any in the prompt were left out
