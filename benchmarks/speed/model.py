"""An instant model over HTTP. It plays one move a call, on an element that it must find in the prompt."""

import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Literal

from benchmarks.speed.rig import Spoiled, tokens
from browseruse.core.messages import Json
from browseruse.models.replies import text_of
from tests.support.provider import Server, completion, error


@dataclass
class Move:
    tool: Literal["type_text", "select_option", "click"]
    label: str  # by which browseruse shows the element
    id: str  # by which browser-use does; of a password field it shows only the type
    text: str = ""


class Mock(Server):
    """After the moves it says `done`, if the prompt shows `proof`. `pause` runs in each call, off the clock."""

    def __init__(self, moves: Sequence[Move], proof: str, pause: Callable[[int], None] = lambda _: None) -> None:
        super().__init__(self._respond)
        self._moves, self._proof, self._pause = moves, proof, pause
        self._asked: list[float] = []
        self._answered: list[float] = []
        self._lost: Spoiled | None = None

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        if self._lost:
            raise self._lost

    def step_seconds(self) -> list[float]:
        """For each move, from the reply that ordered it to the next request."""
        if len(self._asked) != len(self._moves) + 1:
            raise Spoiled(f"{len(self._moves)} actions took {len(self._asked)} model calls")
        return [asked - answered for answered, asked in zip(self._answered, self._asked[1:], strict=False)]

    def _respond(self, _: str, request: Json) -> Any:
        number = len(self._asked)
        self._asked.append(time.perf_counter())
        self._pause(number)
        move = self._moves[number] if number < len(self._moves) else None
        newest = takewhile(lambda message: message["role"] == "user", reversed(request["messages"]))
        view = "\n".join(map(text_of, newest))  # browser-use may put reminders after the page
        try:
            if not move:
                _find(re.escape(self._proof), view)
            message = _to_peer(move, view) if "response_format" in request else _to_ours(move, view, number)
        except Spoiled as lost:
            self._lost = self._lost or lost
            return error(400, str(lost))
        finally:
            self._answered.append(time.perf_counter())
        return completion(message, usage={"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2})


def fixed_tokens(request: Json) -> int:
    """The system prompt, and the schemas of tools or of the reply."""
    schemas = request.get("tools") or request["response_format"]
    return tokens(text_of(request["messages"][0])) + tokens(json.dumps(schemas, separators=(",", ":")))


def prompt_tokens(request: Json) -> int:
    rest = request["messages"][1:]
    calls = [call["function"] for message in rest for call in message.get("tool_calls") or []]
    return fixed_tokens(request) + sum(map(tokens, [*map(text_of, rest), *(c["name"] + c["arguments"] for c in calls)]))


def _find(pattern: str, view: str) -> re.Match[str]:
    if not (found := re.search(pattern, view, re.MULTILINE)):
        raise Spoiled(f"the mock model finds no {pattern} in:\n{view[-1000:]}")
    return found


def _to_ours(move: Move | None, view: str, number: int) -> Json:
    arguments: Json = {"answer": "Sent"}
    if move:
        given: Json = {"type_text": {"text": move.text}, "select_option": {"options": [move.text]}}
        arguments = {"index": int(_find(rf"^\[(\d+)\] .*{move.label}", view)[1]), **given.get(move.tool, {})}
    function = {"name": move.tool if move else "done", "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": f"call_{number}", "type": "function", "function": function}]}


def _to_peer(move: Move | None, view: str) -> Json:
    action: Json = {"done": {"text": "Sent", "success": True}}
    if move:
        name = {"type_text": "input", "select_option": "select_dropdown", "click": "click"}[move.tool]
        index = int(_find(rf"\[(\d+)\]<.*\b(?:id|type)={move.id}\b", view)[1])
        action = {name: {"index": index} | ({"text": move.text} if move.text else {})}
    return {"content": json.dumps({"evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": [action]})}
