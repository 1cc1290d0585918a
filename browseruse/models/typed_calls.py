"""Parsing the tool calls that a person types, such as `type_text 2 "alice" submit=true; click 3`."""

from __future__ import annotations

import difflib
import re
from typing import NamedTuple

from browseruse.core.messages import Json, ToolCall
from browseruse.models.arguments import matching_name, repair_arguments
from browseruse.models.loose_json import json_objects, parse_json
from browseruse.models.repair import repair
from browseruse.models.replies import functions_of

HELP = """Type a call, such as:  click 3   or   type_text 2 "alice" submit=true   or   done "All set"
Put ; between several calls. JSON works too: {"tool": "click", "index": 3}. Type help to see this again."""

_JSON_OR_PYTHON = re.compile(r"[\[{]|\w+\(")
_ARGUMENT_NAME = re.compile(r"(\w+)=")
_VALUE = re.compile(
    r"""
    "(?:[^"\\]|\\.)*"           # in double quotes
    | '[^']*'                   # in single quotes
    | \[[^\]]*\](?![^\s;])      # a list
    | [^\s;"'][^\s;]*           # a bare word
    """,
    re.VERBOSE,
)
_PYTHON_TYPES: Json = {"integer": int, "number": (int, float), "boolean": bool, "array": list, "object": dict}


class Typo(Exception):
    """A typed line cannot be used. The message says why."""


class _Word(NamedTuple):
    name: str | None  # if it was written as name=value
    value: str


def parse_line(line: str, tools: list[Json]) -> list[ToolCall]:
    """Return the calls in a line, which may be none. Raise Typo if one of them does not fit its tool."""
    functions = functions_of(tools)
    if _JSON_OR_PYTHON.match(line):
        calls = repair({"content": line}, tools).calls
        if not calls:
            raise Typo(f"That is not a call of a tool.\n{HELP}")
    else:
        calls = [_call_from(words, functions) for words in _split_calls(line)]
    for call in calls:
        _check_arguments(call, _find_function(call.name, functions))
    return calls


def usage_line(function: Json) -> str:
    """Return how to type a call of a tool, such as `click INDEX [button=left|right]`."""
    schema = function.get("parameters", {})
    words = [function["name"]]
    for name, parameter in schema.get("properties", {}).items():
        choices = "|".join(str(choice) for choice in parameter.get("enum", []))
        if name in schema.get("required", []):
            words.append(choices or name.upper())
        elif parameter.get("type") == "boolean":
            words.append(f"[{name}=true|false]")
        else:
            words.append(f"[{name}={choices or '...'}]")
    return " ".join(words)


def _split_calls(line: str) -> list[list[_Word]]:
    """Return the words of each call in a line."""
    calls: list[list[_Word]] = [[]]
    rest = line.lstrip()
    while rest:
        if rest.startswith(";"):
            calls.append([])
            rest = rest[1:]
        else:
            word, rest = _take_word(rest)
            calls[-1].append(word)
        rest = rest.lstrip()
    return [words for words in calls if words]


def _take_word(text: str) -> tuple[_Word, str]:
    """Return the first word of a text, without its quotes, and the text after it."""
    name = None
    named = _ARGUMENT_NAME.match(text)
    if named:
        name = named[1]
        text = text[named.end() :]

    end = _end_of_value(text)
    value = text[:end]
    if value.startswith(('"', "'")):
        # Backslashes work as in JSON within double quotes, and are literal within single ones.
        value = parse_json(value) or value[1:-1]
    return _Word(name, value), text[end:]


def _end_of_value(text: str) -> int:
    first_object = next(json_objects(text), None)
    if first_object and first_object.start == 0:
        return first_object.end
    value = _VALUE.match(text)
    if not value:
        raise Typo("A value or a closing quote is missing.")
    return value.end()


def _call_from(words: list[_Word], functions: dict[str, Json]) -> ToolCall:
    tool_word, *argument_words = words
    function = _find_function(tool_word.value, functions)
    schema = function.get("parameters", {})
    properties = schema.get("properties", {})
    arguments: Json = {word.name: word.value for word in argument_words if word.name}
    values = [word.value for word in argument_words if not word.name]

    if len(values) == 1:
        as_json = parse_json(values[0])
        if isinstance(as_json, dict) and as_json.keys() & properties.keys():  # as in: click {"index": 3}
            arguments = as_json | arguments
            values = []

    for name, parameter in properties.items():
        is_comment = name == "note" and name not in schema.get("required", [])  # it is given by name alone
        if name in arguments or is_comment or not values:
            continue
        if parameter.get("type") == "array" and len(values) > 1:
            arguments[name] = values
            values = []
        else:
            arguments[name] = values.pop(0)
    if values:
        raise Typo(f"Too many words: put quotes around a text with spaces. Usage: {usage_line(function)}")
    return ToolCall(function["name"], repair_arguments(arguments, schema))


def _find_function(name: str, functions: dict[str, Json]) -> Json:
    known_name = matching_name(name, functions)
    if known_name:
        return functions[known_name]
    similar = difflib.get_close_matches(name, functions, n=1)
    advice = f"Did you mean {similar[0]}?" if similar else "Type help for the list."
    raise Typo(f"There is no tool {name}. {advice}")


def _check_arguments(call: ToolCall, function: Json) -> None:
    problem = _first_problem(call.arguments, function.get("parameters", {}))
    if problem:
        raise Typo(f"{call.name}: {problem}. Usage: {usage_line(function)}")


def _first_problem(arguments: Json, schema: Json) -> str | None:
    properties = schema.get("properties", {})
    for name in arguments:
        if name not in properties:
            return f"there is no argument {name}"
    for name in schema.get("required", []):
        if name not in arguments:
            return f"{name} is missing"
    for name, value in arguments.items():
        parameter = properties[name]
        has_right_type = isinstance(value, _PYTHON_TYPES.get(str(parameter.get("type")), object))
        is_allowed = "enum" not in parameter or value in parameter["enum"]
        if not has_right_type or not is_allowed:
            return f"{name} cannot be {value!r}"
    return None
