"""Follow each step of an exported test until the page is at rest, and judge it as a replay would."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic

from playwright.sync_api import Dialog, Error, Page, Request

from browseruse.browser.network import RequestTracker
from browseruse.core.describe import describe_request
from browseruse.flows.export.helpers.activity import ACTIVITY_JS, REFUSALS_JS, ask_frames, wait_for_timers
from browseruse.flows.export.helpers.outcome import Allowed, StepOutcome
from browseruse.flows.export.helpers.waiting import polling

MAX_READ_SECONDS = 5  # a request that only reads may be a long poll
MAX_DELAY_MS = 11_000


class Monitor:
    """Listens to all the tabs of a browser context."""

    def __init__(self, page: Page) -> None:
        context = page.context
        self.outcome = StepOutcome()  # of the latest step
        self.allowed = Allowed()  # for the next
        self.answers: list[bool | str] = []  # for the next step's dialogs
        self.is_at_unexpected_login = False
        self._tracker = RequestTracker(context, is_ours=lambda _: True)
        self._loading: dict[Request, float] = {}  # with the time at which each began
        self._typed: list[str] = []
        self._unanswered: list[str] = []
        self._login_url: str | None = None  # of the login page that the tab shows
        context.add_init_script(ACTIVITY_JS + REFUSALS_JS)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("requestfinished", self._on_request_end)
        context.on("requestfailed", self._on_request_end)

    def note_typed(self, text: str, is_password: bool = False) -> None:
        """Note a value that the test enters. A POST that carries it is a write, whatever site it goes to."""
        self._typed.append(text)
        self._tracker.note_typed(text, is_password)

    def note_opening(self, page: Page) -> None:
        """Follow the requests of the first page, which no step causes."""
        self.outcome.requests = self._tracker.begin_action(page.url, is_input=False)

    def note_page(self, page: Page, was_asked_for: bool = False) -> None:
        """Note whether the tab has come to a login page."""
        login_url = page.url.partition("?")[0] if any(ask_frames(page, "isLoginPage")) else None
        if login_url != self._login_url:
            self.is_at_unexpected_login = login_url is not None and not was_asked_for
        self._login_url = login_url

    @contextmanager
    def step(self, page: Page, gesture: str, is_input: bool = True) -> Iterator[None]:
        """Wait for what the action inside causes, and fail if the site refused it."""
        if not is_input:  # leaving the page would cancel a write that it holds back
            self.wait_for_delays(page)
        self.conclude(page)
        self.outcome = StepOutcome.before(page, gesture, self.allowed, self._typed)
        self.outcome.requests = self._tracker.begin_action(page.url, is_input)
        self.allowed = Allowed()
        self._loading.clear()
        try:
            yield
        except Error:
            if not page.is_closed():  # a click may close its own tab
                raise
        self.settle(page)
        self.outcome.note_end(page)
        self.note_page(page)
        self._wait_for_answers(page)
        assert not self._unanswered, f"a dialog opened that the test does not answer: {self._unanswered}"
        assert not self.answers, "a dialog that the test answers did not open"
        if not self.outcome.error_texts:  # else the verdict waits, since the test may go on to expect that error
            self.outcome.assert_accepted()

    def conclude(self, page: Page) -> None:
        """Give the last verdict on the latest step, now that its assertions have run and late answers have come."""
        if self._tracker.awaits_answer:
            self.settle(page)
        self._wait_for_answers(page)
        self.outcome.assert_accepted()
        self.outcome.assert_no_warning()
        was_turned_away = any(write.leads_to_login and not write.carries_password for write in self.outcome.writes)
        assert not was_turned_away or self.outcome.checked & {"url", "login"}, "the site answered with its login page"

    def settle(self, page: Page) -> None:
        """Wait until the step's requests and short timers are over, and its dialogs have opened."""
        has_waited_for_timers = False
        for _ in polling(page):
            self.outcome.look(page)
            self._set_aside_heartbeats(page)
            is_loading = any(monotonic() < began + MAX_READ_SECONDS for began in self._loading.values())
            awaits_dialog = self.answers and not self.outcome.has_ended
            if is_loading or awaits_dialog or self._tracker.awaits_answer:
                has_waited_for_timers = False
            elif has_waited_for_timers:
                return
            else:
                wait_for_timers(page)  # which may start another request
                has_waited_for_timers = True

    def wait_for_delays(self, page: Page) -> None:
        """If the step has sent nothing yet, wait for the long timers that inputs have set, and for what they send."""
        has_waited = False
        for _ in polling(page, MAX_DELAY_MS):
            self._set_aside_heartbeats(page)
            if self.outcome.writes or not any(ask_frames(page, "isDelaying")):
                break
            has_waited = True
        if has_waited:
            self.settle(page)

    def assert_data_has_come(self, page: Page, harmless_statuses: tuple[int, ...] = ()) -> None:
        """Fail if a search or a filter has failed, since the page then shows what it showed before."""
        self._tracker.data.read_answers(self._tracker.data.searches)
        failed = [each for each in self._tracker.data.failed(page.url) if each.status not in harmless_statuses]
        assert not failed, describe_request(failed[0])

    def look_into_answers(self) -> None:
        """Find the step's reads that were answered with an error in JSON."""
        self._tracker.data.read_answers(self.outcome.requests)

    def _wait_for_answers(self, page: Page) -> None:
        """Wait for the writes that began while the page was being looked at. Judge them straight afterwards."""
        for _ in polling(page):
            self._set_aside_heartbeats(page)
            if not self._tracker.awaits_answer:
                return

    def _set_aside_heartbeats(self, page: Page) -> None:
        """Tell the tracker which of the step's writes the page has sent by its own timers."""
        if any(request.payload for request in self.outcome.requests):
            self._tracker.note_posts(ask_frames(page, "unpromptedCalls"), ask_frames(page, "promptedCalls"))

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("document", "script", "fetch", "xhr"):
            self._loading[request] = monotonic()

    def _on_request_end(self, request: Request) -> None:
        self._loading.pop(request, None)

    def _on_dialog(self, dialog: Dialog) -> None:
        self.outcome.dialogs.append(dialog.message)
        answer: bool | str = True
        if dialog.type == "alert":
            self.outcome.alert_dialogs.append(dialog.message)
        elif self.answers:
            answer = self.answers.pop(0)
        elif dialog.type != "beforeunload":
            self._unanswered.append(dialog.message)
            answer = False
        with suppress(Error):  # the tab has closed
            if answer is False:
                dialog.dismiss()
            else:
                dialog.accept(dialog.default_value if answer is True else answer)
