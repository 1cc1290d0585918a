"""A person in the model's seat: they read what a model would be told, and type its tool calls."""

from __future__ import annotations

import base64
import difflib
import mimetypes
import re
import sys
import tempfile
from collections.abc import Iterator
from typing import TextIO

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.models.repair import closest, mend_arguments, repair
from browseruse.models.replies import functions_of, images_of, reply_of, since_last_turn, text_of
from browseruse.models.written import json_objects, parse_json

HELP = """Type a call, such as:  click 3   or   type_text 2 "alice" submit=true   or   done "All set"
Put ; between several calls. JSON works too: {"tool": "click", "index": 3}. Type help to see this again."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a page must not steer the terminal
_NAME = re.compile(r"(\w+)=")
_VALUE = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|\[[^\]]*\](?![^\s;])|[^\s;"'][^\s;]*""")
_TYPES: Json = {"integer": int, "number": (int, float), "boolean": bool, "array": list, "object": dict}


class _Typo(Exception):
    """What is wrong with a typed line."""


class ManualModel:
    """Reads from stdin and writes to stderr, unless given other streams."""

    name = "manual"

    def __init__(self, reader: TextIO | None = None, writer: TextIO | None = None) -> None:
        self._reader, self._writer = reader, writer
        self._listed: dict[str, Json] | None = None
        self._gave_up = False

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        functions = functions_of(tools)
        first_turn = self._listed is None
        for message in messages if first_turn else since_last_turn(messages):
            self._say(f"\n--- {message['role']} ---\n{text_of(message)}")
            for url in images_of(message):
                self._say(f"image: {_save(url)}")
        if functions != self._listed:
            self._list(functions, with_help=first_turn)
        while True:
            self._say("> ", end="")
            if not (line := (self._reader or sys.stdin).readline()):
                return self._give_up(functions)
            if line.strip().lower() in ("help", "?"):
                self._list(functions, with_help=True)
                continue
            try:
                if calls := _parse(line.strip(), tools):
                    return reply_of(calls, raw=line.strip())
            except _Typo as typo:
                self._say(str(typo))

    def _give_up(self, functions: dict[str, Json]) -> Reply:
        self._say("")
        if self._gave_up or "done" not in functions:
            raise ModelError("the input ended before the task did: type a call for each turn, and done last")
        self._gave_up = True
        return reply_of([ToolCall("done", {"answer": "The input ended before the task did.", "success": False})])

    def _list(self, functions: dict[str, Json], with_help: bool) -> None:
        self._say("\n--- tools ---")
        for function in functions.values():
            self._say(f"{_usage(function)}\n    {function.get('description', '')}".rstrip())
        if with_help:
            self._say(f"\n{HELP}")
        self._listed = functions

    def _say(self, text: str, end: str = "\n") -> None:
        print(_CONTROL.sub("", text), end=end, file=self._writer or sys.stderr, flush=True)


def _save(url: str) -> str:
    if not (data := re.fullmatch(r"data:(.*?);base64,(.*)", url, re.DOTALL)):
        return url
    suffix = mimetypes.guess_extension(data[1])
    with tempfile.NamedTemporaryFile(prefix="browseruse-", suffix=suffix, delete=False) as file:
        file.write(base64.b64decode(data[2]))
    return file.name


def _usage(function: Json) -> str:
    schema, words = function.get("parameters", {}), [function["name"]]
    for name, each in schema.get("properties", {}).items():
        choices = "|".join(map(str, each.get("enum", [])))
        if name in schema.get("required", []):
            words.append(choices or name.upper())
        else:
            words.append(f"[{name}={choices or ('true|false' if each.get('type') == 'boolean' else '...')}]")
    return " ".join(words)


def _parse(line: str, tools: list[Json]) -> list[ToolCall]:
    functions = functions_of(tools)
    if re.match(r"[\[{]|\w+\(", line):
        if not (calls := repair({"content": line}, tools).calls):
            raise _Typo(f"That is not a call of a tool.\n{HELP}")
    else:
        calls = [_call(words, functions) for words in _split(line) if words]
    for call in calls:
        _check(call, _function(call.name, functions))
    return calls


def _split(line: str) -> Iterator[list[tuple[str | None, str]]]:
    """The words of each call, as pairs of an argument's name, if it has one, and a value without its quotes."""
    words: list[tuple[str | None, str]] = []
    while line := line.lstrip():
        if line[0] == ";":
            yield words
            words, line = [], line[1:]
            continue
        if name := _NAME.match(line):
            line = line[name.end() :]
        start, end, _ = next(json_objects(line), (None, 0, None))
        if start != 0:
            if not (word := _VALUE.match(line)):
                raise _Typo("A value or a closing quote is missing.")
            end = word.end()
        value, line = line[:end], line[end:]
        if value[0] in "\"'":  # backslashes count as in JSON within double quotes, and never within single ones
            value = parse_json(value) or value[1:-1]
        words.append((name[1] if name else None, value))
    yield words


def _call(words: list[tuple[str | None, str]], functions: dict[str, Json]) -> ToolCall:
    function = _function(words[0][1], functions)
    schema = function.get("parameters", {})
    properties = schema.get("properties", {})
    arguments: Json = {name: value for name, value in words[1:] if name}
    values = [value for name, value in words[1:] if not name]
    if len(values) == 1 and isinstance(whole := parse_json(values[0]), dict) and whole.keys() & properties.keys():
        arguments, values = whole | arguments, []
    for name in [name for name in properties if name not in arguments]:
        if values and properties[name].get("type") == "array" and len(values) > 1:
            arguments[name], values = values, []
        elif values:
            arguments[name] = values.pop(0)
    if values:
        raise _Typo(f"Too many words: put quotes around a text with spaces. Usage: {_usage(function)}")
    return ToolCall(function["name"], mend_arguments(arguments, schema))


def _function(name: str, functions: dict[str, Json]) -> Json:
    if known := closest(name, functions):
        return functions[known]
    near = difflib.get_close_matches(name, functions, n=1)
    raise _Typo(f"There is no tool {name}. " + (f"Did you mean {near[0]}?" if near else "Type help for the list."))


def _check(call: ToolCall, function: Json) -> None:
    schema = function.get("parameters", {})
    properties = schema.get("properties", {})
    faults = [f"{name} is missing" for name in schema.get("required", []) if name not in call.arguments]
    for name, value in call.arguments.items():
        if (wanted := properties.get(name)) is None:
            faults.insert(0, f"there is no argument {name}")
            continue
        kind = _TYPES.get(str(wanted.get("type")), object)
        if not isinstance(value, kind) or value not in wanted.get("enum", [value]):
            faults.append(f"{name} cannot be {value!r}")
    if faults:
        raise _Typo(f"{call.name}: {faults[0]}. Usage: {_usage(function)}")
