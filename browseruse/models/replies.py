"""Building replies and reading messages: what every kind of model shares."""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from browseruse.core.messages import Json, Reply, ToolCall, Usage
from browseruse.core.tokens import count_tokens

IMAGE_TOKENS = 1000  # about what providers charge for one screen


def reply_of(
    calls: Sequence[ToolCall], usage: Usage | None = None, content: str | None = None, raw: Any = None
) -> Reply:
    """The reply that makes these calls. An empty or repeated id is replaced by a new one."""
    named: dict[str, ToolCall] = {}
    for call in calls:
        call_id = call.id if call.id and call.id not in named else f"call_{secrets.token_hex(4)}"
        named[call_id] = replace(call, id=call_id)
    message: Json = {"role": "assistant", "content": content or (None if named else "")}
    if named:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for call in named.values()
        ]
    return Reply(list(named.values()), message, usage or Usage(), message if raw is None else raw)


def portable(message: Json) -> Json:
    """An assistant message without the fields that only the provider which wrote it knows."""
    plain: Json = {"role": "assistant", "content": message.get("content")}
    if calls := message.get("tool_calls"):
        plain["tool_calls"] = [{"id": call["id"], "type": "function", "function": call["function"]} for call in calls]
    return plain


def text_of(message: Json) -> str:
    """A message's text, whether its content is a string or a list of parts."""
    content = message.get("content") or ""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part, dict) and "text" in part)
    return str(content)


def images_of(message: Json) -> list[str]:
    """The URLs of a message's images."""
    content = message.get("content")
    parts = content if isinstance(content, list) else []
    return [part["image_url"]["url"] for part in parts if part.get("type") == "image_url"]


def since_last_turn(messages: Sequence[Json]) -> list[Json]:
    """What the model was told since it last spoke, without the system prompt."""
    start = max((n + 1 for n, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    return [message for message in messages[start:] if message["role"] != "system"]


def functions_of(tools: Iterable[Json]) -> dict[str, Json]:
    """Each tool's name, description and parameters, by name."""
    return {tool["function"]["name"]: tool["function"] for tool in tools}


def estimate_usage(messages: Iterable[Json], tools: list[Json], answer: Json) -> Usage:
    """The tokens of a turn, for when nobody counted them."""

    def size(message: Json) -> int:
        calls = "".join(c["function"]["name"] + c["function"]["arguments"] for c in message.get("tool_calls") or [])
        return 4 + count_tokens(text_of(message) + calls) + IMAGE_TOKENS * len(images_of(message))

    schemas = count_tokens(json.dumps(tools, separators=(",", ":")))
    return Usage(schemas + sum(map(size, messages)), size(answer))
