"""What a turn used, and what that costs."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from browseruse.core.messages import Json, Usage
from browseruse.models.endpoint import Endpoint, in_background

# Models that only their makers serve, so that a gateway of any address charges about the list price.
_CLOSED = re.compile(r"gpt-\d|o\d|claude-|gemini-|grok-")


def reported_usage(usage: Json) -> Usage | None:
    """A completion's `usage`, with the cost if the provider states it. None when it counted nothing."""
    if not (given := usage.get("prompt_tokens")):
        return None
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens") or 0
    made = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - given)  # Gemini omits thinking
    cost = usage.get("cost")
    return Usage(given, made, min(cached, given), cost if isinstance(cost, int | float) else None)


class Prices:
    """The user's prices, else the provider's own figure, else the list that comes with genai-prices."""

    def __init__(self, model: str, endpoint: Endpoint, per_million: tuple[float, float] | None = None) -> None:
        self._per_million = per_million
        self._lookups: list[dict[str, Any]] = []
        if endpoint.url.startswith("https:"):
            self._lookups.append({"model_ref": model, "provider_api_url": endpoint.url})
        if _CLOSED.match(bare := model.rpartition("/")[2]):
            self._lookups.append({"model_ref": bare})
        self._loading = None
        if self._lookups and per_million is None:  # the list takes most of a second to load, so not before the client
            self._loading = in_background(lambda: endpoint.client.result() and self._listed(Usage()))

    def cost(self, usage: Usage) -> float | None:
        if self._per_million:
            return (usage.input_tokens * self._per_million[0] + usage.output_tokens * self._per_million[1]) / 1e6
        if usage.cost is not None or self._loading is None:
            return usage.cost
        self._loading.result()
        return self._listed(usage)

    def _listed(self, usage: Usage) -> float | None:
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cache_read_tokens=usage.cached_tokens
        )
        for lookup in self._lookups:
            with suppress(LookupError):
                return float(genai_prices.calc_price(tokens, **lookup).total_price)
        return None
