"""An instant model over HTTP. It plays one move a call, on an element that it must find in the prompt."""

import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from benchmarks.speed.rig import MAX_ERROR_LENGTH, BenchmarkError, tokens
from browseruse.core.messages import Json
from browseruse.models.replies import text_of
from tests.support.provider import Server, completion, error

MODEL_NAME = "gpt-6-luna"  # the default, so that the prompts carry the cache marks that it gets
PEER_ACTIONS = {"type_text": "input", "select_option": "select_dropdown", "click": "click"}


@dataclass
class Move:
    """One action of a job."""

    tool: Literal["type_text", "select_option", "click"]
    label: str  # by which browseruse shows the element
    id: str  # by which browser-use does; of a password field it shows only the type
    text: str = ""


class MockModel(Server):
    """Plays the moves, then says `done` if the prompt shows `proof`. `pause` runs in each call, and is not timed."""

    def __init__(self, moves: Sequence[Move], proof: str, pause: Callable[[int], None] = lambda _: None) -> None:
        super().__init__(self._respond)
        self._moves = moves
        self._proof = proof
        self._pause = pause
        self._asked: list[float] = []
        self._answered: list[float] = []
        self._first_failure: BenchmarkError | None = None

    def __enter__(self) -> Self:
        super().__enter__()
        self.env["BROWSERUSE_MODEL"] = MODEL_NAME
        return self

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        if self._first_failure:
            raise self._first_failure

    def step_seconds(self) -> list[float]:
        """Return the time of each move, from the reply that ordered it to the next request."""
        if len(self._asked) != len(self._moves) + 1:
            raise BenchmarkError(f"{len(self._moves)} actions took {len(self._asked)} model calls")
        return [asked - answered for answered, asked in zip(self._answered, self._asked[1:], strict=False)]

    def _respond(self, _: str, request: Json) -> Any:
        number = len(self._asked)
        self._asked.append(time.perf_counter())
        self._pause(number)
        move = self._moves[number] if number < len(self._moves) else None
        view = _newest_view(request)
        try:
            if not move:
                _find(re.escape(self._proof), view)
            message = _to_peer(move, view) if "response_format" in request else _to_ours(move, view, number)
        except BenchmarkError as failure:
            if self._first_failure is None:
                self._first_failure = failure
            return error(400, str(failure))
        finally:
            self._answered.append(time.perf_counter())
        return completion(message, usage={"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2})


def fixed_tokens(request: Json) -> int:
    """Return the tokens of the system prompt, and of the schemas of the tools or of the reply."""
    schemas = request.get("tools") or request["response_format"]
    return tokens(text_of(request["messages"][0])) + tokens(json.dumps(schemas, separators=(",", ":")))


def prompt_tokens(request: Json) -> int:
    """Return the tokens of a whole request."""
    total = fixed_tokens(request)
    for message in request["messages"][1:]:
        total += tokens(text_of(message))
        for call in message.get("tool_calls") or []:
            total += tokens(call["function"]["name"] + call["function"]["arguments"])
    return total


def _newest_view(request: Json) -> str:
    """Return the text of all the user messages at the end, since browser-use may put reminders after the page."""
    texts = []
    for message in reversed(request["messages"]):
        if message["role"] != "user":
            break
        texts.append(text_of(message))
    return "\n".join(texts)


def _find(pattern: str, view: str) -> re.Match[str]:
    found = re.search(pattern, view, re.MULTILINE)
    if not found:
        raise BenchmarkError(f"the mock model finds no {pattern} in:\n{view[-MAX_ERROR_LENGTH:]}")
    return found


def _to_ours(move: Move | None, view: str, number: int) -> Json:
    """Return the reply that makes browseruse play the move, or finish."""
    arguments: Json
    if move is None:
        name = "done"
        arguments = {"answer": "Sent"}
    else:
        name = move.tool
        element = _find(rf"^\[(\d+)\] .*{move.label}", view)
        arguments = {"index": int(element[1])}
        if move.tool == "type_text":
            arguments["text"] = move.text
        elif move.tool == "select_option":
            arguments["options"] = [move.text]
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": f"call_{number}", "type": "function", "function": function}]}


def _to_peer(move: Move | None, view: str) -> Json:
    """Return the reply that makes browser-use play the move, or finish."""
    action: Json
    if move is None:
        action = {"done": {"text": "Sent", "success": True}}
    else:
        element = _find(rf"\[(\d+)\]<.*\b(?:id|type)={move.id}\b", view)
        arguments: Json = {"index": int(element[1])}
        if move.text:
            arguments["text"] = move.text
        action = {PEER_ACTIONS[move.tool]: arguments}
    return {"content": json.dumps({"evaluation_previous_goal": "", "memory": "", "next_goal": "", "action": [action]})}
