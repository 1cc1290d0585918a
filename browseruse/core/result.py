"""What a run returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pydantic_core import to_jsonable_python

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json, ToolCall, Usage
from browseruse.core.tool import Outcome, Status

EXIT_CODES: dict[Status, int] = {"done": 0, "failed": 1, "stopped": 1, "error": 2}


@dataclass
class Act:
    """One tool call and what came of it."""

    call: ToolCall
    outcome: Outcome
    recorded: bool = False  # whether its tool is one that a saved flow calls again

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
