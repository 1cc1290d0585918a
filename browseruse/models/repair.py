"""Repairing the tool calls in a model's reply, where it can have meant only one thing.

An unknown tool or a missing argument is left as it is, for the toolbox to answer with the valid choices.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial

from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.models.arguments import matching_name, parse_arguments, repair_arguments
from browseruse.models.loose_json import parse_json
from browseruse.models.replies import functions_of, reply_of, text_of
from browseruse.models.text_calls import calls_in_text

MAX_TOOL_NAME_CHARS = 64

_CALL_FIELDS = ("id", "type", "function", "index")
_MESSAGE_FIELDS = ("role", "content", "tool_calls", "function_call")


def repair(message: Json, tools: list[Json], *, used_ids: Collection[str] = (), cut_short: bool = False) -> Reply:
    """Return the calls of an assistant message, and the message as it should stand in the history.

    The provider's own fields, such as reasoning and signatures, stay. A call whose id is in `used_ids` gets a new one.

    `cut_short` says that the reply reached the output limit. An unfinished call is then dropped, so that half a text
    is never typed. So is all from the first repeated call on, because a model that loops would send a form many times.
    """
    find_tool = partial(_find_tool, functions_of(tools))
    content = text_of(message)
    sent_calls = _sent_calls(message)
    if cut_short and sent_calls and not _is_finished(sent_calls[-1]):
        sent_calls.pop()

    calls = [_parse_call(sent_call, used_ids) for sent_call in sent_calls]
    if not calls:
        calls, content = calls_in_text(content, find_tool, lenient=not cut_short)
    for call in calls:
        _repair_call(call, find_tool(call.name))
    if cut_short:
        calls = _before_first_repeat(calls)

    reply = reply_of(calls, content=content, raw=message)
    for repaired_call, sent_call in zip(reply.message.get("tool_calls", []), sent_calls, strict=False):
        repaired_call.update(_provider_fields(sent_call, _CALL_FIELDS))
    reply.message.update(_provider_fields(message, _MESSAGE_FIELDS))
    return reply


def _find_tool(functions: dict[str, Json], name: str) -> Json | None:
    bare_name = name.partition("<|")[0].rpartition(".")[2]  # as in "functions.click<|channel|>commentary"
    known_name = matching_name(name, functions) or matching_name(bare_name, functions)
    return functions[known_name] if known_name else None


def _sent_calls(message: Json) -> list[Json]:
    calls = [call for call in message.get("tool_calls") or [] if isinstance(call, dict)]
    if not calls and isinstance(message.get("function_call"), dict):  # the format before tool_calls
        return [{"function": message["function_call"]}]
    return calls


def _function_of(sent_call: Json) -> Json:
    function = sent_call.get("function")
    return function if isinstance(function, dict) else {}


def _is_finished(sent_call: Json) -> bool:
    arguments = _function_of(sent_call).get("arguments")
    return not isinstance(arguments, str) or parse_json(arguments, lenient=False) is not None


def _parse_call(sent_call: Json, used_ids: Collection[str]) -> ToolCall:
    function = _function_of(sent_call)
    call_id = str(sent_call.get("id") or "").strip()
    if call_id in used_ids:
        call_id = ""
    return ToolCall(str(function.get("name") or ""), parse_arguments(function.get("arguments")), call_id)


def _repair_call(call: ToolCall, function: Json | None) -> None:
    if function:
        call.name = function["name"]
        call.arguments = repair_arguments(call.arguments, function.get("parameters", {}))
    else:  # providers refuse a history that holds a name with other characters
        call.name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:MAX_TOOL_NAME_CHARS] or "unnamed"


def _before_first_repeat(calls: list[ToolCall]) -> list[ToolCall]:
    seen = []
    for position, call in enumerate(calls):
        if (call.name, call.arguments) in seen:
            return calls[:position]
        seen.append((call.name, call.arguments))
    return calls


def _provider_fields(fields: Json, standard_fields: Collection[str]) -> Json:
    return {name: value for name, value in fields.items() if name not in standard_fields and value is not None}
