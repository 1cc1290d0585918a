"""Carry out the steps of an exported test."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Locator, Page

from browseruse.browser.data_requests import server_errors
from browseruse.core.describe import describe_request
from browseruse.core.text import contains_words
from browseruse.flows.export.helpers.assertions import Assertions
from browseruse.flows.export.helpers.choosing import Dropdown, choose_in_select
from browseruse.flows.export.helpers.fields import enter_text, set_box
from browseruse.flows.export.helpers.form import Field, Form
from browseruse.flows.export.helpers.monitor import Monitor
from browseruse.flows.export.helpers.outcome import PRESSES, Allowed
from browseruse.flows.export.helpers.pointer import click_control, scroll_to_row
from browseruse.flows.export.helpers.reading import page_lines
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import WAIT, polling
from browseruse.flows.lists.further_pages import DIRECTIONS, MAX_SEARCHED_PAGES
from browseruse.flows.stand_ins import STAND_IN_SECONDS, is_stand_in, may_be_stand_in

PAGER_JS = read_script("pager.js")
CLICK_TARGET_JS = read_script("click_target.js")
MIN_FIRST_LOAD_MS = 30_000  # nothing is cached yet, so the first page takes longest


class Watch:
    """Acts on the page, waits for what each step causes, and fails the test where a replay of the flow would fail."""

    def __init__(self, page: Page) -> None:
        self._monitor = Monitor(page)
        self._form = Form()
        self.expect = Assertions(self._monitor)

    def open(self, page: Page, url: str) -> None:
        """Open the first page."""
        self._monitor.note_opening(page)
        response = page.goto(url, timeout=max(WAIT, MIN_FIRST_LOAD_MS))
        assert not response or response.status < 500, f"{url} gave HTTP {response and response.status}"
        self._monitor.settle(page)
        self._monitor.note_page(page, was_asked_for=urlsplit(page.url).path == (urlsplit(url).path or "/"))
        self._monitor.outcome.glimpses.clear()

    def finish(self, page: Page) -> None:
        """Give the verdict on the last step."""
        self._monitor.wait_for_delays(page)
        self._monitor.conclude(page)
        assert not self._monitor.is_at_unexpected_login, f"the site shows a login page: {page.url}"

    def allow(self, status: int | None = None, refusal: bool = False, alert: bool = False) -> None:
        """Let the next step bring this HTTP error, or an alert. With `refusal`, the site must refuse it."""
        self._monitor.allowed = Allowed(status, refusal, alert)

    def answer_dialogs(self, *answers: bool | str) -> None:
        """Answer the next step's dialogs: True accepts, False dismisses, and a text is typed into a prompt."""
        self._monitor.answers = list(answers)
        for answer in answers:
            if isinstance(answer, str):
                self._monitor.note_typed(answer)

    @contextmanager
    def step(self, page: Page, gesture: str = "", is_input: bool = True) -> Iterator[None]:
        """Wait for what the action inside causes, and fail if the site refused it."""
        with self._monitor.step(page, gesture, is_input):
            yield
        outcome = self._monitor.outcome
        if outcome.has_navigated:
            self._form.clear()
        elif gesture in PRESSES and outcome.writes:
            self._form.forget_sent([write.payload for write in outcome.writes if write.payload])

    def click(self, target: Locator, **options: Any) -> None:
        """Click the target. If that may send a form, first make sure that its fields hold what they were set to."""
        page = target.page
        if self._monitor.outcome.writes:
            self.finish(page)  # a submission that ends at a login page was not taken
        self._reach(target)
        facts = target.evaluate(CLICK_TARGET_JS)
        if facts["isButton"] and self._form.leave_focused_field():
            self._monitor.settle(page)
        if not (facts["isField"] or facts["isChoice"]):
            self._form.assert_unchanged()
        with self.step(page, "button" if facts["isButton"] else "click"):
            if facts["isField"] and not options:
                click_control(target)
            else:
                target.click(**options)
        self._form.follow_pick(facts["label"])

    def press(self, page: Page, key: str) -> None:
        """Press a key. If that may send a form, first make sure that its fields hold what they were set to."""
        may_send = re.search(r"(?i)enter|space|\+s$", key)
        if may_send:
            self._form.assert_unchanged()
        with self.step(page, "key" if may_send else ""):
            page.keyboard.press(key)
        if "Tab" not in key:
            self._form.follow_pick(None)

    def submit(self, page: Page) -> None:
        """Press Enter in the field that was just filled. What the typing has changed counts for this step too."""
        lines_before_typing = self._monitor.outcome.lines_before
        self.press(page, "Enter")
        self._monitor.outcome.lines_before = lines_before_typing

    def fill(
        self, target: Locator, text: str, key_by_key: bool = False, read_back: bool = True, whole: bool = False
    ) -> None:
        """Put text into a field, an editor, a slider or a grid's cell. With `whole`, a suggestion may only add."""
        self._reach(target)
        is_password = target.get_attribute("type") == "password"
        self._monitor.note_typed(text, is_password)
        with self.step(target.page, "typing"):
            entry = enter_text(target, text, key_by_key)
        if is_password:
            self.expect.login_page()
        if entry and text and not entry.read() and self._monitor.outcome.glimpses:
            self._form.remove(entry)  # it has made a tag of the text
        elif entry:
            entry.stays_whole = whole
            self._keep(entry, read_back)

    def select(self, target: Locator, *options: str, only: bool = False, read_back: bool = True) -> None:
        """Choose options by their labels, in a dropdown of any kind. With `only`, even one replaces all others."""
        self._reach(target)
        entry = Field(target.element_handle(), "", target)
        for option in options:
            self._monitor.note_typed(option)
        with self.step(target.page):
            if entry.facts["kind"] == "select":
                entry.wanted = ", ".join(choose_in_select(target, options))
            else:
                Dropdown(target).choose(options, is_whole_choice=only or len(options) != 1)
        if entry.facts["kind"] != "select":
            entry.wanted = entry.read() or ""
            read_back = read_back and any(contains_words(entry.wanted, option) for option in options)
        self._keep(entry, read_back)

    def check(self, target: Locator, checked: bool = True, read_back: bool = True) -> None:
        """Tick or clear a checkbox, switch or radio button."""
        self._reach(target)
        target.wait_for(state="attached")
        with self.step(target.page, "click"):
            box = set_box(target, checked)
        self._keep(box, read_back)

    def read(
        self,
        page: Page,
        values: Callable[..., list[str]],
        *where: object,
        old: list[str] | None = None,
        timeout: float | None = None,
    ) -> str:
        """Return the one value that `values(page, *where)` finds. With `old`, wait for another value than that."""
        self.finish(page)
        outcome = self._monitor.outcome
        is_old = False
        trust_at = monotonic() + STAND_IN_SECONDS
        for _ in polling(page, timeout):
            found = values(page, *where)
            is_old = found == old and not outcome.has_navigated
            if len(found) != 1 or is_old or is_stand_in(found[0]):
                continue
            if monotonic() > trust_at or not may_be_stand_in(found[0]):
                break
        assert len(found) == 1, f"{len(found)} values fit {where}: {found[:5]}"
        assert not is_stand_in(found[0]), f"the page still shows {found[0]!r}"
        self.expect.data(page)
        errors = server_errors(outcome.requests, page.url)
        assert not errors, describe_request(errors[0])
        # The new value may equal the old. Only the page's having fetched something can show that.
        assert outcome.requests or not is_old, f"the page still shows {found[0]!r}, and a new value was expected"
        return found[0]

    def has(self, target: Locator, *values: str) -> bool:
        """Return whether the page, now at rest, has the target. `values` name the record that is asked about."""
        self.finish(target.page)  # what is missing from a login page may well exist
        if not target.count():
            self._turn_to_record(target.page, values)
        return target.count() > 0

    def shows(self, page: Page, text: str, *values: str) -> bool:
        """Return whether the page, now at rest, shows these whole words. `values` are as for `has`."""
        self.finish(page)
        if not self.expect.shows(page, text):
            self._turn_to_record(page, values)
        return self.expect.shows(page, text)

    def _turn_to_record(self, page: Page, values: tuple[str, ...]) -> None:
        """Turn pages until one shows all these values, or the list ends. Fail if they may be on one that is missed."""
        failure = f"the list has other pages, where {values[:1]} may be: search for it first"
        self.expect.no_failed_search(page)
        turns = 0
        for direction, tells_of_more in DIRECTIONS:
            while not all(contains_words(" ".join(page_lines(page)), value) for value in values):
                control = page.evaluate_handle(PAGER_JS, direction).as_element()
                if not control:
                    assert not tells_of_more(page.evaluate(PAGER_JS)), failure
                    break
                turns += 1
                assert turns <= MAX_SEARCHED_PAGES, failure
                with self.step(page, is_input=False):
                    control.click()
                self.finish(page)
                self.expect.answers()
                self.expect.change(page)

    def _reach(self, target: Locator) -> None:
        """Finish with the step before, and scroll to the target's row if that is not drawn yet."""
        self._monitor.conclude(target.page)
        scroll_to_row(target)

    def _keep(self, entry: Field, read_back: bool) -> None:
        """Fail unless the field has taken its value, and note it to be read back."""
        if self._monitor.outcome.has_navigated:
            return
        assert not entry.change(), entry.change()
        if read_back:
            self._form.add(entry)
        else:
            self._form.remove(entry)
