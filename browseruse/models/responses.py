"""OpenAI's Responses API, to and from the Chat Completions shape in which the history is kept."""

from __future__ import annotations

from browseruse.core.messages import Json
from browseruse.models.replies import images_of, text_of

_OUTPUT = "response_items"  # the field of an assistant message that keeps the reply's items, reasoning included


def request(chat: Json) -> Json:
    """The request that asks what `chat` asks. The provider is told to store nothing."""
    body = {"store": False, "include": ["reasoning.encrypted_content"], **chat}
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    if "tools" in body:
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in body["tools"]]
    if "reasoning_effort" in body:
        body["reasoning"] = {"effort": body.pop("reasoning_effort"), **body.get("reasoning", {})}
    for name in ("max_tokens", "max_completion_tokens"):
        if name in body:
            body["max_output_tokens"] = body.pop(name)
    return body


def completion(response: Json) -> Json:
    """The chat completion that says what `response` says."""
    output = response.get("output")
    if not isinstance(output, list):
        return {}
    calls = [
        {"id": item.get("call_id"), "function": {"name": item.get("name"), "arguments": item.get("arguments")}}
        for item in output
        if item.get("type") == "function_call"
    ]
    text = "\n".join(text_of(item) for item in output if item.get("type") == "message")
    reason = (response.get("incomplete_details") or {}).get("reason")
    usage = response.get("usage") or {}
    return {
        "choices": [
            {
                "message": {"content": text, "tool_calls": calls, _OUTPUT: output},
                "finish_reason": "length" if reason == "max_output_tokens" else reason,
            }
        ],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "completion_tokens": usage.get("output_tokens"),
            "prompt_tokens_details": usage.get("input_tokens_details"),
        },
    }


def _items(message: Json) -> list[Json]:
    if message["role"] == "assistant":
        return _assistant_items(message)
    content: str | list[Json] = text_of(message)
    if images := images_of(message):
        pictures = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in images]
        content = [{"type": "input_text", "text": content}, *pictures]
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}]
    return [{"role": message["role"], "content": content}]


def _assistant_items(message: Json) -> list[Json]:
    """The items as they came, in their order, with the calls as they were mended."""
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in message.get("tool_calls") or []
    ]
    said = [{"role": "assistant", "content": text_of(message)}] if text_of(message) else []
    items = []
    for item in message.get(_OUTPUT) or said:
        if item.get("type") != "function_call":
            items.append(item)
        elif calls:
            items.append(item | calls.pop(0))
    items += calls
    while items and items[-1].get("type") == "reasoning":  # refused unless what it led to follows
        items.pop()
    return items
