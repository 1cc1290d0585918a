"""The parts of a Session that exist only once it has a page, and how they are set up."""

from __future__ import annotations

from functools import partial

from playwright.sync_api import Error, HttpCredentials, Page

from browseruse.actions.executor import Executor
from browseruse.actions.keyboard import chords
from browseruse.actions.page_reader import PageReader
from browseruse.browser.call_runner import call_with_timeout
from browseruse.browser.errors import first_line
from browseruse.browser.launch import OPEN_SECONDS
from browseruse.browser.request_blocker import RequestBlocker
from browseruse.browser.request_rules import RequestRules
from browseruse.browser.tabs import Tabs
from browseruse.core import actions
from browseruse.core.errors import SetupError
from browseruse.core.events import EventStream
from browseruse.core.settings import Settings
from browseruse.core.tool import Outcome
from browseruse.guards.policy import ActionPolicy


class RunningBrowser:
    """A page under a run's guards. Raises SetupError if the page cannot be used.

    With `owns_page`, the page was opened for this run, and whoever opened it closes its context afterwards.
    """

    def __init__(
        self, page: Page, settings: Settings, policy: ActionPolicy, events: EventStream, *, owns_page: bool
    ) -> None:
        self._context = page.context
        self._settings = settings
        self._policy = policy
        self._owns_page = owns_page
        self._http_login_origin: str | None = None
        self._rules = RequestRules(settings, policy.secrets) if owns_page else None
        self.tabs = Tabs(page, settings.downloads, policy.secrets.redact)
        self.tabs.requests.is_blocked = policy.hosts.refusal
        self.reader = PageReader(self.tabs, settings.snapshot_tokens, policy.seen)
        self.executor = Executor(self.tabs, self.reader, policy, events, settings.action_timeout)
        try:
            self._block_requests(page)
            self.apply_start_url()
        except SetupError:
            self.release(0)
            raise
        tab = self.tabs.current
        tab.runner.wait(tab.ready.done, settings.action_timeout, tab.ready)

    def perform(self, action: actions.Action) -> Outcome:
        """Carry out an action on the current tab."""
        if self.tabs.blocker and _may_open_link_in_new_tab(action):
            with self.tabs.blocker.catching_new_tabs():
                return self.executor.perform(action)
        return self.executor.perform(action)

    def apply_start_url(self) -> None:
        """Bring the browser in line with the start URL, which may become known after the page was opened."""
        if self.tabs.blocker and not self._needs_blocker():
            self.tabs.blocker.lift()
            self.tabs.blocker = None
        self._set_http_login()

    def release(self, download_seconds: float) -> None:
        """Let downloads finish, and leave the pages as we found them. A page of our own stays under the host policy."""
        try:
            self.tabs.release(download_seconds)
        finally:
            if self.tabs.blocker and not self._owns_page:
                self.tabs.blocker.lift()

    def _needs_blocker(self) -> bool:
        return self._policy.hosts.restricts or bool(self._rules and self._rules.apply)

    def _block_requests(self, page: Page) -> None:
        if not self._needs_blocker():
            return
        is_shared_browser = self._settings.cdp or self._settings.connect or not self._owns_page
        blocker = RequestBlocker(
            page, self._policy.hosts, self.tabs.refused, whole_browser=not is_shared_browser, rules=self._rules
        )
        self.tabs.blocker = blocker
        if self._owns_page:
            blocker.lift_when_closed()
            if not self._settings.cdp:  # there, the context may be the user's own
                blocker.block_web_sockets()

    def _set_http_login(self) -> None:
        login = self._policy.secrets.http_login
        origin = self._policy.secrets.home
        if not (login and origin and self._owns_page) or origin == self._http_login_origin:
            return
        credentials = HttpCredentials(username=login.user, password=login.password, origin=origin)
        try:
            call_with_timeout(self._context, partial(self._context.set_http_credentials, credentials), OPEN_SECONDS)
        except Error as failure:
            raise SetupError(f"--http-auth cannot be applied: {first_line(failure)}") from None
        self._http_login_origin = origin


def _may_open_link_in_new_tab(action: actions.Action) -> bool:
    if isinstance(action, actions.Click):
        return bool(action.keys) or action.button == "middle"
    if isinstance(action, actions.PressKey):
        return any(len(chord) > 1 and chord[-1] in ("Enter", "NumpadEnter") for chord in chords(action.key))
    return False
