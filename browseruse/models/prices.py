"""The tokens that a reply used, and what they cost."""

from __future__ import annotations

import re
from concurrent.futures import Future
from typing import Any

from browseruse.core.messages import Json, Usage
from browseruse.core.threads import start_thread
from browseruse.models.endpoint import Endpoint

# Only their makers serve these models, so a gateway at any address charges about the list price.
_CLOSED_MODEL = re.compile(r"gpt-\d|o\d|claude-|gemini-|grok-")


def reported_usage(usage: Json) -> Usage | None:
    """Return the `usage` of a chat completion, with the cost if it states one. Return None if it counts nothing."""
    input_tokens = usage.get("prompt_tokens")
    if not input_tokens:
        return None

    details = usage.get("prompt_tokens_details") or {}
    read = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens") or 0
    written = details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens") or 0
    read = min(read, input_tokens)
    written = min(written, input_tokens - read)

    # Gemini counts its thinking only in the total.
    total_tokens = usage.get("total_tokens") or 0
    output_tokens = max(usage.get("completion_tokens") or 0, total_tokens - input_tokens)

    stated_cost = usage.get("cost")
    cost = stated_cost if isinstance(stated_cost, int | float) else None
    return Usage(input_tokens, output_tokens, cached_tokens=read, cost=cost, cache_write_tokens=written)


class Prices:
    """The prices of one model. `per_million` is the user's own price for input and for output tokens, in dollars."""

    def __init__(self, model: str, endpoint: Endpoint, per_million: tuple[float, float] | None = None) -> None:
        self._per_million = per_million
        self._lookups: list[dict[str, Any]] = []
        if endpoint.url.startswith("https:"):
            self._lookups.append({"model_ref": model, "provider_api_url": endpoint.url})
        name_without_maker = model.rpartition("/")[2]
        if _CLOSED_MODEL.match(name_without_maker):
            self._lookups.append({"model_ref": name_without_maker})

        self._list_loaded: Future[None] | None = None
        if self._lookups and per_million is None:
            self._list_loaded = start_thread(lambda: self._load_list(endpoint))

    def cost(self, usage: Usage) -> float | None:
        """Return the cost by the user's prices, else as the provider stated it, else by the list of genai-prices."""
        if self._per_million:
            input_price, output_price = self._per_million
            return (usage.input_tokens * input_price + usage.output_tokens * output_price) / 1_000_000
        if usage.cost is not None or self._list_loaded is None:
            return usage.cost
        self._list_loaded.result()
        return self._list_price(usage)

    def _load_list(self, endpoint: Endpoint) -> None:
        endpoint.client.result()  # the list takes most of a second to load, and the client is needed sooner
        self._list_price(Usage())

    def _list_price(self, usage: Usage) -> float | None:
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
        )
        for lookup in self._lookups:
            try:
                return float(genai_prices.calc_price(tokens, **lookup).total_price)
            except LookupError:
                continue
        return None
