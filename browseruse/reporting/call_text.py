"""Formatting a tool call for captions and reports."""

from __future__ import annotations

import json

from browseruse.core.messages import Json

COMMENT_ARGUMENTS = ("reason", "note")  # what the model says about a call, which is shown separately


def format_arguments(arguments: Json) -> str:
    """Return the arguments as they would be written in a call: `index=3, text="Ada"`."""
    parts = []
    for name, value in arguments.items():
        if name not in COMMENT_ARGUMENTS and value is not None:
            parts.append(f"{name}={json.dumps(value, ensure_ascii=False)}")
    return ", ".join(parts)
