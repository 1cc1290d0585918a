"""Recording what is done after a list was read, in case it is to be done for each item."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from browseruse.actions.session import Session
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.events import ActionFinished, ActionStarted
from browseruse.flows.lists.items import unique_columns, values_of
from browseruse.flows.lists.pager import Item, Pager
from browseruse.flows.lists.reading import Reading
from browseruse.flows.record.loops import Example
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import ForEach


class ExampleRecorder:
    """Records the steps, and for each which item of the list held its target."""

    def __init__(self, session: Session, reading: Reading, task: str, variables: Mapping[str, str]) -> None:
        self.reading = reading
        self.recorder = FlowRecorder(session, task, variables)
        self.loop: ForEach | None = None  # once one has been made of the steps
        self._session = session
        self._holders: dict[int, Item] = {}  # by the position of a step
        self._holder: Item | None = None  # of the action under way
        self._subscriptions = [
            session.events.on(ActionStarted, self._on_started, raw=True),
            session.events.on(ActionFinished, self._on_finished, raw=True),
        ]

    def stop(self) -> None:
        """Record no more."""
        self.recorder.stop()
        for subscription in self._subscriptions:
            subscription.cancel()

    def example(self) -> Example:
        """Return what has been done so far."""
        example = Example(self.reading, [], [], self.recorder.values)
        for position, step in self.recorder.placed_actions():
            example.steps.append(step)
            example.holders.append(None if position is None else self._holders.get(position))
        return example

    def _on_started(self, event: ActionStarted) -> None:
        self._holder = None
        if event.target and not self.recorder.step_recorder.is_paused:
            pager = Pager(self._session, self.reading.step, self._session.settings.action_timeout)
            with suppress(ActionError):
                self._holder = pager.item_holding(event.target.index)
        if self._holder:
            names = {column: self._holder[column] for column in unique_columns(self.reading.items)}
            self.recorder.step_recorder.templater.item = values_of(self.reading.step.read_list, names)

    def _on_finished(self, event: ActionFinished) -> None:
        effect = event.outcome.effect
        if self._holder and effect and not effect.error:
            self._holders[self.recorder.position - 1] = self._holder
            self._name_target_whole(effect)

    def _name_target_whole(self, effect: Effect) -> None:
        """A target whose label is the item's name is found by all of it, and not by a variable within it."""
        recorder = self.recorder.step_recorder
        step = recorder.steps[-1] if recorder.steps and not recorder.is_paused else None
        label = effect.target.label if effect.target else ""
        is_found_by_a_part = step and step.target and (step.target.label_has or step.target.label_part)
        if step and step.target and is_found_by_a_part and label in recorder.templater.item.values():
            step.target.label = Templater({}).shown(self._session.secrets.redact(label))
            step.target.label_has = None
            step.target.label_part = None
