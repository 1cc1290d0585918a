"""A model that follows a script, for tests and demos."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterable, Sequence

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.models.replies import estimate_usage, functions_of, reply_of, since_last_turn, text_of

Step = Json | Sequence["Step"] | Callable[[str], "Step"]
"""One turn of a ScriptedModel: a call, a list of calls, or a function from the view to either."""

_ELEMENT_LINE = re.compile(r"\s*\[(\d+)\] ")


class _CannotContinue(Exception):
    """The script has no step for this page."""


class ScriptedModel:
    """A model that plays one step of a script on each turn.

    A step is a call such as `{"tool": "click", "on": "Login"}`, a list of calls to make in one reply, or a function
    from the view to either. The view is the text that the model was sent since its last turn.

    `on` is a case-insensitive regular expression, and the first element line of the view that it matches gives the
    call's `index`. `to` does the same for `to_index`. With `after`, the search for `on` starts at the first line that
    matches `after`.

    `views` holds the view of each turn so far, and `requests` its "messages" and "tools".
    """

    name = "scripted"

    def __init__(self, steps: Iterable[Step]) -> None:
        self._steps = iter(steps)
        self.requests: list[Json] = []
        self.views: list[str] = []

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the calls of the next step. If there is none, or no element matches, call `done` as a failure."""
        view = "\n".join(text_of(message) for message in since_last_turn(messages))
        self.requests.append({"messages": copy.deepcopy(messages), "tools": list(tools)})
        self.views.append(view)
        try:
            calls = self._next_calls(view)
        except _CannotContinue as reason:
            if "done" not in functions_of(tools):
                raise ModelError(str(reason)) from None
            calls = [ToolCall("done", {"answer": str(reason), "success": False})]
        reply = reply_of(calls)
        reply.usage = estimate_usage(messages, tools, reply.message)
        return reply

    def _next_calls(self, view: str) -> list[ToolCall]:
        step = next(self._steps, None)
        if step is None:
            raise _CannotContinue("the script has run out of steps")
        return _calls_of(step, view)


def _calls_of(step: Step, view: str) -> list[ToolCall]:
    if callable(step):
        return _calls_of(step(view), view)
    if isinstance(step, dict):
        return [_call_of(step, view)]
    calls = []
    for each in step:
        calls += _calls_of(each, view)
    return calls


def _call_of(step: Json, view: str) -> ToolCall:
    if "tool" not in step:
        raise ModelError(f'the script\'s step {step} names no tool: add one, such as "tool": "click"')
    arguments = dict(step)
    name = arguments.pop("tool")
    after = arguments.pop("after", None)
    if "on" in arguments:
        arguments["index"] = _find_index(view, arguments.pop("on"), after)
    if "to" in arguments:
        arguments["to_index"] = _find_index(view, arguments.pop("to"))
    return ToolCall(name, arguments)


def _find_index(view: str, pattern: str, after: str | None = None) -> int:
    is_searching = not after
    for line in view.split("\n"):
        if after and re.search(after, line, re.IGNORECASE):
            is_searching = True
        element = _ELEMENT_LINE.match(line)
        if is_searching and element and re.search(pattern, line, re.IGNORECASE):
            return int(element[1])
    where = f" after {after!r}" if after else ""
    raise _CannotContinue(f"no element matches {pattern!r}{where}")
