"""The fields that a flow has set and not yet sent. Sites change values after typing, so they are read back."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date

from browseruse.actions.answers import is_press
from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.text import completes, contains_words, normalize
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
    choice: str = ""  # for a dropdown that is no <select>, the option that it shows amid whatever else
    has_pick: bool = False  # a suggestion has changed the typed text

    def agrees_with(self, held: str) -> bool:
        if self.day:
            return shows_date(held, self.day)
        if self.choice:
            return contains_words(held, self.choice)
        return held == self.accepted or (not self.is_hidden and same_value(self.wanted, held))


@dataclass
class ChangedField:
    field: SetField
    held: str


class SetFields:
    """`sent_later` has the values that a later step is known to send. It is None if no such step is known."""

    def __init__(self, session: Session, sent_later: list[str] | None = None) -> None:
        self.sent_later = sent_later
        self._session = session
        self._dropdown: Element | None = None  # that the last clicks have opened and chosen in
        self._fields: list[SetField] = []
        self._last_typed: SetField | None = None

    def note(self, step: Step, action: Action, effect: Effect, element: Element | None) -> None:
        """Take in an action that has been made on `element`."""
        dropdown = self._dropdown
        self._dropdown = None
        if effect.navigated or effect.tab:
            is_postback = isinstance(action, actions.SelectOption) and effect.writes and not effect.tab
            self._fields = self._found_on_new_page() if is_postback and self.sent_later is not None else []
            self._last_typed = None
        elif is_press(action) and effect.writes:
            self._keep_unsent(effect)
            self._last_typed = None
        elif element and _sets_a_value(action, element):
            self._add(step, action, effect, element)
        else:
            self._follow_pick(action, effect)
            if isinstance(action, actions.Click) and element:
                self._follow_dropdown(step, element, dropdown)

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
        """Return the fields whose text must stay as it was typed, but which a suggestion has made into another.

        "10115" may become "10115 Berlin". "Ann" must not become "Anna", nor "York" "New York".
        """
        changed = []
        for field in self._fields:
            held = field.accepted
            must_stay_whole = field.wanted in to_send or (isinstance(field.step, TypeText) and field.step.whole)
            if not must_stay_whole or not held or field.day or same_value(field.wanted, held):
                continue
            if not field.has_pick and normalize(field.wanted) not in normalize(held):
                continue  # it was respelled, or spread over several boxes, and typing has checked that
            if not completes(field.wanted, held):
                changed.append(ChangedField(field, held))
        return changed

    def step_kept_whole(self) -> TypeText | None:
        """Return the step that typed last, if its field holds that text or a suggestion that only adds to it."""
        field = self._last_typed
        if not field or field.is_hidden or not isinstance(field.step, TypeText):
            return None
        is_whole = same_value(field.wanted, field.accepted) or completes(field.wanted, field.accepted)
        return field.step if is_whole else None

    def keep_state(self, step: Step, box: Element, is_on: bool) -> None:
        """Read this box back before the form is sent, even if it needed no click."""
        state = "true" if is_on else "false"
        self._keep(SetField(step, box, wanted=state, accepted=state, is_toggle=True))

    def keep_date(self, step: Step, element: Element, day: date) -> None:
        """Read this field back before the form is sent. It must show the day, in whatever spelling."""
        held = self._read(element) or ""
        if (not held or element.role == "combobox") and element.tag != "input":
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
        elif isinstance(action, actions.SelectOption) and element.tag != "select":
            field.choice = effect.value or ""
        self._fields.append(field)

    def _follow_dropdown(self, step: Step, clicked: Element, dropdown: Element | None) -> None:
        """A click on a dropdown and one on its option set a field too."""
        if clicked.role == "combobox":
            self._dropdown = clicked
        elif clicked.role == "option" and dropdown and self.sent_later is not None:
            self._dropdown = dropdown
            held = self._read(dropdown) or ""
            self._fields = [each for each in self._fields if each.element.index != dropdown.index]
            if contains_words(held, clicked.label):
                self._keep(SetField(step, dropdown, wanted=held, accepted=held, choice=clicked.label))

    def _found_on_new_page(self) -> list[SetField]:
        """Return the fields that a new page has again, as when a choice makes the server draw the form anew."""
        elements = self._session.peek().elements.values()
        found = []
        for field in self._fields:
            name = _name_in_form(field.element)
            alike = [each for each in elements if each.attributes.get("name") and _name_in_form(each) == name]
            if len(alike) == 1 and not field.is_hidden:
                found.append(replace(field, element=alike[0]))
        return found

    def _keep_unsent(self, effect: Effect) -> None:
        """Forget the fields that a write has sent for good. A look-up in the middle of a form leaves some to send."""
        unsent = [each for each in self._fields if self._is_left_out(each, effect)]
        if self.sent_later is None:
            self._fields = unsent
            return
        kept = []
        for field in self._fields:
            is_typed = isinstance(field.step, TypeText)
            is_sent_again = is_typed and field.wanted in self.sent_later and bool(self._read(field.element))
            if field in unsent or is_sent_again or (unsent and not is_typed):
                kept.append(field)
        self._fields = kept

    def _is_left_out(self, field: SetField, effect: Effect) -> bool:
        """Whether a write left this typed text out, and its field still holds a text."""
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


def _name_in_form(element: Element) -> tuple[object, ...]:
    return element.role, element.label, element.frame, element.attributes.get("name")


def _name_of(element: Element) -> tuple[object, ...]:
    return *_name_in_form(element), tuple(element.mark)
