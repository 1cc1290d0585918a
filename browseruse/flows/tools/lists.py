"""The tools `read_list` and `for_each`: a model shows one item, and code does the rest."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from pydantic import Field

from browseruse.actions.delays import wait_for_delays
from browseruse.actions.session import Session
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.events import ActionFinished, EventStream, Watcher
from browseruse.core.result import Act, ItemResult, Result
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.flows.filters import UnsuitableValue
from browseruse.flows.lists.example import step_from_example
from browseruse.flows.lists.items import key_of, unique_columns
from browseruse.flows.lists.pager import Item
from browseruse.flows.lists.reading import Reading, read_list
from browseruse.flows.play.interpreter import Interpreter, StepLog
from browseruse.flows.play.loops import count_items, describe_items
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.play.scope import Scope
from browseruse.flows.record.example_recorder import ExampleRecorder
from browseruse.flows.record.loops import loop_from_example
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import ForEach, ReadList, Step
from browseruse.flows.variables import fill, relative_days, with_days_filled
from browseruse.guards.hosts import origin_of

MAX_COLUMNS = 50
MAX_LISTS_FOLLOWED = 3  # each has a recorder of its own, which slows every action a little
ITEMS_SHOWN = 3
MAX_SHOWN_LENGTH = 80


class ReadListCall(Arguments):
    name: str
    columns: list[str]
    first: list[str]
    index: int | None = None
    limit: int | None = Field(default=None, ge=0)


class ForEachCall(Arguments):
    name: str
    column: str = ""
    equals: str = ""


class ListTools(Watcher):
    """The two tools of one run. Let it watch the run, and `stop` it afterwards.

    `flow_recorder` returns the recorder of the flow that is to be saved, if there is one.
    """

    def __init__(
        self,
        session: Session,
        flow_recorder: Callable[[], FlowRecorder | None],
        task: str = "",
        variables: Mapping[str, object] | None = None,
    ) -> None:
        self._session = session
        self._flow_recorder = flow_recorder
        self.task = task
        self.variables = with_days_filled(variables)
        self._other_tools: list[Tool] = []
        self._readings: dict[str, Reading] = {}
        self._followed: dict[str, ExampleRecorder] = {}
        self._results: dict[tuple[str, tuple[str, ...]], ItemResult] = {}  # by the list's name and the item's key
        self._key_columns: dict[str, list[str]] = {}
        self._read_failures: dict[str, str] = {}
        self._last_effect = Effect()

    def tools(self, other_tools: list[Tool], without: Collection[str] = ()) -> list[Tool]:
        """Return `read_list` and `for_each`, unless they are unwanted. A loop may call the `other_tools` too."""
        if {"browser", "lists", "read_list"} & set(without):
            return []
        self._other_tools = [tool for tool in other_tools if tool.recorded]
        about_reading = "Read a whole table or list. first: one item's values, as shown. index: its Next or Show more."
        about_loop = "After read_list, do one item, then call this to repeat those steps for the rest."
        reading = Tool("read_list", about_reading, ReadListCall, self._read_list, recorded=False)
        loop = Tool("for_each", about_loop, ForEachCall, self._for_each, lambda: bool(self._followed), recorded=False)
        for tool in (reading, loop):
            for each in tool.schema()["function"]["parameters"]["properties"].values():
                each.pop("default", None)
                each.pop("minimum", None)
        unwanted = {*without, *(tool.name for tool in other_tools)}  # a tool of the user's own keeps its name
        return [tool for tool in (reading, loop) if tool.name not in unwanted]

    def acted(self, step: int, act: Act) -> None:
        """Follow the calls of the user's own tools, which a loop repeats too."""
        self._last_effect = act.outcome.effect or self._last_effect
        for followed in self._followed.values():
            if not followed.loop:
                followed.recorder.acted(step, act)

    def stop(self) -> None:
        """Follow the session no longer."""
        for followed in self._followed.values():
            followed.stop()

    def begin_task(self) -> None:
        """Forget the lists and the items so far."""
        for followed in self._followed.values():
            followed.stop()
        for known in (self._followed, self._readings, self._results, self._key_columns, self._read_failures):
            known.clear()

    def lists(self) -> dict[str, list[Item]]:
        """Return the items of each list that was read, by its name."""
        return {name: reading.items for name, reading in self._readings.items()}

    def unfinished(self) -> str:
        """Return why the run cannot be `done`, or nothing."""
        for name, why in self._read_failures.items():
            return f"the list {name} was not read whole: {why}"
        results = list(self._results.values())
        return describe_items(results) if any(each.status != "done" for each in results) else ""

    def ended(self, result: Result) -> None:
        """Add the lists' columns and the items' statuses to the result of the run."""
        result.columns = {name: list(reading.step.columns) for name, reading in self._readings.items()}
        result.items = self._session.secrets.redact(list(self._results.values()))

    def read_for_client(self, call: ReadListCall) -> Outcome:
        """Read a list for an MCP client. No result comes after its calls, so it is given all the items."""
        outcome = self._read_list(call)
        if outcome.ok:
            items = self._readings[_as_name(call.name)].items
            lines = [json.dumps(list(item.values()), ensure_ascii=False) for item in items]
            outcome.text = "\n".join([f"Read {count_items(len(items))}:", *lines])
        return outcome

    def _read_list(self, call: ReadListCall) -> Outcome:
        name = _as_name(call.name)
        columns = [column.strip() for column in call.columns]
        if not name or name in self.variables or name in self._session.secrets.names:
            raise ActionError("give the list a name of its own, such as invoices")
        if not 0 < len(set(columns)) == len(columns) == len(call.first) <= MAX_COLUMNS or not all(columns):
            raise ActionError(f"give 1 to {MAX_COLUMNS} columns with different names, and in first one value for each")
        wait_for_delays(self._session, self._last_effect, self._session.settings.action_timeout)
        first = {column: self._filled(value) for column, value in zip(columns, call.first, strict=True)}
        step = step_from_example(self._session, name, first, call.index)
        step.limit = call.limit or None
        with self._unrecorded():
            try:
                reading = read_list(self._session, step, self._session.settings.action_timeout)
            except ActionError as failure:
                self._read_failures[name] = str(failure)
                return Outcome.error(str(failure), halts=True)
        self._read_failures.clear()
        self._readings[name] = reading
        self._record(self._as_recorded(step))
        self._follow(name, reading)
        return Outcome(_describe_reading(reading), state=str(hash(str(reading.items))), halts=bool(step.next))

    def _filled(self, text: str) -> str:
        """Return the text with the value of each variable that the model has named in it."""
        try:
            return fill(text, self.variables)
        except UnsuitableValue as unsuitable:
            raise ActionError(str(unsuitable)) from None

    def _as_recorded(self, step: ReadList) -> ReadList:
        templater = Templater(self.variables, self._session.secrets.names)

        def template(key: str, text: str) -> str:
            return templater.shown(text) if key == "section" else text

        return self._session.secrets.redact(step).rewritten(template)

    def _follow(self, name: str, reading: Reading) -> None:
        earlier_names = [each for each in self._followed if each != name]
        for dropped in [name, *earlier_names[: 1 - MAX_LISTS_FOLLOWED]]:
            if dropped in self._followed:
                self._followed.pop(dropped).stop()
        self._followed[name] = ExampleRecorder(self._session, reading, self.task, self.variables)

    def _for_each(self, call: ForEachCall) -> Outcome:
        name = _as_name(call.name)
        followed = self._followed.get(name)
        if not followed:
            raise ActionError(f"no list is named {name}: choose from {', '.join(self._followed)}")
        columns = followed.reading.step.columns
        if (call.column or call.equals) and call.column not in columns:
            raise ActionError(f"column must be one of {', '.join(columns)}")
        where = {call.column: self._filled(call.equals)} if call.column else {}
        if not followed.loop:
            self._make_loop(followed, where)
        elif where != followed.loop.where and where != self._filled_where(followed.loop):
            raise ActionError("for another job, call read_list again with another name")
        with self._unrecorded():
            results = self._run_loop(followed)
        text = f"{describe_items(results)}, counting yours."
        if all(each.status == "done" for each in results):
            return Outcome(text, state=text, halts=True)
        advice = "Calling for_each again retries those that failed. Never repeat an uncertain one."
        return Outcome.error(f"{describe_items(results)}. {advice}", state=text, halts=True)

    def _filled_where(self, loop: ForEach) -> dict[str, str]:
        return {column: fill(value, self.variables) for column, value in loop.where.items()}

    def _make_loop(self, followed: ExampleRecorder, where: dict[str, str]) -> None:
        loop, item = loop_from_example(followed.example(), where)
        templater = Templater(self.variables)
        loop.where = {column: templater.typed(value) for column, value in where.items()}
        followed.stop()
        followed.loop = loop
        self._results[self._key(followed.reading, item)] = ItemResult(loop.for_each, item, "done")
        self._record(loop)

    def _key(self, reading: Reading, item: Item) -> tuple[str, tuple[str, ...]]:
        """Return what an item is known by in this run, even when its list is read again."""
        name = reading.step.read_list
        columns = self._key_columns.get(name)
        if not columns or not set(columns) <= item.keys():
            columns = unique_columns(reading.items)[:1] or list(item)
            self._key_columns[name] = columns
        return name, key_of(item, columns)

    def _run_loop(self, followed: ExampleRecorder) -> list[ItemResult]:
        """Play the loop for the items that have not been done, and that cannot have been. Return all the results."""
        assert followed.loop
        reading = followed.reading
        interpreter = self._interpreter(followed)
        loop = interpreter.item_loop(followed.loop, ())
        due = []
        done_before = set()
        for position in loop.positions():
            key = self._key(reading, reading.items[position])
            earlier = self._results.get(key)
            if key in done_before:  # it reads the same as one that was done, and is not that one
                self._results[key[0], (*key[1], str(position))] = _twin_result(key[0], reading.items[position])
            elif earlier and earlier.status != "failed":
                done_before.add(key)
            else:
                due.append(position)
        with self._session.events.on(ActionFinished, interpreter.player.submissions.on_action, raw=True):
            for result in loop.run(due):
                self._results[self._key(reading, result.item)] = result
        return [each for each in self._results.values() if each.list_name == reading.step.read_list]

    def _interpreter(self, followed: ExampleRecorder) -> Interpreter:
        session = self._session
        redact = session.secrets.redact
        log = StepLog(EventStream(), redact)  # the run's watchers follow the model's turns, not these steps
        scope = Scope(self.variables | relative_days(self.variables), lists=dict(self._readings))
        toolbox = Toolbox(self._other_tools, redact, session.settings.result_tokens)
        player = StepPlayer(
            session, toolbox, scope, session.settings.action_timeout, log.report, session.policy.file, job_variables=()
        )
        player.origin = origin_of(followed.reading.start_url)
        return Interpreter(player, log)

    def _recorders(self) -> list[FlowRecorder]:
        recorders = [followed.recorder for followed in self._followed.values() if not followed.loop]
        flow_recorder = self._flow_recorder()
        return [*recorders, flow_recorder] if flow_recorder else recorders

    def _record(self, step: Step) -> None:
        for recorder in self._recorders():
            recorder.add(step)

    @contextmanager
    def _unrecorded(self) -> Iterator[None]:
        """Keep the actions that these tools make out of every recording."""
        with ExitStack() as stack:
            for recorder in self._recorders():
                stack.enter_context(recorder.paused())
            yield


def _as_name(given: str) -> str:
    return re.sub(r"\W", "_", given.strip())


def _twin_result(list_name: str, item: Item) -> ItemResult:
    return ItemResult(list_name, item, "failed", "not tried: another item reads the same")


def _describe_reading(reading: Reading) -> str:
    """Return the count and a few items, so that the text does not grow with the list."""
    items = reading.items
    lines = [
        f"Read {count_items(len(items))} as {reading.step.read_list}. They are the run's output: do not copy them."
    ]
    shown = items if len(items) <= ITEMS_SHOWN else [*items[: ITEMS_SHOWN - 1], items[-1]]
    for item in shown:
        lines.append(json.dumps([value[:MAX_SHOWN_LENGTH] for value in item.values()], ensure_ascii=False))
    if len(items) > ITEMS_SHOWN:
        lines.insert(-1, "…")
    if not reading.is_back_at_start:
        lines.append("The page no longer shows the list's start.")
    return "\n".join(lines)
