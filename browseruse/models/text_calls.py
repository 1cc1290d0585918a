"""Finding the tool calls that a model wrote as text, where its server did not parse them."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from browseruse.core.messages import Json, ToolCall
from browseruse.models.loose_json import json_objects

FindTool = Callable[[str], Json | None]  # from a name, however it is spelt, to the tool's function

_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_CALL_MARKUP = re.compile(r"</?tool_calls?>|\[(END_)?TOOL_(REQUEST|CALLS)\]|```\w*|<\|\w+\|>")
_FUNCTION_TAG = re.compile(r"<function=([\w.-]+)>(.*?)</function>", re.DOTALL)
_PARAMETER_TAG = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_PYTHON_LINE = re.compile(r"^[ \t`]*(\[?[\w.]+\(.*\)\]?)[ \t`;]*$", re.MULTILINE)
_NAME_KEYS = ("tool", "action", "function", "name")


class _FoundCalls(NamedTuple):
    start: int
    end: int
    calls: list[ToolCall]


def calls_in_text(text: str, find_tool: FindTool, lenient: bool = True) -> tuple[list[ToolCall], str]:
    """Return the calls that the text spells out, and the prose around them. Calls within <think> do not count.

    Broken JSON is repaired only if `lenient`.
    """
    answer = _THINKING.sub("", text)
    places = _tagged_calls(answer)
    if not places:
        places = _python_calls(answer, find_tool)
    if not places:
        places = _json_calls(answer, find_tool, lenient)
    if not places:
        return [], text

    calls = []
    prose = ""
    position = 0
    for place in places:
        calls += place.calls
        prose += answer[position : place.start]
        position = place.end
    prose += answer[position:]
    return calls, _CALL_MARKUP.sub("", prose).strip(" \n[],")


def _tagged_calls(text: str) -> list[_FoundCalls]:
    """Find `<function=click><parameter=index>3</parameter></function>`, or the same with JSON between the tags."""
    places = []
    for tag in _FUNCTION_TAG.finditer(text):
        name, inner = tag.groups()
        arguments = dict(_PARAMETER_TAG.findall(inner))
        if not arguments:
            first_object = next(json_objects(inner), None)
            arguments = first_object.value if first_object else {}
        places.append(_FoundCalls(tag.start(), tag.end(), [ToolCall(name, arguments)]))
    return places


def _python_calls(text: str, find_tool: FindTool) -> list[_FoundCalls]:
    """Find `click(3)` or `[click(index=3), ...]` on a line of its own. Within a sentence it is not meant as a call."""
    places = []
    for line in _PYTHON_LINE.finditer(text):
        try:
            expression = ast.parse(line[1], mode="eval").body
            nodes = expression.elts if isinstance(expression, ast.List) else [expression]
            calls = [_python_call(node, find_tool) for node in nodes]
        except (SyntaxError, ValueError, TypeError, RecursionError):
            continue
        places.append(_FoundCalls(line.start(), line.end(), calls))
    return places


def _python_call(node: ast.expr, find_tool: FindTool) -> ToolCall:
    if not isinstance(node, ast.Call):
        raise ValueError("not a call")
    function = find_tool(ast.unparse(node.func))
    if function is None:
        raise ValueError("not a tool")
    parameter_names = list(function.get("parameters", {}).get("properties", {}))
    if len(node.args) > len(parameter_names):
        raise ValueError("too many arguments")

    arguments = {}
    for name, argument in zip(parameter_names, node.args, strict=False):
        arguments[name] = _python_value(argument)
    for keyword in node.keywords:
        arguments[str(keyword.arg)] = _python_value(keyword.value)
    return ToolCall(function["name"], arguments)


def _python_value(node: ast.expr) -> Any:
    if isinstance(node, ast.Name) and node.id in ("true", "false", "null"):
        return json.loads(node.id)
    return json.loads(json.dumps(ast.literal_eval(node)))  # the round trip refuses what JSON cannot hold


def _json_calls(text: str, find_tool: FindTool, lenient: bool) -> list[_FoundCalls]:
    """Find `{"name": "click", "arguments": {...}}` and its variants."""
    places = []
    for start, end, value in json_objects(text, lenient):
        candidates = value["tool_calls"] if isinstance(value.get("tool_calls"), list) else [value]
        calls = []
        for candidate in candidates:
            call = _json_call(candidate, find_tool)
            if call:
                calls.append(call)
        if calls:
            places.append(_FoundCalls(start, end, calls))
    return places


def _json_call(value: Any, find_tool: FindTool) -> ToolCall | None:
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("function"), dict):
        return _json_call(value["function"], find_tool)
    for name_key in _NAME_KEYS:
        name = value.get(name_key)
        if not isinstance(name, str):
            continue
        arguments = {key: each for key, each in value.items() if key != name_key}
        if find_tool(name) or "arguments" in arguments:  # otherwise it is data that happens to have a name
            return ToolCall(name, arguments)
    return None
