"""What a run gives back, and the hooks by which others follow it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pydantic_core import to_jsonable_python

from browseruse.errors import SetupError
from browseruse.models.base import Json, Reply, ToolCall, Usage
from browseruse.tools.base import Outcome, Status

EXIT_CODES: dict[Status, int] = {"done": 0, "failed": 1, "stopped": 1, "error": 2}


@dataclass
class Act:
    """One tool call and what came of it."""

    call: ToolCall
    outcome: Outcome

    def to_json(self) -> Json:
        outcome = self.outcome
        return {"tool": self.call.name, "arguments": self.call.arguments, "ok": outcome.ok, "result": outcome.text}


@dataclass
class Step:
    """One model turn."""

    number: int
    acts: list[Act] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0


class Savable(Protocol):
    def save(self, path: Path | str) -> None: ...


@dataclass
class Result:
    status: Status
    answer: str = ""
    output: Any = None
    reason: str = ""  # why the status is not `done`
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    url: str = ""  # where the browser ended
    downloads: list[Path] = field(default_factory=list)
    flow: Savable | None = field(default=None, repr=False, compare=False)  # the actions that worked

    def save(self, path: Path | str) -> None:
        """Write the run as a flow, which `browseruse replay` repeats with no model."""
        if self.flow is None:
            raise SetupError("this run was not recorded as a flow")
        if self.status != "done":
            raise SetupError(f"the run is {self.status}, not done; result.flow.save(path) saves its steps all the same")
        self.flow.save(path)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def to_json(self) -> Json:
        return {
            "status": self.status,
            "answer": self.answer,
            "output": to_jsonable_python(self.output),
            "reason": self.reason,
            "url": self.url,
            "downloads": [str(path) for path in self.downloads],
            "steps": [{"number": s.number, "calls": [act.to_json() for act in s.acts]} for s in self.steps],
            "usage": asdict(self.usage),
            "seconds": round(self.seconds, 3),
        }


class Watcher:
    """Follows a run: override what you need. All that a watcher gets has been redacted."""

    def started(self, task: str, model: str) -> None: ...

    def asked(self, step: int, messages: list[Json], tools: list[Json]) -> None: ...

    def replied(self, step: int, reply: Reply) -> None: ...

    def acted(self, step: int, act: Act) -> None: ...

    def stepped(self, step: Step) -> None: ...

    def ended(self, result: Result) -> None: ...
