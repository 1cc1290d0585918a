"""What the MCP server offers, and what each call does. It knows nothing of the protocol."""

from __future__ import annotations

import logging
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from playwright.sync_api import Error
from pydantic import Field

from browseruse.actions.session import Session
from browseruse.core.actions import Action
from browseruse.core.errors import ActionError, BrowserUseError, SetupError
from browseruse.core.events import Watcher
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.core.result import Result
from browseruse.core.settings import Settings
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.guards.secrets import SecretsLike
from browseruse.loop import prompts
from browseruse.mcp.recording import Recording
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.research.extraction import extract
from browseruse.research.setup import capable_model
from browseruse.research.web import Web
from browseruse.tasks.run import run_task

NEED_NO_PAGE = {"search", "fetch_url", "extract", "read_more", "list_files", "write_file", "start_flow", "save_flow"}
OWN = ("snapshot", "extract", "run_task", "start_flow", "save_flow")
LOST = "The browser had closed, so this is a new one."

log = logging.getLogger(__name__)


class Extract(Arguments):
    url: str
    shape: Json = Field(alias="schema", description="A JSON Schema of the data")


class RunTask(Arguments):
    task: str
    expect: str = Field(default="", description="The task counts as done only if the page then shows this")


class LateModel:
    """The model of the settings, chosen on first use: most clients bring their own, and never need it."""

    name = "model"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def chosen(self) -> Model:
        return choose_model(self._settings)

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        return self.chosen.complete(messages, tools, seconds=seconds)


class ToolServer:
    """Serves `tools` and its own. The client is a model, so nothing that it says counts as the user's word."""

    def __init__(
        self,
        session: Session,
        tools: list[Tool],
        model: LateModel,
        recording: Recording,
        *,
        web: Web | None = None,
        url: str | None = None,
        secrets: SecretsLike = (),
        without: Iterable[str] = (),
    ) -> None:
        self._session, self._model, self._recording, self._secrets = session, model, recording, secrets
        self._url, self._abandoned, self._lost = url and complete_url(url), _Abandoned(), False
        if self._url:
            if not origin_of(self._url):
                raise SetupError(f"cannot start at {url}: only http and https addresses can be opened")
            session.start_at(self._url)
        absent = {"hand_over", *without, *([] if session.files else ["upload_file"])}  # there is no terminal to ask at
        self._tools = [tool for tool in tools if tool.name not in absent]
        extracting = "Turn a public page or PDF into JSON of your schema, with null for what it lacks."
        delegating = "Have browseruse's own model do a whole task in this browser, from the current page."
        own = [
            Tool("snapshot", "See the current page.", Arguments, lambda _: ""),
            *([Tool("extract", extracting, Extract, partial(self._extract, web))] if web else []),
            Tool("run_task", delegating, RunTask, self._run_task),
            *recording.tools(),
        ]
        actions = {tool.name for tool in self._tools if issubclass(tool.arguments, Action)} - {"extract_text"}
        self._showing = {"snapshot", "run_task", *actions} - absent  # these end with the page
        served = [*map(self._served, self._tools), *(tool for tool in own if tool.name not in absent)]
        self._toolbox = Toolbox(served, session.secrets.redact, session.settings.result_tokens)
        self._uncut = Toolbox([t for t in served if t.name == "extract"], session.secrets.redact, sys.maxsize)

    def instructions(self) -> str:
        return "\n".join(
            [prompts.SERVING, *prompts.given(self._session.secrets.names, self._session.policy.file_names)]
        )

    def listing(self) -> list[Json]:
        """Every tool, even one that applies only at times, since clients ask once."""
        listed = [tool.schema()["function"] for tool in self._toolbox]
        for each in listed:  # not every client passes the instructions on
            if each["name"] == "type_text":
                each["description"] = " ".join([each["description"], *prompts.given(self._session.secrets.names, [])])
            if each["name"] == "upload_file":
                each["description"] = " ".join(
                    [each["description"], *prompts.given([], self._session.policy.file_names)]
                )
        return listed

    def idle(self, until: Callable[[], bool]) -> None:
        """Keep the page alive between calls. Returns early when there is none."""
        with suppress(Error, BrowserUseError):
            while self._session.started and not until():
                self._session.sleep(0.5, until)

    def call(self, call: ToolCall, abandoned: Callable[[], bool] = lambda: False) -> Outcome:
        """Never raises, and all that it gives is redacted."""
        redact, self._abandoned.check = self._session.secrets.redact, abandoned
        try:
            return redact(self._call(call))
        except BrowserUseError as failure:
            return Outcome.error(redact(str(failure)))
        except Exception as failure:  # noqa: BLE001 - one call's fault must not cost the client its browser
            log.error("%s", redact(traceback.format_exc()))
            return Outcome.error(redact(f"{call.name} failed: {type(failure).__name__}: {failure}"))

    def _call(self, call: ToolCall) -> Outcome:
        session, said = self._session, []
        self._lost |= session.drop_lost_browser()
        if call.name not in NEED_NO_PAGE and any(tool.name == call.name for tool in self._toolbox):
            said, self._lost = [LOST] * self._lost, False
            if self._url and not session.started:
                session.open(self._url)
        whole = call.name == "extract" and any(tool.name == "extract" for tool in self._uncut)  # cut JSON is no JSON
        act = (self._uncut if whole else self._toolbox).call(call)
        said.append(act.outcome.text)
        if call.name not in OWN:
            try:
                self._recording.acted(0, act)
            except SetupError as failure:  # the action is done, and must not be repeated
                said.append(f"(The flow was not saved: {failure})")
        if call.name in self._showing:
            said.append(prompts.untrusted(session.secrets.redact(session.look())))
        return replace(act.outcome, text="\n\n".join(filter(None, said)), effect=None)

    def _served(self, tool: Tool) -> Tool:
        if issubclass(tool.arguments, Action):  # `note` is for the history of our own loop
            schema = tool.schema()["function"]["parameters"]
            properties = {key: value for key, value in schema["properties"].items() if key != "note"}
            return replace(tool, parameters=schema | {"properties": properties})
        if tool.concurrent:
            return replace(tool, run=lambda call: self._session.meanwhile(partial(tool.run, call)))
        return tool

    def _extract(self, web: Web, call: Extract) -> Outcome:
        session = self._session
        if session.policy.seen is not None and complete_url(call.url) not in session.policy.seen:
            raise ActionError("that address is refused: neither the user nor a page gave it")
        model, watchers = capable_model(session.settings), [self._abandoned]
        work = partial(extract, call.url, call.shape, model=model, web=web, secrets=self._secrets, watchers=watchers)
        result = session.meanwhile(work)
        return Outcome(result.answer) if result.status == "done" else _unfinished(result)

    def _run_task(self, call: RunTask) -> Outcome:
        result = run_task(
            self._session, self._model.chosen, call.task, expect=call.expect or None,
            tools=self._tools, browser_tools=False, watchers=[self._recording, self._abandoned], from_user=False,
        )  # fmt: skip
        acts = [act for step in result.steps for act in step.acts if not act.outcome.ending]
        story = "".join(f"\n- {' '.join(act.outcome.text.split())[:200]}" for act in acts)
        outcome = Outcome(f"done: {result.answer}") if result.status == "done" else _unfinished(result)
        return replace(outcome, text=outcome.text + (story and f"\nIts steps:{story}"))


def _unfinished(result: Result) -> Outcome:
    status = "" if result.status == "error" else f"{result.status}: "
    return Outcome.error(f"{status}{result.reason}\n{result.answer}".rstrip())


class _Abandoned(Watcher):
    """Ends a run whose client has cancelled the call or gone, before it spends or does any more."""

    def __init__(self) -> None:
        self.check: Callable[[], bool] = lambda: False

    def asked(self, step: int, messages: list[Json], tools: list[Json]) -> None:
        self._stop()

    def replied(self, step: int, reply: Reply) -> None:
        self._stop()

    def _stop(self) -> None:
        if self.check():
            raise BrowserUseError("the client cancelled the call")
