"""One replay from start to end: opening the first page, logging in, playing the steps, and the result."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.actions.session import Session
from browseruse.core.errors import ActionError, BrowserUseError, SetupError
from browseruse.core.events import ActionFinished, RunFinished, RunStarted
from browseruse.core.result import INTERRUPTED
from browseruse.core.tool import Tool
from browseruse.core.toolbox import Toolbox
from browseruse.flows import steps
from browseruse.flows.addresses import start_url
from browseruse.flows.evidence import Evidence, discard_evidence, save_evidence
from browseruse.flows.format import Flow
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.login import LoginFlow
from browseruse.flows.play.drafts import Drafts
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.interpreter import Interpreter, StepLog
from browseruse.flows.play.player import StepPlayer
from browseruse.flows.play.preflight import UploadFinder, add_secrets, check_steps
from browseruse.flows.play.scope import Scope
from browseruse.flows.replayed import Replayed
from browseruse.flows.variables import fill, fill_url
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.guards.policy import is_risky_url
from browseruse.models.base import Model

if TYPE_CHECKING:
    from browseruse.flows.heal.healer import Healer
    from browseruse.tools.registry import ToolLike

TRY_LATER_STATUSES = (408, 429)
MAX_LOGINS = 2  # in one replay, after the first


class Replay:
    """One replay of a flow. Making it checks all that can be checked before the browser is touched."""

    def __init__(
        self,
        flow: Flow,
        path: Path | None,
        session: Session,
        values: dict[str, str],
        tools: list[Tool],
        timeout: float | None = None,
        job_variables: Collection[str] | None = None,
    ) -> None:
        self._flow = flow
        self._path = path
        self._session = session
        self._healer: Healer | None = None
        self._login: LoginFlow | None = None
        self._logs_in_first = False
        self._evidence: Evidence | None = None
        self._recorded_url = complete_url(fill_url(flow.url, values)) if flow.url else None
        recorded_origin = origin_of(self._recorded_url or "")
        add_secrets(flow, session, recorded_origin)
        for value in values.values():
            session.secrets.redact.add_known_text(value)
        uploads = UploadFinder(session, path.parent if path else Path())
        check_steps(flow, values, session, tools, uploads)
        redact = session.secrets.redact
        self._log = StepLog(session.events, redact)
        self._player = StepPlayer(
            session,
            Toolbox(tools, redact, session.settings.result_tokens),
            Scope(values),
            timeout or session.settings.action_timeout,
            self._log.report,
            uploads.find,
            _job_variables(flow, values) if job_variables is None else job_variables,
            recorded_origin,
        )
        self._interpreter = Interpreter(self._player, self._log)

    def heal_with(self, model: Model | str | None) -> None:
        from browseruse.flows.heal.healer import Healer  # it imports the models, which a plain replay never needs

        self._healer = Healer(self._player, self._flow, self._path, model)
        self._interpreter.heal = self._healer.repair
        self._interpreter.repairs = self._healer.replacements

    def log_in_with(self, login: LoginFlow, first: bool) -> None:
        """Play `login` whenever the site asks for it. With `first`, also before anything else."""
        login.load_secrets(self._session)
        self._login = login
        self._logs_in_first = first
        self._player.logins.can_log_in = True

    @property
    def paths_typed_on(self) -> set[str]:
        """The paths of the pages on which it has typed."""
        return self._player.submissions.paths_typed_on()

    def play(self, url: str | None, from_the_start: bool = False) -> Replayed:
        """Play the flow. Unless `from_the_start`, it goes on from a page that is on a site already."""
        session = self._session
        result = Replayed("done", steps=self._log.records)
        began = time.monotonic()
        task = fill(self._flow.task, self._player.scope.variables)
        session.events.emit(RunStarted(session.secrets.redact(task), "replay"))
        try:
            self._play_logged_in(self._start_url(url, from_the_start))
            if self._healer:
                result.healed, result.diff = self._healer.finish()
        except (StepFailed, ActionError) as failure:
            self._note_failure(result, failure)
        except BrowserUseError as failure:
            result.status = "error"
            result.reason = str(failure)
        except KeyboardInterrupt:
            result.status = "stopped"
            result.reason = INTERRUPTED
            raise
        finally:
            self._complete(result)
            result.seconds = time.monotonic() - began
            session.events.emit(RunFinished(result))
        return result

    def _start_url(self, given: str | None, from_the_start: bool) -> str | None:
        """Return where to start, or None to go on from the current page."""
        session = self._session
        is_on_a_site = session.started and origin_of(session.page.url)
        if is_on_a_site and not (given or from_the_start):
            return None
        return start_url(self._recorded_url, given)

    def _play_logged_in(self, start: str | None) -> None:
        """Play the steps. If the site asks for a login before it has accepted anything, log in and start again."""
        login = self._login
        if not login:
            self._play_steps(start)
            return
        session = self._session
        first_page = start or (session.page.url if session.started and origin_of(session.page.url) else None)
        must_log_in = self._logs_in_first
        for logins_left in range(MAX_LOGINS, -1, -1):
            if must_log_in:
                self._player.start_over()
                self._interpreter.position = None
                login.log_in(session, first_page, self._player.recorded_origin)
                start = first_page
            try:
                self._play_steps(start)
                return
            except StepFailed as failure:
                failure.at_login_page = failure.at_login_page or login.recognizes(session)
                if self._player.submissions.doubts() or not logins_left:
                    raise
                if not failure.at_login_page and not self._has_lost_login(login, first_page):
                    raise
                if must_log_in and not self._player.submissions.has_actions():
                    self._player.start_over()
                    self._interpreter.position = None
                    raise login.refuse(f"the login flow was played, but {failure}") from None
            must_log_in = True

    def _has_lost_login(self, login: LoginFlow, first_page: str | None) -> bool:
        """After an HTTP error that may mean so, see whether the first page now leads to the login page."""
        if not first_page or is_risky_url(first_page) or not self._player.submissions.may_lack_login():
            return False
        session = self._session
        self._evidence = save_evidence(session)  # of the page that is about to be left
        try:
            session.unload()
            session.open(first_page)
            is_lost = is_login_page(session.peek()) or login.recognizes(session)
        except (SetupError, ActionError):
            return False
        if is_lost:
            discard_evidence(self._evidence)
            self._evidence = None
        return is_lost

    def _play_steps(self, start: str | None) -> None:
        self._open(start)
        drafts = Drafts(self._session) if self._login else None  # only then is the context used again
        try:
            with self._session.events.on(ActionFinished, self._player.submissions.on_action, raw=True):
                self._interpreter.run(self._flow.steps)
                self._player.finish()
        except StepFailed:
            if drafts:
                drafts.discard()
            raise

    def _open(self, start: str | None) -> None:
        session = self._session
        player = self._player
        player.origin = origin_of(session.page.url) if session.started else None
        if start and player.origin and "#" in start:
            session.unload()  # or the application would keep its state, as only the fragment changes
        if start:
            effect = session.open(start).effect
            status = effect.status if effect else None
            if status and (status >= 500 or status in TRY_LATER_STATUSES):
                raise SetupError(f"cannot open {start}: the server answered with HTTP {status}")
            player.origin = origin_of(start)
            player.actor.last = effect or player.actor.last
        elif not player.origin:
            first = next(iter(self._flow.steps), None)
            if not isinstance(first, steps.Goto) or first.goto.startswith("/"):
                raise SetupError("the flow does not say where to start: give --url")
            first_url = complete_url(fill_url(first.goto, player.scope.variables))
            session.start_at(first_url)
            player.origin = origin_of(first_url)
        player.logins.note_start(start)

    def _note_failure(self, result: Replayed, failure: StepFailed | ActionError) -> None:
        result.status = "failed"
        result.reason = str(failure)
        result.at_login_page = isinstance(failure, StepFailed) and failure.at_login_page
        position = self._interpreter.position
        if position:
            step = fill(str(position.step), self._player.scope.values)
            result.failed_step = position.path[0]
            result.reason = f"step {position} of {len(self._flow.steps)}, {step}: {failure}"
        result.evidence = self._evidence or save_evidence(self._session)
        if result.evidence:
            result.reason += f" (see {result.evidence})"

    def _complete(self, result: Replayed) -> None:
        """Add what was read and what was sent, and redact it."""
        redact = self._session.secrets.redact
        output = self._player.scope.output
        self._session.finalize(result)
        result.performed = self._player.actor.performed
        result.is_untouched = self._interpreter.position is None
        for record in result.steps:
            result.usage += record.usage
        if result.status != "done":
            result.doubts = redact(self._player.submissions.doubts())
        result.output = redact(dict(output))
        result.answer = redact(_answer_of(output))
        result.columns = {name: list(reading.step.columns) for name, reading in self._player.scope.lists.items()}
        result.items = redact(self._player.scope.item_results)
        result.reason = redact(result.reason)
        result.url = redact(result.url)


def open_call_tools(
    stack: ExitStack, flow: Flow, session: Session, tools: Iterable[ToolLike], folder: Path | str | None
) -> list[Tool]:
    """Return the tools for the flow's `call` steps."""
    if not any(isinstance(step, steps.Call) for step in flow.walk()):
        return []
    from browseruse.models.scripted import ScriptedModel
    from browseruse.tools.registry import Choice, open_tools

    choice = Choice.of(tools, folder=folder)
    return stack.enter_context(open_tools(choice, session, ScriptedModel([]), warn=False))


def _job_variables(flow: Flow, values: dict[str, str]) -> Collection[str]:
    """Return the variables that belong to the job. A user name that a login types is among them only if it is new."""
    return {name for name, value in values.items() if value != flow.variables.get(name)}


def _answer_of(output: dict[str, object]) -> str:
    if any(isinstance(value, list) for value in output.values()):
        return ""  # the output is printed as JSON
    if len(output) == 1:
        (only_value,) = output.values()
        return str(only_value)
    return "\n".join(f"{name}: {value}" for name, value in output.items())
