"""Translating between Anthropic's Messages API and the Chat Completions format in which the history is kept.

Thinking blocks are not sent back. Claude checks that the prompt before such a block is unchanged, and ours never is,
because each prompt leaves out the snapshot that ended the one before.
"""

from __future__ import annotations

import json
import re
from typing import Any

from browseruse.core.messages import Json
from browseruse.models.replies import DATA_URL

DEFAULT_MAX_TOKENS = 8192  # the API requires a limit

_TOOL_CHOICES = {"required": "any", "auto": "auto", "none": "none"}
_FINISH_REASONS = {"max_tokens": "length", "model_context_window_exceeded": "length", "refusal": "content_filter"}


def request(chat: Json) -> Json:
    """Return the Messages request for a Chat Completions request. Fields that it does not know are passed on."""
    body = dict(chat)
    body.setdefault("max_tokens", body.pop("max_completion_tokens", DEFAULT_MAX_TOKENS))

    system: list[Json] = []
    turns: list[Json] = []
    for message in chat["messages"]:
        blocks = _blocks_of(message)
        role = "assistant" if message["role"] == "assistant" else "user"
        if message["role"] == "system":
            system += blocks
        elif turns and turns[-1]["role"] == role:  # all the results of a turn must be in one user message
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    body["messages"] = turns
    if system:
        body["system"] = system

    if "tools" in body:
        body["tools"] = [_tool(tool["function"]) for tool in body["tools"]]
    choice = body.get("tool_choice")
    if isinstance(choice, str):
        body["tool_choice"] = {"type": _TOOL_CHOICES.get(choice, choice)}
    return body


def completion(answer: Json) -> Json:
    """Return a Messages answer as a chat completion. It has no choices if the answer has no content."""
    blocks = answer.get("content")
    if not isinstance(blocks, list):
        return {}
    finish_reason = _FINISH_REASONS.get(str(answer.get("stop_reason")), "stop")
    if finish_reason == "length" and blocks and blocks[-1].get("type") == "tool_use":
        blocks = blocks[:-1]  # its input looks like a whole object, but may lack its end

    texts = []
    calls = []
    for block in blocks:
        if block.get("type") == "text":
            texts.append(block["text"])
        elif block.get("type") == "tool_use":
            function = {"name": block.get("name"), "arguments": block.get("input")}
            calls.append({"id": block.get("id"), "function": function})
    message = {"content": "\n".join(texts), "tool_calls": calls}
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": _usage(answer.get("usage"))}


def _usage(usage: Json | None) -> Json:
    """Anthropic's `input_tokens` leaves out the tokens that were read from its cache or written to it."""
    usage = usage or {}
    read = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    uncached = usage.get("input_tokens") or 0
    return {
        "prompt_tokens": uncached + read + written,
        "completion_tokens": usage.get("output_tokens"),
        "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
    }


def _tool(function: Json) -> Json:
    tool = {"name": function["name"], "input_schema": {"type": "object", **function.get("parameters", {})}}
    if function.get("description"):
        tool["description"] = function["description"]
    return tool


def _blocks_of(message: Json) -> list[Json]:
    blocks = _content_blocks(message.get("content"))
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": _tool_use_id(message["tool_call_id"]), "content": blocks}
        if blocks and "cache_control" in blocks[-1]:  # the mark belongs on the result, not on the text within it
            result["cache_control"] = blocks[-1].pop("cache_control")
        return [result]
    for call in message.get("tool_calls") or []:
        function = call["function"]
        tool_use = {"type": "tool_use", "id": _tool_use_id(call["id"]), "name": function["name"]}
        blocks.append(tool_use | {"input": _input(function["arguments"])})
    return blocks


def _content_blocks(content: Any) -> list[Json]:
    parts: list[Json] = content if isinstance(content, list) else [{"type": "text", "text": content or ""}]
    blocks = []
    for part in parts:
        if part.get("type") == "image_url":
            blocks.append({"type": "image", "source": _image_source(part["image_url"]["url"])})
        elif part["text"].strip():  # blank text is refused
            blocks.append(dict(part))
    return blocks


def _image_source(url: str) -> Json:
    data_url = DATA_URL.fullmatch(url)
    if data_url:
        return {"type": "base64", "media_type": data_url["media_type"], "data": data_url["data"]}
    return {"type": "url", "url": url}


def _input(arguments_json: str) -> Any:
    try:
        return json.loads(arguments_json)
    except ValueError:  # a secret that was hidden in it may have been a number
        return {}


def _tool_use_id(call_id: str) -> str:
    """A model that this one took over from may have used characters that Anthropic refuses."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)
