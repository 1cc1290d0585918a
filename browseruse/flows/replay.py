"""Doing a flow again, with no model."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from playwright.sync_api import Page

from browseruse.actions.session import Session
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError, BrowserUseError, SetupError
from browseruse.core.events import CallFinished, RunFinished, RunStarted, StepFinished, Watcher, watching
from browseruse.core.messages import Json, ToolCall
from browseruse.core.result import Act, Result, Step
from browseruse.core.settings import Settings
from browseruse.core.tool import Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.flows import steps
from browseruse.flows.addresses import start_url
from browseruse.flows.format import Flow
from browseruse.flows.play.interpreter import Interpreter, StepFailed
from browseruse.flows.variables import fill, fill_url, names_in
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.guards.policy import Approve
from browseruse.guards.secrets import Secret, SecretsLike
from browseruse.models.base import Model

if TYPE_CHECKING:
    from browseruse.flows.heal.healer import Healer
    from browseruse.tools.registry import ToolLike


@dataclass
class Replayed(Result):
    """Its `output` is a dict of what was read, and it has a Step for each of the flow's that was tried."""

    performed: int = 0  # actions sent to the page, one that failed included
    failed_step: int | None = None  # counted from 1
    healed: Flow | None = None
    diff: str = ""  # from the flow as it was to the healed one

    def to_json(self) -> Json:
        return super().to_json() | {"performed": self.performed, "failed_step": self.failed_step, "diff": self.diff}


def replay(
    flow: Flow | Path | str,
    *,
    page: Page | None = None,
    session: Session | None = None,
    variables: Mapping[str, object] | None = None,
    url: str | None = None,
    settings: Settings | None = None,
    secrets: SecretsLike = (),
    files: Iterable[Path | str] = (),
    tools: Iterable[ToolLike] = (),
    folder: Path | str | None = None,
    approve: Approve | None = None,
    timeout: float | None = None,
    heal: bool = False,
    model: Model | str | None = None,
    watchers: Sequence[Watcher] = (),
) -> Replayed:
    """Play a flow in a browser of its own, in your `page`, or in a `session`.

    A page that is on a site already goes on from there, unless `url` is given. `timeout` is how long to wait for
    each target and each outcome. With `heal`, a model mends the steps that break, and the file is rewritten.
    Raises SetupError, before anything is done, for a bad flow or a missing variable, secret, file or tool.
    """
    path = None if isinstance(flow, Flow) else Path(flow)
    flow = flow if isinstance(flow, Flow) else Flow.load(flow)
    values = flow.values(variables)
    with ExitStack() as stack:
        if session is None:
            session = Session(page, settings=settings, secrets=secrets, files=files, approve=approve)
            stack.enter_context(session)
        offered = session.tools()
        if any(isinstance(step, steps.Call) for step in flow.steps):
            from browseruse.models.scripted import ScriptedModel
            from browseruse.tools.registry import Choice, open_tools

            choice = Choice.of(tools, folder=folder)
            offered = stack.enter_context(open_tools(choice, session, ScriptedModel([]), warn=False))
        run = _Run(flow, path, session, values, offered, watchers)
        if heal:
            from browseruse.flows.heal.healer import Healer

            run.healer = Healer(run.player, flow, path, model)
        run.player.timeout = timeout or session.settings.action_timeout
        with watching(session.events, watchers):
            return run.play(url)


class _Run:
    def __init__(
        self,
        flow: Flow,
        path: Path | None,
        session: Session,
        values: dict[str, str],
        tools: list[Tool],
        watchers: Sequence[Watcher],
    ) -> None:
        self.flow, self.folder, self.session, self.watchers = flow, path.parent if path else Path(), session, watchers
        self.result = Replayed("done")
        self.healer: Healer | None = None
        self.recorded = flow.url and complete_url(fill_url(flow.url, values))
        home = origin_of(self.recorded or "")
        for name, use in flow.secrets.items():
            if name not in session.secrets.names:  # the first origin is the start's, wherever that is this time
                origins = tuple(each for each in use.origins if origin_of(each) != home)
                session.secrets.add(Secret(name, origins=origins, totp=use.totp), session.settings)
        for value in values.values():
            session.secrets.redact.add_known_text(value)
        toolbox = Toolbox(tools, session.secrets.redact, session.settings.result_tokens)
        self.player = Interpreter(session, toolbox, values, (home, None), 0, self._acted, self._file)
        for step in flow.steps:
            if isinstance(step, steps.Call) and step.call not in [tool.name for tool in tools]:
                raise SetupError(f"the flow calls {step.call}, which is not among the tools given: add it with --tools")
            if isinstance(step, steps.HandOver) and "hand_over" not in [tool.name for tool in toolbox.offered()]:
                raise SetupError("the flow hands over to a person: replay it with --headed, in a terminal")
            if isinstance(step, steps.UploadFile):
                if set(names_in(step.path)) & set(flow.reads):
                    raise SetupError("a value read from a page cannot choose a file to upload: use a variable")
                self._file(fill(step.path, values))

    def play(self, url: str | None) -> Replayed:
        result, player, redact, began = self.result, self.player, self.session.secrets.redact, time.monotonic()
        self.session.events.emit(RunStarted(redact(fill(self.flow.task, player.values)), "replay"))
        try:
            self._open(url)
            for number, step in enumerate(self.flow.steps, 1):
                self._step(number, step)
            if self.healer:
                result.healed, result.diff = self.healer.finish()
        except (StepFailed, ActionError) as failure:
            result.status, result.failed_step = "failed", len(result.steps)
            result.reason = self._blame(str(failure))
        except BrowserUseError as failure:
            result.status, result.reason = "error", str(failure)
        except KeyboardInterrupt:
            result.status, result.reason = "stopped", "interrupted"
            raise
        finally:
            self.session.finalize(result)
            result.output, result.performed = dict(player.output), player.performed
            named = [f"{name}: {value}" if len(player.output) > 1 else value for name, value in player.output.items()]
            result.answer, result.reason, result.url = redact(("\n".join(named), result.reason, result.url))
            result.output, result.seconds = redact(result.output), time.monotonic() - began
            self.session.events.emit(RunFinished(result))
        return result

    def _open(self, url: str | None) -> None:
        session = self.session
        here = origin_of(session.page.url) if session.started and not url else None
        start = None if here else start_url(self.recorded, url)
        if start:
            status = (session.open(start).effect or Effect()).status
            if status and status >= 500:
                raise SetupError(f"cannot open {start}: the server answered with HTTP {status}")
        elif not here:
            first = next(iter(self.flow.steps), None)
            if not isinstance(first, steps.Goto) or first.goto.startswith("/"):
                raise SetupError("the flow does not say where to start: give --url")
            session.start_at(start := complete_url(fill_url(first.goto, self.player.values)))
        self.player.origins = (self.player.origins[0], here or origin_of(start or ""))

    def _step(self, number: int, step: steps.Step) -> None:
        record, began = Step(number), time.monotonic()
        self.result.steps.append(record)
        try:
            try:
                self.player.play(step)
            except StepFailed as broken:
                if broken.final or not self.healer:
                    raise
                self.healer.mend(number - 1, broken, record)
        except (StepFailed, ActionError) as failure:
            if all(act.outcome.ok for act in record.acts):
                self._acted(Act(ToolCall(step.tool), self.session.secrets.redact(Outcome.error(str(failure)))))
            raise
        finally:
            record.seconds = time.monotonic() - began
            self.result.usage += record.usage
            self.session.events.emit(StepFinished(record))

    def _acted(self, act: Act) -> None:
        record = self.result.steps[-1]
        record.acts.append(act)
        self.session.events.emit(CallFinished(record.number, act))

    def _blame(self, why: str) -> str:
        if not (number := len(self.result.steps)):
            return why
        step, values = self.flow.steps[number - 1], self.player.values | self.player.output
        return f"step {number} of {len(self.flow.steps)}, {fill(str(step), values)}: {why}"

    def _file(self, name: str) -> Path:
        """One given by --file has the say; else it is looked for from the working folder and from the flow's."""
        wanted, files = Path(name).expanduser(), self.session.files
        given = [file for file in files if file == wanted.resolve()] or [f for f in files if f.name == wanted.name]
        found = next((file.resolve() for file in (*given, wanted, self.folder / wanted) if file.is_file()), None)
        if not found:
            raise SetupError(f"the flow uploads {name}, which is not there: give it with --file")
        files.extend([found] if found not in files else [])
        return found
