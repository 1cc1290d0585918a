"""What a tool is, and what calling one gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from browseruse.core.effect import Effect
from browseruse.core.messages import Json, Usage

Status = Literal["done", "failed", "stopped", "error"]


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
    def error(cls, why: str) -> Outcome:
        return cls(f"error: {why}", ok=False)


@dataclass
class Tool:
    """`run` gets the validated `arguments` model. It raises ActionError to tell the model of a failure."""

    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Any], Outcome | str]
    offered: Callable[[], bool] = lambda: True  # rare tools are offered only when they can apply
    concurrent: bool = False  # neighbouring calls in one reply may run at once, on other threads
    parameters: Json | None = None  # a JSON Schema to show in place of that of `arguments`
    recorded: bool = True  # whether a saved flow calls it again; False for tools that only show the model something
    listed: bool = True  # False for a tool that can never apply in this run, of which the model is not told
    read_only: bool = False  # it changes nothing, so an MCP client need not ask its user first
    needs_page: bool = True  # False if it never uses the browser, which then need not start

    def schema(self) -> Json:
        if self.parameters is None:
            self.parameters = portable_schema(self.arguments.model_json_schema())
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": self.parameters},
        }


def portable_schema(schema: Json) -> Json:
    """The schema in the flat form that every provider takes: no references, titles or nullable unions."""
    definitions = schema.get("$defs", {})

    def flatten(node: Any, within: tuple[str, ...]) -> Any:
        if not isinstance(node, dict):
            return node
        if name := node.get("$ref", "").rpartition("/")[2]:
            if name in within or name not in definitions:
                return {"type": "object"}
            return flatten(definitions[name] | {k: v for k, v in node.items() if k != "$ref"}, (*within, name))
        choices = [choice for choice in node.get("anyOf", []) if choice.get("type") != "null"]
        if len(choices) == 1:
            return flatten(choices[0] | {k: v for k, v in node.items() if k != "anyOf"}, within)
        flat: Json = {}
        for key, value in node.items():
            if key == "properties":
                flat[key] = {name: flatten(each, within) for name, each in value.items()}
            elif key in ("anyOf", "oneOf", "prefixItems"):
                flat[key] = [flatten(each, within) for each in value]
            elif key in ("items", "additionalProperties"):
                flat[key] = flatten(value, within)
            elif key not in ("title", "$defs", "$schema") and not (key == "default" and value in (None, "")):
                flat[key] = value
        if flat.get("type") == "array":
            flat.setdefault("items", {"type": "string"})
        return flat

    return {key: value for key, value in flatten(schema, ()).items() if key != "description"}
