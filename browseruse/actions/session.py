"""One browser under all the guards: what the loop looks at, and what its tools act on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from playwright.sync_api import Error, Page

from browseruse.actions.changes import digest
from browseruse.actions.executor import Executor
from browseruse.actions.page_reader import PageReader
from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.browser.documents import Gone
from browseruse.browser.launch import first_line, open_page
from browseruse.browser.logins import save_login
from browseruse.browser.network import RequestTracker
from browseruse.browser.request_blocker import RequestBlocker
from browseruse.browser.tabs import Tabs
from browseruse.core import actions
from browseruse.core.describe import describe_dialog
from browseruse.core.effect import Target
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import EventStream, PageRead
from browseruse.core.messages import ToolCall
from browseruse.core.result import Result
from browseruse.core.settings import Settings
from browseruse.core.tool import Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.hosts import HostPolicy, SeenUrls, complete_url, origin_of
from browseruse.guards.limits import Limits
from browseruse.guards.person import someone_is_there
from browseruse.guards.policy import ActionPolicy, Approve, given_files
from browseruse.guards.secrets import Secrets, SecretsLike
from browseruse.snapshots.extract import find, page_text
from browseruse.snapshots.lines import Element, defused, quoted
from browseruse.snapshots.page import Snapshot

T = TypeVar("T")
SMALLEST_SNAPSHOT = 300
DOWNLOAD_SECONDS = 300  # for downloads still under way at the end


@dataclass
class _Running:
    tabs: Tabs
    reader: PageReader
    executor: Executor


class Session:
    """The browser starts on first use, and the Session stays on that thread. A Page that you give is left open."""

    def __init__(
        self,
        page: Page | None = None,
        *,
        settings: Settings | None = None,
        secrets: SecretsLike = (),
        files: Iterable[Path | str] = (),
        approve: Approve | None = None,
        seen_urls_only: bool = False,
    ) -> None:
        self.settings = settings or Settings.load()
        self.hosts, self.seen = HostPolicy(self.settings.allow), SeenUrls()
        self.secrets, self.files = Secrets(secrets, self.settings), given_files(files)
        self.policy = ActionPolicy(self.hosts, self.secrets, self.seen if seen_urls_only else None, self.files, approve)
        self.events = EventStream(self.secrets.redact)
        self.limits: Limits | None = None  # of the run under way, which no `wait` outlasts
        self.images = False  # whether pictures get numbers too, for tools that look at them
        self.owns_browser = not (page or self.settings.cdp)  # if so, the host policy holds for all its tabs
        self._given, self._stack = page, ExitStack()
        self._opened = False
        self._running: _Running | None = None
        self._blocker: RequestBlocker | None = None
        self._toolbox: Toolbox | None = None

    def __enter__(self) -> Session:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(patient=kind is None)

    def close(self, patient: bool = True) -> None:
        with self._stack, suppress(Error):
            if self._running:
                self._running.tabs.release(DOWNLOAD_SECONDS if patient else 0)

    def drop_lost_browser(self) -> bool:
        """True if our browser was closed or has died. The next use then starts another."""
        try:
            if self._running and not self._given:
                _ = self._running.tabs.current
            return False
        except (Error, SetupError):
            self._running = self._blocker = None
            self._stack.close()
            return True

    @property
    def started(self) -> bool:
        return self._running is not None or self._given is not None

    @property
    def blank(self) -> bool:
        """Whether there is no web page yet to be the run's start."""
        return self._running is None and not (self._given and origin_of(self._given.url))

    @property
    def page(self) -> Page:
        """The current tab."""
        self._live.reader.invalidate()
        return self._live.tabs.current.page

    @property
    def downloads(self) -> list[Path]:
        return self._running.tabs.downloads if self._running else []

    @property
    def requests(self) -> RequestTracker:
        return self._live.tabs.requests

    def start_at(self, url: str) -> None:
        """Take `url` as the user's own choice: it may be opened, and its origin is where secrets belong."""
        self.hosts.start_at(url)
        self.seen.add(url)
        self.secrets.home = self.secrets.home or origin_of(url)
        if self._blocker and not self.hosts.restricts:
            self._blocker.lift()
            self._blocker = None

    def open(self, url: str) -> Outcome:
        """Go to the start URL. Secrets belong to the first that is opened, not to where a given Page was before."""
        if not origin_of(url := complete_url(url)):
            raise SetupError(f"cannot start at {url}: only http and https addresses can be opened")
        self.secrets.home, self._opened = self.secrets.home if self._opened else None, True
        self.start_at(url)
        outcome = self.perform("goto", url=url)
        if not outcome.ok:
            raise SetupError(self.secrets.redact(f"cannot open {url}: {outcome.text.removeprefix('error: ')}"))
        return outcome

    # ---- Seeing

    def read(self, whole: bool = False) -> Snapshot:
        """The page around the viewport, or all of it. Raises ActionError if it does not answer."""
        page = self._read(whole)
        self._live.reader.show(page, page.lines)
        return page

    def peek(self, whole: bool = False) -> Snapshot:
        """`read`, for a subscriber: each number still stands for what the model was shown."""
        return self._read(whole)

    def look(self) -> str:
        """The snapshot for a model, not yet redacted."""
        if not self.started:
            return "(No page is open.)"
        tabs = self._live.tabs
        try:
            page = self._read(whole=False)
        except ActionError as failure:
            page = Snapshot(tabs.current.page.url, remarks=[f"({failure})"])
        if len(tabs.open) > 1:
            listed = (f"{n}{' (this one)' * (t is tabs.current)}: {t.page.url[:80]}" for n, t in enumerate(tabs.open))
            page.remarks = [f"Tabs: {defused(', '.join(listed))}"]
        if tabs.current.dialog_message:
            page.remarks = [f"(The page waits: {describe_dialog(tabs.current.dialog_message)}. Use answer_dialog.)"]
        self._live.reader.show(page, page.lines)
        self.events.emit(PageRead(page))
        return str(page)

    def text(self) -> str:
        """All the visible text of the page and its frames."""
        return page_text(self._read(whole=True))

    def describe(self, elements: Iterable[Element]) -> list[Target]:
        return self._live.executor.describe(list(elements))

    def evaluate(self, function: str, *arguments: Any) -> Any:
        """Call `(api, ...arguments) => ...` among our own scripts in the top document. None if it cannot answer."""
        tab = self._live.tabs.current
        with suppress(Gone, Interrupted, Unanswered):
            return tab.runner.call(
                lambda: tab.connection.documents.top().run(function, *arguments), self.settings.action_timeout
            )

    def evaluate_on(self, elements: list[Element], function: str, *arguments: Any) -> list[Any]:
        """Call `(api, ids, ...arguments) => answers` in each element's document. None for one that cannot answer."""
        answers: dict[int, Any] = {}
        for document in dict.fromkeys(element.place.document for element in elements):
            ids = [element.index for element in elements if element.place.document is document]
            with suppress(Gone, Interrupted, Unanswered, Error):
                ask = partial(document.run, function, ids, *arguments)
                answers |= zip(ids, self._live.tabs.current.runner.call(ask, self.settings.action_timeout), strict=True)
        return [answers.get(element.index) for element in elements]

    # ---- Acting

    def tools(self, reasons: bool = False) -> list[Tool]:
        """The browser tools. With `reasons`, the model is asked to say why it makes each call."""
        when: dict[str, Callable[[], bool]] = {
            "switch_tab": lambda: bool(self._running and len(self._running.tabs.open) > 1),
            "answer_dialog": lambda: bool(self._running and self._running.tabs.current.dialog),
            "upload_file": lambda: bool(self.files),
            "hand_over": lambda: self.settings.headed and someone_is_there(),
        }
        tools = []
        for action in actions.ACTIONS:
            # A flow recorder follows these by their events, so it does not record the calls.
            tool = Tool(action.tool, action.__doc__ or "", action, self.act, recorded=False)
            tool.parameters = action.parameters(reasons)
            tool.offered = when.get(action.tool, tool.offered)
            tool.read_only = action is actions.ExtractText
            if action in (actions.UploadFile, actions.HandOver):  # whether these apply does not change in a run
                tool.listed = tool.offered()
            tools.append(tool)
        return tools

    def perform(self, tool: str, **arguments: Any) -> Outcome:
        """Make one call, as a model would. A failure is an Outcome, and all of it is redacted."""
        self._toolbox = self._toolbox or Toolbox(self.tools(), self.secrets.redact, self.settings.result_tokens)
        return self._toolbox.call(ToolCall(tool, arguments)).outcome

    def sleep(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Wait while the page goes on. Under a host policy, its requests wait whenever nothing of ours runs."""
        self._live.reader.invalidate()
        self._live.tabs.current.runner.wait(until, seconds)

    def save_login(self, path: Path | str) -> None:
        save_login(self.page.context, Path(path))

    # ---- The rest of what the loop asks of a Scene

    def shrink(self) -> bool:
        reader = self._live.reader
        reader.invalidate()
        was, reader.tokens = reader.tokens, max(SMALLEST_SNAPSHOT, reader.tokens // 2)
        return reader.tokens < was

    def meanwhile(self, ask: Callable[[], T]) -> T:
        return self._running.tabs.current.runner.run_in_thread(ask) if self._running else ask()

    def finalize(self, result: Result) -> None:
        if self._running:
            self._running.tabs.finish_downloads(DOWNLOAD_SECONDS if result.status == "done" else 0)
            result.url, result.downloads = self._running.tabs.url, list(self.downloads)

    sign = finalize  # its earlier name

    @property
    def _live(self) -> _Running:
        if self._running is None:
            settings, page = self.settings, self._given or self._stack.enter_context(open_page(self.settings))
            if page.is_closed():
                raise SetupError("the Page that was given is closed")
            if not self.secrets.home and origin_of(page.url):
                self.start_at(page.url)
            tabs = Tabs(page, settings.downloads, self.secrets.redact)
            tabs.requests.is_blocked = self.hosts.refusal
            reader = PageReader(tabs, settings.snapshot_tokens, self.policy.seen)
            executor = Executor(tabs, reader, self.policy, self.events, settings.action_timeout)
            self._running = _Running(tabs, reader, executor)
            if self.hosts.restricts:
                self._blocker = RequestBlocker(page, self.hosts, tabs.refused, ours=self.owns_browser)
                self._stack.callback(self._blocker.lift)
            tabs.current.runner.wait(tabs.current.ready.done, settings.action_timeout, tabs.current.ready)
        self._running.reader.images = self.images
        return self._running

    def _read(self, whole: bool) -> Snapshot:
        reader, seconds = self._live.reader, self.settings.action_timeout
        try:
            return reader.read(seconds, whole=True) if whole else reader.recent(seconds)
        except Unanswered:
            raise ActionError(self._live.tabs.current.rescue()) from None
        except Error as failure:
            raise ActionError(f"the page cannot be read: {first_line(failure)}") from None

    def act(self, action: actions.Action) -> Outcome:
        """Carry out one action. Unlike that of `perform`, the outcome is not redacted."""
        left = self.limits.seconds_left if self.limits else None
        if isinstance(action, actions.Wait) and left is not None and left < action.longest:
            action.seconds = round(left + 0.05, 1)
        if not isinstance(action, actions.ExtractText):
            return self._live.executor.perform(action)
        page = self._read(whole=True)
        if not action.query.strip():
            return Outcome(page_text(page) or "The page has no text.", digest(page))
        passages, total = find(page, action.query)
        self._live.reader.show(page, (line for passage in passages for line in passage))
        count = f"{total} match{'es' * (total != 1)} for {quoted(action.query)}"
        head = f"{count}; the first {len(passages)}:" if total > len(passages) else f"{count}{':' if total else '.'}"
        return Outcome("\n\n".join([head, *("\n".join(line.line for line in each) for each in passages)]), digest(page))
