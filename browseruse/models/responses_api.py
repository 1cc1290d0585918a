"""Translating between OpenAI's Responses API and the Chat Completions format in which the history is kept."""

from __future__ import annotations

from browseruse.core.messages import Json
from browseruse.models.replies import text_of

_OUTPUT_FIELD = "response_items"  # where an assistant message keeps the reply's items, reasoning included


def request(chat: Json) -> Json:
    """Return the Responses request for a Chat Completions request. The provider is told to store nothing."""
    body = {"store": False, "include": ["reasoning.encrypted_content"], **chat}
    body["input"] = []
    for message in body.pop("messages"):
        body["input"] += _input_items(message)
    if "tools" in body:
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in body["tools"]]
    if "reasoning_effort" in body:
        body["reasoning"] = {"effort": body.pop("reasoning_effort"), **body.get("reasoning", {})}
    for name in ("max_tokens", "max_completion_tokens"):
        if name in body:
            body["max_output_tokens"] = body.pop(name)
    return body


def completion(response: Json) -> Json:
    """Return a response as a chat completion. It has no choices if the response has no output."""
    output = response.get("output")
    if not isinstance(output, list):
        return {}
    calls = []
    texts = []
    for item in output:
        if item.get("type") == "function_call":
            function = {"name": item.get("name"), "arguments": item.get("arguments")}
            calls.append({"id": item.get("call_id"), "function": function})
        elif item.get("type") == "message":
            texts.append(text_of(item))

    message = {"content": "\n".join(texts), "tool_calls": calls, _OUTPUT_FIELD: output}
    reason = (response.get("incomplete_details") or {}).get("reason")
    usage = response.get("usage") or {}
    return {
        "choices": [{"message": message, "finish_reason": "length" if reason == "max_output_tokens" else reason}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "completion_tokens": usage.get("output_tokens"),
            "prompt_tokens_details": usage.get("input_tokens_details"),
        },
    }


def _input_items(message: Json) -> list[Json]:
    if message["role"] == "assistant":
        return _assistant_items(message)
    content = message.get("content") or ""
    if isinstance(content, list):
        content = [_input_part(part) for part in content]
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}]
    return [{"role": message["role"], "content": content}]


def _input_part(part: Json) -> Json:
    if part.get("type") == "image_url":
        return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}
    return part | {"type": "input_text"}  # with its cache mark, if it has one


def _assistant_items(message: Json) -> list[Json]:
    """Return the reply's items in the order in which they came, with the calls as they were repaired."""
    calls = []
    for call in message.get("tool_calls") or []:
        calls.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    original_items = message.get(_OUTPUT_FIELD) or []
    if not original_items and text_of(message):
        original_items = [{"role": "assistant", "content": text_of(message)}]

    items = []
    for item in original_items:
        if item.get("type") != "function_call":
            items.append(item)
        elif calls:
            items.append(item | calls.pop(0))
    items += calls
    while items and items[-1].get("type") == "reasoning":  # it is refused unless the item that it led to follows
        items.pop()
    return items
