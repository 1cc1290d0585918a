"""A page as validated JSON. The loop shows the model one part of the page after another, to the end."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import EventStream, RunFinished, RunStarted, Subscriber, Watcher, watching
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
from browseruse.research.documents import Document
from browseruse.research.html_text import HEADER_RULE
from browseruse.research.passages import MAX_TITLE_SHOWN
from browseruse.research.schemas import Schema, SchemaLike, merge_data
from browseruse.research.setup import settings_and_model
from browseruse.research.web import Web

T = TypeVar("T")
PART_TOKENS = 4000
MIN_PART_TOKENS = 250
MAX_PARTS = 100
SPARE_PARTS = 2  # the limit on steps leaves room for these, since parts are halved for a small context
TRIES_PER_PART = 3
HISTORY_TOKENS = 500  # earlier parts are of no use to the model
MAX_CHARACTERS_PER_TOKEN = 8
UNFINISHED_TABLE = re.compile(rf"(?m)^(\|.*\n{re.escape(HEADER_RULE)}\n)(?:\|.*\n)*\Z")  # the group is its header


class Data(BaseModel):
    """The arguments of the `record` tool, which the user's schema checks."""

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
    Further keywords are settings, such as `allow`, or `login` for a page behind a login. A `web` that is given is
    used as it is, and left open. The values of `secrets` are kept from the model. Raises SetupError for a schema that
    is invalid or too large.
    """
    wanted = Schema(schema)
    if settings is None and web is not None:
        settings = web.settings
    settings, model = settings_and_model(settings, model, overrides)
    task = f"Extract the data from {url}"
    try:
        document = _fetch(url, web, settings)
    except ActionError as failure:
        result = Result("failed", reason=str(failure), url=url)
        events = EventStream()
        with watching(events, watchers):
            events.emit(RunStarted(task, model.name))
            events.emit(RunFinished(result))
        return result

    extraction = _Extraction(document, wanted)
    toolbox = Toolbox([extraction.tool()], Secrets(secrets, settings).redact, settings.result_tokens)
    limits = Limits.of(settings, steps=(len(extraction.parts_left) + SPARE_PARTS) * TRIES_PER_PART)
    history = History(prompts.EXTRACTION, budget=HISTORY_TOKENS)
    loop = Loop(model, toolbox, history, limits, extraction, watchers)
    return loop.run(task, prompts.extraction_message(wanted.description))


def _fetch(url: str, web: Web | None, settings: Settings) -> Document:
    if web:
        return web.fetch(url)
    with Web(settings, login=settings.login) as own_web:
        return own_web.fetch(url)


class _Extraction:
    """The loop's Environment for an extraction: the parts that are left, and the data so far."""

    def __init__(self, document: Document, schema: Schema) -> None:
        self._document = document
        self._schema = schema
        self._part_tokens = PART_TOKENS
        self._parts_done = 0
        self._tries = 0
        self._data: Any = None
        self.parts_left = _split_into_parts(document.text, self._part_tokens)
        if len(self.parts_left) > MAX_PARTS:
            count = len(self.parts_left)
            raise SetupError(f"{document.url} makes {count} parts, and extract reads at most {MAX_PARTS}")

    def tool(self) -> Tool:
        description = "Record the data in this part of the page."
        return Tool(
            "record", description, Data, self._record, parameters=self._schema.parameters, recorded=False, paged=False
        )

    def look(self) -> str:
        title = self._document.title[:MAX_TITLE_SHOWN]
        place = f"part {self._parts_done + 1} of {self._parts_done + len(self.parts_left)}"
        return f"{title} ({self._document.url}), {place}\n{self.parts_left[0]}"

    def shrink(self) -> bool:
        self._part_tokens //= 2
        smaller_parts = []
        for part in self.parts_left:
            smaller_parts += _split_into_parts(part, max(self._part_tokens, MIN_PART_TOKENS))
        self.parts_left = smaller_parts
        return self._part_tokens >= MIN_PART_TOKENS

    def meanwhile(self, ask: Callable[[], T]) -> T:
        return ask()

    def finalize(self, result: Result) -> None:
        result.url = self._document.url
        if self._parts_done:  # a run that was cut short gives what it has
            result.answer = json.dumps(self._schema.with_nulls(self._data), ensure_ascii=False, indent=2)

    def _record(self, call: Data) -> Outcome:
        self._tries += 1
        try:
            data = self._schema.validate_part(call.model_extra or {})
        except ActionError as failure:
            if self._tries < TRIES_PER_PART:
                raise
            return _give_up(failure)

        self._data = merge_data(self._data, data)
        self.parts_left.pop(0)
        self._parts_done += 1
        self._tries = 0
        outcome = Outcome(f"Recorded part {self._parts_done}.", halts=True)
        if not self.parts_left:
            try:
                outcome.ending = Ending("done", output=self._schema.validate_whole(self._data))
            except ActionError as failure:
                return _give_up(failure)
        return outcome


def _give_up(failure: ActionError) -> Outcome:
    return Outcome.error(str(failure), ending=Ending("failed", reason=str(failure)))


def _split_into_parts(text: str, max_tokens: int) -> list[str]:
    """Cut where the largest section ends, so that a record stays in one piece. A table that is cut keeps its header."""
    parts = []
    while True:
        fitting = split_tokens(text[: max_tokens * MAX_CHARACTERS_PER_TOKEN], max_tokens)[0]
        if len(fitting) >= len(text):
            break
        cut = _best_cut(fitting)
        part = text[:cut]
        rest = text[cut:]
        parts.append(part)
        text = _header_to_repeat(part, rest, max_tokens) + rest
    parts.append(text)
    return [re.sub(r"\n{3,}", "\n\n", part) for part in parts if part.strip()]


def _best_cut(text: str) -> int:
    """Return the end of the longest run of line breaks in the second half of `text`, the last if several tie."""
    breaks = re.compile(r"\n+").finditer(text, len(text) // 2)
    longest = max(breaks, key=lambda found: (len(found[0]), found.end()), default=None)
    return longest.end() if longest else len(text)


def _header_to_repeat(part: str, rest: str, max_tokens: int) -> str:
    table = UNFINISHED_TABLE.search(part)
    if not table or not rest.startswith("|"):
        return ""
    header = table[1]
    # A header that filled the part would be repeated for ever.
    is_small = count_tokens(header) < max_tokens // 8 and len(header) < len(part)
    return header if is_small else ""
