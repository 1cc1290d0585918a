"""One browser under all the guards: what the loop looks at, and what its tools act on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from playwright.sync_api import Error, Page

from browseruse.actions.changes import digest
from browseruse.actions.context import ActionContext
from browseruse.actions.pdfs import pdf_lines
from browseruse.actions.running_browser import RunningBrowser
from browseruse.browser.bridge import is_async_object
from browseruse.browser.call_runner import DriverStopped, Interrupted, Unanswered
from browseruse.browser.cancellation import cancellable, is_cancelled
from browseruse.browser.documents import Document, Gone
from browseruse.browser.errors import first_line
from browseruse.browser.event_loops import without_blocking
from browseruse.browser.launch import open_page
from browseruse.browser.logins import save_login
from browseruse.browser.network import RequestTracker
from browseruse.browser.tabs import Tabs
from browseruse.core import actions
from browseruse.core.describe import describe_dialog
from browseruse.core.effect import Target
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import EventStream, PageRead
from browseruse.core.messages import ToolCall
from browseruse.core.quoting import defused, quoted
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
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

T = TypeVar("T")
MIN_SNAPSHOT_TOKENS = 300
MAX_TAB_URL_LENGTH = 80
DOWNLOAD_SECONDS = 300  # for downloads still under way at the end
PAST_THE_LIMIT_SECONDS = 0.05  # a wait that is cut short ends just after the time limit, and not just before it


class Session:
    """A browser under the guards, which you can read and act on as a model would.

    Without a `page`, a browser starts on first use and closes with the Session, which must stay on that thread.
    A Page that you give is left open. The other arguments are those of `Agent`.
    """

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
        if is_async_object(page):
            raise SetupError("this Page is of playwright.async_api: await Agent(page).arun() or areplay() with it")
        self.settings = settings or Settings.load()
        self.hosts = HostPolicy(self.settings.allow)
        self.seen = SeenUrls()
        self.secrets = Secrets(secrets, self.settings)
        self.files = given_files(files)
        self.policy = ActionPolicy(self.hosts, self.secrets, self.seen if seen_urls_only else None, self.files, approve)
        self.events = EventStream(self.secrets.redact)
        self.limits: Limits | None = None  # of the run under way, which no `wait` outlasts
        self.images = False  # whether pictures get numbers too, for tools that look at them
        self.owns_page = page is None  # if so, the host policy holds until the page is closed
        self._given_page = page
        self._stack = ExitStack()
        self._has_opened_url = False
        self._running: RunningBrowser | None = None
        self._toolbox: Toolbox | None = None

    def __enter__(self) -> Session:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *_: object) -> None:
        self.close(patient=exception_type is None)

    def close(self, patient: bool = True) -> None:
        """Close our browser, or release the given Page. If `patient`, let downloads finish first."""
        download_seconds = DOWNLOAD_SECONDS if patient and not is_cancelled() else 0
        with cancellable(None), self._stack, suppress(Error, DriverStopped):
            if self._running:
                self._running.release(download_seconds)

    def reopen(self) -> None:
        """Make a closed Session usable again. Its guards still know all that they did, such as where secrets belong."""
        self._running = None

    def drop_lost_browser(self) -> bool:
        """Return True if our browser was closed or has died. The next use then starts another."""
        if self._running is None or self._given_page:
            return False
        try:
            _ = self._running.tabs.current
        except (Error, SetupError):
            self._running = None
            self._stack.close()
            return True
        return False

    @property
    def started(self) -> bool:
        """Whether there is a page, given or opened."""
        return self._running is not None or self._given_page is not None

    @property
    def blank(self) -> bool:
        """Whether there is no web page yet that could be the run's start."""
        if self._running:
            return False
        return self._given_page is None or origin_of(self._given_page.url) is None

    @property
    def page(self) -> Page:
        """The current tab."""
        self._live.reader.invalidate()  # the caller may change it
        return self._live.tabs.current.page

    @property
    def url(self) -> str:
        """The URL of the current tab, or "" if no page has been used yet."""
        return self._running.tabs.url if self._running else ""

    @property
    def downloads(self) -> list[Path]:
        """The files that have been downloaded so far."""
        return self._running.tabs.downloads if self._running else []

    @property
    def tabs(self) -> Tabs:
        """The run's tabs."""
        return self._live.tabs

    @property
    def requests(self) -> RequestTracker:
        """The tracker of the requests that actions cause."""
        return self._live.tabs.requests

    def start_at(self, url: str) -> None:
        """Take `url` as the user's own choice: it may be opened, and secrets may be typed on its origin."""
        self.hosts.start_at(url)
        self.seen.add(url)
        if self.secrets.home is None:
            self.secrets.home = origin_of(url)
        if self._running:
            self._running.apply_start_url()

    def open(self, url: str) -> Outcome:
        """Go to the start URL. Raise SetupError if it cannot be opened."""
        url = complete_url(url)
        if not origin_of(url):
            raise SetupError(f"cannot start at {url}: only http and https addresses can be opened")
        if not self._has_opened_url:
            self._has_opened_url = True
            self.secrets.home = None  # secrets belong to the first URL that is opened, not to where a given Page was
        self.start_at(url)
        outcome = self.perform("goto", url=url)
        if not outcome.ok:
            raise SetupError(self.secrets.redact(f"cannot open {url}: {outcome.message}"))
        self._live.reader.start_here()
        return outcome

    def unload(self) -> None:
        """Leave the current page for a blank one."""
        tab = self._live.tabs.current
        self._live.reader.invalidate()
        with suppress(Error, Interrupted, Unanswered):
            tab.runner.call(partial(tab.page.goto, "about:blank"), self.settings.action_timeout)

    # ---- Reading the page

    def read(self, whole: bool = False, words: Sequence[str] = ()) -> Snapshot:
        """Return the page around the viewport, or all of it. Raise ActionError if it does not answer.

        With `words`, it also has every element whose label has them all, which costs less than the whole page.
        """
        snapshot = self.peek(whole, words)
        self._live.reader.show(snapshot, snapshot.lines)
        return snapshot

    def peek(self, whole: bool = False, words: Sequence[str] = ()) -> Snapshot:
        """Return what `read` does, while each element number goes on standing for what the model was last shown."""
        reader = self._live.reader
        seconds = self.settings.action_timeout
        try:
            if whole:
                return reader.read(seconds, whole=True)
            return reader.search(seconds, words) if words else reader.recent(seconds)
        except Unanswered:
            raise ActionError(self._live.tabs.current.rescue()) from None
        except Error as failure:
            raise ActionError(f"the page cannot be read: {first_line(failure)}") from None

    def look(self) -> str:
        """Return the snapshot for a model, not yet redacted."""
        if not self.started:
            return "(No page is open.)"
        tabs = self._live.tabs
        try:
            snapshot = self.peek()
        except ActionError as failure:
            snapshot = Snapshot(tabs.current.page.url, remarks=[f"({failure})"])
        dialog = tabs.current.dialog_message
        if dialog:
            snapshot.remarks = [f"(The page waits: {describe_dialog(dialog)}. Use answer_dialog.)"]
        elif len(tabs.open) > 1:
            snapshot.remarks = [_list_tabs(tabs)]
        self._live.reader.show(snapshot, snapshot.lines)
        self.events.emit(PageRead(snapshot))
        return str(snapshot)

    def text(self) -> str:
        """Return all the visible text of the page and its frames."""
        return page_text(self.peek(whole=True))

    def describe(self, elements: Iterable[Element]) -> list[Target]:
        """Return the elements as targets, with their rows and sections."""
        return self._live.executor.describe(list(elements))

    def evaluate(self, function: str, *arguments: Any) -> Any:
        """Call `(api, ...arguments) => ...` among our scripts in the top document. Return None if it cannot answer."""
        tab = self._live.tabs.current

        def run() -> Any:
            return tab.connection.documents.top().run(function, *arguments)

        try:
            return tab.runner.call(run, self.settings.action_timeout)
        except (Gone, Interrupted, Unanswered):
            return None

    def query(self, function: Callable[[Page], T], seconds: float) -> T | None:
        """Call a function that only reads the current tab through Playwright. Return None if it cannot answer."""
        tab = self._live.tabs.current
        with suppress(Interrupted, Unanswered, Error):
            return tab.runner.call(partial(function, tab.page), seconds)
        return None

    def evaluate_on(self, elements: list[Element], function: str, *arguments: Any) -> list[Any]:
        """Call `(api, ids, ...arguments) => answers` in each element's document, and return an answer for each element.

        The answer is None where the document did not give one.
        """
        indexes_by_document: dict[Document, list[int]] = defaultdict(list)
        for element in elements:
            indexes_by_document[element.place.document].append(element.index)
        answers: dict[int, Any] = {}
        for document, indexes in indexes_by_document.items():
            run = partial(document.run, function, indexes, *arguments)
            with suppress(Gone, Interrupted, Unanswered, Error):
                results = self._live.tabs.current.runner.call(run, self.settings.action_timeout)
                answers.update(zip(indexes, results, strict=True))
        return [answers.get(element.index) for element in elements]

    # ---- Acting

    def tools(self, reasons: bool = False) -> list[Tool]:
        """Return the browser tools. With `reasons`, the model is asked to say why it makes each call."""
        applies: dict[str, Callable[[], bool]] = {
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
            tool.offered = applies.get(action.tool, tool.offered)
            tool.read_only = action is actions.ExtractText
            if action in (actions.UploadFile, actions.HandOver):  # whether these apply does not change in a run
                tool.listed = tool.offered()
            tools.append(tool)
        return tools

    def perform(self, tool: str, **arguments: Any) -> Outcome:
        """Call a tool as a model would, and return the redacted outcome. A failure is an outcome too."""
        if self._toolbox is None:
            self._toolbox = Toolbox(self.tools(), self.secrets.redact, self.settings.result_tokens)
        return self._toolbox.call(ToolCall(tool, arguments)).outcome

    def act(self, action: actions.Action) -> Outcome:
        """Carry out one action. Unlike that of `perform`, the outcome is not redacted."""
        if isinstance(action, actions.ExtractText):
            return self._extract_text(action.query)
        seconds_left = self.limits.seconds_left if self.limits else None
        if isinstance(action, actions.Wait) and seconds_left is not None and seconds_left < action.longest:
            action.seconds = round(seconds_left + PAST_THE_LIMIT_SECONDS, 1)
        return self._live.perform(action)

    def follow(self, action: actions.Action, person_input: Callable[[ActionContext], None]) -> Outcome:
        """Report an action that a person makes, as `act` would. `person_input` gives their input to the page."""
        return self._live.executor.perform(action, person_input)

    def sleep(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Wait for `seconds`, or until `until()` is true. Unlike `time.sleep`, this lets the page's requests go on."""
        self._live.reader.invalidate()
        self._live.tabs.current.runner.wait(until, seconds)

    def save_login(self, path: Path | str) -> None:
        """Save the cookies and storage to a file, for the `login` setting."""
        save_login(self.page, Path(path))

    # ---- The rest of what the loop asks of its Environment

    def shrink(self) -> bool:
        """Halve the snapshot's budget. Return False if it is at its minimum already."""
        reader = self._live.reader
        reader.invalidate()
        tokens_before = reader.tokens
        reader.tokens = max(MIN_SNAPSHOT_TOKENS, tokens_before // 2)
        return reader.tokens < tokens_before

    def meanwhile(self, ask: Callable[[], T]) -> T:
        """Return the result of `ask`, a slow call that does not use the browser, while the page goes on."""
        if self._running is None:
            return without_blocking(ask)
        return self._running.tabs.current.runner.run_in_thread(ask)

    def finalize(self, result: Result) -> None:
        """Add the last URL and the downloads to the result of a run."""
        if self._running is None:
            return
        with suppress(DriverStopped):
            self._running.tabs.finish_downloads(DOWNLOAD_SECONDS if result.status == "done" else 0)
        result.url = self._running.tabs.url
        result.downloads = list(self.downloads)

    sign = finalize  # its earlier name

    @property
    def _live(self) -> RunningBrowser:
        """The browser, which is started if need be."""
        if self._running is None:
            with cancellable(None):  # what is half set up could not be released
                self._running = self._start()
        self._running.reader.images = self.images
        return self._running

    def _start(self) -> RunningBrowser:
        page = self._given_page or self._stack.enter_context(open_page(self.settings))
        if page.is_closed():
            raise SetupError("the Page that was given is closed")
        if self.secrets.home is None and origin_of(page.url):
            self.start_at(page.url)
        return RunningBrowser(page, self.settings, self.policy, self.events, owns_page=self.owns_page)

    def _extract_text(self, query: str) -> Outcome:
        snapshot = self.peek(whole=True)
        snapshot.lines += pdf_lines(self._live.tabs, self.settings.action_timeout)
        if not query.strip():
            return Outcome(page_text(snapshot) or "The page has no text.", digest(snapshot))
        passages, total = find(snapshot, query)
        self._live.reader.show(snapshot, [line for passage in passages for line in passage])
        paragraphs = [_count_matches(query, total, shown=len(passages))]
        for passage in passages:
            paragraphs.append("\n".join(line.line for line in passage))
        return Outcome("\n\n".join(paragraphs), digest(snapshot))


def _list_tabs(tabs: Tabs) -> str:
    entries = []
    for number, tab in enumerate(tabs.open):
        marker = " (this one)" if tab is tabs.current else ""
        entries.append(f"{number}{marker}: {tab.page.url[:MAX_TAB_URL_LENGTH]}")
    return f"Tabs: {defused(', '.join(entries))}"


def _count_matches(query: str, total: int, shown: int) -> str:
    noun = "match" if total == 1 else "matches"
    count = f"{total} {noun} for {quoted(query)}"
    if total > shown:
        return f"{count}; the first {shown}:"
    return f"{count}:" if total else f"{count}."
