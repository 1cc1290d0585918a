"""Playing one step that holds no other steps."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import singledispatchmethod
from pathlib import Path

from browseruse.actions.delays import UnsentInput, wait_for_data, wait_for_delays
from browseruse.actions.session import Session
from browseruse.browser.downloads import rename_download
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.describe import describe_judgement, describe_request
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.messages import ToolCall
from browseruse.core.requests import RequestKind, RequestState
from browseruse.core.result import Act
from browseruse.core.toolbox import Toolbox
from browseruse.flows import steps
from browseruse.flows.addresses import path_fits, rebased
from browseruse.flows.early_sending import has_sent_early, next_submission
from browseruse.flows.filters import UnsuitableValue
from browseruse.flows.format import names_used_by
from browseruse.flows.locate.fields import TOGGLE_ROLES
from browseruse.flows.locate.login_page import is_login_page, is_password_field
from browseruse.flows.parts import Expectation
from browseruse.flows.play.actor import Actor, Made
from browseruse.flows.play.confirmation import Confirmation
from browseruse.flows.play.controls import ControlPlayer
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.logins import LoginWatch
from browseruse.flows.play.polling import attempts
from browseruse.flows.play.reader import ValueReader
from browseruse.flows.play.scope import Scope
from browseruse.flows.play.submissions import Submissions
from browseruse.flows.steps import Step
from browseruse.flows.variables import filled, names_in
from browseruse.snapshots.extract import find
from browseruse.snapshots.lines import Element


@dataclass
class StepPlayer:
    session: Session
    toolbox: Toolbox  # for `call` steps
    scope: Scope
    timeout: float  # for each target and each expectation, unless the step has its own
    report: Callable[[Act], None]  # is told of each call, not yet redacted
    locate_file: Callable[[str], Path]
    job_variables: Collection[str]  # those that differ from one run to the next, as the columns of a batch do
    recorded_origin: str | None = None  # where the flow started when it was recorded
    origin: str | None = None  # and where it starts this time
    submissions: Submissions = field(default_factory=Submissions)

    def __post_init__(self) -> None:
        self.actor = Actor(self.session, self.report, self._before_action)
        self.logins = LoginWatch(self.session)
        self._unsent = UnsentInput()
        self._reader = ValueReader(self.session, self.scope)
        self._controls = ControlPlayer(self.session, self.actor, self.scope, self.timeout)

    def start_over(self) -> None:
        """Forget what was set, read and sent, of which the site has accepted nothing."""
        self.scope.output.clear()
        self.scope.item_results.clear()
        self.submissions = Submissions()
        self.actor.forget_fields()

    def play(self, step: Step, following: list[Step]) -> None:
        """Play a step, and confirm that it has worked. Raises StepFailed."""
        self.submissions.step = step
        self._note_values(step)
        try:
            if self.logins.can_log_in:
                self.logins.raise_if_unexpected()
            if _takes_whatever_is_there(step):
                wait_for_delays(self.session, self.actor.last, self._seconds(step))
            for simple_step in self._controls.simple_steps(step, self.filled(step), following):
                self._play(simple_step, following)
        except StepFailed as failure:
            self._blame_login_page(failure)
            raise
        self._raise_if_an_earlier_write_failed(seconds=0)

    def finish(self) -> None:
        """Make sure that the flow may be called done. Raises StepFailed."""
        self._unsent.wait(self.session, self.actor.last, self.timeout)
        self._raise_if_an_earlier_write_failed(self.timeout)
        try:
            self.logins.raise_if_unexpected()
        except StepFailed:
            self.submissions.note_login_page(self.session.peek().url)
            raise

    def filled(self, step: Step) -> Step:
        """Return the step with its values filled in."""
        values = self.scope.values
        for name in names_used_by(step):
            if self.session.secrets.named_in(values.get(name, "")):
                raise StepFailed(f"the value of {name} names a secret, which only the flow itself may do", final=True)
        try:
            return step if isinstance(step, steps.Read) else filled(step, values)
        except UnsuitableValue as unsuitable:
            raise StepFailed(str(unsuitable), final=True) from None

    def _seconds(self, step: Step) -> float:
        return step.timeout or self.timeout

    @singledispatchmethod
    def _play(self, step: Step, following: list[Step]) -> None:
        """Play a step that stands for one browser action."""
        if isinstance(step, steps.Goto):
            step = step.model_copy(update={"goto": rebased(step.goto, self.recorded_origin, self.origin)})
        elif isinstance(step, steps.UploadFile):
            step = step.model_copy(update={"path": str(self.locate_file(step.path))})
        if step.save_as and not step.then.download:
            step = step.model_copy(update={"then": step.then.model_copy(update={"download": "*"})})
        if isinstance(step, steps.Goto | steps.GoBack):  # leaving would cancel a write that the page holds back
            self._unsent.wait(self.session, self.actor.last, self._seconds(step))
        self._reader.before_action(following)
        to_send = self._sent_next(following)
        self.actor.fields.sent_later = to_send
        made = self.actor.act(step, self._seconds(step), may_slip=_is_made_again(step, following))
        if not made:
            return
        if has_sent_early(step, made.effect, following, to_send or []):
            why = "this step has sent the form, which a later step is to do. If both are to send, give this one `sends`"
            raise StepFailed(why, made.effect, final=True)
        self._raise_if_record_did_not_load(made.effect)
        self.logins.note_action(made.effect, _is_typing_a_password(made.action, made.element))
        if self.logins.can_log_in and not step.then.login_page and not _expects_url(step.then, made.effect.url):
            self.logins.raise_if_unexpected()
        next_step = following[0] if following else None
        next_check = filled(next_step.expect, self.scope.values) if isinstance(next_step, steps.Expect) else None
        values = [*self.scope.variables.values(), *self.scope.item.values()]
        Confirmation(self.session, step.then, made.effect, values, next_check).confirm_action(self._seconds(step))
        self.submissions.tolerate(made.effect)
        self._unsent.note(made.effect)
        if made.effect.submitted and step.then.text:  # the page has confirmed what it may not have sent yet
            self._unsent.wait(self.session, made.effect, self._seconds(step))
        self.logins.note_met(step.then)
        if made.effect.writes and not _types_next(following):
            self.logins.raise_if_unexpected()
        self._raise_if_sent_to_login(step, made)
        if step.save_as:
            self._name_download(step, step.save_as, made)

    @_play.register
    def _expect(self, step: steps.Expect, following: list[Step]) -> None:
        self.check(step.expect, step)
        self.actor.say(step, f"saw {str(step).removeprefix('expect').strip() or 'what was expected'}")
        self.check(step.then, step)

    @_play.register
    def _read(self, step: steps.Read, following: list[Step]) -> None:
        if step.then.login_page:
            self.logins.note_met(step.then)
        self.logins.raise_if_unexpected(even_at_start=bool(step.heading))
        if step.heading:
            self._raise_if_start_page_is_an_error(step)
        value = self._reader.read(step, self.actor.last, self._seconds(step))
        self.scope.output[step.read] = value
        self.actor.say(step, f'read {step.read}: "{value}"')
        self.check(filled(step.then, self.scope.values), step)

    @_play.register
    def _extract_text(self, step: steps.ExtractText, following: list[Step]) -> None:
        self.check(step.then, step)
        self.logins.raise_if_unexpected(even_at_start=True)
        self._raise_if_start_page_is_an_error(step)
        wait_for_data(self.session, self._seconds(step))
        if step.query:
            passages, _ = find(self.session.peek(whole=True), step.query)
            text = "\n\n".join("\n".join(line.line for line in passage) for passage in passages)
        else:
            text = self.session.text()
        self.scope.output[step.extract_text] = self.session.secrets.redact(text)
        self.actor.say(step, f"read {len(text)} characters")

    @_play.register
    def _scroll(self, step: steps.Scroll, following: list[Step]) -> None:
        self.actor.scroll(step, self._seconds(step))
        self.check(step.then, step)

    @_play.register
    def _call(self, step: steps.Call, following: list[Step]) -> None:
        self.submissions.note_call(step)
        self.actor.performed += 1
        act = self.toolbox.call(ToolCall(step.call, step.arguments))
        self.report(act)
        if not act.outcome.ok:
            raise StepFailed(act.outcome.message, final=True)
        if step.into:
            self.scope.output[step.into] = act.outcome.text.strip()
        self.check(step.then.model_copy(update={"changed": False}), step)

    def _raise_if_record_did_not_load(self, effect: Effect) -> None:
        """After a click on a record whose details cannot be fetched, the page still shows those of another."""
        written = self.submissions.step
        if not isinstance(written, steps.Click) or not any(map(names_in, written.click.texts())):
            return
        has_news = effect.changes.new_lines or effect.changes.new_elements or effect.navigation.new_document
        if has_news or effect.writes or (effect.target and effect.target.role in TOGGLE_ROLES):
            return
        for request in effect.requests:
            if request.kind == RequestKind.SCRIPT and ((request.status or 0) >= 400 or request.network_error):
                raise StepFailed(f"{describe_request(request)}, and the page shows nothing new", effect, final=True)

    def _sent_next(self, following: list[Step]) -> list[str] | None:
        """Return the values that the next submission is to carry, or None if the flow knows of none."""
        submission = next_submission(following)
        if not submission:
            return None
        with suppress(UnsuitableValue):  # the step that enters the value will say so
            return filled(submission.then, self.scope.values).sends
        return []

    def _raise_if_start_page_is_an_error(self, step: Step) -> None:
        """A step that reads whatever is there must not take an error page for the page that was asked for."""
        status = self.actor.last.status
        if status and status != step.then.status and not self.submissions.has_actions():
            raise StepFailed(f"the server answered with HTTP {status}", final=True)

    def check(self, then: Expectation, step: Step) -> None:
        """Wait for an expectation about the last action."""
        if then:
            values = list(self.scope.variables.values())
            Confirmation(self.session, then, self.actor.last, values).wait_for_expectation(self._seconds(step))
            self.logins.note_met(then)

    def _note_values(self, step: Step) -> None:
        """Tell the tracker of the values that this step uses, so that it knows a request that carries one."""
        values = self.scope.values
        names = [name for name in names_used_by(step.model_copy(update={"then": Expectation()})) if name in values]
        for name in names:
            self.session.requests.note_typed(values[name])
        varying = [name for name in names if name in self.job_variables or name not in self.scope.variables]
        self.submissions.note_job_values([values[name] for name in varying])

    def _before_action(self, action: Action, target: Element | None) -> None:
        if _is_typing_a_password(action, target) and is_login_page(self.session.peek()):
            self.submissions.note_password_typed()
        elif isinstance(action, actions.TypeText) and self.session.secrets.named_in(action.text):
            self.submissions.note_code_typed()

    def _name_download(self, step: Step, name: str, made: Made) -> None:
        downloads = self.session.downloads
        file = made.effect.downloads[-1]
        renamed = rename_download(file, self.session.secrets.redact(name))
        downloads[downloads.index(file)] = renamed
        self.actor.say(step, f"saved the download as {renamed}")

    def _raise_if_sent_to_login(self, step: Step, made: Made) -> None:
        """A script's write that ends at the login page is a logout only if the flow expects one."""
        turned_away = [write for write in made.effect.writes if write.leads_to_login and not write.carries_password]
        if turned_away and not (step.then.login_page or step.then.url):
            why = "the site answered with its login page: the login is missing or has run out"
            raise StepFailed(why, made.effect, at_login_page=True)

    def _blame_login_page(self, failure: StepFailed) -> None:
        """If a step has failed on a login page that the flow did not expect, raise that as the cause."""
        try:
            if not failure.at_login_page:
                self.logins.raise_if_unexpected(even_at_start=True)
        except ActionError:
            return
        except StepFailed as at_login_page:
            self.submissions.note_login_page(self.session.peek().url)
            raise StepFailed(f"{at_login_page} ({failure})", failure.effect, at_login_page=True) from None
        if failure.at_login_page:
            self.submissions.note_login_page(self.session.peek().url)

    def _raise_if_an_earlier_write_failed(self, seconds: float) -> None:
        """A page may send a write after its step was confirmed. With `seconds`, its answer is waited for."""
        for _ in attempts(self.session, seconds):
            found = self.submissions.judge_all()
            if not found:
                return
            step, judgement = found
            is_pending = all(write.state == RequestState.PENDING for write in judgement.unanswered_writes)
            if judgement.failed_writes or not is_pending:
                break
        else:
            if not seconds:
                return
        raise StepFailed(f"after {self.filled(step)}, {describe_judgement(judgement)}", final=True)


def _takes_whatever_is_there(step: Step) -> bool:
    """Whether the step would work on a list that has yet to be filtered, and get the wrong item."""
    if step.target:
        return bool(step.target.position or step.target.nth)
    return isinstance(step, steps.Read | steps.ExtractText)


def _is_made_again(step: Step, following: list[Step]) -> bool:
    """Whether the step sent nothing when it was recorded, and the next click is on the same target."""
    if step.then.sends is not None or step.then.is_specific:
        return False
    clicks = [each for each in following if isinstance(each, steps.Click)]
    return bool(clicks) and clicks[0].click == step.target


def _expects_url(then: Expectation, url: str) -> bool:
    return then.url is not None and "*" not in then.url and path_fits(then.url, url)


def _is_typing_a_password(action: Action, target: Element | None) -> bool:
    return isinstance(action, actions.TypeText) and target is not None and is_password_field(target)


def _types_next(following: list[Step]) -> bool:
    """Whether the flow may be about to log in, as it would after registering an account."""
    return bool(following) and isinstance(following[0], steps.TypeText)
