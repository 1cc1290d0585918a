"""What OpenAI would bill for the input of a run, simulated from its documented rules for GPT-5.6 and later."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.speed.rig import tokens
from browseruse.core.messages import Json
from browseruse.models.replies import text_of

MIN_STORED_TOKENS = 1024
WRITE_PRICE = 1.25  # as a multiple of the price of an uncached token
READ_PRICE = 0.1
EARLIER_ENDINGS = 20  # how far back a request looks for a stored prefix


@dataclass(frozen=True)
class Prefix:
    """A prompt up to the end of one of its messages."""

    texts: tuple[str, ...]
    tokens: int


def billed_tokens(requests: Sequence[Json]) -> float:
    """Return the number of uncached tokens that would cost as much as these requests. The cache starts empty."""
    stored: set[Prefix] = set()
    total = 0.0
    for request in requests:
        prefixes = _prefixes(request)
        breakpoints, looked_up = _places(request)
        found = [prefixes[place] for place in looked_up if prefixes[place] in stored]
        storable = [prefixes[place] for place in breakpoints if prefixes[place].tokens >= MIN_STORED_TOKENS]
        read = max((prefix.tokens for prefix in found), default=0)
        end_of_cached = max((prefix.tokens for prefix in found + storable), default=0)
        total += READ_PRICE * read
        total += WRITE_PRICE * (end_of_cached - read)
        total += prefixes[-1].tokens - end_of_cached
        stored.update(storable)
    return total


def _prefixes(request: Json) -> list[Prefix]:
    """Return one prefix for each message. The schemas come before the first."""
    schemas = json.dumps(request.get("tools") or request["response_format"], separators=(",", ":"))
    prefix = Prefix((schemas,), tokens(schemas))
    prefixes = []
    for message in request["messages"]:
        texts = [text_of(message)]
        for call in message.get("tool_calls") or []:
            texts.append(call["function"]["name"] + call["function"]["arguments"])
        prefix = Prefix((*prefix.texts, message["role"], *texts), prefix.tokens + sum(map(tokens, texts)))
        prefixes.append(prefix)
    return prefixes


def _places(request: Json) -> tuple[list[int], list[int]]:
    """Return the positions of the messages at whose ends the prompt is stored, and those at which it is looked up."""
    messages = request["messages"]
    marked = [position for position, message in enumerate(messages) if _is_marked(message)]
    if request.get("prompt_cache_options", {}).get("mode") == "explicit":
        return marked, marked
    endings = [position for position, message in enumerate(messages) if message["role"] in ("user", "tool")]
    end_of_system_prompt = 0
    return marked + endings[-1:], [end_of_system_prompt, *marked, *endings[-EARLIER_ENDINGS - 1 :]]


def _is_marked(message: Json) -> bool:
    content = message.get("content")
    return isinstance(content, list) and any("prompt_cache_breakpoint" in part for part in content)
