"""The Agent: a task in, a result out."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from playwright.sync_api import Page
from pydantic import BaseModel

from browseruse.actions.session import Session
from browseruse.browser.bridge import as_async, as_sync, in_bridge, is_async_object
from browseruse.browser.event_loops import (
    awaiting_approval,
    borrow,
    in_event_loop,
    is_async_function,
    run_async,
    run_outside_event_loop,
    without_blocking,
)
from browseruse.core.errors import SetupError
from browseruse.core.events import Subscriber, Watcher, watching
from browseruse.core.files import check_writable
from browseruse.core.result import Result, Step
from browseruse.core.settings import Settings, settings_with
from browseruse.flows.format import Flow
from browseruse.flows.login import LoginFlow
from browseruse.flows.login_in_runs import LoginKeeper
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.record.variable_tools import VariableTools
from browseruse.flows.tools.lists import ListTools
from browseruse.flows.variables import fill_task, fill_url, relative_days, with_days_filled
from browseruse.guards.limits import Limits
from browseruse.guards.policy import Approve
from browseruse.guards.secrets import SecretsLike
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.reporting.outputs import attach_outputs
from browseruse.tasks.done import Check
from browseruse.tasks.hooks import calling_hooks
from browseruse.tasks.run import Conversation, run_task
from browseruse.tools.functions import takes_async_page
from browseruse.tools.registry import Choice, ToolLike, open_tools

if TYPE_CHECKING:
    from playwright.async_api import Page as AsyncPage


class Agent:
    """Lets a model do tasks in a browser.

    A broken set-up raises SetupError. Whatever goes wrong once a run has begun is reported in its result.

    Args:
        page: A Playwright Page to drive, which is left open: a sync one for `run`, or an async one for `arun`.
            Without one, each run opens a browser of its own, or one for all the runs within `with Agent() as agent`.
        model: A model, or its name. By default, the one that the settings name.
        settings: By default, those of the environment and the working folder.
        secrets: Values that the model can have typed as `{{NAME}}`, but never sees.
        files: The files that may be uploaded.
        approve: Called before an action that pays, deletes or sends. The action is refused unless it returns True.
        seen_urls_only: Refuse to open a URL that neither the task nor a page gave.
        tools: Functions, and names of tool sets, to add.
        without: Names of tool sets or tools to remove.
        folder: The only folder that the file tools may use.
        on_step: Called with each finished step.
        watchers: Objects that follow each run.
        record: Write a record of each run in the `records` folder.
        savable: Record the steps for `result.save`. Turning it off saves time on very large pages.
        instructions: Standing instructions, which the model gets with every task.
        **overrides: Any setting, such as `max_steps`, `allow` or `headed`.
    """

    def __init__(
        self,
        page: Page | AsyncPage | None = None,
        *,
        model: Model | str | None = None,
        settings: Settings | None = None,
        secrets: SecretsLike = (),
        files: Iterable[Path | str] = (),
        approve: Approve | Callable[[str], Awaitable[bool]] | None = None,
        seen_urls_only: bool = False,
        tools: Iterable[ToolLike] = (),
        without: Iterable[str] = (),
        folder: Path | str | None = None,
        on_step: Callable[[Step], object] | None = None,
        watchers: Sequence[Watcher | Subscriber] = (),
        record: bool = False,
        savable: bool = True,
        instructions: str = "",
        **overrides: Any,
    ) -> None:
        if not _is_page_or_none(page):
            raise SetupError(f"the Agent takes a Playwright Page as its first argument, not a {type(page).__name__}")
        if isinstance(model, str):
            overrides["model"] = model
            model = None
        self.page = as_async(page)
        self.model = model
        self.settings = settings_with(settings, overrides)
        self._secrets = secrets
        self._files = files
        self._approve = approve
        self._seen_urls_only = seen_urls_only
        self._tools = Choice.of(tools, without, folder)
        self._on_step = on_step
        self._watchers = list(watchers)
        self._record = record
        self._savable = savable
        self._instructions = instructions
        self._keeps_browser: Literal["sync", "async"] | None = None  # within `with` or `async with`
        self._thread: ThreadPoolExecutor | None = None  # of the kept browser, in a notebook
        self._last: tuple[Session, Conversation] | None = None
        self._is_running = False

    def run(
        self,
        task: str,
        url: str | None = None,
        *,
        output: type[BaseModel] | None = None,
        check: Check | None = None,
        expect: str | Iterable[str] | None = None,
        variables: Mapping[str, str] | None = None,
        save_login: Path | str | None = None,
        report: Path | str | None = None,
        video: Path | str | None = None,
        slow: float | None = None,
        step: bool = False,
        login_flow: Flow | Path | str | None = None,
        follow_up: bool = False,
    ) -> Result:
        """Do a task, and return its result.

        Args:
            task: What to do, in plain words.
            url: The page to start on.
            output: A pydantic model that `result.output` must fit.
            check: Called as `check(page)` or `check(page, answer)`. The run is `done` only if it returns True.
            expect: Text that the page must show for the run to be `done`.
            variables: The value of each `{{name}}` in the task.
            save_login: A file to save the cookies and storage in, if the run is `done`.
            report: An HTML file to write a report to.
            video: A .gif, .mp4 or .webm file to write a video to.
            slow: Seconds to pause before each action.
            step: Wait for Enter before each action.
            login_flow: A flow that logs in. It is played first, and again whenever the site shows its login page.
            follow_up: Go on from the last task, in the same browser and with the same history.
        """
        if save_login:
            check_writable(Path(save_login))
        if is_async_object(self.page) and not in_bridge():
            raise SetupError("this Page is of playwright.async_api: await arun in place of run")

        def run_in_this_thread() -> Result:
            with ExitStack() as stack:
                session, conversation = stack.enter_context(self._begin(follow_up))
                outputs = stack.enter_context(
                    attach_outputs(session, record=self._record, report=report, video=video, slow=slow, step=step)
                )
                filled_task = fill_task(task, variables or {}, session.secrets.names)
                model = self.model or without_blocking(partial(choose_model, self.settings))
                limits = Limits.of(self.settings)
                tools = stack.enter_context(open_tools(self._tools, session, model, reasons=outputs.shows_reasons))
                values = with_days_filled(variables)
                start_url = fill_url(url, values | relative_days(values)) if url else None
                if login_flow:
                    keeper = LoginKeeper(LoginFlow(login_flow, variables), session)
                    keeper.before_start(start_url)
                    tools = [keeper.keeping(tool) for tool in tools]
                recorder = None
                if self._savable:
                    recorder = FlowRecorder(session, task, variables, expect, url)
                    stack.enter_context(watching(session.events, [recorder]))
                variable_tools = VariableTools(session, values, recorder.step_recorder if recorder else None)
                tools = [variable_tools.adapted(tool) for tool in tools]
                lists = ListTools(session, lambda: recorder, task, variables)
                stack.callback(lists.stop)
                stack.enter_context(watching(session.events, [lists]))
                stack.enter_context(calling_hooks(session, self._watchers, self._on_step))
                if start_url:
                    session.open(start_url)
                result = run_task(
                    session,
                    model,
                    filled_task,
                    output=output,
                    check=check,
                    expect=expect,
                    tools=[*tools, *lists.tools(tools, self._tools.without)],
                    browser_tools=False,
                    limits=limits,
                    conversation=conversation,
                    lists=lists,
                )
                if recorder:
                    recorder.finish(result)
                if save_login and result.status == "done":
                    session.save_login(save_login)
                return result

        if self.page or in_bridge():
            return run_in_this_thread()
        if self._keeps_browser == "async":
            raise SetupError("within `async with`, await arun in place of run")
        if self._keeps_browser and not self._thread:
            return run_in_this_thread()
        return run_outside_event_loop(run_in_this_thread, self._thread)

    async def arun(self, task: str, url: str | None = None, **options: Any) -> Result:
        """Do a task from async code, without blocking the event loop. Takes the arguments of `run`.

        Tools, hooks, `approve` and `check` may be async, and are awaited on the caller's loop. If this is cancelled,
        the agent stops before its next input, releases the Page, and raises CancelledError.
        """
        if self._keeps_browser == "sync":
            raise SetupError("arun needs `async with` in place of `with`")
        has_async_browser = self.page is not None or self._keeps_browser == "async"
        wants_async_page = is_async_function(options.get("check")) or any(map(takes_async_page, self._tools.tools))
        with borrow(self.page):
            # Otherwise the browser has a thread of its own, where a plain check or tool may block or use `expect`.
            bridged = has_async_browser or wants_async_page
            return await run_async(partial(self.run, task, url, **options), bridged=bridged)

    def __enter__(self) -> Agent:
        """Keep the agent's own browser open from one run to the next, until the block ends."""
        if self.page is None:
            self._keeps_browser = "sync"
            self._thread = ThreadPoolExecutor(1) if in_event_loop() else None
            self._last = None
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread:
            with self._thread:
                self._thread.submit(self._close_kept_browser).result()
            self._thread = None
        else:
            self._close_kept_browser()

    async def __aenter__(self) -> Agent:
        """Keep the agent's own browser open from one `arun` to the next, until the block ends."""
        if self.page is None:
            self._keeps_browser = "async"
            self._last = None
        return self

    async def __aexit__(self, *_: object) -> None:
        await run_async(self._close_kept_browser)

    @contextmanager
    def _begin(self, follow_up: bool) -> Iterator[tuple[Session, Conversation]]:
        """Yield the session and the conversation of one run, and remember them for a follow-up."""
        if follow_up and self._last is None:
            raise SetupError(
                "there is no open browser with an earlier task to follow up: "
                "run both tasks within `with Agent(...) as agent`, or give the Agent a Page"
            )
        if self._keeps_browser and self._is_running:
            raise SetupError("this Agent's browser is in use: await its task first, or make another Agent")
        if self._last and (follow_up or self._keeps_browser):
            session, conversation = self._last
        else:
            session = self._new_session()
        if not follow_up:
            conversation = Conversation(self._instructions)
        if self.page or self._keeps_browser:
            self._last = (session, conversation)
        session.policy.asks = awaiting_approval(self._approve)
        session.downloads.clear()  # a result has only those of its own task
        with ExitStack() as stack:
            if not self._keeps_browser:
                stack.callback(session.reopen)
                stack.enter_context(session)
            stack.enter_context(session.events.isolated())
            self._is_running = True
            try:
                yield session, conversation
            finally:
                self._is_running = False

    def _close_kept_browser(self) -> None:
        if not self._keeps_browser:
            return
        last = self._last
        self._keeps_browser = None
        self._last = None
        if last:
            session, _ = last
            session.close()

    def _new_session(self) -> Session:
        return Session(
            as_sync(self.page),
            settings=self.settings,
            secrets=self._secrets,
            files=self._files,
            seen_urls_only=self._seen_urls_only,
        )


def _is_page_or_none(page: object) -> bool:
    if is_async_object(page):
        return type(page).__name__ == "Page"
    return page is None or isinstance(page, Page)
