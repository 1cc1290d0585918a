"""Looking for a record on the other pages of a list, for a condition that does not find it on the present one."""

from __future__ import annotations

import time

from browseruse.actions.session import Session
from browseruse.browser.data_requests import server_errors
from browseruse.core.describe import describe_request
from browseruse.core.requests import RequestKind
from browseruse.flows.lists.page import ListError, ListPage
from browseruse.flows.lists.totals import tells_of_earlier_pages, tells_of_further_pages
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.locate.texts import shows, texts_of

MAX_SEARCHED_PAGES = 100
POLL_SECONDS = 0.05
DIRECTIONS = (("previous", tells_of_earlier_pages), ("next", tells_of_further_pages))


def turn_to_record(session: Session, values: list[str], seconds: float) -> bool:
    """Turn pages until one shows all these values, or the list ends. Return whether a page was turned.

    Raises ListError if the record may be on a page that was not seen.
    """
    page = ListPage(session, seconds)
    lines = texts_of(session.peek(whole=True))
    turns = 0
    for direction, tells_of_more in DIRECTIONS:
        while not all(shows(lines, value) for value in values):
            label = page.call("findPagerControl", direction)
            if turns == MAX_SEARCHED_PAGES or (label is None and tells_of_more(page.call("pagerNotes"))):
                raise ListError(f'the list has other pages, where "{values[0][:100]}" may be: search for it first')
            if label is None:
                break
            page.press(label)
            turns += 1
            lines = _next_lines(session, page, lines, seconds)
    return turns > 0


def _next_lines(session: Session, page: ListPage, old_lines: list[str], seconds: float) -> list[str]:
    """Return the texts of the page once the press has changed them. Raises ListError."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        page.wait_for_rest()
        session.sleep(0)  # the next snapshot must be a new one
        snapshot = session.peek(whole=True)
        if is_login_page(snapshot):
            raise ListError("the site shows a login page in place of the list's next page", at_login_page=True)
        failed = page.failed_requests(RequestKind.PAGE) or server_errors(page.requests, page.url)
        failed = failed or [request for request in page.failed_requests() if request.reports_error]
        if failed:
            raise ListError(f"{describe_request(failed[0])}, so a page of the list is missing")
        if texts_of(snapshot) != old_lines and page.call("hasLoaded"):
            return texts_of(snapshot)
        session.sleep(POLL_SECONDS)
    raise ListError("the list's next page did not come")
