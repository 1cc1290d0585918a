"""The Agent: a task in, a result out."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from playwright.sync_api import Page
from pydantic import BaseModel

from browseruse.actions.session import Session
from browseruse.core.errors import SetupError
from browseruse.core.events import StepFinished, Subscriber, Watcher, watching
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
from browseruse.tasks.run import run_task
from browseruse.tools.registry import Choice, ToolLike, open_tools


class Agent:
    """Lets a model do tasks in a browser.

    A broken set-up raises SetupError. Whatever goes wrong once a run has begun is reported in its result.

    Args:
        page: A Playwright Page to drive, which is left open. Without one, each run opens a browser of its own.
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
        **overrides: Any setting, such as `max_steps`, `allow` or `headed`.
    """

    def __init__(
        self,
        page: Page | None = None,
        *,
        model: Model | str | None = None,
        settings: Settings | None = None,
        secrets: SecretsLike = (),
        files: Iterable[Path | str] = (),
        approve: Approve | None = None,
        seen_urls_only: bool = False,
        tools: Iterable[ToolLike] = (),
        without: Iterable[str] = (),
        folder: Path | str | None = None,
        on_step: Callable[[Step], object] | None = None,
        watchers: Sequence[Watcher | Subscriber] = (),
        record: bool = False,
        savable: bool = True,
        **overrides: Any,
    ) -> None:
        if page is not None and not isinstance(page, Page):
            raise SetupError("the Agent takes a Page of playwright.sync_api; in async code, give none and use arun")
        if isinstance(model, str):
            overrides["model"] = model
            model = None
        self.page = page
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
        """
        if save_login:
            check_writable(Path(save_login))

        def run_in_this_thread() -> Result:
            with ExitStack() as stack:
                session = stack.enter_context(self._new_session())
                outputs = stack.enter_context(
                    attach_outputs(session, record=self._record, report=report, video=video, slow=slow, step=step)
                )
                filled_task = fill_task(task, variables or {}, session.secrets.names)
                model = self.model or choose_model(self.settings)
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
                stack.enter_context(watching(session.events, [lists, *self._watchers]))
                session.events.on(StepFinished, self._step_finished)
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
                    lists=lists,
                )
                if recorder:
                    recorder.finish(result)
                if save_login and result.status == "done":
                    session.save_login(save_login)
                return result

        if self.page or not in_event_loop():
            return run_in_this_thread()
        with ThreadPoolExecutor(1) as thread:  # sync Playwright refuses to start in an event loop, as in a notebook
            return thread.submit(run_in_this_thread).result()

    async def arun(self, task: str, url: str | None = None, **options: Any) -> Result:
        """Do a task on another thread, so that the event loop is not blocked. Takes the arguments of `run`."""
        if self.page:
            raise SetupError("a sync Page belongs to its thread, so arun cannot drive it: use run, or give no Page")
        return await asyncio.to_thread(self.run, task, url, **options)

    def _new_session(self) -> Session:
        return Session(
            self.page,
            settings=self.settings,
            secrets=self._secrets,
            files=self._files,
            approve=self._approve,
            seen_urls_only=self._seen_urls_only,
        )

    def _step_finished(self, event: StepFinished) -> None:
        if self._on_step:
            self._on_step(event.step)


def in_event_loop() -> bool:
    """Return whether an asyncio event loop is running in this thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
