"""Judge each step of an exported test as a replay would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from playwright.sync_api import Dialog, Error, Locator, Page

from browseruse.core.text import contains_words, normalize
from browseruse.flows.export.helpers.activity import ACTIVITY_JS, ask_frames, wait_for_timers
from browseruse.flows.export.helpers.choosing import choose_in_list, choose_in_select
from browseruse.flows.export.helpers.fields import Field, enter_text, set_box
from browseruse.flows.export.helpers.network import Traffic
from browseruse.flows.export.helpers.reading import page_lines
from browseruse.flows.export.helpers.waiting import polling
from browseruse.flows.wording import TROUBLE


class Watch:
    """Sets fields, follows what each step causes, and fails the test where a replay of the flow would fail."""

    def __init__(self, page: Page) -> None:
        self._traffic = Traffic(page.context)
        self._fields: list[Field] = []  # those that were set, and have not been sent
        self._answers: list[bool | str] = []  # for the dialogs that are still to open
        self._dialogs: list[str] = []  # the messages of the step's dialogs
        self._unexpected: list[str] = []
        self._before: list[str] = []  # the page's lines before the step
        self._seen: list[str] = []  # each look at the page during the step, since a message may pass quickly
        self._is_in_step = False
        page.context.add_init_script(ACTIVITY_JS)
        page.context.on("dialog", self._on_dialog)

    def open(self, page: Page, url: str) -> None:
        """Open the first page. What it sends by itself is not the test's doing."""
        response = page.goto(url)
        assert not response or response.status < 500, f"{url} was answered with HTTP {response and response.status}"
        self._traffic.writes.clear()
        self._settle(page)
        self._traffic.clear()

    @contextmanager
    def step(
        self, page: Page, sent_by: str = "", status: int | None = None, answers: Sequence[bool | str] = ()
    ) -> Iterator[None]:
        """Wait for what the action inside causes, and fail if the site refused it.

        If a form may be `sent_by` this "click" or "key", the fields are read back first. `status` is an HTTP error
        that is meant. `answers` are for dialogs: True accepts, False dismisses, and a text is typed into a prompt.
        """
        if self._is_in_step:
            yield
            return
        if sent_by:
            self._assert_fields_hold(page, leave_field=sent_by == "click")
        self._begin(page, answers)
        yield
        self._is_in_step = False
        self._settle(page)
        assert not self._unexpected, f"a dialog opened that the test does not answer: {self._unexpected}"
        assert not self._answers, "a dialog that the test answers did not open"
        self._traffic.assert_accepted(status)
        if sent_by:
            self._assert_form_was_taken(page, status)
        self._traffic.clear()

    def fill(self, target: Locator, text: str, key_by_key: bool = False) -> None:
        """Put text into a field, an editor, a slider or a grid's cell."""
        self._traffic.typed.append(text)
        with self.step(target.page):
            field = enter_text(target, text, key_by_key)
        if field and field.ask("value"):  # a field that empties itself has made a tag of the text
            self._remember(field)

    def select(self, target: Locator, *options: str) -> None:
        """Choose options by their labels, in a dropdown of any kind."""
        self._traffic.typed += options
        with self.step(target.page):
            field = Field(target.element_handle(), "")
            if field.facts["kind"] == "select":
                field.wanted = ", ".join(choose_in_select(target, options))
                self._remember(field)
            else:
                choose_in_list(target, options)

    def check(self, target: Locator, checked: bool = True) -> None:
        """Tick or clear a checkbox, switch or radio button."""
        with self.step(target.page):
            set_box(target, checked)

    def expect_text(self, page: Page, text: str, timeout: float | None = None) -> None:
        """Wait until the page shows these whole words, unless it showed them for a moment during the step."""
        for _ in polling(page, timeout):
            looks = ["\n".join(page_lines(page)), *self._seen, *self._dialogs]
            if any(contains_words(look, text) for look in looks):
                return
        raise AssertionError(f"the page does not show {text!r}")

    def expect_gone(self, page: Page, text: str, timeout: float | None = None) -> None:
        """Wait until no line, cell or label of the page is this text."""
        for _ in polling(page, timeout):
            if normalize(text) not in map(normalize, page_lines(page)):
                return
        raise AssertionError(f"{text!r} is still on the page")

    def expect_dialog(self, page: Page, text: str, timeout: float | None = None) -> None:
        """Wait until the step has opened a dialog with these words. An empty text stands for any dialog."""
        for _ in polling(page, timeout):
            if any(not text or contains_words(message, text) for message in self._dialogs):
                return
        raise AssertionError(f"no dialog said {text!r}")

    def expect_change(self, page: Page, timeout: float | None = None) -> None:
        """Wait until the step has changed the page, and fail if it did so by showing an error."""
        for _ in polling(page, timeout):
            if self._seen or page_lines(page) != self._before:
                self.expect_no_error(page)
                return
        raise AssertionError("nothing changed")

    def expect_no_error(self, page: Page) -> None:
        """Fail if a line that the step brought up reads as an error. An echo of what was typed is none."""
        looks = "\n".join([*page_lines(page), *self._seen, *self._dialogs])
        for line in set(looks.split("\n")) - set(self._before):
            message = line
            for value in filter(TROUBLE.search, self._traffic.typed):
                message = message.replace(value, "")
            assert not TROUBLE.search(message), f"the page says {line!r}"

    def _begin(self, page: Page, answers: Sequence[bool | str]) -> None:
        self._answers = list(answers)
        self._dialogs = []
        self._seen = []
        self._before = page_lines(page)
        self._is_in_step = True
        ask_frames(page, "begin")

    def _settle(self, page: Page) -> None:
        """Wait until the requests and short timers of the step are over, and its dialogs have opened."""
        was_busy = True
        for _ in polling(page):
            self._look(page)
            if self._traffic.is_busy() or self._answers:
                was_busy = True
            elif was_busy:
                wait_for_timers(page)  # these may start another request
                was_busy = False
            else:
                return

    def _look(self, page: Page) -> None:
        new_lines = [line for line in page_lines(page) if line not in self._before]
        if new_lines:
            self._seen.append("\n".join(new_lines))

    def _remember(self, field: Field) -> None:
        others = []
        for other in self._fields:
            with suppress(Error):  # it belongs to an earlier page
                if not other.element.evaluate("(one, other) => one === other", field.element):
                    others.append(other)
        self._fields = [*others, field]

    def _assert_fields_hold(self, page: Page, leave_field: bool) -> None:
        for field in self._fields:
            # The click will take the focus away, and many sites change a value just then.
            if leave_field and field.ask("hasFocus") and not field.facts["suggests"]:
                field.element.evaluate("(field) => field.blur()")
                self._settle(page)
        faults = [field.fault() for field in self._fields]
        assert not any(faults), f"the form was not sent: {'; '.join(filter(None, faults))}"

    def _assert_form_was_taken(self, page: Page, status: int | None) -> None:
        invalid: list[str] = []
        for names in [*ask_frames(page, "refusedFields"), *ask_frames(page, "invalidFields")]:
            invalid += names or []
        assert status or not invalid, f"the form was refused, as these fields are invalid: {invalid}"
        self._fields = [field for field in self._fields if not field.fault()]  # a form may be emptied once it is sent

    def _on_dialog(self, dialog: Dialog) -> None:
        self._dialogs.append(dialog.message)
        answer: bool | str = True
        if dialog.type != "alert" and self._answers:
            answer = self._answers.pop(0)
        elif dialog.type not in ("alert", "beforeunload"):
            self._unexpected.append(dialog.message)
            answer = False
        with suppress(Error):  # the tab has closed
            if answer is False:
                dialog.dismiss()
            else:
                dialog.accept(dialog.default_value if answer is True else answer)
