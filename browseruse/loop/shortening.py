"""Shortening the messages that the history keeps.

A model can repeat itself until its output limit, in its text, its reasoning or a call's arguments. Sent back whole,
such a reply may not fit the model's own context.
"""

from __future__ import annotations

import json
from typing import Any

from browseruse.core.messages import Json
from browseruse.core.tokens import count_tokens, split_tokens
from browseruse.loop import prompts
from browseruse.models.replies import portable, text_of

MAX_REPLY_TEXT_TOKENS = 1000


def without_rambling(message: Json) -> Json:
    """Return an assistant message without the long text that later turns have no use for.

    The calls are kept whole, and so is the reasoning that led to them, unless the text beside them had to be cut.
    """
    if not message.get("tool_calls"):
        return shorten_reply(message, MAX_REPLY_TEXT_TOKENS)
    text = text_of(message)
    if count_tokens(text) <= MAX_REPLY_TEXT_TOKENS:
        return message
    # The provider's own fields may hold a second copy of the text.
    return portable(message) | {"content": shorten_text(text, MAX_REPLY_TEXT_TOKENS)}


def shorten_reply(message: Json, max_tokens: int) -> Json:
    """Return an assistant message as it is if it fits, or else with its long values cut and without its reasoning."""
    if _fits(message, max_tokens):
        return message
    shortened = portable(message)
    if shortened["content"]:
        shortened["content"] = shorten_text(text_of(message), max_tokens)
    for call in shortened.get("tool_calls", []):
        arguments = _shorten_arguments(call["function"]["arguments"], max_tokens // 2)
        call["function"] = call["function"] | {"arguments": arguments}
    return shortened


def shorten_text(text: str, max_tokens: int) -> str:
    """Return the text, or its first `max_tokens` tokens and a notice that it was cut."""
    parts = split_tokens(text, max_tokens)
    shortened = f"{parts[0]}\n{prompts.CUT_SHORT}"
    return shortened if len(shortened) < len(text) else text


def _shorten_arguments(arguments_json: str, max_tokens: int) -> str:
    """Cut each long argument. The result is still a JSON object, as providers require."""
    try:
        arguments = json.loads(arguments_json)
    except ValueError:  # a secret that was hidden in it may have been a number
        return "{}"
    for name, value in arguments.items():
        if not _fits(value, max_tokens):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            arguments[name] = shorten_text(text, max_tokens)
    return json.dumps(arguments, ensure_ascii=False)


def _fits(value: Any, max_tokens: int) -> bool:
    return count_tokens(json.dumps(value, ensure_ascii=False)) <= max_tokens
