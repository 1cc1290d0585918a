"""What an exported test can assert after a step. Each assertion waits, up to `timeout` milliseconds."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from playwright.sync_api import Page

from browseruse.browser.data_requests import NOT_FOUND_STATUSES
from browseruse.core.describe import describe_request
from browseruse.core.judge import was_accepted
from browseruse.core.text import contains_words, normalize, stands_alone
from browseruse.flows.export.helpers.activity import ask_frames
from browseruse.flows.export.helpers.monitor import Monitor
from browseruse.flows.export.helpers.patterns import path
from browseruse.flows.export.helpers.reading import page_lines
from browseruse.flows.export.helpers.waiting import polling

AFTER_ERROR_MS = 1000  # a page that has shown an error is not waited for any longer


class Assertions:
    """The methods of `watch.expect`."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def url(self, page: Page, pattern: str, timeout: float | None = None, numbered: bool = False) -> None:
        """The address has this path, in which * is any run of characters but a slash, or with `numbered` a number."""
        address = path(pattern, numbered)
        self._wait(page, "url", lambda: address.search(page.url), f"the address is not {pattern}", timeout)
        self._monitor.is_at_unexpected_login = False

    def text(self, page: Page, text: str, timeout: float | None = None, exact: bool = False) -> None:
        """The page shows these whole words, or did for a moment during the step. With `exact`, no word adjoins them."""
        self._monitor.outcome.expected_texts.append(text)
        self._wait(page, "text", lambda: self.shows(page, text, exact), f"the page does not show {text!r}", timeout)
        if exact and not stands_alone(page_lines(page), text):
            self._assert_not_taken_back(page, text)
        self._monitor.is_at_unexpected_login = False

    def message(self, page: Page, text: str, timeout: float | None = None, exact: bool = False) -> None:
        """Like `text`, but words that were there before do not confirm a submit that did nothing at all."""
        outcome = self._monitor.outcome
        self.text(page, text, timeout, exact)
        if outcome.has_submitted:
            failure = f"nothing changed: the page showed {text!r} before"
            self._wait(page, "text", lambda: outcome.requests or self._has_changed(page), failure, timeout)
            self._monitor.wait_for_delays(page)  # the page may confirm what it has not sent yet

    def gone(self, page: Page, text: str, timeout: float | None = None) -> None:
        """No line, cell or label of the page is this text."""

        def is_gone() -> bool:
            return normalize(text) not in map(normalize, page_lines(page, without_choices=True))

        self._wait(page, "gone", is_gone, f"{text!r} is still on the page", timeout)

    def dialog(self, page: Page, text: str, timeout: float | None = None) -> None:
        """The step has opened a dialog with these words. An empty text stands for any dialog."""

        def has_opened() -> bool:
            return any(not text or contains_words(message, text) for message in self._monitor.outcome.dialogs)

        self._wait(page, "dialog", has_opened, f"no dialog said {text!r}", timeout)

    def change(self, page: Page, timeout: float | None = None) -> None:
        """The step has changed the page, and not by showing an error."""
        outcome = self._monitor.outcome
        self._wait(page, "changed", lambda: outcome.checked or self._has_changed(page), "nothing changed", timeout)
        outcome.look(page)
        outcome.assert_no_warning()

    def sent(self, page: Page, *values: str, timeout: float | None = None) -> None:
        """The site has accepted a write of the step's, and what was sent holds each of these values."""
        requests = self._monitor.outcome.requests

        def was_sent(value: str = "") -> bool:
            writes = [request for request in requests if request.may_write and was_accepted(request)]
            payloads = [write.payload for write in writes if write.payload]
            if not value.strip():
                return bool(writes)
            return any(payload.may_hold(value) for payload in payloads)

        self._wait(page, "sent", was_sent, "nothing was sent to the site", timeout)
        for value in values:
            failure = f"what was sent to the site does not hold {value!r}"
            self._wait(page, "sent", partial(was_sent, value), failure, timeout)

    def answers(self) -> None:
        """Every request of the step has had a good answer, even one that only reads."""
        self._monitor.look_into_answers()
        for request in self._monitor.outcome.requests:
            has_failed = (request.status or 0) >= 400 or request.network_error or request.reports_error
            assert not has_failed, describe_request(request)

    def data(self, page: Page) -> None:
        """The page has the data that it has asked for since the last input."""
        self._monitor.assert_data_has_come(page)

    def no_failed_search(self, page: Page) -> None:
        """No request has failed that could have brought what the page lacks."""
        self._monitor.assert_data_has_come(page, harmless_statuses=NOT_FOUND_STATUSES)
        self._monitor.look_into_answers()
        for request in self._monitor.outcome.requests:
            assert request.is_write or not request.reports_error, describe_request(request)

    def login_page(self) -> None:
        """The page may be a login page."""
        self._monitor.outcome.checked.add("login")
        self._monitor.is_at_unexpected_login = False

    def shows(self, page: Page, text: str, exact: bool = False) -> bool:
        """Return whether the page shows these whole words now, or did during the step."""
        outcome = self._monitor.outcome
        looks = ["\n".join(page_lines(page)), *outcome.glimpses, *outcome.errors, *outcome.dialogs]
        if exact:
            return any(stands_alone(look.splitlines(), text) for look in looks)
        return any(contains_words(look, text) for look in looks)

    def _assert_not_taken_back(self, page: Page, text: str) -> None:
        for each in ask_frames(page, "replacedTexts"):
            successor = each["successor"]
            is_new = not any(successor in line for line in self._monitor.outcome.lines_before)
            assert not (is_new and contains_words(each["text"], text)), f"the page replaced {text!r} by {successor!r}"

    def _has_changed(self, page: Page) -> bool:
        outcome = self._monitor.outcome
        has_news = outcome.glimpses or outcome.dialogs or outcome.has_navigated
        return bool(has_news) or any(ask_frames(page, "hasMutated")) or page_lines(page) != outcome.lines_before

    def _wait(self, page: Page, kind: str, holds: Callable[[], object], failure: str, timeout: float | None) -> None:
        outcome = self._monitor.outcome
        for _ in polling(page, AFTER_ERROR_MS if outcome.error_texts else timeout):
            if holds():
                outcome.checked.add(kind)
                return
        outcome.assert_accepted()  # a refusal tells more
        raise AssertionError(f"{failure}. The page is {page.url}, and brought up {outcome.glimpses[-1:]}")
