"""Carry out the steps of an exported test, and judge each as a replay would."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from playwright.sync_api import Dialog, Error, Locator, Page, Request

from browseruse.browser.network import RequestTracker
from browseruse.core.text import contains_words, normalize
from browseruse.flows.export.helpers.activity import ACTIVITY_JS, REFUSALS_JS, ask_frames, wait_for_timers
from browseruse.flows.export.helpers.choosing import Dropdown, choose_in_select
from browseruse.flows.export.helpers.fields import enter_text, set_box
from browseruse.flows.export.helpers.form import Field, Form
from browseruse.flows.export.helpers.outcome import PRESSES, StepOutcome
from browseruse.flows.export.helpers.pointer import click_control
from browseruse.flows.export.helpers.reading import page_lines
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling
from browseruse.flows.wording import TROUBLE

CLICK_TARGET_JS = read_script("click_target.js")
MAX_READ_SECONDS = 5  # a request that only reads may be a long poll


class Watch:
    """Acts on the page, waits for what each step causes, and fails the test where a replay of the flow would fail."""

    def __init__(self, page: Page) -> None:
        context = page.context
        self._tracker = RequestTracker(context, is_ours=lambda _: True)
        self._loading: dict[Request, float] = {}  # with the time at which each began
        self._form = Form()
        self._outcome = StepOutcome()
        self._typed: list[str] = []
        self._allowed_status: int | None = None
        self._answers: list[bool | str] = []
        self._unanswered: list[str] = []
        context.add_init_script(ACTIVITY_JS + REFUSALS_JS)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("requestfinished", self._on_request_end)
        context.on("requestfailed", self._on_request_end)

    # ---- Before a step

    def allow_status(self, status: int) -> None:
        """Let the next step be answered with this HTTP error."""
        self._allowed_status = status

    def answer_dialogs(self, *answers: bool | str) -> None:
        """Answer the next step's dialogs: True accepts, False dismisses, and a text is typed into a prompt."""
        self._answers = list(answers)

    # ---- Steps

    def open(self, page: Page, url: str) -> None:
        """Open the first page."""
        response = page.goto(url)
        assert not response or response.status < 500, f"{url} gave HTTP {response and response.status}"
        self._settle(page)

    @contextmanager
    def step(self, page: Page, gesture: str = "", is_input: bool = True) -> Iterator[None]:
        """Wait for what the action inside causes, and fail if the site refused it."""
        self._begin(page, gesture, is_input)
        try:
            yield
        except Error:
            if not page.is_closed():  # a click may close its own tab
                raise
        self._settle(page)
        self._outcome.url_after = page.url
        self._judge(page)
        if self._outcome.has_navigated or (gesture in PRESSES and self._outcome.writes):
            self._form.clear()

    def click(self, target: Locator, **options: Any) -> None:
        """Click the target. If that may send a form, first make sure that its fields hold what they were set to."""
        page = target.page
        facts = target.evaluate(CLICK_TARGET_JS)
        if facts["isButton"] and self._form.leave_focused_field():
            self._settle(page)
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

    def fill(self, target: Locator, text: str, key_by_key: bool = False, read_back: bool = True) -> None:
        """Put text into a field, an editor, a slider or a grid's cell."""
        self._note_typed(text, is_password=target.get_attribute("type") == "password")
        with self.step(target.page, "typing"):
            entry = enter_text(target, text, key_by_key)
        if entry and text and not entry.read() and self._outcome.glimpses:
            self._form.remove(entry)  # it has made a tag of the text
        elif entry:
            self._keep(entry, read_back)

    def select(self, target: Locator, *options: str, read_back: bool = True) -> None:
        """Choose options by their labels, in a dropdown of any kind."""
        entry = Field(target.element_handle(), "", target)
        for option in options:
            self._note_typed(option)
        with self.step(target.page):
            if entry.facts["kind"] == "select":
                entry.wanted = ", ".join(choose_in_select(target, options))
            else:
                Dropdown(target).choose(options)
        if entry.facts["kind"] != "select":
            entry.wanted = entry.read() or ""
            read_back = read_back and any(contains_words(entry.wanted, option) for option in options)
        self._keep(entry, read_back)

    def check(self, target: Locator, checked: bool = True, read_back: bool = True) -> None:
        """Tick or clear a checkbox, switch or radio button."""
        target.wait_for(state="attached")
        with self.step(target.page, "click"):
            box = set_box(target, checked)
        self._keep(box, read_back)

    # ---- After a step

    def expect_text(self, page: Page, text: str, timeout: float | None = None) -> None:
        """Wait until the page shows these whole words, unless it showed them for a moment during the step."""
        for _ in polling(page, timeout):
            looks = ["\n".join(page_lines(page)), *self._outcome.glimpses, *self._outcome.dialogs]
            if any(contains_words(look, text) for look in looks):
                return self._assert_accepted(page)
        raise AssertionError(f"the page does not show {text!r}")

    def expect_gone(self, page: Page, text: str, timeout: float | None = None) -> None:
        """Wait until no line, cell or label of the page is this text."""
        for _ in polling(page, timeout):
            if normalize(text) not in map(normalize, page_lines(page)):
                return self._assert_accepted(page)
        raise AssertionError(f"{text!r} is still on the page")

    def expect_dialog(self, page: Page, text: str, timeout: float | None = None) -> None:
        """Wait until the step has opened a dialog with these words. An empty text stands for any dialog."""
        for _ in polling(page, timeout):
            if any(not text or contains_words(message, text) for message in self._outcome.dialogs):
                return
        raise AssertionError(f"no dialog said {text!r}")

    def expect_change(self, page: Page, timeout: float | None = None) -> None:
        """Wait until the step has changed the page, and fail if it did so by showing an error."""
        outcome = self._outcome
        for _ in polling(page, timeout):
            if outcome.glimpses or outcome.dialogs or page_lines(page) != outcome.lines_before:
                return self.expect_no_error(page)
        raise AssertionError("nothing changed")

    def expect_no_error(self, page: Page) -> None:
        """Fail if a line that the step brought up reads as an error. An echo of what was typed is none."""
        self._outcome.look(page)
        for line in "\n".join([*self._outcome.glimpses, *self._outcome.dialogs]).split("\n"):
            message = line
            for value in filter(TROUBLE.search, self._typed):
                message = message.replace(value, "")
            assert not TROUBLE.search(message), f"the page says {line!r}"

    def _keep(self, entry: Field, read_back: bool) -> None:
        """Fail unless the field has taken its value, and note it to be read back."""
        if self._outcome.has_navigated:
            return
        assert not entry.change(), entry.change()
        if read_back:
            self._form.add(entry)
        else:
            self._form.remove(entry)

    def _begin(self, page: Page, gesture: str, is_input: bool) -> None:
        self._assert_accepted(page)  # a write of the step before may have come late
        errors = ask_frames(page, "errorMessages")
        lines = page_lines(page)
        ask_frames(page, "forgetTimers", "rememberPage")
        self._loading.clear()
        self._outcome = StepOutcome(gesture, page.url, lines, errors, self._allowed_status)
        self._outcome.requests = self._tracker.begin_action(page.url, is_input)
        self._allowed_status = None

    def _settle(self, page: Page) -> None:
        """Wait until the step's requests and short timers are over, and its dialogs have opened."""
        has_waited_for_timers = False
        for _ in polling(page):
            self._outcome.look(page)
            self._tracker.note_unprompted(ask_frames(page, "unpromptedCalls"))
            is_loading = any(monotonic() < began + MAX_READ_SECONDS for began in self._loading.values())
            if is_loading or self._tracker.awaits_answer or self._answers:
                has_waited_for_timers = False
            elif has_waited_for_timers:
                return
            else:
                wait_for_timers(page)  # which may start another request
                has_waited_for_timers = True

    def _judge(self, page: Page) -> None:
        assert not self._unanswered, f"a dialog opened that the test does not answer: {self._unanswered}"
        assert not self._answers, "a dialog that the test answers did not open"
        faults = self._outcome.request_faults() or self._outcome.refusals(page)
        assert not faults, "; ".join(faults)

    def _assert_accepted(self, page: Page) -> None:
        if self._tracker.awaits_answer:
            self._settle(page)
        self._tracker.note_unprompted(ask_frames(page, "unpromptedCalls") if self._outcome.writes else [])
        faults = self._outcome.request_faults()
        assert not faults, "; ".join(faults)

    def _note_typed(self, text: str, is_password: bool = False) -> None:
        self._typed.append(text)
        self._tracker.note_typed(text, is_password)

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "fetch", "xhr"):
            self._loading[request] = monotonic()

    def _on_request_end(self, request: Request) -> None:
        self._loading.pop(request, None)

    def _on_dialog(self, dialog: Dialog) -> None:
        self._outcome.dialogs.append(dialog.message)
        answer: bool | str = True
        if dialog.type != "alert" and self._answers:
            answer = self._answers.pop(0)
        elif dialog.type not in ("alert", "beforeunload"):
            self._unanswered.append(dialog.message)
            answer = False
        with suppress(Error):  # the tab has closed
            if answer is False:
                dialog.dismiss()
            else:
                dialog.accept(dialog.default_value if answer is True else answer)
