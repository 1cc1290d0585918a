"""Going through a list from its start: page by page, by Show more, or by scrolling. It ends only at the list's end."""

from __future__ import annotations

import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from browseruse.actions.delays import wait_for_data
from browseruse.actions.session import Session
from browseruse.browser.data_requests import server_errors
from browseruse.core.describe import describe_request
from browseruse.core.messages import Json
from browseruse.core.requests import RequestKind, SentRequest
from browseruse.core.text import contains_words
from browseruse.flows.lists.growth import Rows, rows_gained
from browseruse.flows.lists.page import ListError, ListPage, Surroundings, as_script_argument
from browseruse.flows.lists.patterns import value_in
from browseruse.flows.lists.totals import NO_ITEMS, count_in, page_number_in, stated_in
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.steps import ReadList
from browseruse.flows.wording import TROUBLE

Item = dict[str, str]

POLL_SECONDS = 0.05
QUIET_SECONDS = 1.0  # for which an empty list must stay empty, since some pages draw theirs late
MAX_IDLE_SCROLLS = 200  # that bring no item, as past a long footer


class Pager:
    """One pass through a list. The step has its values filled in, and `seconds` is the timeout for each page."""

    def __init__(self, session: Session, step: ReadList, seconds: float) -> None:
        self._session = session
        self._step = step
        self._seconds = seconds
        self._query = as_script_argument(step)
        self._view: Rows = []  # what has been read since a page last replaced the rows
        self._page_digests: set[int] = set()
        self._first_notes: list[str] = []
        self._broken_extras: set[str] = set()  # the addresses that failed even for the first page
        self._count = 0
        self._grows_by_scrolling = False
        self._has_one_page = False  # whatever its pager says
        self.page = ListPage(session, seconds)
        self.replacements = 0  # how often a page has replaced the rows

    def first_items(self, requests: list[SentRequest] | None = None) -> list[Item]:
        """Find the list, and return the items at its start. `requests` are those that loaded the page."""
        wait_for_data(self._session, self._seconds)
        self._broken_extras = {each.address for each in server_errors(requests or [], self.page.url)}
        deadline = time.monotonic() + self._seconds
        trust_empty_at = time.monotonic() + min(QUIET_SECONDS, self._seconds)
        while True:
            answer = self._find()
            self.page.requests = requests or []
            is_late = time.monotonic() > deadline
            surroundings = self.page.surroundings(self._query)
            self._first_notes = surroundings.notes
            if answer.get("rows"):
                return self._take_page(answer["rows"])
            self._raise_at_login_page()
            if (
                time.monotonic() > trust_empty_at
                and not surroundings.is_loading
                and self._is_empty(answer, surroundings)
            ):
                self._first_notes = []
                self._raise_if_broken(surroundings)
                self._raise_at_an_error_message(surroundings)
                return []
            if is_late:
                raise self._not_found(answer, surroundings)
            self._session.sleep(POLL_SECONDS)

    def more_items(self) -> Iterator[list[Item]]:
        """Yield the items that each scroll or page brings, while they are on the page. Raises ListError."""
        is_first_page = True
        while self._view:
            # Scrolling takes time, so pages that do not need it are spared it.
            has_scrolled = is_first_page or self._grows_by_scrolling
            if has_scrolled:
                yield from self._scroll_to_end()
            is_first_page = False
            label = self._find_next(thoroughly=False)
            if label is None:
                yield from self._scroll_until_loaded(has_scrolled)
                label = self._find_next(thoroughly=True)
            items = [] if label is None else self._turn(label)
            if not items:
                break
            yield items
        stated = stated_in(self.page.surroundings(self._query))
        contradiction = stated.contradiction(self._count)
        if contradiction and not self._has_one_page:
            raise ListError(contradiction, has_changed=True)
        first_page = page_number_in(self._first_notes)
        is_paged = self.replacements and not self._grows_by_scrolling
        if is_paged and first_page and stated.page and stated.page > first_page + self.replacements:
            raise ListError("the control that brings more has skipped a page", has_changed=True)

    def items_in_view(self) -> list[Item]:
        """Return the items that the page has now, without waiting for a list that is not there."""
        return self._as_items(self._find().get("rows") or [])

    def item_holding(self, index: int) -> Item | None:
        """Return the item that holds the element with this number, if one does."""
        element = self._session.peek().elements.get(index) or self._session.peek(whole=True).elements.get(index)
        if not element:
            return None
        (row,) = self._session.evaluate_on([element], "(api, ids, step) => api.listItemsOf(ids, step)", self._query)
        return self._as_items([row])[0] if row else None

    def _find(self) -> Json:
        """Read the list from the document that has it, and fit the step to the page."""
        answer = self._read_from_top(self.page)
        if not answer.get("rows") and len(self._session.page.frames) > 1:
            for frame in self._session.peek(whole=True).places[1:]:
                page = ListPage(self._session, self._seconds, frame)
                in_frame = self._read_from_top(page)
                if in_frame.get("rows") or ("rows" in in_frame and "rows" not in answer):
                    self.page = page
                    answer = in_frame
                    break
        if answer.get("rows"):
            self._query = answer["step"]
        return answer

    def _read_from_top(self, page: ListPage) -> Json:
        answer = page.read(self._query, adapt=True)
        if answer.get("rows") and page.call("rewindList"):
            return page.read(self._query, adapt=True)
        return answer

    def _scroll_to_end(self) -> Iterator[list[Item]]:
        idle_scrolls = 0
        deadline = time.monotonic() + self._seconds
        while idle_scrolls < MAX_IDLE_SCROLLS:
            answer = self.page.scroll(self._query)
            if answer.get("added"):
                self._grows_by_scrolling = True
                idle_scrolls = 0
                yield self._take(answer["added"])
                deadline = time.monotonic() + self._seconds
            elif answer.get("lost"):
                self._raise_at_login_page()
                if time.monotonic() > deadline:
                    raise ListError("the list changed or went away while it was scrolled")
                self._session.sleep(POLL_SECONDS)
            else:
                if self.page.requests:
                    self._raise_if_broken(self.page.surroundings(self._query))
                if not answer["moved"]:
                    return
                idle_scrolls += 1
        raise ListError("the page scrolls on and on, and brings no more items")

    def _scroll_until_loaded(self, has_scrolled: bool) -> Iterator[list[Item]]:
        if not has_scrolled:
            yield from self._scroll_to_end()
        count = None
        while count != self._count and self.page.wait_for_delays(time.monotonic() + self._seconds):
            count = self._count
            yield from self._scroll_to_end()
        wait_for_data(self._session, self._seconds, quiet=0, with_repeats=True)  # a refresh may have disabled Next
        deadline = time.monotonic() + self._seconds
        while self.page.surroundings(self._query).is_loading:
            if time.monotonic() > deadline:
                raise ListError(f"the list was still loading after {self._seconds:g} seconds")
            self._session.sleep(POLL_SECONDS)
            for items in self._scroll_to_end():
                yield items
                deadline = time.monotonic() + self._seconds

    def _find_next(self, thoroughly: bool) -> str | None:
        """Find the control that brings more, and return its label. Return None if there is none, or it is disabled."""
        selector = self._step.next
        found = None
        if selector and selector.label:
            found = self.page.call("findListControl", {"label": selector.label})
        if selector and thoroughly and not found:
            twins = Finder(self._session, self._session.peek(whole=True)).matches(selector)
            found = self.page.call("findListControl", {"ids": [each.index for each in twins]})
        if selector and found:
            return None if found["isOff"] else selector.label_words
        if not thoroughly:
            return None
        surroundings = self.page.surroundings(self._query)
        if surroundings.more_label is None or surroundings.more_is_link:
            return surroundings.more_label
        if stated_in(surroundings).confirms_end(self._count):
            return None
        # A link only leads somewhere, but a button that nobody has named might do anything.
        advice = "name it as the control that brings more (index, or `next` in a flow), or give a limit"
        raise ListError(f'the list seems to go on behind "{surroundings.more_label}": {advice}', has_changed=True)

    def _turn(self, label: str) -> list[Item]:
        """Press the control, and return the items that it brings. None come only at the list's end."""
        self.page.press(label)
        deadline = time.monotonic() + self._seconds
        trust_end_at = time.monotonic() + min(QUIET_SECONDS, self._seconds)
        while True:
            answer = self.page.read(self._query, only_new=True)
            self._raise_if_request_failed(self.page.failed_requests(RequestKind.PAGE))
            broken = server_errors(self.page.requests, self.page.url)
            self._raise_if_request_failed([each for each in broken if each.address not in self._broken_extras])
            rows = answer.get("rows")
            if answer.get("added"):
                return self._take(answer["added"])
            gained = rows_gained(self._view, rows or [])
            if rows and gained:
                items = self._take(gained)
                self._view = rows
                return items
            if rows and rows != self._view[-len(rows) :]:
                return self._take_next_page(rows, label)
            surroundings = self.page.surroundings(self._query)
            self._raise_at_login_page()
            self._raise_if_broken(surroundings)
            stated = stated_in(surroundings)
            is_quiet = time.monotonic() > trust_end_at and not surroundings.is_loading
            if stated.total == self._count or (is_quiet and stated.confirms_end(self._count)):
                return []  # a page's number may change before its rows do, so it is not believed at once
            if is_quiet:
                has_ended = self._find_next(thoroughly=True) is None if rows else self._is_empty(answer, surroundings)
                self._has_one_page = rows == self._view and self._repeats_whole_list(surroundings)
                if has_ended or self._has_one_page:
                    return []
            if time.monotonic() > deadline:
                if rows:
                    raise ListError(f'"{label}" brought no more items, and the page does not show that the list ends')
                raise ListError(f'after "{label}", {self._not_found(answer, surroundings)}')
            self._session.sleep(POLL_SECONDS)

    def _repeats_whole_list(self, surroundings: Surroundings) -> bool:
        """Whether the next page has come, with the same rows, and these are all that the page counts."""
        first_page = page_number_in(self._first_notes)
        has_turned = first_page == 1 and page_number_in(surroundings.notes) == 2
        return has_turned and count_in(surroundings.notes) == self._count

    def _take_next_page(self, rows: Rows, label: str) -> list[Item]:
        if _digest(rows) in self._page_digests:
            raise ListError(f'"{label}" led back to a page that had been read')
        self.replacements += 1
        if self._grows_by_scrolling and self.page.call("rewindList"):
            rows = self.page.read(self._query).get("rows") or rows
        return self._take_page(rows)

    def _take_page(self, rows: Rows) -> list[Item]:
        self._page_digests.add(_digest(rows))
        self._view = []
        return self._take(rows)

    def _take(self, rows: Rows) -> list[Item]:
        self._view += rows
        self._count += len(rows)
        return self._as_items(rows)

    def _as_items(self, rows: Rows) -> list[Item]:
        items = []
        for row in rows:
            cells = zip(self._step.columns.items(), row, strict=True)
            items.append({name: value_in(text, column.pattern) for (name, column), text in cells})
        return items

    def _is_empty(self, answer: Json, surroundings: Surroundings) -> bool:
        """Whether a page without items shows an empty list: its frame, or else its heading and words that say so."""
        if "rows" in answer:
            return True
        if self._step.empty:
            return any(contains_words(note, self._step.empty) for note in surroundings.notes)
        says_so = any(NO_ITEMS.search(note) for note in surroundings.notes)
        return surroundings.has_section and says_so and not answer["missing"] and not surroundings.has_other_list

    def _not_found(self, answer: Json, surroundings: Surroundings) -> ListError:
        self._raise_if_broken(surroundings)
        if surroundings.is_loading:
            return ListError(f"the list was still loading after {self._seconds:g} seconds")
        advice = "If the page shows a text in place of an empty list, give the step that text as `empty`"
        return ListError(answer.get("missing") or f"the list is not on the page. {advice}", has_changed=True)

    def _raise_if_broken(self, surroundings: Surroundings) -> None:
        """No item has come. That is the end of the list only if nothing has gone wrong."""
        self._raise_if_request_failed(self.page.failed_requests())
        for request in self.page.requests:
            is_led_away = request.redirect and urlsplit(request.redirect).path.rstrip("/") != urlsplit(
                request.url
            ).path.rstrip("/")
            if request.kind == RequestKind.SCRIPT and is_led_away:
                raise ListError(f"the request for more items was sent to {urlsplit(request.redirect).path}")
        for note in surroundings.notes:
            if note not in self._first_notes and TROUBLE.search(note) and not NO_ITEMS.search(note):
                raise ListError(f'the page says "{note}"')

    def _raise_at_an_error_message(self, surroundings: Surroundings) -> None:
        """An empty list beside an error, in whatever language, is one that could not be loaded."""
        for text in surroundings.errors:
            is_expected = self._step.empty and contains_words(text, self._step.empty)
            if not (is_expected or NO_ITEMS.search(text)):
                raise ListError(f'the page says "{text}". If that only means no items, give it to the step as `empty`')

    def _raise_if_request_failed(self, failed: list[SentRequest]) -> None:
        if failed:
            self._raise_at_login_page()
            raise ListError(describe_request(failed[0]))

    def _raise_at_login_page(self) -> None:
        if is_login_page(self._session.peek()):
            why = "the site shows a login page in place of the list: the login is missing or has run out"
            raise ListError(why, at_login_page=True)


def _digest(rows: Rows) -> int:
    return hash(tuple(tuple(row) for row in rows))
