"""The bar's buttons for lists: a person points at one item's values, and may do a job for one item."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from browseruse.core.errors import ActionError
from browseruse.core.events import ActionFinished, ActionStarted
from browseruse.flows.lists.example import step_from_example
from browseruse.flows.lists.pager import Item, Pager
from browseruse.flows.lists.reading import Reading
from browseruse.flows.record.hand.bar import Bar, Question, as_name
from browseruse.flows.record.hand.channel import Input
from browseruse.flows.record.hand.follower import Follower
from browseruse.flows.record.loops import Example, loop_from_example
from browseruse.flows.record.sources import unused_name
from browseruse.flows.steps import ForEach, ReadList, Step

DEFAULT_NAME = "items"


class Lists:
    """Adds the buttons List and For each to the bar.

    While recording, only the items on the page are read, and the job is done only for the person's own item.
    """

    def __init__(self, follower: Follower, bar: Bar) -> None:
        self._follower = follower
        self._session = follower.session
        self._draft = follower.draft
        self._bar = bar
        self._values: list[str] = []  # those that have been pointed at
        self._reading: Reading | None = None  # of the latest list, whose step is the recorded one
        self._holder: Item | None = None  # the item that holds the target of the action under way
        self._holders: list[tuple[Step, Item]] = []
        bar.tools["List"] = self._begin
        self._session.events.on(ActionStarted, self._on_started, raw=True)
        self._session.events.on(ActionFinished, self._on_finished, raw=True)

    # ---- Reading a list

    def _begin(self) -> None:
        self._values = []
        self._ask_for_values()

    def _ask_for_values(self) -> None:
        question = Question("Click each value that you want of one item.", picks="text", on_pick=self._add_value)
        if self._values:
            question.prompt += f" So far: {' | '.join(self._values)}"
            question.buttons["That is all"] = self._ask_for_next
        self._bar.question = question

    def _add_value(self, picked: Input) -> None:
        if not picked.data["text"]:
            raise ActionError("click on a text")
        self._values.append(picked.data["text"])
        self._ask_for_values()

    def _ask_for_next(self) -> None:
        self._bar.question = Question(
            "If the list goes on, click its Next or Show more button.",
            buttons={"There is none": partial(self._learn, None)},
            picks="text",
            on_pick=self._pick_next,
        )

    def _pick_next(self, picked: Input) -> None:
        control = self._follower.element_of(picked, picked.data["id"])
        if control is None:
            raise ActionError("that is no button or link")
        self._learn(control.index)

    def _learn(self, next_index: int | None) -> None:
        self._bar.question = None
        example = {str(number): value for number, value in enumerate(self._values)}
        step = step_from_example(self._session, DEFAULT_NAME, example, next_index)
        self._name_columns(step, [])

    def _name_columns(self, step: ReadList, names: list[str]) -> None:
        """Name each column after its header or label. The person names those that have neither, and then the list."""
        columns = list(step.columns.values())
        for column in columns[len(names) :]:
            words = column.header or column.label
            if not words:
                what = f"the column of “{self._values[len(names)]}”"
                self._bar.ask_for_name(what, f"column {len(names) + 1}", partial(self._on_column_name, step, names))
                return
            names.append(unused_name(as_name(words), names))
        step.columns = dict(zip(names, columns, strict=True))
        self._bar.ask_for_name("the list", DEFAULT_NAME, partial(self._add_list, step))

    def _on_column_name(self, step: ReadList, names: list[str], name: str) -> None:
        self._name_columns(step, [*names, unused_name(name, names)])

    def _add_list(self, step: ReadList, name: str) -> None:
        self._bar.question = None
        step.read_list = name
        items = self._pager(step).items_in_view()
        if not items:
            raise ActionError("the list is no longer on the page")
        self._draft.recorder.add(self._session.secrets.redact(step))
        recorded = self._draft.last
        assert isinstance(recorded, ReadList)
        self._reading = Reading(recorded, self._session.tabs.url, items)
        self._bar.tools["For each"] = self._ask_which_items
        self._draft.notice = f"{len(items)} items are on this page. A replay reads the whole list."

    # ---- Doing a job for each item

    def _ask_which_items(self) -> None:
        reading = self._open_reading()
        if reading is None:
            raise ActionError("first point at a list, and do the job for one of its items")
        try:
            _, item = loop_from_example(self._example(reading), {})
        except ActionError as failure:
            raise ActionError(f"do the job for just one item of the list first ({failure})") from None
        question = Question("For which items should a replay repeat the steps since the list?")
        question.buttons["All"] = partial(self._add_loop, reading, {})
        for column, value in item.items():
            if value:
                question.buttons[f"{column} is {value}"] = partial(self._add_loop, reading, {column: value})
        self._bar.question = question

    def _add_loop(self, reading: Reading, where: dict[str, str]) -> None:
        self._bar.question = None
        loop, _ = loop_from_example(self._example(reading), where)
        templater = self._draft.recorder.step_recorder.templater
        loop.where = {column: templater.typed(value) for column, value in where.items()}
        self._draft.recorder.add(loop)
        self._draft.notice = "A replay does the other items. Nothing is done to them now."

    def _open_reading(self) -> Reading | None:
        """Return the latest list, unless its step has been undone or has its loop already."""
        for step in reversed(self._draft.steps):
            if isinstance(step, ForEach):
                return None
            if self._reading and step is self._reading.step:
                return self._reading
        return None

    def _example(self, reading: Reading) -> Example:
        kept = self._draft.steps
        start = next(position for position, step in enumerate(kept) if step is reading.step) + 1
        holders = {id(step): item for step, item in self._holders}
        body = [step.model_copy(deep=True) for step in kept[start:]]
        return Example(reading, body, [holders.get(id(step)) for step in kept[start:]], self._draft.recorder.values)

    def _on_started(self, event: ActionStarted) -> None:
        self._holder = None
        reading = self._open_reading()
        if reading and event.target:
            with suppress(ActionError):
                self._holder = self._pager(reading.step).item_holding(event.target.index)
        if reading and self._holder and self._holder not in reading.items:  # it is on a later page
            reading.items.append(self._holder)

    def _on_finished(self, event: ActionFinished) -> None:
        effect = event.outcome.effect
        step = self._draft.last
        if self._holder and step and effect and not effect.error:
            self._holders.append((step, self._holder))

    def _pager(self, step: ReadList) -> Pager:
        return Pager(self._session, step, self._session.settings.action_timeout)
