"""Making a step's action: find the target, read back the fields, and act exactly once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.describe import describe_dialog
from browseruse.core.effect import Effect, MessageSource
from browseruse.core.errors import ErrorCode
from browseruse.core.messages import ToolCall
from browseruse.core.result import Act
from browseruse.core.tool import Outcome
from browseruse.flows import steps
from browseruse.flows.locate.fields import ChangedField, SetFields
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.rows import RowSearch
from browseruse.flows.parts import Selector
from browseruse.flows.play.expectations import is_on
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.polling import SHORT_TIMEOUT, attempts
from browseruse.flows.play.to_action import action_for, selectors_of
from browseruse.flows.steps import Step
from browseruse.snapshots.lines import Element

# With these errors nothing was sent or set, so the step may wait for the page and try again.
RETRYABLE_ERRORS = (
    ErrorCode.GONE,
    ErrorCode.CHANGED,
    ErrorCode.SLIPPED,
    ErrorCode.HIDDEN,
    ErrorCode.COVERED,
    ErrorCode.DISABLED,
    ErrorCode.NO_OPTION,
    ErrorCode.NO_DIALOG,
)
MAX_SCROLLS = 500


@dataclass
class Made:
    """An action that reached the page."""

    action: Action
    effect: Effect
    element: Element | None


class Actor:
    """Its steps have their values filled in. `report` is told of each call."""

    def __init__(
        self, session: Session, report: Callable[[Act], None], before_action: Callable[[Action, Element | None], None]
    ) -> None:
        self._session = session
        self._report = report
        self._before_action = before_action
        self.fields = SetFields(session)
        self.performed = 0  # actions sent to the page
        self.last = Effect()  # of the latest of them

    def act(self, step: Step, seconds: float, may_slip: bool = False) -> Made | None:
        """Make the step's action, once its target is there and ready. Return None if there was nothing to do.

        With `may_slip`, a click whose button moves away is not made again, because the next step does that.
        """
        if step.optional and not step.timeout:
            seconds = min(seconds, SHORT_TIMEOUT)
        why = ""
        rows = RowSearch(self._session)
        for is_last_attempt in attempts(self._session, seconds):
            elements, why = self._find_targets(step, explain=is_last_attempt)
            if elements is None and step.target and rows.scroll_to(step.target, step.tool, is_last_attempt):
                elements, why = self._find_targets(step, explain=is_last_attempt)
            if elements is None:
                continue
            target = elements.get("index")
            if target and _is_set_already(step, target):
                self.say(step, f"{step.target} is {'checked' if step.then.checked else 'clear'} already")
                return None
            action = action_for(step, {argument: element.index for argument, element in elements.items()})
            self.raise_if_fields_changed(action, target, step.then.sends)
            self._before_action(action, target)
            outcome = self._session.act(action)
            effect = outcome.effect
            assert effect
            if may_slip and effect.error and effect.error.code == ErrorCode.SLIPPED:
                self.say(step, f"{step.target} moved away under the pointer")
                return None
            if effect.error and _can_retry(effect):
                why = effect.error.detail
                continue
            self._note(action, outcome, effect)
            if effect.error:
                raise StepFailed(outcome.message, effect if effect.performed else None, final=True)
            self.fields.note(step, action, effect, target)
            return Made(action, effect, target)
        if not step.optional:
            raise StepFailed(why)
        self.say(step, f"skipped {step}: it is not there")
        return None

    def scroll(self, step: steps.Scroll, seconds: float) -> None:
        """With `until`, stop at that element or at the end, and leave it to the next step to say what is missing."""
        for _ in range(MAX_SCROLLS if step.until else step.times):
            if step.until and Finder.for_selector(self._session, step.until).matches(step.until):
                return
            index = self._wait_for(step.within, seconds).index if step.within else None
            action = actions.Scroll(direction=step.scroll, index=index)
            outcome = self._session.act(action)
            effect = outcome.effect
            if not (effect and effect.scrolled and effect.scrolled.moved):
                return
            self.last = effect
            self._report(_act_of(action, outcome))

    def forget_fields(self) -> None:
        self.fields = SetFields(self._session)

    def say(self, step: Step, text: str) -> None:
        """Report a step that made no action."""
        self._report(Act(ToolCall(step.tool), Outcome(text)))

    def _note(self, action: Action, outcome: Outcome, effect: Effect) -> None:
        if effect.performed:
            self.performed += 1
            self.last = effect
        self._report(_act_of(action, outcome))

    def _find_targets(self, step: Step, explain: bool) -> tuple[dict[str, Element] | None, str]:
        """Return the step's elements by argument; or None, and with `explain` the reason."""
        elements = {}
        for argument, selector in selectors_of(step).items():
            finder = Finder.for_selector(self._session, selector, step.tool, thorough=explain)
            element = finder.find(selector, step.tool)
            if not element:
                return None, self._why_not(selector, finder, step.tool) if explain else ""
            elements[argument] = element
        return elements, ""

    def _wait_for(self, selector: Selector, seconds: float) -> Element:
        for _ in attempts(self._session, seconds):
            finder = Finder.for_selector(self._session, selector)
            element = finder.find(selector)
            if element:
                return element
        raise StepFailed(self._why_not(selector, finder))

    def _why_not(self, selector: Selector, finder: Finder, tool: str = "") -> str:
        dialogs = self.last.messages_from(MessageSource.DIALOG)
        if dialogs and not finder.snapshot.places:
            return f"the page waits: {describe_dialog(dialogs[-1])}"
        why = finder.why_not(selector, tool)
        errors = [message.text for message in self.last.messages if message.is_error]
        return f'{why}. The page says "{errors[0][:200]}"' if errors else why

    def raise_if_fields_changed(self, action: Action, target: Element | None, to_send: list[str] | None = None) -> None:
        """If the action may send the form, read back the fields that earlier steps have set."""
        changed = self.fields.completed_otherwise(to_send or [])
        if not changed:
            changed = self.fields.changed(action, target, guard=True)
        if changed:
            advice = "If the site is meant to change it, give that step `read_back: false`"
            raise StepFailed(f"{_describe_change(changed[0])}, so the form was not sent. {advice}", final=True)


def _is_set_already(step: Step, target: Element) -> bool:
    return target.role != "radio" and "mixed" not in target.states and step.then.checked == is_on(target)


def _can_retry(effect: Effect) -> bool:
    if not effect.error or effect.error.code not in RETRYABLE_ERRORS:
        return False
    if effect.error.code == ErrorCode.NO_OPTION:  # a native select may still be waiting for its options
        return bool(effect.target and effect.target.tag == "select")
    return not effect.performed or not (effect.navigated or effect.tool == actions.Drag.tool)


def _act_of(action: Action, outcome: Outcome) -> Act:
    return Act(ToolCall(action.tool, action.model_dump(exclude_defaults=True)), outcome)


def _describe_change(change: ChangedField) -> str:
    field = change.field
    name = f'"{field.element.label}"' if field.element.label else "a field"
    if field.is_hidden:
        return f"the site has changed what was typed into {name}"
    if field.is_toggle:
        return f"the site has turned {name} {'on' if change.held == 'true' else 'off'}"
    return f'the site has changed {name} from "{field.wanted[:100]}" to "{change.held[:100]}"'
