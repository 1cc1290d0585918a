"""What the MCP server offers, and what each call does. It knows nothing of the protocol."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from playwright.sync_api import Error
from pydantic import Field

from browseruse.actions.session import Session
from browseruse.browser.cancellation import Cancelled, cancellable
from browseruse.core.actions import Action, HandOver, TypeText, UploadFile
from browseruse.core.errors import ActionError, BrowserUseError, SetupError
from browseruse.core.messages import Json, Reply, ToolCall
from browseruse.core.result import Result
from browseruse.core.settings import Settings
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.flows.tools.lists import ForEachCall, ReadListCall
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.guards.secrets import SecretsLike
from browseruse.loop import prompts
from browseruse.mcp.caller import Caller, CurrentCaller, one_short_line
from browseruse.mcp.flow_tools import FlowTools
from browseruse.mcp.recording import Recording
from browseruse.models.base import Model
from browseruse.models.choose import choose_model
from browseruse.research.extraction import extract
from browseruse.research.setup import capable_model
from browseruse.research.web import Web
from browseruse.tasks.run import run_task
from browseruse.tools.registry import RESERVED_NAMES

SERVER_TOOL_NAMES = ("snapshot", "extract", "run_task", "start_flow", "save_flow")  # `--without` takes these too
NEW_BROWSER_NOTICE = "The browser had closed, so this is a new one."
IDLE_SECONDS = 0.5

log = logging.getLogger(__name__)


class TakeSnapshot(Arguments):
    pass


class Extract(Arguments):
    url: str
    shape: Json = Field(alias="schema", description="A JSON Schema of the data")


class RunTask(Arguments):
    task: str
    expect: str = Field(default="", description="The task counts as done only if the page then shows this")


class LazyModel:
    """The model of the settings, chosen on first use: most clients bring their own, and never need it."""

    name = "model"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def chosen(self) -> Model:
        """The real model."""
        return choose_model(self._settings)

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return the real model's reply."""
        return self.chosen.complete(messages, tools, seconds=seconds)


class ToolServer:
    """Serves `tools` and its own. The client is a model, so nothing that it says counts as the user's word."""

    def __init__(
        self,
        session: Session,
        tools: list[Tool],
        model: LazyModel,
        recording: Recording,
        current: CurrentCaller,
        *,
        web: Web | None = None,
        url: str | None = None,
        secrets: SecretsLike = (),
        flows: FlowTools | None = None,
        without: Iterable[str] = (),
    ) -> None:
        self._session = session
        self._model = model
        self._recording = recording
        self._current = current
        self._secrets = secrets
        self._browser_was_lost = False
        self._start_url = complete_url(url) if url else None
        if self._start_url:
            if not origin_of(self._start_url):
                raise SetupError(f"cannot start at {url}: only http and https addresses can be opened")
            session.start_at(self._start_url)

        # There is no terminal at which to hand over.
        self._run_tools = [tool for tool in tools if tool.listed and tool.arguments is not HandOver]
        self._run_tools += recording.lists.tools(self._run_tools, list(without))
        self._own_tools = [tool for tool in self._make_own_tools(web) if tool.name not in without]
        served = [self._adapt(tool) for tool in self._run_tools] + self._own_tools
        if flows:
            flow_tools = flows.tools(taken_names=RESERVED_NAMES | {tool.name for tool in served})
            self._own_tools += flow_tools
            served += flow_tools
        self._toolbox = Toolbox(served, session.secrets.redact, session.settings.result_tokens)

    def instructions(self) -> str:
        """Return what the client's model is told about the server as a whole."""
        given = prompts.given(self._session.secrets.names, self._session.policy.file_names)
        return "\n".join([prompts.SERVING, *given])

    def tools(self) -> list[Tool]:
        """Return every tool, even one that applies only at times, since clients ask once."""
        return [tool for tool in self._toolbox if tool.listed]

    def idle(self, until: Callable[[], bool]) -> None:
        """Keep the page alive between calls. Return at once if there is no page."""
        with suppress(Error, BrowserUseError):
            while self._session.started and not until():
                self._session.sleep(IDLE_SECONDS, until)

    def call(self, call: ToolCall, caller: Caller | None = None) -> Outcome:
        """Carry out one call. This never raises, and all that it returns is redacted."""
        redact = self._session.secrets.redact
        self._current.caller = caller
        try:
            with cancellable(caller.has_cancelled if caller else None):
                return redact(self._call(call))
        except Cancelled:
            return Outcome.error("the client cancelled the call")
        except BrowserUseError as failure:
            return Outcome.error(redact(str(failure)))
        except Exception as failure:  # noqa: BLE001 - one call's fault must not cost the client its browser
            log.error("%s", redact(traceback.format_exc()))
            return Outcome.error(redact(f"{call.name} failed: {type(failure).__name__}: {failure}"))
        finally:
            self._current.caller = None

    def _call(self, call: ToolCall) -> Outcome:
        tool = self._toolbox.get(call.name)
        if self._session.drop_lost_browser():
            self._browser_was_lost = True
        paragraphs = []
        if tool and tool.needs_page:
            if self._browser_was_lost:
                paragraphs.append(NEW_BROWSER_NOTICE)
                self._browser_was_lost = False
            if self._start_url and not self._session.started:
                self._session.open(self._start_url)

        act = self._toolbox.call(call)
        if act.outcome.text:
            paragraphs.append(act.outcome.text)
        if tool not in self._own_tools:
            try:
                self._recording.acted(0, act)
            except SetupError as failure:  # the action is done, and must not be repeated
                paragraphs.append(f"(The flow was not saved: {failure})")
        if tool and _ends_with_snapshot(tool):
            paragraphs.append(prompts.untrusted(self._session.secrets.redact(self._session.look())))
        return replace(act.outcome, text="\n\n".join(paragraphs), effect=None)

    def _make_own_tools(self, web: Web | None) -> list[Tool]:
        # The snapshot is added to the result, as it is after an action.
        tools = [Tool("snapshot", "See the current page.", TakeSnapshot, lambda _: "", recorded=False, read_only=True)]
        if web:
            extract_tool = Tool(
                "extract",
                "Turn a public page or PDF into JSON of your schema, with null for what it lacks.",
                Extract,
                partial(self._extract, web),
                recorded=False,
                read_only=True,
                needs_page=False,
                paged=False,  # JSON that is cut is no JSON
            )
            tools.append(extract_tool)
        about_task = "Have browseruse's own model do a whole task in this browser, from the current page."
        tools.append(Tool("run_task", about_task, RunTask, self._run_task, recorded=False))
        return tools + self._recording.tools()

    def _adapt(self, tool: Tool) -> Tool:
        """Return a tool of a run as the client gets it."""
        if tool.concurrent:  # it is slow and does not use the page, which is kept alive meanwhile
            return replace(tool, run=lambda call: self._session.meanwhile(partial(tool.run, call)))
        if tool.arguments is ReadListCall:
            return replace(tool, run=self._recording.lists.read_for_client)
        if not issubclass(tool.arguments, Action):
            return tool

        schema = tool.schema()["function"]["parameters"]
        properties = dict(schema["properties"])
        properties.pop("note", None)  # it is for the history of our own loop
        # Not every client passes the server's instructions on, so the tools repeat what they need.
        sentences = [tool.description]
        if tool.arguments is TypeText:
            sentences += prompts.given(self._session.secrets.names, [])
        if tool.arguments is UploadFile:
            sentences += prompts.given([], self._session.policy.file_names)
        return replace(tool, description=" ".join(sentences), parameters=schema | {"properties": properties})

    def _extract(self, web: Web, call: Extract) -> Outcome:
        seen = self._session.policy.seen
        if seen is not None and complete_url(call.url) not in seen:
            raise ActionError("that address is refused: neither the user nor a page gave it")
        model = capable_model(self._session.settings)

        def work() -> Result:
            return extract(call.url, call.shape, model=model, web=web, secrets=self._secrets, watchers=[self._current])

        result = self._session.meanwhile(work)
        return Outcome(result.answer) if result.status == "done" else _unfinished(result)

    def _run_task(self, call: RunTask) -> Outcome:
        self._recording.lists.begin_task()
        result = run_task(
            self._session,
            self._model.chosen,
            call.task,
            expect=call.expect or None,
            tools=self._run_tools,
            browser_tools=False,
            watchers=[self._recording, self._current],
            from_user=False,
            lists=self._recording.lists,
        )
        outcome = Outcome(f"done: {result.answer}") if result.status == "done" else _unfinished(result)
        lines = []
        for step in result.steps:
            lines += [f"- {one_short_line(act.outcome.text)}" for act in step.acts if not act.outcome.ending]
        if lines:
            outcome.text += "\n".join(["\nIts steps:", *lines])
        return outcome


def _ends_with_snapshot(tool: Tool) -> bool:
    changes_page = issubclass(tool.arguments, Action) and not tool.read_only
    return changes_page or tool.arguments in (TakeSnapshot, RunTask, ReadListCall, ForEachCall)


def _unfinished(result: Result) -> Outcome:
    why = result.reason if result.status == "error" else f"{result.status}: {result.reason}"
    return Outcome.error(f"{why}\n{result.answer}".rstrip())
