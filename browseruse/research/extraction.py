"""A page as validated JSON. The loop shows the model one part of the page after another, to the end."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import EventStream, RunFinished, RunStarted, Subscriber, Watcher, watching
from browseruse.core.messages import Reply
from browseruse.core.result import Result
from browseruse.core.settings import Settings
from browseruse.core.tokens import count_tokens, split_tokens
from browseruse.core.tool import Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.guards.secrets import Secrets, SecretsLike
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.base import Model
from browseruse.research.documents import RULE, Document
from browseruse.research.schemas import Schema, SchemaLike, merged
from browseruse.research.setup import settings_and_model
from browseruse.research.web import Web

PART_TOKENS = 4000
MOST_PARTS = 100
TRIES = 3  # for each part


class Data(BaseModel):
    model_config = ConfigDict(extra="allow")


def extract(
    url: str,
    schema: SchemaLike,
    *,
    model: Model | str | None = None,
    settings: Settings | None = None,
    web: Web | None = None,
    secrets: SecretsLike = (),
    watchers: Sequence[Watcher | Subscriber] = (),
    **overrides: Any,
) -> Result:
    """Read the page at `url` into `schema`: a pydantic model, a JSON Schema, or the path of a file that holds one.

    The result's `output` is the model's instance or the JSON value, and its `answer` is the data as JSON text.
    Further keywords are settings, such as `allow`. A `web` that is given is used, and left open. The values of
    `secrets` are kept from the model.
    """
    wanted = Schema(schema)
    settings, model = settings_and_model(settings or (web.settings if web else None), model, overrides)
    reader, task = web or Web(settings), f"Extract the data from {url}"
    try:
        reading = _Reading(reader.fetch(url), wanted)
    except ActionError as failure:
        result = Result("failed", reason=str(failure), url=url)
        events = EventStream()
        with watching(events, watchers):
            events.emit(RunStarted(task, model.name))
            events.emit(RunFinished(result))
        return result
    finally:
        if web is None:
            reader.close()
    tool = Tool("record", "Record the data in this part of the page.", Data, reading.record)
    tool.parameters = wanted.parameters()
    tool.paged = False
    toolbox = Toolbox([tool], Secrets(secrets, settings).redact, settings.result_tokens)
    limits = Limits.of(settings, steps=(len(reading.parts) + 2) * TRIES)
    loop = Loop(model, toolbox, History(prompts.EXTRACTION, budget=500), limits, reading, watchers)
    return loop.run(task, prompts.extraction_message(wanted.description))


class _Reading:
    """The Scene of an extraction: the parts that are left, and the data so far."""

    def __init__(self, document: Document, schema: Schema) -> None:
        self._document, self._schema = document, schema
        self._size, self._done, self._tries = PART_TOKENS, 0, 0
        self._data: Any = None
        self.parts = _parts(document.text, self._size)
        if len(self.parts) > MOST_PARTS:
            raise SetupError(f"{document.url} makes {len(self.parts)} parts, and extract reads at most {MOST_PARTS}")

    def look(self) -> str:
        place = f"part {self._done + 1} of {self._done + len(self.parts)}"
        return f"{self._document.title[:200]} ({self._document.url}), {place}\n{self.parts[0]}"

    def shrink(self) -> bool:
        self._size //= 2
        self.parts = [small for part in self.parts for small in _parts(part, max(self._size, 250))]
        return self._size >= 250

    def meanwhile(self, ask: Callable[[], Reply]) -> Reply:
        return ask()

    def finalize(self, result: Result) -> None:
        result.url = self._document.url
        if self._done:  # a run that was cut short gives what it has
            result.answer = json.dumps(self._schema.with_nulls(self._data), ensure_ascii=False, indent=2)

    def record(self, call: Data) -> Outcome:
        self._tries += 1
        try:
            self._data = merged(self._data, self._schema.part(call.model_extra or {}))
            del self.parts[0]
            self._done, self._tries = self._done + 1, 0
            ending = None if self.parts else Ending("done", output=self._schema.whole(self._data))
        except ActionError as failure:
            if self.parts and self._tries < TRIES:
                raise
            return Outcome(f"error: {failure}", ok=False, ending=Ending("failed", reason=str(failure)))
        return Outcome(f"Recorded part {self._done}.", halts=True, ending=ending)


def _parts(text: str, size: int) -> list[str]:
    """Cut where the largest section ends, so that a record stays in one piece. A table that is cut keeps its header."""
    parts: list[str] = []
    while len(head := split_tokens(text[: size * 8], size)[0]) < len(text):
        breaks = re.compile(r"\n+").finditer(head, len(head) // 2)
        cut = max(((len(found[0]), found.end()) for found in breaks), default=(0, len(head)))[1]
        parts.append(text[:cut])
        header = re.findall(rf"(?m)^(\|.*\n{re.escape(RULE)}\n)(?:\|.*\n)*\Z", text[:cut])
        carried = header and text.startswith("|", cut) and count_tokens(header[0]) < size // 8
        text = (header[0] if carried and len(header[0]) < cut else "") + text[cut:]
    return [re.sub(r"\n{3,}", "\n\n", part) for part in [*parts, text] if part.strip()]
