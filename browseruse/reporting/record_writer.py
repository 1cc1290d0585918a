"""Writing a run's record: a JSON Lines file that grows as the run goes, with one entry for each event."""

from __future__ import annotations

import json
import os
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from browseruse.core.errors import SetupError
from browseruse.core.events import (
    CallFinished,
    EventStream,
    ModelAsked,
    ModelReplied,
    RunFinished,
    RunStarted,
    StepFinished,
    Subscriber,
    Subscription,
)
from browseruse.core.messages import Json
from browseruse.guards.redact import Redactor
from browseruse.reporting.record_effect import effect_entry

FORMAT = "browseruse-record"
VERSION = 1
ROLES = ("system", "user", "assistant", "tool")


class Recorder(Subscriber):
    """Turns a run's events into entries, and keeps them in memory."""

    def __init__(self, redact: Redactor | None = None) -> None:
        self.entries: list[Json] = []
        self._redact = Redactor() if redact is None else redact
        self._last_prompt: list[str] = []  # as JSON text, since the history shortens messages in place
        self._last_tools: list[Json] = []

    def subscribe(self, events: EventStream) -> list[Subscription]:
        """Start recording."""
        return [
            events.on(RunStarted, self._run_started),
            events.on(ModelAsked, self._model_asked),
            events.on(ModelReplied, self._model_replied),
            events.on(CallFinished, self._call_finished),
            events.on(StepFinished, self._step_finished),
            events.on(RunFinished, self._run_finished),
        ]

    def add(self, entry: Json) -> None:
        """Keep an entry, which must hold no secret."""
        self.entries.append(entry)

    def _run_started(self, event: RunStarted) -> None:
        self._last_prompt = []
        self._last_tools = []
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        header = {"event": "started", "format": FORMAT, "version": VERSION}
        self.add({**header, "time": now, "task": event.task, "model": event.model})

    def _model_asked(self, event: ModelAsked) -> None:
        """Record only what differs from the last request."""
        prompt = [json.dumps(message) for message in event.messages]
        kept = _common_prefix_length(self._last_prompt, prompt)
        new_messages = self._redact_message(event.messages[kept:])
        entry = {"event": "asked", "step": event.step, "kept": kept, "messages": new_messages}
        if event.tools != self._last_tools:
            entry["tools"] = self._redact_message(event.tools)
        self.add(entry)
        self._last_prompt = prompt
        self._last_tools = event.tools

    def _model_replied(self, event: ModelReplied) -> None:
        reply = event.reply
        usage = reply.usage.to_json()
        parts = _plain({"raw": reply.raw, "message": reply.message, "calls": reply.calls, "usage": usage})
        self.add({"event": "replied", "step": event.step, **self._redact_message(parts)})

    def _call_finished(self, event: CallFinished) -> None:
        act = event.act
        effect = self._redact(_plain(effect_entry(act.outcome.effect)))  # a download's path is text only now
        self.add({"event": "acted", "step": event.step, **_plain(act.to_json()), "effect": effect})

    def _step_finished(self, event: StepFinished) -> None:
        step = event.step
        usage = step.usage.to_json()  # the reply's, and what its tools spent
        self.add({"event": "stepped", "step": step.number, "seconds": round(step.seconds, 3), "usage": usage})

    def _run_finished(self, event: RunFinished) -> None:
        entry = {"event": "ended", **event.result.to_json()}
        entry["steps"] = len(event.result.steps)
        entry["downloads"] = self._redact(entry["downloads"])
        self.add(entry)

    def _redact_message(self, value: Any) -> Any:
        """Redact all but roles and images, which a chance match with a secret would only spoil."""
        if isinstance(value, list):
            return [self._redact_message(item) for item in value]
        if not isinstance(value, dict):
            return self._redact(value)
        if value.get("type") == "image_url":
            return value
        redacted = {}
        for key, item in value.items():
            is_role = key == "role" and item in ROLES
            redacted[key] = item if is_role else self._redact_message(item)
        return redacted


class RecordWriter(Recorder):
    """Appends each entry at once to a new file in `folder`, which only its owner can read."""

    def __init__(self, folder: Path | str, redact: Redactor | None = None) -> None:
        super().__init__(redact)
        self.path = Path(folder, f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl")

    def add(self, entry: Json) -> None:
        """Append an entry to the file. Raises SetupError if it cannot be written."""
        # A page can send half a surrogate pair, for which backslashreplace writes JSON's own escape.
        line = json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self.path, "ab", opener=_open_private) as file:
                file.write(line)
        except OSError as failure:
            raise SetupError(
                f"cannot write the run's record in {self.path.parent} ({failure.strerror}): "
                "set BROWSERUSE_RECORDS to another folder"
            ) from None


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length


def _plain(value: Any) -> Any:
    """Return a copy that is made only of JSON's types."""
    return json.loads(json.dumps(value, default=lambda other: to_jsonable_python(other, fallback=str)))
