"""A browser task: the loop with a Session's tools, and a `done` that counts only when the page bears it out."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pydantic import BaseModel, create_model

from browseruse.actions.session import Session
from browseruse.core.actions import Action
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.events import EventStream, Watcher
from browseruse.core.result import Act, Result
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.hosts import urls_in
from browseruse.guards.limits import Limits
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.base import Model
from browseruse.snapshots.extract import fold, page_text

Check = Callable[..., object]  # takes the Page, and if it likes the answer or output too
SECOND_CHANCES = 2
EXPECT_SECONDS = 1.5


class Done(Arguments):
    answer: str = ""
    success: bool = True


def run_task(
    session: Session,
    model: Model,
    task: str,
    *,
    output: type[BaseModel] | None = None,
    check: Check | None = None,
    expect: str | Iterable[str] | None = None,
    tools: Iterable[Tool] | None = None,
    watchers: Sequence[Watcher] = (),
    reasons: bool = False,
    limits: Limits | None = None,
    browser_tools: bool = True,
    from_user: bool = True,
    events: EventStream | None = None,
) -> Result:
    """`tools` come on top of the browser's, unless `browser_tools` is off. Only a task `from_user` vouches for URLs."""
    if not task.strip():
        raise SetupError("the task is empty")
    settings = session.settings
    if from_user:
        if session.blank and (urls := urls_in(task)):
            session.start_at(urls[0])
        session.seen.add_from(task)
    session.secrets.redact.add_known_text(task)
    verdict = DoneTool(session, output, check, [expect] if isinstance(expect, str) else list(expect or ()))
    offered = [*(session.tools(reasons) if browser_tools else ()), *(tools or ()), verdict.tool()]
    toolbox = Toolbox(offered, session.secrets.redact, settings.result_tokens)
    browsing = any(issubclass(tool.arguments, Action) for tool in offered)
    history = History(prompts.BROWSING if browsing else prompts.WORKING, settings.history_tokens)
    loop = Loop(
        model, toolbox, history, limits or Limits.of(settings), session, [verdict, *watchers], events or session.events
    )
    session.limits = loop.limits
    try:
        return loop.run(task, prompts.task_message(task, session.secrets.names, session.policy.file_names))
    finally:
        session.limits = None


class DoneTool(Watcher):
    """The `done` tool of one run."""

    def __init__(
        self, session: Session, output: type[BaseModel] | None, check: Check | None, expected: list[str]
    ) -> None:
        self._session, self._output, self._check, self._expected = session, output, check, expected
        self._chances = SECOND_CHANCES
        self._passing = ""  # what the last action showed, which may have faded since

    def tool(self) -> Tool:
        fields: dict[str, Any] = {"output": (self._output | None, None)} if self._output else {}
        about = "Finish, with the answer for the user" + (" and the result in output." if self._output else ".")
        return Tool("done", about, create_model("Done", __base__=Done, **fields), self._judge, recorded=False)

    def acted(self, step: int, act: Act) -> None:
        if effect := act.outcome.effect:
            self._passing = " ".join([*effect.appeared, *effect.toasts, *effect.dialogs])

    def _judge(self, call: Done) -> Outcome:
        output = getattr(call, "output", None)
        if not call.success:
            return Outcome("gave up", ending=Ending("failed", call.answer, output, "the model gave up"))
        if self._output and output is None:
            raise ActionError("give the result in `output`")
        if not (doubt := self._missing() or self._objection(call.answer if output is None else output)):
            return Outcome("done", ending=Ending("done", call.answer, output))
        if self._chances:
            self._chances -= 1
            raise ActionError(f"not done: {doubt}. Go on, or give up with success=false")
        return Outcome(f"error: not done: {doubt}", ok=False, ending=Ending("failed", call.answer, output, doubt))

    def _missing(self) -> str:
        until = time.monotonic() + EXPECT_SECONDS
        while self._expected:
            shown = fold(f"{page_text(self._session.read(whole=True), typed=False)} {self._passing}")
            if not (missing := [text for text in self._expected if fold(text) not in shown]):
                break
            if time.monotonic() > until:
                return f'the page does not show "{missing[0]}"'
            self._session.sleep(0.2)
        return ""

    def _objection(self, result: object) -> str:
        """A check objects by returning something false, or by a failed assertion."""
        if not self._check:
            return ""
        parameters = inspect.signature(self._check).parameters.values()
        wanted = sum(each.default is each.empty for each in parameters)
        try:
            verdict = self._check(*(self._session.page, result)[: max(wanted, 1)])
        except AssertionError as failure:
            return f"the check failed: {' '.join(str(failure).split())[:300]}".removesuffix(": ")
        return "" if verdict else "the check returned None, not True" if verdict is None else "the check failed"
