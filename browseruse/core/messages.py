"""What a model sends back: tool calls, and the tokens that they cost."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Usage:
    """Token counts and their price. Two of them can be added with `+`.

    `cached_tokens` were read from the provider's prompt cache, and `cache_write_tokens` were stored in it. Both are
    part of `input_tokens`. `cost` is in US dollars, and None if a price is unknown.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float | None = 0.0
    cache_write_tokens: int = 0

    @property
    def tokens(self) -> int:
        """The input and output tokens together."""
        return self.input_tokens + self.output_tokens

    @property
    def cached_share(self) -> float:
        """The share of the input tokens that the provider's cache served, from 0 to 1."""
        return self.cached_tokens / self.input_tokens if self.input_tokens else 0.0

    def __add__(self, other: Usage) -> Usage:
        cost = None
        if self.cost is not None and other.cost is not None:
            cost = self.cost + other.cost
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cost=cost,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
        )

    def to_json(self) -> Json:
        """Return the figures that run records and `--json` hold. Cache writes show there only in the cost."""
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cached_tokens": self.cached_tokens,
            "cost": self.cost,
        }


@dataclass
class ToolCall:
    """A model's request to run the tool `name`. `id` pairs the call with its result in the history."""

    name: str
    arguments: Json = field(default_factory=dict)
    id: str = ""


@dataclass
class Reply:
    """A model's answer to one prompt.

    `message` is the assistant message for the history, in OpenAI's Chat Completions format; its `tool_calls` have the
    same ids as `calls`. `raw` is what the provider sent, as JSON values, for the run record. `blind` is true if the
    model takes no images, so that any in the prompt were left out.
    """

    calls: list[ToolCall]
    message: Json
    usage: Usage = field(default_factory=Usage)
    raw: Any = None
    blind: bool = False
