"""Repairing a `read_list` step: the model gives the values of one item again, and code works out the rest."""

from __future__ import annotations

from browseruse.core.errors import ActionError
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.flows.lists.example import step_from_example
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import ReadList


class ShowItem(Arguments):
    first: list[str]
    index: int | None = None


class ListRepair:
    """Its `tool` is all that the model gets. `repaired` is the new step, once the model has shown an item."""

    def __init__(self, player: StepPlayer, step: ReadList) -> None:
        self._player = player
        self._step = step
        self.repaired: ReadList | None = None

    def tool(self) -> Tool:
        """Return `read_list`, with the name and the columns fixed."""
        columns = ", ".join(self._step.columns)
        about = f"Read the list. first: one item's {columns}, as shown. index: its Next or Show more, if it has one."
        return Tool("read_list", about, ShowItem, self._show_item, recorded=False)

    def _show_item(self, call: ShowItem) -> Outcome:
        step = self._step
        session = self._player.session
        if len(call.first) != len(step.columns):
            raise ActionError(f"give one value for each of {', '.join(step.columns)}")
        example = dict(zip(step.columns, call.first, strict=True))
        for name, value in example.items():
            if not value.strip() and not step.columns[name].optional:
                raise ActionError(f"give an item that has a {name}. If the list has lost that column, give up")
        found = session.secrets.redact(step_from_example(session, step.read_list, example, call.index))
        section = found.section and Templater(self._player.scope.values, session.secrets.names).shown(found.section)
        keys = {"columns": found.columns, "items": found.items, "section": section, "next": found.next or step.next}
        self.repaired = step.model_copy(update=keys)
        return Outcome("found the list", ending=Ending("done"))
