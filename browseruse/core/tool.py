"""What a tool is, and what calling one gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from browseruse.core.effect import Effect
from browseruse.core.messages import Json, Usage
from browseruse.core.schemas import portable_schema as portable_schema  # other folders import it from here too
from browseruse.core.schemas import schema_of_model

Status = Literal["done", "failed", "stopped", "error"]
ERROR_PREFIX = "error: "


class Arguments(BaseModel):
    """The base for a tool's arguments. It takes 7 for "7" and "7" for 7, as small models write them."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


@dataclass
class Ending:
    """How a run ends."""

    status: Status
    answer: str = ""
    output: Any = None
    reason: str = ""  # why it is not `done`


@dataclass
class Outcome:
    """What a call did. `text` is what the model is told; that of a failure starts with `error:`."""

    text: str
    state: str = ""  # a digest of the page afterwards, by which the loop guard tells progress from repetition
    halts: bool = False  # the calls after it in the same reply were meant for another page
    images: list[bytes] = field(default_factory=list)  # PNG or JPEG, shown to the model once
    ending: Ending | None = None
    effect: Effect | None = None  # for a browser action
    ok: bool = True
    usage: Usage | None = None  # what the tool itself spent on a model
    skipped: bool = False  # the call was not made, because of an earlier one or the time limit

    @classmethod
    def error(cls, why: str, **fields: Any) -> Outcome:
        """Return the outcome of a call that failed for this reason."""
        return cls(ERROR_PREFIX + why, ok=False, **fields)

    @property
    def message(self) -> str:
        """The text without `error:` in front, for quoting in another message."""
        return self.text if self.ok else self.text.removeprefix(ERROR_PREFIX)


@dataclass
class Tool:
    """Something that a model can call.

    `run` gets the validated `arguments` model. It raises ActionError to tell the model of a failure.
    """

    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any], Outcome | str]
    offered: Callable[[], bool] = lambda: True  # whether it applies right now; if not, a call to it is refused
    concurrent: bool = False  # neighbouring calls in one reply may run at once, on other threads
    parameters: Json | None = None  # a JSON Schema to show in place of that of `arguments`
    recorded: bool = True  # whether a saved flow calls it again; False for tools that only show the model something
    listed: bool = True  # False for a tool that can never apply in this run, of which the model is not told
    read_only: bool = False  # it changes nothing, so an MCP client need not ask its user first
    needs_page: bool = True  # False if it never uses the browser, which then need not start
    paged: bool = True  # a long result is cut into parts, which `read_more` gives one at a time

    def own_arguments(self, arguments: Json) -> Json:
        """Return a call's arguments without its `note`, which is for the model's history, unless the tool takes one."""
        if "note" not in arguments or "note" in self.arguments.model_fields:
            return arguments
        if "note" in self.schema()["function"]["parameters"].get("properties", {}):
            return arguments
        return {name: value for name, value in arguments.items() if name != "note"}

    def schema(self) -> Json:
        """Return the tool as a model is told of it. Raise SetupError if its schema is too large or too deep."""
        if self.parameters is None:
            name = f"the schema of the tool {self.name}"
            self.parameters = portable_schema(schema_of_model(self.arguments, name), name)
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": self.parameters},
        }
