"""Reading a whole list, coming back to its start, and finding one of its items again."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from browseruse.actions.failed_reads import failed_reads
from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.describe import describe_request
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.requests import SentRequest
from browseruse.flows.addresses import path_of
from browseruse.flows.lists.page import ListError
from browseruse.flows.lists.pager import Item, Pager
from browseruse.flows.steps import ReadList

MAX_ITEMS = 100_000
MAX_PAGES = 10_000


@dataclass
class Reading:
    """A list as it was read. The step has its values filled in."""

    step: ReadList
    start_url: str
    items: list[Item] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)  # for each item, the address at which it was read
    is_back_at_start: bool = True


def read_list(session: Session, step: ReadList, seconds: float, requests: list[SentRequest] | None = None) -> Reading:
    """Read every item, and go back to the list's start. Raises ListError unless the list was read to its end.

    `seconds` is the timeout for each page, and `requests` are those that loaded the current one.
    """
    pager = Pager(session, step, seconds)
    first_items = pager.first_items(requests)
    failed = failed_reads(session)
    if failed:
        why = f"{describe_request(failed[0])}, so the page may still show the list from before"
        raise ListError(why, at_login_page=failed[0].leads_to_login)
    reading = Reading(step, pager.page.url)
    try:
        for items in chain([first_items], pager.more_items()):
            reading.items += items
            reading.urls += [pager.page.url for _ in items]
            if step.limit and len(reading.items) >= step.limit:
                del reading.items[step.limit :]
                break
            _raise_at_a_limit(session, len(reading.items), pager.replacements)
    except ListError as failure:
        why = f"the list broke off after {len(reading.items)} items: {failure}"
        with suppress(ActionError):
            if failure.has_changed:  # a model may try again from the start
                _return_to_start(session, reading, pager, first_items)
        raise ListError(why, has_changed=failure.has_changed, at_login_page=failure.at_login_page) from None
    reading.is_back_at_start = False
    with suppress(ActionError):
        reading.is_back_at_start = _return_to_start(session, reading, pager, first_items)
    _raise_if_a_column_is_gone(reading)
    return reading


def show_item(
    session: Session, reading: Reading, position: int, is_it: Callable[[Item], bool], seconds: float, *, afresh: bool
) -> Item:
    """Bring an item onto the page, wherever in the list it now is, and return it as it now reads. Raises ListError.

    The current page is tried first, unless `afresh`; then the page where the item was read; then the whole list.
    """
    if not afresh and path_of(session.tabs.url) == path_of(reading.start_url):
        found = _only(Pager(session, reading.step, seconds).items_in_view(), is_it)
        if found:
            return found
    if reading.urls[position] != reading.start_url:
        with suppress(ListError):  # the list may have become too short to have that page
            _open(session, reading.urls[position])
            found = _only(Pager(session, reading.step, seconds).items_in_view(), is_it)
            if found:
                return found
    effect = _open(session, reading.start_url)
    pager = Pager(session, reading.step, seconds)
    for items in chain([pager.first_items(effect.requests)], pager.more_items()):
        found = _only(items, is_it)
        if found:
            return found
        _raise_at_a_limit(session, 0, pager.replacements)
    raise ListError("it is no longer in the list")


def _only(items: list[Item], is_it: Callable[[Item], bool]) -> Item | None:
    found = [item for item in items if is_it(item)]
    if len(found) > 1:
        raise ListError("another item of the list now reads the same")
    return found[0] if found else None


def _open(session: Session, url: str) -> Effect:
    """Load one of the pages of a list. Raises ListError."""
    session.seen.add(url)
    outcome = session.act(actions.Goto(url=url))
    effect = outcome.effect
    if not effect or effect.error or effect.status:
        raise ListError(f"the list cannot be opened again: {outcome.message}")
    return effect


def _return_to_start(session: Session, reading: Reading, pager: Pager, first_items: list[Item]) -> bool:
    """Return whether the page shows the list's first items again."""
    if pager.page.url != reading.start_url:
        _open(session, reading.start_url)
    elif not pager.replacements:
        pager.page.call("rewindList")
        return True
    else:
        # Loading the page again could lose a search or a filter, so the list's own way back comes first.
        for _ in range(pager.replacements):
            if not pager.page.call("findListControl", {}):
                break
            pager.page.press("First page")
            if pager.items_in_view() == first_items:
                return True
        _open(session, reading.start_url)
    return pager.items_in_view()[:1] == first_items[:1]


def _raise_at_a_limit(session: Session, items: int, pages: int) -> None:
    if session.limits and session.limits.seconds_left == 0:
        raise ListError("the run's time is up")
    if items > MAX_ITEMS or pages > MAX_PAGES:
        raise ListError(f"a list can have {MAX_ITEMS:,} items on {MAX_PAGES:,} pages at most: give a limit")


def _raise_if_a_column_is_gone(reading: Reading) -> None:
    """A header shows that its column is there. Without one, only a value does."""
    for name, column in reading.step.columns.items():
        is_vouched_for = column.optional or not (column.selector or column.take == "own_text" or column.pattern)
        if reading.items and not is_vouched_for and not any(item[name] for item in reading.items):
            advice = "If it may be empty in all of them, give the column `optional: true`"
            raise ListError(f"none of the {len(reading.items)} items has the column {name}. {advice}", has_changed=True)
