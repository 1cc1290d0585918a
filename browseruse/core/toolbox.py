"""The tools of one run: lists them, checks each call, runs it, and cuts a long result into parts."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from pydantic import BaseModel, ValidationError

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import Redact, no_redaction
from browseruse.core.messages import Json, ToolCall
from browseruse.core.result import Act
from browseruse.core.tokens import split_tokens
from browseruse.core.tool import Arguments, Outcome, Tool

Meanwhile = Callable[[Callable[[], list[Outcome]]], list[Outcome]]

MAX_CONCURRENT_CALLS = 6
MAX_LONG_RESULTS = 20  # results whose further parts are kept
MAX_ARGUMENT_FAULTS = 8  # that one error message names
TIME_IS_UP = "the time is up"


class ReadMore(Arguments):
    part: int


class Toolbox:
    """The tools of one run, and `read_more`. Raises SetupError if two have one name, or a schema is too large."""

    def __init__(self, tools: Iterable[Tool], redact: Redact = no_redaction, result_tokens: int = 2000) -> None:
        self.redact = redact
        self.result_tokens = result_tokens
        self._long_results = _LongResults()
        self._tools: dict[str, Tool] = {}
        for tool in tools:
            self._add(tool)
        self._add(self._read_more_tool())
        self._schemas = [tool.schema() for tool in self if tool.listed]

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def get(self, name: str) -> Tool | None:
        """Return the tool of this name, if there is one."""
        return self._tools.get(name)

    def offered(self) -> list[Tool]:
        """Return the tools that apply right now."""
        return [tool for tool in self if tool.offered()]

    def schemas(self) -> list[Json]:
        """Return the tools that the model is told of.

        The list is the same on every step, even for tools that apply only at times. It is the start of the prompt, so
        any change to it would cost all that a provider has cached.
        """
        return list(self._schemas)

    def call(self, call: ToolCall) -> Act:
        """Run one call. A failure is an Act too, and all of it is redacted."""
        return self._finish(call, self._attempt(call))

    def run(
        self, calls: list[ToolCall], late: Callable[[], bool] = lambda: False, meanwhile: Meanwhile = operator.call
    ) -> Iterator[Act]:
        """Run the calls of one reply in order, until it is too `late`. Each gets an answer, even if it is skipped.

        `meanwhile` is given the wait for calls that run together, so that it can keep a page going.
        """
        skip_reason = ""
        for concurrent, group in groupby(calls, self._is_concurrent):
            batch = list(group)
            if concurrent and len(batch) > 1 and not skip_reason:
                yield from self._run_together(batch, meanwhile)
                skip_reason = TIME_IS_UP if late() else ""
                continue
            for call in batch:
                if skip_reason:
                    yield self._finish(call, Outcome(f"skipped: {skip_reason}", ok=False, skipped=True))
                    continue
                act = self.call(call)
                yield act
                skip_reason = _reason_to_skip_the_rest(act.outcome, late())

    def _add(self, tool: Tool) -> None:
        if self._tools.setdefault(tool.name, tool) is not tool:
            raise SetupError(f"two tools are named {tool.name}: rename or remove one")

    def _read_more_tool(self) -> Tool:
        return Tool(
            "read_more",
            "Read on in a result that was cut short.",
            ReadMore,
            lambda call: self._long_results.read(call.part),
            offered=self._long_results.has_any,
            listed=any(tool.listed and tool.paged for tool in self),
            recorded=False,
            read_only=True,
            needs_page=False,
            paged=False,
        )

    def _is_concurrent(self, call: ToolCall) -> bool:
        tool = self.get(call.name)
        return tool is not None and tool.concurrent

    def _run_together(self, calls: list[ToolCall], meanwhile: Meanwhile) -> Iterator[Act]:
        def attempt_all() -> list[Outcome]:
            with ThreadPoolExecutor(MAX_CONCURRENT_CALLS) as pool:
                return list(pool.map(self._attempt, calls))

        outcomes = meanwhile(attempt_all)
        for call, outcome in zip(calls, outcomes, strict=True):
            yield self._finish(call, outcome)

    def _attempt(self, call: ToolCall) -> Outcome:
        try:
            tool = self._applicable_tool(call.name)
            outcome = tool.run(_validate(tool, tool.own_arguments(call.arguments)))
        except ActionError as failure:
            return Outcome.error(str(failure))
        return Outcome(outcome) if isinstance(outcome, str) else outcome

    def _applicable_tool(self, name: str) -> Tool:
        tool = self.get(name)
        if tool and tool.offered():
            return tool
        problem = f"{name} does not apply now" if tool else f"there is no tool {name!r}"
        choices = ", ".join(each.name for each in self.offered())
        raise ActionError(f"{problem}. Choose from: {choices}")

    def _finish(self, call: ToolCall, outcome: Outcome) -> Act:
        """Redact the call and its outcome, and then cut a long result. Cutting first could split a secret."""
        tool = self.get(call.name)
        act = Act(ToolCall(call.name, self.redact(call.arguments), call.id), self.redact(outcome))
        act.recorded = tool is not None and tool.recorded
        act.arguments = tool.own_arguments(act.call.arguments) if tool else act.call.arguments
        if tool is None or tool.paged:
            parts = split_tokens(act.outcome.text, self.result_tokens)
            if len(parts) > 1:
                first_number = self._long_results.add(parts)
                act.outcome.text = self._long_results.read(first_number)
        return act


class _LongResults:
    """The parts of results that were cut. Numbers run on through the run, so that an old notice still leads right."""

    def __init__(self) -> None:
        self._results: dict[int, list[str]] = {}  # by the number of the first part

    def has_any(self) -> bool:
        return bool(self._results)

    def add(self, parts: list[str]) -> int:
        """Keep the parts of a result, and return the number of the first."""
        next_number = 1
        for first_number, kept in self._results.items():
            if kept == parts:  # the same result must read the same, or the loop guard would take it for progress
                return first_number
            next_number = first_number + len(kept)
        self._results[next_number] = parts
        if len(self._results) > MAX_LONG_RESULTS:
            del self._results[min(self._results)]
        return next_number

    def read(self, number: int) -> str:
        """Return one part, with a notice that says how to read on."""
        for first_number, parts in self._results.items():
            index = number - first_number
            if 0 <= index < len(parts):
                notice = f"piece {index + 1} of {len(parts)}"
                if index + 1 < len(parts):
                    notice += f"; read_more(part={number + 1}) reads on"
                return f"{parts[index].rstrip()}\n({notice})"
        raise ActionError(f"there is no part {number}: use the number at the end of the result")


def _reason_to_skip_the_rest(outcome: Outcome, late: bool) -> str:
    if outcome.ending:
        return "the run is over"
    if outcome.halts:
        return "the page changed before this call"
    if not outcome.ok:
        return "an earlier call failed"
    return TIME_IS_UP if late else ""


def _validate(tool: Tool, arguments: Json) -> BaseModel:
    given = {key: value for key, value in arguments.items() if value is not None or _keeps_null(tool, key)}
    try:
        return tool.arguments.model_validate(given)
    except ValidationError as invalid:
        faults = []
        for fault in invalid.errors()[:MAX_ARGUMENT_FAULTS]:
            place = ".".join(map(str, fault["loc"]))
            faults.append(f"{place}: {fault['msg']}")
        names = ", ".join(tool.schema()["function"]["parameters"].get("properties", {}))
        raise ActionError(f"bad arguments for {tool.name}({names}): {'; '.join(faults)}") from None


def _keeps_null(tool: Tool, key: str) -> bool:
    """Models send null for an argument that they mean to leave out, unless it is required."""
    field = tool.arguments.model_fields.get(key)
    return field is None or field.is_required()
