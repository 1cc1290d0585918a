"""What a person at the terminal sees: a line for each action on stderr, and the result on stdout."""

from __future__ import annotations

import json
import os
import re
import sys

from browseruse.core.events import (
    CallFinished,
    EventStream,
    ModelAsked,
    ModelReplied,
    RunFinished,
    Subscriber,
    Subscription,
)
from browseruse.core.result import Result
from browseruse.models.replies import since_last_turn, text_of

LINE_LENGTH = 300
ANSI_STYLES = {"done": 32, "failed": 31, "stopped": 33, "error": 31, "quiet": 2}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Replace the control characters, so that text from a page or a model cannot steer the terminal."""
    return CONTROL_CHARACTERS.sub(" ", text)


def say(text: str, tone: str = "") -> None:
    """Print a line on stderr. On a terminal, `tone` gives it a colour: a status, or "quiet"."""
    text = harmless(text)
    if tone and sys.stderr.isatty() and not os.getenv("NO_COLOR"):
        text = f"\x1b[{ANSI_STYLES[tone]}m{text}\x1b[0m"
    print(text, file=sys.stderr, flush=True)


def print_result(result: Result, as_json: bool) -> int:
    """Print the result on stdout, and return the exit code."""
    data = result.to_json()
    if as_json:
        print(json.dumps(data, ensure_ascii=False))
    elif result.answer:
        print(harmless(result.answer))
    elif data["output"]:
        print(harmless(json.dumps(data["output"], ensure_ascii=False, indent=2)))
    return result.exit_code


class Console(Subscriber):
    """Prints a run's progress on stderr. With `verbose`, it prints each prompt, reply and result in full."""

    def __init__(self, verbose: bool = False) -> None:
        self._verbose = verbose

    def subscribe(self, events: EventStream) -> list[Subscription]:
        """Start printing."""
        return [
            events.on(ModelAsked, self._model_asked),
            events.on(ModelReplied, self._model_replied),
            events.on(CallFinished, self._call_finished),
            events.on(RunFinished, self._run_finished),
        ]

    def _model_asked(self, event: ModelAsked) -> None:
        if not self._verbose:
            return
        new_messages = event.messages if event.step == 1 else since_last_turn(event.messages)
        for message in new_messages:
            say(f"--- {message['role']}\n{text_of(message)}", "quiet")

    def _model_replied(self, event: ModelReplied) -> None:
        reply = event.reply
        if self._verbose:
            say(f"--- reply\n{json.dumps(reply.raw or reply.message, ensure_ascii=False)}", "quiet")
        if not reply.calls:
            say(f"{event.step:>3}  the model called no tool", "stopped")

    def _call_finished(self, event: CallFinished) -> None:
        call = event.act.call
        outcome = event.act.outcome
        if self._verbose:
            say(f"--- call\n{call.name} {json.dumps(call.arguments, ensure_ascii=False)}", "quiet")
        text = outcome.text if self._verbose else _one_short_line(outcome.text)
        text_names_the_action = outcome.ok and (outcome.effect or outcome.ending)
        if not text_names_the_action:
            text = f"{call.name}: {text}"
        say(f"{event.step:>3}  {text}", "" if outcome.ok else "failed")

    def _run_finished(self, event: RunFinished) -> None:
        result = event.result
        if result.status == "error":
            say(f"error: {result.reason}", "error")
        elif result.reason:
            say(f"{result.status}: {result.reason} ({_figures(result)})", result.status)
        else:
            say(f"{result.status} ({_figures(result)})", result.status)


def _one_short_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LINE_LENGTH else f"{line[:LINE_LENGTH]}…"


def _figures(result: Result) -> str:
    """Return the run's steps, time, tokens and cost."""
    usage = result.usage
    steps = "1 step" if len(result.steps) == 1 else f"{len(result.steps)} steps"
    figures = [steps, f"{result.seconds:.1f} s", f"{usage.tokens:,} tokens"]
    if usage.cached_tokens:
        figures.append(f"{usage.cached_share:.0%} of input cached")
    if usage.cost is None:
        figures.append("price unknown")
    elif usage.cost > 0:
        figures.append(f"${usage.cost:.4f}")
    return ", ".join(figures)
