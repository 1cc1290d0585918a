"""Turning the steps of a flow file into objects, with errors that say what to change."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from browseruse.core.messages import Json
from browseruse.flows.parts import Column, Condition, Expectation, Part, Selector
from browseruse.flows.steps import KINDS, Block, Step

MAX_NESTING = 5
PARTS_BY_KEY: dict[str, type[Part]] = {"then": Expectation, "expect": Expectation, "if": Condition, "columns": Column}


def parse_steps(written: Any, within: str = "", depth: int = 0) -> Any:
    """Return a Step for each item of a list. `within` is the number of the step that holds them, such as "3."."""
    if not isinstance(written, list):
        return written  # the model reports it
    if depth > MAX_NESTING:
        raise ValueError(f"step {within.rstrip('.')}: steps can be nested {MAX_NESTING} deep at most")
    return [_parse_step(each, f"{within}{number}", depth) for number, each in enumerate(written, 1)]


def explain(invalid: ValidationError, model: type[Part], parts: dict[str, type[Part]] = PARTS_BY_KEY) -> str:
    """Return one line on the most telling fault. `parts` names the model behind each key that is no selector."""
    fault = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [str(part) for part in fault["loc"] if not isinstance(part, int)]
    if fault["type"] == "extra_forbidden":
        if len(path) > 1:
            model = parts.get(path[-2]) or parts.get(path[0], Selector)
        if model is Condition and len(path) > 2:
            model = Selector
        return _unknown("key", path[-1], [field.alias or name for name, field in model.model_fields.items()])
    if fault["type"] == "value_error":
        return fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing" or fault["input"] is None:
        return f"{'.'.join(path)} needs a value"
    return f"{'.'.join(path)}: {fault['msg']}"


def _parse_step(written: Any, number: str, depth: int) -> Step:
    if isinstance(written, Step):
        return written
    keys: Json = dict(written) if isinstance(written, dict) else {str(written): None}
    tools = [key for key in keys if key in KINDS]
    if len(tools) > 1:
        raise ValueError(f"step {number} has both {tools[0]} and {tools[1]}: start each step with a dash")
    if not tools:
        raise ValueError(f"step {number}: {_unknown('action', next(iter(keys), ''), KINDS)}")
    kind = KINDS[tools[0]]
    if issubclass(kind, Block):
        for key in keys.keys() & {"steps", "else"}:
            keys[key] = parse_steps(keys[key], f"{number}.", depth + 1)
    try:
        return kind.model_validate(keys)
    except ValidationError as invalid:
        raise ValueError(f"step {number} ({kind.tool}): {explain(invalid, kind)}") from None


def _unknown(kind: str, word: str, known: Iterable[str]) -> str:
    choices = list(known)
    nearest = difflib.get_close_matches(word, choices, n=1)
    advice = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(choices)}"
    return f"unknown {kind} {word!r}: {advice}"
