"""The fields that a flow has set and not yet sent. Sites change values after typing, so they are read back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from browseruse.actions.answers import is_press
from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.text import contains_part, contains_words, normalize
from browseruse.core.values import same_value
from browseruse.flows.locate.calendar import Calendar, shows_date
from browseruse.flows.locate.login_page import is_password_field
from browseruse.flows.parts import FIELDS
from browseruse.flows.steps import Step, TypeText
from browseruse.snapshots.lines import Element

READ_FIELDS = "(api, ids, guard) => api.readFields(ids, guard)"
TOGGLE_ROLES = ("checkbox", "radio", "switch")
PICK_ROLES = ("option", "gridcell", "treeitem", "tab")


@dataclass
class SetField:
    step: Step  # that set it
    element: Element
    wanted: str  # for a toggle, "true" or "false"
    accepted: str  # what it held when it was last found to be right
    is_hidden: bool = False  # its value must not be shown
    is_toggle: bool = False
    day: date | None = None  # that was picked for it in a calendar
    has_pick: bool = False  # a suggestion has changed the typed text

    def agrees_with(self, held: str) -> bool:
        if self.day:
            return shows_date(held, self.day)
        return held == self.accepted or (not self.is_hidden and same_value(self.wanted, held))


@dataclass
class ChangedField:
    field: SetField
    held: str


class SetFields:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._fields: list[SetField] = []
        self._last_typed: SetField | None = None

    def note(self, step: Step, action: Action, effect: Effect, element: Element | None) -> None:
        """Take in an action that has been made on `element`."""
        if effect.navigated or effect.tab:
            self._fields = []
            self._last_typed = None
        elif is_press(action) and effect.writes:
            self._fields = [each for each in self._fields if self._is_still_to_be_sent(each, effect)]
            self._last_typed = None
        elif element and _sets_a_value(action, element):
            self._add(step, action, effect, element)
        else:
            self._follow_pick(action, effect)

    def changed(self, action: Action, target: Element | None, *, guard: bool = False) -> list[ChangedField]:
        """If the action may send the form, return the fields that no longer hold what was set.

        With `guard`, a press is held back if a field changes when it loses the focus.
        """
        if not may_send(action, target):
            return []
        fields = [each for each in self._fields if not (target and each.element.index == target.index)]
        if any(each.day and not each.accepted for each in fields) and Calendar.read(self._session).days:
            fields = [each for each in fields if each.accepted or not each.day]  # this press may be the calendar's OK
        self._find_redrawn(fields)
        guard = guard and (target is None or target.role in ("button", *FIELDS))
        values = self._session.evaluate_on([each.element for each in fields], READ_FIELDS, guard)
        changed = []
        for field, held in zip(fields, values, strict=True):
            if held is not None and not field.agrees_with(held):
                changed.append(ChangedField(field, held))
        if changed and guard:
            self._session.evaluate_on([each.element for each in fields], READ_FIELDS, False)  # takes the guard off
        return changed

    def completed_otherwise(self, to_send: list[str]) -> list[ChangedField]:
        """Return the fields whose text must be sent as it was typed, but which a suggestion has made into another.

        "10115" may become "10115 Berlin". "Ann" must not become "Anna", nor "York" "New York".
        """
        changed = []
        for field in self._fields:
            held = field.accepted
            if field.wanted not in to_send or not held or field.day or same_value(field.wanted, held):
                continue
            if not field.has_pick and normalize(field.wanted) not in normalize(held):
                continue  # it was respelled, or spread over several boxes, and typing has checked that
            begins_with_it = normalize(held).startswith(normalize(field.wanted) + " ")
            if not (begins_with_it or contains_part(held, field.wanted)):
                changed.append(ChangedField(field, held))
        return changed

    def keep_state(self, step: Step, box: Element, is_on: bool) -> None:
        """Read this box back before the form is sent, even if it needed no click."""
        state = "true" if is_on else "false"
        self._keep(SetField(step, box, wanted=state, accepted=state, is_toggle=True))

    def keep_date(self, step: Step, element: Element, day: date) -> None:
        """Read this field back before the form is sent. It must show the day, in whatever spelling."""
        held = self._read(element) or ""
        if not held and element.tag != "input":
            return  # a button shows its date as text, which cannot be read back
        accepted = held if shows_date(held, day) else ""
        self._keep(SetField(step, element, wanted=day.isoformat(), accepted=accepted, day=day))

    def _keep(self, field: SetField) -> None:
        self._fields = [each for each in self._fields if each.element.index != field.element.index]
        if field.step.read_back:
            self._fields.append(field)

    def forget(self, field: SetField) -> None:
        self._fields = [each for each in self._fields if each is not field]

    def _add(self, step: Step, action: Action, effect: Effect, element: Element) -> None:
        self._fields = [each for each in self._fields if not _is_replaced_by(each.element, element)]
        self._last_typed = None
        held = self._read(element)
        if held is None or not step.read_back:
            return
        field = SetField(step, element, wanted=held, accepted=held, is_toggle=element.role in TOGGLE_ROLES)
        if isinstance(action, actions.TypeText):
            if action.text and not held:
                return  # the field has made a tag of the text
            field.wanted = action.text
            field.is_hidden = is_password_field(element) or bool(self._session.secrets.named_in(action.text))
            self._last_typed = field
        elif isinstance(action, actions.SelectOption) and not contains_words(held, effect.value or ""):
            return  # this dropdown shows its choice elsewhere
        self._fields.append(field)

    def _is_still_to_be_sent(self, field: SetField, effect: Effect) -> bool:
        """Whether a write left this typed text out and its form standing, as a look-up in the middle of a form does."""
        if not isinstance(field.step, TypeText) or field.is_hidden or not field.wanted:
            return False
        payloads = [write.payload for write in effect.writes if write.payload]
        if any(not payload.is_readable or payload.mentions(field.wanted) for payload in payloads):
            return False
        return bool(self._read(field.element))

    def _follow_pick(self, action: Action, effect: Effect) -> None:
        """Picking a suggestion completes the text that was just typed, and adding a tag takes it away."""
        field = self._last_typed
        if not field or not isinstance(action, actions.Click | actions.PressKey):
            return
        held = self._read(field.element)
        if held is None or field.agrees_with(held):
            return
        if isinstance(action, actions.PressKey):
            is_meant = "tab" not in action.key.lower()
        else:
            label = effect.target.label if effect.target else ""
            is_meant = not held or contains_words(label, held) or contains_words(held, label)
        if is_meant:
            field.accepted = held
            field.has_pick = True

    def _find_redrawn(self, fields: list[SetField]) -> None:
        """A framework may have replaced a field by a new element of the same name."""
        if not fields:
            return
        page = self._session.peek()
        for field in fields:
            old = field.element
            if old.index in page.elements:
                continue
            alike = [each for each in page.elements.values() if _name_of(each) == _name_of(old)]
            is_taken = any(each.element.index == other.index for each in self._fields for other in alike)
            if len(alike) == 1 and old.label and not is_taken and self._read(old) is None:
                field.element = alike[0]

    def _read(self, element: Element) -> str | None:
        (held,) = self._session.evaluate_on([element], READ_FIELDS, False)
        return None if held is None else str(held)


def _sets_a_value(action: Action, element: Element) -> bool:
    if isinstance(action, actions.Click):
        return element.role in TOGGLE_ROLES
    return action.sets_value


def may_send(action: Action, target: Element | None) -> bool:
    """Return whether the action could send a form."""
    if isinstance(action, actions.AnswerDialog) or not is_press(action):
        return False
    if isinstance(action, actions.Click) and target:
        return target.role not in (*FIELDS, *TOGGLE_ROLES, *PICK_ROLES)
    return True


def _is_replaced_by(old: Element, new: Element) -> bool:
    """Whether setting `new` undoes `old`: it is the same field, or another radio button that may be of its group."""
    if old.role == new.role == "radio":
        return old.attributes.get("name") == new.attributes.get("name")
    return old.index == new.index


def _name_of(element: Element) -> tuple[object, ...]:
    return element.role, element.label, element.frame, element.attributes.get("name"), tuple(element.mark)
