"""The tools of one run: offers them, checks each call, runs it, and trims what comes back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from pydantic import ValidationError

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import Redact, no_redaction
from browseruse.core.messages import Json, ToolCall
from browseruse.core.result import Act
from browseruse.core.tokens import split_tokens
from browseruse.core.tool import Arguments, Outcome, Tool

MOST_AT_ONCE = 6
MOST_CUT = 20  # results whose further parts are kept


class ReadMore(Arguments):
    part: int


class Toolbox:
    def __init__(self, tools: Iterable[Tool], redact: Redact = no_redaction, result_tokens: int = 2000) -> None:
        self.redact = redact
        self.result_tokens = result_tokens
        self._cut: dict[int, list[str]] = {}  # the parts of each result that was cut, by the number of its first
        self._tools: dict[str, Tool] = {}
        about = "Read on in a result that was cut short."
        read_more = Tool("read_more", about, ReadMore, self._read_more, lambda: bool(self._cut), recorded=False)
        for tool in [*tools, read_more]:
            if self._tools.setdefault(tool.name, tool) is not tool:
                raise SetupError(f"two tools are named {tool.name}: rename or remove one")

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def offered(self) -> list[Tool]:
        return [tool for tool in self._tools.values() if tool.offered()]

    def schemas(self) -> list[Json]:
        return [tool.schema() for tool in self.offered()]

    def run(self, calls: list[ToolCall], late: Callable[[], bool] = lambda: False) -> Iterator[Act]:
        """Run the calls of one reply in order, until it is too `late`. Each gets an answer, even if it is skipped."""
        skip = ""
        for together, group in groupby(calls, lambda c: c.name in self._tools and self._tools[c.name].concurrent):
            batch = list(group)
            if together and not skip and len(batch) > 1:
                with ThreadPoolExecutor(MOST_AT_ONCE) as pool:
                    outcomes = list(pool.map(self._attempt, batch))
                yield from map(self._act, batch, outcomes)
                skip = "the time is up" if late() else ""
                continue
            for call in batch:
                outcome = Outcome(f"skipped: {skip}", ok=False, skipped=True) if skip else self._attempt(call)
                yield self._act(call, outcome)
                if not skip and (outcome.ending or outcome.halts or not outcome.ok):
                    skip = "the page changed before this call" if outcome.halts else "an earlier call failed"
                    skip = "the run is over" if outcome.ending else skip
                skip = skip or ("the time is up" if late() else "")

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
        act.recorded = call.name in self._tools and self._tools[call.name].recorded
        if call.name != "read_more" and len(parts := split_tokens(act.outcome.text, self.result_tokens)) > 1:
            act.outcome.text = self._read_more(ReadMore(part=self._keep(parts)))
        return act

    def _keep(self, parts: list[str]) -> int:
        """Parts are numbered through the run, so that each notice in the history leads on in its own result."""
        free = max((first + len(kept) for first, kept in self._cut.items()), default=1)
        first = next((first for first, kept in self._cut.items() if kept == parts), free)
        self._cut = dict(list((self._cut | {first: parts}).items())[-MOST_CUT:])
        return first

    def _read_more(self, wanted: ReadMore) -> str:
        for first, parts in self._cut.items():
            if 0 <= (at := wanted.part - first) < len(parts):
                onward = f"; read_more(part={wanted.part + 1}) reads on" if at + 1 < len(parts) else ""
                return f"{parts[at].rstrip()}\n(piece {at + 1} of {len(parts)}{onward})"
        raise ActionError(f"there is no part {wanted.part}: use the number at the end of the result")


def _needs(tool: Tool, key: str) -> bool:
    """Models send null for an argument that they mean to leave out, unless it is required."""
    field = tool.arguments.model_fields.get(key)
    return field is None or field.is_required()
