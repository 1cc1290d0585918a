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
from browseruse.core.events import Watcher
from browseruse.core.files import check_writable
from browseruse.core.result import Result, Step
from browseruse.core.settings import Settings, settings_with
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.variables import as_text, fill_task, fill_url
from browseruse.guards.limits import Limits
from browseruse.guards.policy import Approve
from browseruse.guards.secrets import SecretsLike
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.reporting.stage import staged
from browseruse.tasks.run import Check, run_task
from browseruse.tools.registry import Choice, ToolLike, open_tools


class Agent:
    """Drives the Playwright `page` that you give, or opens a browser of its own for each run.

    `tools` adds functions and named sets, `without` takes sets or tools away, and `folder` is for the file tools.
    `savable=False` spares describing each target for `result.save`, which on a very large page takes time.
    Further keywords are settings, such as `max_steps`, `allow` and `headed`. A broken set-up raises SetupError.
    Whatever goes wrong once a run has begun is in its result.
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
        watchers: Sequence[Watcher] = (),
        record: bool = False,
        savable: bool = True,
        **overrides: Any,
    ) -> None:
        if page is not None and not isinstance(page, Page):
            raise SetupError("the Agent takes a Page of playwright.sync_api; in async code, give none and use arun")
        self.page, self.model = page, None if isinstance(model, str) else model
        self.settings = settings_with(settings, overrides | ({"model": model} if isinstance(model, str) else {}))
        self._guards: dict[str, Any] = {"files": files, "approve": approve, "seen_urls_only": seen_urls_only}
        self._secrets, self._tools, self._record = secrets, Choice.of(tools, without, folder), record
        self._savable = savable
        self._watchers = [*watchers, *([_EachStep(on_step)] if on_step else [])]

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
    ) -> Result:
        """Carry out `task`, starting at `url`.

        `output` is a pydantic model for `result.output`. The run is `done` only if the page shows the text `expect`,
        and `check(page)` is true. `variables` are the values of each {{name}} in the task. `report` and `video` name
        files to write; `slow` is the seconds to pause before each action, and with `step` each waits for Enter.
        """
        if save_login:
            check_writable(Path(save_login))

        def work() -> Result:
            with (
                Session(self.page, settings=self.settings, secrets=self._secrets, **self._guards) as session,
                staged(session, record=self._record, report=report, video=video, slow=slow, step=step) as stage,
                ExitStack() as stack,
            ):
                text = fill_task(task, variables or {}, session.secrets.names)
                model, limits = self.model or choose_model(self.settings), Limits.of(self.settings)
                tools = stack.enter_context(open_tools(self._tools, session, model, reasons=stage.reasons))
                recorder = FlowRecorder(session, task, variables, expect, url) if self._savable else None
                if url:
                    session.open(fill_url(url, as_text(variables)))
                watchers = [*stage.watchers, *filter(None, [recorder]), *self._watchers]
                result = run_task(
                    session, model, text, output=output, check=check, expect=expect,
                    tools=tools, browser_tools=False, watchers=watchers, limits=limits,
                )  # fmt: skip
                result.flow = recorder.flow() if recorder else None
                if save_login and result.status == "done":
                    session.save_login(save_login)
                return result

        if self.page or not in_event_loop():
            return work()
        with ThreadPoolExecutor(1) as thread:  # as in a notebook, where sync Playwright refuses to start
            return thread.submit(work).result()

    async def arun(self, task: str, url: str | None = None, **options: Any) -> Result:
        """`run`, on a thread of its own."""
        if self.page:
            raise SetupError("a sync Page belongs to its thread, so arun cannot drive it: use run, or give no Page")
        return await asyncio.to_thread(self.run, task, url, **options)


class _EachStep(Watcher):
    def __init__(self, callback: Callable[[Step], object]) -> None:
        self._callback = callback

    def stepped(self, step: Step) -> None:
        self._callback(step)


def in_event_loop() -> bool:
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False
