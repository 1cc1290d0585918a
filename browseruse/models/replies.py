"""Building replies and reading messages, for every kind of model."""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from browseruse.core.messages import Json, Reply, ToolCall, Usage
from browseruse.core.tokens import count_tokens

IMAGE_TOKENS = 1000  # about what providers charge for one screenshot
MESSAGE_OVERHEAD_TOKENS = 4
DATA_URL = re.compile(r"data:(?P<media_type>.*?);base64,(?P<data>.*)", re.DOTALL)


def reply_of(
    calls: Sequence[ToolCall], usage: Usage | None = None, content: str | None = None, raw: Any = None
) -> Reply:
    """Return a Reply that makes these calls. A call with an empty or repeated id gets a new one."""
    calls_by_id: dict[str, ToolCall] = {}
    for call in calls:
        call_id = call.id
        if not call_id or call_id in calls_by_id:
            call_id = f"call_{secrets.token_hex(4)}"
        calls_by_id[call_id] = replace(call, id=call_id)
    calls = list(calls_by_id.values())

    message: Json = {"role": "assistant", "content": content or ""}
    if calls:
        message["content"] = content or None
        message["tool_calls"] = [_call_as_json(call) for call in calls]
    return Reply(calls, message, usage or Usage(), raw=message if raw is None else raw)


def portable(message: Json) -> Json:
    """Return a copy of an assistant message without the fields that only its own provider knows."""
    plain: Json = {"role": "assistant", "content": message.get("content")}
    calls = message.get("tool_calls")
    if calls:
        plain["tool_calls"] = [{"id": call["id"], "type": "function", "function": call["function"]} for call in calls]
    return plain


def text_of(message: Json) -> str:
    """Return a message's text, whether its content is a string or a list of parts."""
    content = message.get("content") or ""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part, dict) and "text" in part)
    return str(content)


def images_of(message: Json) -> list[str]:
    """Return the URLs of a message's images."""
    content = message.get("content")
    if not isinstance(content, list):
        return []
    return [part["image_url"]["url"] for part in content if part.get("type") == "image_url"]


def since_last_turn(messages: Sequence[Json]) -> list[Json]:
    """Return the messages after the model's last reply, without the system prompt."""
    newer: list[Json] = []
    for message in messages:
        if message["role"] == "assistant":
            newer = []
        elif message["role"] != "system":
            newer.append(message)
    return newer


def functions_of(tools: Iterable[Json]) -> dict[str, Json]:
    """Return each tool's `function` (its name, description and parameters), by the tool's name."""
    return {tool["function"]["name"]: tool["function"] for tool in tools}


def estimate_usage(messages: Iterable[Json], tools: list[Json], answer: Json) -> Usage:
    """Estimate the tokens of a prompt and its answer, for a model that does not count them."""
    tool_tokens = count_tokens(json.dumps(tools, separators=(",", ":")))
    message_tokens = sum(_estimate_tokens(message) for message in messages)
    return Usage(tool_tokens + message_tokens, _estimate_tokens(answer))


def _estimate_tokens(message: Json) -> int:
    text = text_of(message)
    for call in message.get("tool_calls") or []:
        text += call["function"]["name"] + call["function"]["arguments"]
    return MESSAGE_OVERHEAD_TOKENS + count_tokens(text) + IMAGE_TOKENS * len(images_of(message))


def _call_as_json(call: ToolCall) -> Json:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}
