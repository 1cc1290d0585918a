"""Finding JSON and tool calls in what a model wrote as text."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from browseruse.core.messages import Json, ToolCall

FindTool = Callable[[str], Json | None]  # from a name, however spelt, to the tool's function
_Found = Iterator[tuple[int, int, list[ToolCall]]]  # calls, and where in the text they start and end

_OPENING = re.compile(r"""\{\s*(["'}]|\w+\s*:)""")
_BRACE_OR_STRING = re.compile(r"""[{}]|"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'""", re.DOTALL)
_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_WRAPPING = re.compile(r"</?tool_calls?>|\[(END_)?TOOL_(REQUEST|CALLS)\]|```\w*|<\|\w+\|>")
_TAGGED = re.compile(r"<function=([\w.-]+)>(.*?)</function>", re.DOTALL)
_PARAMETER = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_PYTHON = re.compile(r"^[ \t`]*(\[?[\w.]+\(.*\)\]?)[ \t`;]*$", re.MULTILINE)
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")


def json_objects(text: str, mend: bool = True) -> Iterator[tuple[int, int, Json]]:
    """Each outermost JSON object in the text, with its start and end. Broken ones are mended, or else skipped."""
    end = 0
    while opening := _OPENING.search(text, end):
        start = opening.start()
        end, depth = len(text), 0
        for piece in _BRACE_OR_STRING.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(piece[0], 0)
            if depth == 0:
                end = piece.end()
                break
        if isinstance(value := parse_json(text[start:end], mend), dict):
            yield start, end, value


def parse_json(text: str, mend: bool = True) -> Any:
    """The value that the text stands for, or None."""
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        return None
    except ValueError:
        if not mend or not text.lstrip().startswith(("{", "[")):
            return None
    import json_repair

    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        return None


def calls_in_text(text: str, find: FindTool, mend: bool = True) -> tuple[list[ToolCall], str]:
    """The calls that the text spells out, and the prose around them. What a model only thought does not count."""
    said = _THINKING.sub("", text)
    for found in (_tagged_calls(said), _python_calls(said, find), _json_calls(said, find, mend)):
        calls, prose, at = [], "", 0
        for start, end, some in found:
            calls += some
            prose, at = prose + said[at:start], end
        if calls:
            return calls, _WRAPPING.sub("", prose + said[at:]).strip(" \n[],")
    return [], text


def _tagged_calls(text: str) -> _Found:
    """`<function=click><parameter=index>3</parameter></function>`, or JSON between the tags."""
    for tag in _TAGGED.finditer(text):
        arguments = dict(_PARAMETER.findall(tag[2])) or next((each for _, _, each in json_objects(tag[2])), {})
        yield tag.start(), tag.end(), [ToolCall(tag[1], arguments)]


def _python_calls(text: str, find: FindTool) -> _Found:
    """`click(3)` or `[click(index=3), ...]` on a line of its own: within a sentence it is only talk."""
    for line in _PYTHON.finditer(text):
        try:
            tree = ast.parse(line[1], mode="eval").body
            calls = [_python_call(node, find) for node in (tree.elts if isinstance(tree, ast.List) else [tree])]
        except (SyntaxError, ValueError, TypeError, RecursionError):
            continue
        yield line.start(), line.end(), calls


def _python_call(node: ast.expr, find: FindTool) -> ToolCall:
    def value(node: ast.expr) -> Any:
        if isinstance(node, ast.Name) and node.id in ("true", "false", "null"):
            return json.loads(node.id)
        return json.loads(json.dumps(ast.literal_eval(node)))  # refuses what JSON cannot hold

    if not isinstance(node, ast.Call) or not (tool := find(ast.unparse(node.func))):
        raise ValueError("not a call of a tool")
    names = list(tool.get("parameters", {}).get("properties", {}))[: len(node.args)]
    arguments = dict(zip(names, map(value, node.args), strict=True))
    return ToolCall(tool["name"], arguments | {str(each.arg): value(each.value) for each in node.keywords})


def _json_calls(text: str, find: FindTool, mend: bool) -> _Found:
    for start, end, value in json_objects(text, mend):
        listed = value["tool_calls"] if isinstance(value.get("tool_calls"), list) else [value]
        if calls := [call for each in listed if (call := _json_call(each, find))]:
            yield start, end, calls


def _json_call(value: Any, find: FindTool) -> ToolCall | None:
    match value:
        case {"function": dict() as inner}:
            return _json_call(inner, find)
        case dict():
            for key in ("tool", "action", "function", "name"):
                if isinstance(name := value.get(key), str):
                    rest = {other: each for other, each in value.items() if other != key}
                    if find(name) or "arguments" in rest:  # else it is data that happens to have a name
                        return ToolCall(name, rest)
    return None
