"""The tools of one run: offers them, checks each call, runs it, and trims what comes back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from pydantic import ValidationError

from browseruse.errors import ActionError, SetupError
from browseruse.guards.redact import Redactor
from browseruse.models.base import Json, ToolCall
from browseruse.result import Act
from browseruse.tokens import split_tokens
from browseruse.tools.base import Arguments, Outcome, Tool

MOST_AT_ONCE = 6


class ReadMore(Arguments):
    part: int


class Toolbox:
    def __init__(self, tools: Iterable[Tool], redact: Redactor | None = None, result_tokens: int = 2000) -> None:
        self.redact = Redactor() if redact is None else redact
        self.result_tokens = result_tokens
        self._parts: list[str] = []  # of the last result that was cut
        self._tools: dict[str, Tool] = {}
        about = "Read on in the last result that was cut short."
        for tool in [*tools, Tool("read_more", about, ReadMore, self._read_more, lambda: bool(self._parts))]:
            if self._tools.setdefault(tool.name, tool) is not tool:
                raise SetupError(f"two tools are named {tool.name}: rename or remove one")

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def offered(self) -> list[Tool]:
        return [tool for tool in self._tools.values() if tool.offered()]

    def schemas(self) -> list[Json]:
        return [tool.schema() for tool in self.offered()]

    def run(self, calls: list[ToolCall]) -> Iterator[Act]:
        """Run the calls of one reply in order. Each gets an answer, even those that are skipped."""
        skip = ""
        for together, group in groupby(calls, lambda c: c.name in self._tools and self._tools[c.name].concurrent):
            batch = list(group)
            if together and not skip and len(batch) > 1:
                with ThreadPoolExecutor(MOST_AT_ONCE) as pool:
                    outcomes = list(pool.map(self._attempt, batch))
                yield from map(self._act, batch, outcomes)
                continue
            for call in batch:
                outcome = Outcome(f"skipped: {skip}", ok=False) if skip else self._attempt(call)
                yield self._act(call, outcome)
                if not skip and (outcome.ending or outcome.halts or not outcome.ok):
                    skip = "the page changed before this call" if outcome.halts else "an earlier call failed"
                    skip = "the run is over" if outcome.ending else skip

    def call(self, call: ToolCall) -> Act:
        return self._act(call, self._attempt(call))

    def _attempt(self, call: ToolCall) -> Outcome:
        tool = self._tools.get(call.name)
        if tool is None or not tool.offered():
            problem = f"{call.name} does not apply now" if tool else f"there is no tool {call.name!r}"
            return Outcome.error(f"{problem}. Choose from: {', '.join(tool.name for tool in self.offered())}")
        try:
            given = {key: value for key, value in call.arguments.items() if value is not None or _needs(tool, key)}
            arguments = tool.arguments.model_validate(given)
        except ValidationError as invalid:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors()[:8])
            names = ", ".join(tool.schema()["function"]["parameters"].get("properties", {}))
            return Outcome.error(f"bad arguments for {tool.name}({names}): {faults}")
        try:
            outcome = tool.run(arguments)
        except ActionError as failure:
            return Outcome.error(str(failure))
        return Outcome(outcome) if isinstance(outcome, str) else outcome

    def _act(self, call: ToolCall, outcome: Outcome) -> Act:
        # Redact before the cut, which could split a secret.
        act = Act(ToolCall(call.name, self.redact(call.arguments), call.id), self.redact(outcome))
        if call.name != "read_more" and len(parts := split_tokens(act.outcome.text, self.result_tokens)) > 1:
            self._parts = parts
            act.outcome.text = self._read_more(ReadMore(part=1))
        return act

    def _read_more(self, wanted: ReadMore) -> str:
        part, total = wanted.part, len(self._parts)
        if not 1 <= part <= total:
            raise ActionError(f"there are parts 1 to {total}")
        onward = f"; read_more(part={part + 1}) reads on" if part < total else ""
        return f"{self._parts[part - 1].rstrip()}\n(part {part} of {total}{onward})"


def _needs(tool: Tool, key: str) -> bool:
    """Models send null for an argument that they mean to leave out, unless it is required."""
    field = tool.arguments.model_fields.get(key)
    return field is None or field.is_required()
