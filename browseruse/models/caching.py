"""Marking the places at which a provider should cache a prompt.

Claude, and GPT from 5.6 on, store a prompt's start only up to a marked place. Our prompts end with a page snapshot that
the next prompt leaves out, so the marks must come before it. Other models cache any shared start, and take no marks.
"""

from __future__ import annotations

import re

from browseruse.core.messages import Json

OPENAI_MARK: Json = {"prompt_cache_breakpoint": {"mode": "explicit"}}
ANTHROPIC_MARK: Json = {"cache_control": {"type": "ephemeral"}}
FIRST_GPT_WITH_MARKS = (5, 6)

_GPT_VERSION = re.compile(r"gpt-(\d)(?:\.(\d+))?(?!\d)")  # Azure's gpt-35-turbo is not version 35


def mark_for(model: str) -> Json | None:
    """Return the field that marks a content part for this model. It goes by the name, so it works behind gateways."""
    name = model.lower()
    if "claude" in name:
        return ANTHROPIC_MARK
    version = _GPT_VERSION.search(name)
    if version and (int(version[1]), int(version[2] or 0)) >= FIRST_GPT_WITH_MARKS:
        return OPENAI_MARK
    return None


def with_marks(messages: list[Json], mark: Json) -> list[Json]:
    """Return the messages with up to four of them marked, which is the most that providers take.

    The system prompt is shared between runs, and the task outlasts a compaction. The last tool result is stored for
    the next request. That of the turn before was stored by the previous request, and is marked so that it is found.
    """
    roles = [message["role"] for message in messages]
    positions = [roles.index(role) for role in ("system", "user") if role in roles]
    positions += _last_result_of_each_turn(roles)[-2:]

    marked = list(messages)
    for position in positions:
        text = messages[position].get("content")
        if isinstance(text, str) and text.strip():  # a message with an image is sent only once
            marked[position] = messages[position] | {"content": [{"type": "text", "text": text, **mark}]}
    return marked


def _last_result_of_each_turn(roles: list[str]) -> list[int]:
    positions = []
    for position, role in enumerate(roles):
        next_role = roles[position + 1] if position + 1 < len(roles) else None
        if role == "tool" and next_role != "tool":
            positions.append(position)
    return positions
