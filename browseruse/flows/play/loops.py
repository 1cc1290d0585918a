"""Playing `read_list` and `for_each`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from playwright.sync_api import Error

from browseruse.browser.tabs import Tab
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.result import ItemResult
from browseruse.flows.format import names_used_by
from browseruse.flows.lists.items import key_columns, key_of, qualifies, values_of
from browseruse.flows.lists.page import ListError
from browseruse.flows.lists.reading import Reading, read_list, show_item
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.late_searches import wait_for_late_search
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.steps import ForEach, ReadList, walk
from browseruse.flows.variables import fill, filled

MAX_FAILURES_IN_A_ROW = 5
MAX_ITEMS_NAMED = 5
MAX_REASON_LENGTH = 300


def play_read_list(step: ReadList, player: StepPlayer) -> None:
    """Read the list into the player's scope. Raises StepFailed."""
    last = player.actor.last
    if last.status:
        raise StepFailed(f"the server answered with HTTP {last.status}", final=True)
    player.submissions.step = None  # going back to the list's start is no submission
    seconds = step.timeout or player.timeout
    wait_for_late_search(player.session, last, seconds)
    wanted = filled(step, player.scope.values)
    try:
        reading = read_list(player.session, wanted, seconds, list(last.requests))
    except ListError as failure:
        raise StepFailed(str(failure), final=not failure.has_changed, at_login_page=failure.at_login_page) from None
    player.scope.lists[step.read_list] = reading
    player.scope.output[step.read_list] = reading.items
    player.actor.say(step, f"read {step.read_list}: {count_items(len(reading.items))}")
    player.check(wanted.then, step)


@dataclass
class ItemLoop:
    """One `for_each`. `play_body` plays its steps, and raises StepFailed or ActionError."""

    step: ForEach
    player: StepPlayer
    play_body: Callable[[], None]
    stopped_at_login_page: bool = False

    def __post_init__(self) -> None:
        scope = self.player.scope
        self._reading: Reading = scope.lists[self.step.for_each]
        self._where = {column: fill(value, scope.values) for column, value in self.step.where.items()}
        used_names = {name for each in walk(self.step.steps) for name in names_used_by(each)}
        self._key_columns = key_columns(self.step.for_each, self._reading.items, used_names)
        self._key_counts = Counter(key_of(item, self._key_columns) for item in self._reading.items)

    def positions(self) -> list[int]:
        """Return the positions in the list of the items that qualify."""
        return [position for position, item in enumerate(self._reading.items) if qualifies(item, self._where)]

    def run(self, positions: Collection[int]) -> Iterator[ItemResult]:
        """Play the steps once for each of these items, and yield what became of it."""
        failures_in_a_row = 0
        for position in positions:
            result = ItemResult(self.step.for_each, self._reading.items[position], "failed")
            why_not = self._reason_to_stop(failures_in_a_row)
            if why_not:
                result.reason = f"not tried: {why_not}"
            elif self._key_counts[key_of(result.item, self._key_columns)] > 1:
                result.reason = "not tried: another item reads the same, so read a column that tells them apart"
            else:
                self._play_item(position, result, afresh=failures_in_a_row > 0)
                failures_in_a_row = 0 if result.status == "done" else failures_in_a_row + 1
            yield result

    def _reason_to_stop(self, failures_in_a_row: int) -> str:
        limits = self.player.session.limits
        if self.stopped_at_login_page:
            return "the login has run out"
        if limits and limits.seconds_left == 0:
            return "the run's time is up"
        if failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            return f"{MAX_FAILURES_IN_A_ROW} items in a row were not done"
        return ""

    def _play_item(self, position: int, result: ItemResult, afresh: bool) -> None:
        player = self.player
        scope = player.scope
        outer_item = scope.item
        outer_output = scope.output
        outer_tabs = list(player.session.tabs.open)
        mark = player.submissions.mark()
        scope.item = outer_item | values_of(self.step.for_each, result.item)
        scope.output = dict(outer_output)
        try:
            self._show(position, afresh)
            self.play_body()
            player.finish()
            result.status = "done"
        except (StepFailed, ActionError) as failure:
            result.reason = str(failure)
            self.stopped_at_login_page = isinstance(failure, StepFailed) and failure.at_login_page
        finally:
            result.output = {name: value for name, value in scope.output.items() if outer_output.get(name) is not value}
            scope.item = outer_item
            scope.output = outer_output
        doubts = player.submissions.close_since(mark)
        if doubts and result.status != "done":
            result.status = "uncertain"
            result.reason = f"{fill(str(doubts[-1]), values_of(self.step.for_each, result.item))}; {result.reason}"
        self._tidy_up(outer_tabs)

    def _show(self, position: int, afresh: bool) -> None:
        """Bring the item onto the page, and make sure that it still qualifies. Raises StepFailed."""
        player = self.player
        columns = self._key_columns
        key = key_of(self._reading.items[position], columns)
        player.submissions.step = None
        seconds = self.step.timeout or player.timeout
        try:
            item = show_item(
                player.session,
                self._reading,
                position,
                lambda each: key_of(each, columns) == key,
                seconds,
                afresh=afresh,
            )
        except ListError as failure:
            raise StepFailed(str(failure), at_login_page=failure.at_login_page) from None
        player.actor.last = Effect()
        player.logins.note_start(None)
        if not qualifies(item, self._where):
            changed = ", ".join(f'its {column} is now "{item[column]}"' for column in self._where)
            raise StepFailed(f"not tried: {changed}")

    def _tidy_up(self, outer_tabs: list[Tab]) -> None:
        """Dismiss a dialog that a failed step has left open, and close the tabs that the item has opened."""
        session = self.player.session
        self.player.submissions.step = None
        if session.tabs.current.dialog:
            session.act(actions.AnswerDialog(accept=False))
        for tab in session.tabs.open:
            if tab not in outer_tabs and any(not each.gone for each in outer_tabs):
                with suppress(Error):
                    tab.page.close()


def count_items(count: int) -> str:
    """Return "1 item" or "3 items"."""
    return "1 item" if count == 1 else f"{count} items"


def describe_item(result: ItemResult) -> str:
    """Return one line on what became of an item."""
    name = " | ".join(list(result.item.values())[:2])[:80]
    return f"{name}: {result.status}" + (f" ({result.reason[:MAX_REASON_LENGTH]})" if result.reason else "")


def describe_items(results: list[ItemResult]) -> str:
    """Return how many items were done, and which were not and why."""
    others = [each for each in results if each.status != "done"]
    sentence = f"{len(results) - len(others)} of {count_items(len(results))} done"
    if not others:
        return sentence
    named = [describe_item(each) for each in others[:MAX_ITEMS_NAMED]]
    if len(others) > MAX_ITEMS_NAMED:
        named.append(f"and {len(others) - MAX_ITEMS_NAMED} more")
    return f"{sentence}. Not done: {'; '.join(named)}"
