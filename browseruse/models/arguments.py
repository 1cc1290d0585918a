"""Repairing a call's arguments by the tool's schema, where the model can have meant only one thing."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from browseruse.core.messages import Json
from browseruse.models.loose_json import json_objects, parse_json

_WRAPPER_KEYS = ("arguments", "parameters", "args", "input", "action_input")
_NUMBER = re.compile(r"\s*[\[#]?(?P<whole>[+-]?\d{1,18})(?P<fraction>\.\d+)?\]?\s*")  # a snapshot shows 3 as "[3]"
_START_OF_LIST = re.compile(r"\[\s*['\"{]")
_BOOLEANS = {"true": True, "false": False}


def tool_name_key(name: str) -> str:
    """Return a name without its case and separators, so that `typeText` and `type_text` have the same key."""
    return re.sub(r"[\s_-]", "", name).casefold()


def matching_name(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that differs from `name` at most in case and separators, if there is exactly one."""
    known_names = list(known)
    if name in known_names:
        return name
    matches = [each for each in known_names if tool_name_key(each) == tool_name_key(name)]
    return matches[0] if len(matches) == 1 else None


def parse_arguments(arguments: Any) -> Json:
    """Return the object in a call's arguments, which may be JSON, JSON within prose, or JSON that is encoded twice."""
    if isinstance(arguments, dict):
        return arguments
    if not isinstance(arguments, str):
        return {}
    parsed = parse_json(arguments, lenient=False)
    if isinstance(parsed, dict | str):
        return parse_arguments(parsed)
    for found in json_objects(arguments):
        if found.value:
            return found.value
    return {}


def repair_arguments(arguments: Json, schema: Json) -> Json:
    """Return the arguments with the names and types of the schema. What cannot be repaired is left as it is."""
    properties = schema.get("properties", {})
    has_known_name = any(matching_name(name, properties) for name in arguments)
    wrapper_keys = [key for key in _WRAPPER_KEYS if key in arguments]
    if wrapper_keys and not has_known_name:
        arguments = parse_arguments(arguments[wrapper_keys[0]])
    return _repair_object(arguments, schema)


def _repair_object(value: Json, schema: Json) -> Json:
    properties = schema.get("properties", {})
    repaired = {}
    for written_name, each in value.items():
        name = matching_name(written_name, properties)
        is_given_twice = name != written_name and name in value
        if name is None or is_given_twice:
            repaired[written_name] = each
        elif name in schema.get("required", []) or not _means_left_out(each, properties[name]):
            repaired[name] = _repair_value(each, properties[name])
    return repaired


def _means_left_out(value: Any, schema: Any) -> bool:
    """Models that fill in every argument write these values for the ones that they mean to leave out."""
    if value is None:
        return True
    return _type_of(schema) in ("integer", "number", "boolean") and value in ("", "null", "None")


def _repair_value(value: Any, schema: Any) -> Any:
    wanted_type = _type_of(schema)
    if wanted_type in ("integer", "number"):
        return _repair_number(value, wanted_type)
    if wanted_type == "boolean" and isinstance(value, str):
        return _BOOLEANS.get(value.strip().lower(), value)
    if wanted_type == "string":
        return _repair_string(value, schema)
    if wanted_type == "array" and value is not None:
        return [_repair_value(each, schema.get("items")) for each in _as_list(value)]
    if wanted_type == "object":
        parsed = parse_json(value) if isinstance(value, str) else value
        if isinstance(parsed, dict):
            return _repair_object(parsed, schema)
    return value


def _repair_number(value: Any, wanted_type: str) -> Any:
    if wanted_type == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    number = _NUMBER.fullmatch(value) if isinstance(value, str) else None
    if number is None:
        return value
    if number["fraction"] and float(number["fraction"]) != 0:
        return float(number["whole"] + number["fraction"])
    return int(number["whole"])


def _repair_string(value: Any, schema: Json) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and "enum" in schema:
        choices = [str(choice) for choice in schema["enum"]]
        return matching_name(value, choices) or value
    return value


def _as_list(value: Any) -> list[Any]:
    parsed = value
    if isinstance(value, str):
        # A label such as "[none]" must not be repaired into a list.
        parsed = parse_json(value, lenient=bool(_START_OF_LIST.match(value)))
    return parsed if isinstance(parsed, list) else [value]


def _type_of(schema: Any) -> Any:
    return schema.get("type") if isinstance(schema, dict) else None
