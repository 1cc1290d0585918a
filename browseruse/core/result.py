"""What a run returns."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic_core import to_jsonable_python

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json, ToolCall, Usage
from browseruse.core.tool import Outcome, Status

EXIT_CODES: dict[Status, int] = {"done": 0, "failed": 1, "stopped": 1, "error": 2}
INTERRUPTED = "interrupted"  # the reason of a run that was stopped with Ctrl-C

log = logging.getLogger(__name__)


@dataclass
class Act:
    """One tool call and its outcome."""

    call: ToolCall
    outcome: Outcome
    recorded: bool = False  # whether its tool is one that a saved flow calls again
    arguments: Json = field(default_factory=dict)  # those of the call that the tool was given

    def to_json(self) -> Json:
        """Return the call and its result as JSON data."""
        outcome = self.outcome
        return {"tool": self.call.name, "arguments": self.call.arguments, "ok": outcome.ok, "result": outcome.text}


@dataclass
class Step:
    """One model turn with its tool calls. In a replay, one step of the flow. `url` is the page on which it ended."""

    number: int
    acts: list[Act] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    url: str = ""


@dataclass
class ItemResult:
    """What became of one item of a `for_each`.

    Attributes:
        list_name: The list that it is in.
        item: Its values, as they were read.
        status: `done`; `failed` if nothing that it sent can have been accepted; or else `uncertain`.
        reason: Why the status is not `done`.
        output: What the steps read for it.
    """

    list_name: str
    item: dict[str, str]
    status: Literal["done", "failed", "uncertain"]
    reason: str = ""
    output: dict[str, Any] = field(default_factory=dict)


class Savable(Protocol):
    """What a Result needs of a Flow, which this folder may not import."""

    def save(self, path: Path | str) -> None:
        """Write the flow to a file."""


@dataclass
class Result:
    """How a run ended, and what it did.

    Attributes:
        status: `done`, `failed` (the task was not achieved), `stopped` (by a limit or Ctrl-C) or `error`.
        answer: The answer for the user.
        output: The structured result, if one was asked for.
        reason: Why the status is not `done`.
        steps: Each step, with its tool calls.
        usage: The tokens and the cost.
        seconds: How long the run took.
        url: The page on which the browser ended.
        downloads: The files that were downloaded.
        flow: The actions that worked, as a Flow.
        flow_warnings: What a replay of that flow could get wrong.
        flow_objection: Why `save` refuses that flow, if it does.
        columns: The names of the columns of each list that was read, by the list's name.
        items: What became of each item of a `for_each`.
    """

    status: Status
    answer: str = ""
    output: Any = None
    reason: str = ""
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    url: str = ""
    downloads: list[Path] = field(default_factory=list)
    flow: Savable | None = field(default=None, repr=False, compare=False)
    flow_warnings: list[str] = field(default_factory=list, kw_only=True)
    flow_objection: str = field(default="", kw_only=True)
    columns: dict[str, list[str]] = field(default_factory=dict, kw_only=True)
    items: list[ItemResult] = field(default_factory=list, kw_only=True)

    def save(self, path: Path | str) -> None:
        """Write the run as a flow, which `browseruse replay` repeats with no model. The run must be `done`."""
        if self.flow is None:
            raise SetupError("this run was not recorded as a flow")
        if self.status != "done":
            raise SetupError(f"the run is {self.status}, not done; result.flow.save(path) saves its steps all the same")
        if self.flow_objection:
            raise SetupError(f"{path} was not written: {self.flow_objection}")
        self.flow.save(path)
        for warning in self.flow_warnings:
            log.warning("%s: %s", path, warning)

    @property
    def interrupted(self) -> bool:
        """Whether the user stopped the run with Ctrl-C."""
        return self.status == "stopped" and self.reason == INTERRUPTED

    @property
    def exit_code(self) -> int:
        """The command line's exit code: 0 if `done`, 1 if `failed` or `stopped`, and 2 for an `error`."""
        return EXIT_CODES[self.status]

    def to_json(self) -> Json:
        """Return the result as JSON data, which is what `--json` prints."""
        steps = []
        for step in self.steps:
            calls = [act.to_json() for act in step.acts]
            steps.append({"number": step.number, "calls": calls})
        items = {"items": to_jsonable_python(self.items)} if self.items else {}
        return {
            "status": self.status,
            "answer": self.answer,
            "output": to_jsonable_python(self.output),
            "reason": self.reason,
            "url": self.url,
            "downloads": [str(path) for path in self.downloads],
            "steps": steps,
            "usage": self.usage.to_json(),
            "seconds": round(self.seconds, 3),
            **items,
        }
