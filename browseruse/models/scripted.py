"""A model that follows a script, for tests."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Sequence

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.models.replies import estimate_usage, functions_of, reply_of, since_last_turn, text_of

Step = Json | Sequence["Step"] | Callable[[str], "Step"]

_ELEMENT = re.compile(r"\s*\[(\d+)\] ")
_PICKERS = {"on": "index", "to": "to_index"}


class _Lost(Exception):
    """The script has nothing to do on this page."""


class ScriptedModel:
    """Plays one step a turn.

    A step is a call such as `{"tool": "click", "on": "Login"}`, a list of calls to make in one reply, or a function
    from the view to either. The view is the text that the model was told since its last turn. `on` is a
    case-insensitive regular expression that takes `index` from the first element line of the view that it matches,
    `to` does the same for `to_index`, and `after` starts the search for `on` at the first line that it matches.
    """

    name = "scripted"

    def __init__(self, steps: Iterable[Step]) -> None:
        self._steps = iter(steps)
        self.requests: list[Json] = []  # the "messages" and "tools" of each turn
        self.views: list[str] = []

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        view = "\n".join(map(text_of, since_last_turn(messages)))
        self.requests.append({"messages": copy.deepcopy(messages), "tools": list(tools)})
        self.views.append(view)
        try:
            step = next(self._steps, None)
            if step is None:
                raise _Lost("the script has run out of steps")
            calls = _calls(step, view)
        except _Lost as why:
            if "done" not in functions_of(tools):
                raise ModelError(str(why)) from None
            calls = [ToolCall("done", {"answer": str(why), "success": False})]
        reply = reply_of(calls)
        reply.usage = estimate_usage(messages, tools, reply.message)
        return reply


def _calls(step: Step, view: str) -> list[ToolCall]:
    if callable(step):
        return _calls(step(view), view)
    if not isinstance(step, dict):
        return [call for each in step for call in _calls(each, view)]
    arguments = dict(step)
    if "tool" not in arguments:
        raise ModelError(f'the script\'s step {step} names no tool: add one, such as "tool": "click"')
    name, after = arguments.pop("tool"), arguments.pop("after", None)
    for picker, argument in _PICKERS.items():
        if picker in arguments:
            arguments[argument] = _pick(view, arguments.pop(picker), after if picker == "on" else None)
    return [ToolCall(name, arguments)]


def _pick(view: str, pattern: str, after: str | None) -> int:
    started = after is None
    for line in view.split("\n"):
        started = started or bool(re.search(after or "", line, re.IGNORECASE))
        if started and (element := _ELEMENT.match(line)) and re.search(pattern, line, re.IGNORECASE):
            return int(element[1])
    raise _Lost(f"no element matches {pattern!r}" + (f" after {after!r}" if after else ""))
