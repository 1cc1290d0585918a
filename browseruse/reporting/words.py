"""A tool call in words, for captions and reports."""

from __future__ import annotations

import json

from browseruse.core.messages import Json

ASIDES = ("reason", "note")


def call_text(arguments: Json) -> str:
    """The arguments as they would stand in a call, less what the model says to people or to itself."""
    return ", ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
        if name not in ASIDES and value is not None
    )
