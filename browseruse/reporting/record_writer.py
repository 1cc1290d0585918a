"""The run record: a JSON Lines file that grows as the run goes. docs/records.md describes the format."""

from __future__ import annotations

import json
import os
import secrets
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from browseruse.core.errors import SetupError
from browseruse.core.events import Watcher
from browseruse.core.messages import Json, Reply
from browseruse.core.result import Act, Result, Step
from browseruse.guards.redact import Redactor

FORMAT, VERSION = "browseruse-record", 1
ROLES = ("system", "user", "assistant", "tool")


class Recorder(Watcher):
    """Turns a run into entries, and keeps them in memory."""

    def __init__(self, redact: Redactor | None = None) -> None:
        self.entries: list[Json] = []
        self._redact = Redactor() if redact is None else redact
        self._prompt: list[str] = []  # as JSON text, since the history shortens messages in place
        self._tools: list[Json] = []

    def add(self, entry: Json) -> None:
        """Keep an entry that holds no secret."""
        self.entries.append(entry)

    def started(self, task: str, model: str) -> None:
        self._prompt, self._tools = [], []
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self.add({"event": "started", "format": FORMAT, "version": VERSION, "time": now, "task": task, "model": model})

    def asked(self, step: int, messages: list[Json], tools: list[Json]) -> None:
        prompt = [json.dumps(message) for message in messages]
        kept = sum(takewhile(bool, map(str.__eq__, self._prompt, prompt)))
        entry = {"event": "asked", "step": step, "kept": kept, "messages": self._clean(messages[kept:])}
        self.add(entry if tools == self._tools else entry | {"tools": self._clean(tools)})
        self._prompt, self._tools = prompt, tools

    def replied(self, step: int, reply: Reply) -> None:
        parts = {"raw": reply.raw, "message": reply.message, "calls": reply.calls, "usage": reply.usage}
        self.add({"event": "replied", "step": step, **self._clean(_plain(parts))})

    def acted(self, step: int, act: Act) -> None:
        effect = self._redact(_plain(act.outcome.effect))  # a download's path is text only now
        self.add({"event": "acted", "step": step, **_plain(act.to_json()), "effect": effect})

    def stepped(self, step: Step) -> None:
        usage = _plain(step.usage)  # the reply's, and what its tools spent
        self.add({"event": "stepped", "step": step.number, "seconds": round(step.seconds, 3), "usage": usage})

    def ended(self, result: Result) -> None:
        ending = result.to_json()
        self.add(
            {"event": "ended", **ending, "steps": len(result.steps), "downloads": self._redact(ending["downloads"])}
        )

    def _clean(self, value: Any) -> Any:
        """Redact all but roles and pictures, which a chance match would only spoil."""
        if isinstance(value, list):
            return [self._clean(each) for each in value]
        if isinstance(value, dict):
            if value.get("type") == "image_url":
                return value
            return {key: each if key == "role" and each in ROLES else self._clean(each) for key, each in value.items()}
        return self._redact(value)


class RecordWriter(Recorder):
    """Appends each entry at once to a new file in `folder`, which only its owner can read."""

    def __init__(self, folder: Path | str, redact: Redactor | None = None) -> None:
        super().__init__(redact)
        self.path = Path(folder, f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl")

    def add(self, entry: Json) -> None:
        # A page can send half a surrogate pair, for which backslashreplace writes JSON's own escape.
        line = json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(line)
        except OSError as failure:
            raise SetupError(
                f"cannot write the run's record in {self.path.parent} ({failure.strerror}): "
                "set BROWSERUSE_RECORDS to another folder"
            ) from None


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=lambda other: to_jsonable_python(other, fallback=str)))
