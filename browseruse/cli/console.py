"""What a person at the terminal sees: a line for each action on stderr, and the result on stdout."""

from __future__ import annotations

import json
import os
import re
import sys

from browseruse.core.events import Watcher
from browseruse.core.messages import Json, Reply
from browseruse.core.result import Act, Result
from browseruse.models.replies import since_last_turn, text_of

LINE_LENGTH = 300
COLOURS = {"done": 32, "failed": 31, "stopped": 33, "error": 31, "quiet": 2}


def harmless(text: str) -> str:
    """Text that cannot steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)


def say(text: str, tone: str = "") -> None:
    text = harmless(text)
    if tone and sys.stderr.isatty() and not os.getenv("NO_COLOR"):
        text = f"\x1b[{COLOURS[tone]}m{text}\x1b[0m"
    print(text, file=sys.stderr, flush=True)


def print_result(result: Result, as_json: bool) -> int:
    """Gives the exit code."""
    data = result.to_json()
    if as_json:
        print(json.dumps(data, ensure_ascii=False))
    elif result.answer or data["output"]:
        print(harmless(result.answer or json.dumps(data["output"], ensure_ascii=False, indent=2)))
    return result.exit_code


class Console(Watcher):
    def __init__(self, verbose: bool = False) -> None:
        self._verbose = verbose

    def asked(self, step: int, messages: list[Json], tools: list[Json]) -> None:
        if self._verbose:
            for message in messages if step == 1 else since_last_turn(messages):
                say(f"--- {message['role']}\n{text_of(message)}", "quiet")

    def replied(self, step: int, reply: Reply) -> None:
        if self._verbose:
            say(f"--- reply\n{json.dumps(reply.raw or reply.message, ensure_ascii=False)}", "quiet")
        if not reply.calls:
            say(f"{step:>3}  the model called no tool", "stopped")

    def acted(self, step: int, act: Act) -> None:
        outcome, name = act.outcome, act.call.name
        if self._verbose:
            say(f"--- call\n{name} {json.dumps(act.call.arguments, ensure_ascii=False)}", "quiet")
        text = outcome.text if self._verbose else " ".join(outcome.text.split())
        if len(text) > LINE_LENGTH and not self._verbose:
            text = f"{text[:LINE_LENGTH]}…"
        speaks_for_itself = outcome.ok and (outcome.effect or outcome.ending)
        say(f"{step:>3}  {text if speaks_for_itself else f'{name}: {text}'}", "" if outcome.ok else "failed")

    def ended(self, result: Result) -> None:
        if result.status == "error":
            return say(f"error: {result.reason}", "error")
        usage, steps = result.usage, len(result.steps)
        figures = [f"{steps} step{'s' * (steps != 1)}", f"{result.seconds:.1f} s", f"{usage.tokens:,} tokens"]
        if usage.cost != 0:
            figures.append("price unknown" if usage.cost is None else f"${usage.cost:.4f}")
        say(f"{result.status}{f': {result.reason}' if result.reason else ''} ({', '.join(figures)})", result.status)
