"""Mending what models get wrong in a tool call, where there is only one thing that they can have meant.

An unknown tool or a missing argument is left as it is, for the toolbox to answer with the valid choices.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from typing import Any

from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.models.replies import functions_of, reply_of, text_of
from browseruse.models.written import ARGUMENT_KEYS, calls_in_text, json_objects, parse_json

_NUMBER = re.compile(r"\s*[\[#]?([+-]?\d{1,18})(\.\d+)?\]?\s*")  # "[3]" is how the snapshot shows it


def repair(message: Json, tools: list[Json], *, used_ids: Collection[str] = (), cut_short: bool = False) -> Reply:
    """The calls of an assistant message, and the message as it should stand in the history.

    Fields that we do not know, such as reasoning and signatures, stay. When the reply was `cut_short`, a call that
    is not whole is dropped, so that half a text is never typed.
    """
    functions = functions_of(tools)

    def find(name: str) -> Json | None:
        bare = name.partition("<|")[0].rpartition(".")[2]  # as in "functions.click<|channel|>commentary"
        return functions.get(closest(name, functions) or closest(bare, functions) or "")

    content = text_of(message)
    sent = [each for each in message.get("tool_calls") or [] if isinstance(each, dict)]
    if not sent and isinstance(message.get("function_call"), dict):
        sent = [{"function": message["function_call"]}]
    if cut_short and sent and not _is_whole(_function(sent[-1]).get("arguments")):
        sent.pop()
    calls = [
        ToolCall(str(_function(each).get("name") or ""), _object(_function(each).get("arguments")), _id(each, used_ids))
        for each in sent
    ]
    if not calls:
        calls, content = calls_in_text(content, find, mend=not cut_short)
    for call in calls:
        if function := find(call.name):
            call.name, call.arguments = function["name"], mend_arguments(call.arguments, function.get("parameters", {}))
        else:  # providers refuse a history that holds a name of other characters
            call.name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"

    reply = reply_of(calls, content=content, raw=message)
    for mended, original in zip(reply.message.get("tool_calls", []), sent, strict=False):
        mended |= _extras(original, "id", "type", "function", "index")
    reply.message |= _extras(message, "role", "content", "tool_calls", "function_call")
    return reply


def closest(name: str, known: Iterable[str]) -> str | None:
    """The one known name that differs from `name` only in case and separators."""

    def fold(word: str) -> str:
        return re.sub(r"[\s_-]", "", word).casefold()

    names = list(known)
    alike = [name] if name in names else [each for each in names if fold(each) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def mend_arguments(arguments: Json, schema: Json) -> Json:
    properties = schema.get("properties", {})
    if not any(closest(name, properties) for name in arguments):
        arguments = next((_object(arguments[key]) for key in ARGUMENT_KEYS if key in arguments), arguments)
    return _mend_object(arguments, schema)


def _mend_object(value: Json, schema: Json) -> Json:
    properties, mended = schema.get("properties", {}), {}
    for written, each in value.items():
        name = closest(written, properties)
        if name is None or (name != written and name in value):
            mended[written] = each
        elif name in schema.get("required", []) or not _is_blank(each, properties[name]):
            mended[name] = _mend_value(each, properties[name])
    return mended


def _is_blank(value: Any, schema: Any) -> bool:
    """Models that fill in every argument write these for the ones that they mean to leave out."""
    numeric = isinstance(schema, dict) and schema.get("type") in ("integer", "number", "boolean")
    return value is None or (numeric and value in ("", "null", "None"))


def _mend_value(value: Any, schema: Any) -> Any:
    kind = schema.get("type") if isinstance(schema, dict) else None
    match kind, value:
        case "integer" | "number", str() if number := _NUMBER.fullmatch(value):
            return float(number[1] + number[2]) if float(number[2] or 0) else int(number[1])
        case "integer", float() if value.is_integer():
            return int(value)
        case "boolean", str():
            return {"true": True, "false": False}.get(value.strip().lower(), value)
        case "string", int() | float() if not isinstance(value, bool):
            return str(value)
        case "string", dict():
            return json.dumps(value, ensure_ascii=False)
        case "string", str() if "enum" in schema:
            return closest(value, map(str, schema["enum"])) or value
        case "array", list():
            return [_mend_value(each, schema.get("items")) for each in value]
        case "array", _ if value is not None:
            listed = parse_json(value, mend=bool(re.match(r"\[\s*['\"{]", value))) if isinstance(value, str) else None
            return _mend_value(listed if isinstance(listed, list) else [value], schema)
        case "object", dict():
            return _mend_object(value, schema)
        case "object", str() if isinstance(parsed := parse_json(value), dict):
            return _mend_object(parsed, schema)
    return value


def _object(arguments: Any) -> Json:
    """The object in a call's arguments, which may be JSON, JSON within prose, or JSON written twice over."""
    if not isinstance(arguments, str):
        return arguments if isinstance(arguments, dict) else {}
    if isinstance(parsed := parse_json(arguments, mend=False), dict | str):
        return _object(parsed)
    return next((value for _, _, value in json_objects(arguments) if value), {})


def _is_whole(arguments: Any) -> bool:
    return not isinstance(arguments, str) or parse_json(arguments, mend=False) is not None


def _function(call: Json) -> Json:
    function = call.get("function")
    return function if isinstance(function, dict) else {}


def _id(call: Json, used: Collection[str]) -> str:
    return given if (given := str(call.get("id") or "").strip()) not in used else ""


def _extras(fields: Json, *known: str) -> Json:
    return {name: value for name, value in fields.items() if name not in known and value is not None}
