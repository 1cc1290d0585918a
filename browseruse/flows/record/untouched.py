"""Recording the fields that a run left alone, because they held a variable's value already."""

from __future__ import annotations

from dataclasses import dataclass

from browseruse.actions.session import Session
from browseruse.flows import steps
from browseruse.flows.filters import parse_yes_or_no
from browseruse.flows.locate.controls import ControlFacts, facts_of
from browseruse.flows.parts import FIELDS, Expectation
from browseruse.flows.record.bindings import Binding
from browseruse.flows.record.controls import clues_of
from browseruse.flows.record.naming import HOLDS_NAME, FieldClues, name_score
from browseruse.flows.record.respelling import unit_of_filter
from browseruse.flows.record.targets import TargetDescriber
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Step
from browseruse.flows.variables import names_in
from browseruse.guards.redact import placeholder
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

MAX_CONTROLS = 300
IS_FORM_IN_REACH = "(api, ids) => ids.map(api.isFormInReach)"
SETTABLE_ROLES = (*FIELDS, "checkbox", "switch", "radio", "button")


@dataclass
class _Control:
    element: Element
    facts: ControlFacts
    clues: FieldClues


@dataclass
class _Found:
    """A step for a field that was right already."""

    template: str
    step: Step
    was_sent: bool = False


class UntouchedFields:
    """Call `look` before an action that may send a form, and `keep` after it."""

    def __init__(
        self, session: Session, templater: Templater, describer: TargetDescriber, recorded: list[Step | None]
    ) -> None:
        self._session = session
        self._templater = templater
        self._describer = describer
        self._recorded = recorded
        self.variables = list(templater.values)  # those to look for
        self._seen: list[_Found] = []
        self._kept: list[_Found] = []
        self._touched: set[int] = set()

    def touch(self, element: Element | None) -> None:
        """Begin an action on this element."""
        self._seen = []
        if element:
            self._touched.add(element.index)

    def look(self, page: Snapshot, pressed: Element | None) -> None:
        """Find the fields that are called like a variable that no step has set, and that hold its value."""
        names = [name for name in self.variables if self._is_open(name)]
        if not names:
            return
        if page.partial and not (pressed and self._session.evaluate_on([pressed], IS_FORM_IN_REACH)[0]):
            page = self._session.peek(whole=True)
        controls = self._controls_of(page)
        for name in names:
            scores = [name_score(name, each.clues, self._templater.task) for each in controls]
            best = max([HOLDS_NAME, *scores])
            called_so = [each for each, score in zip(controls, scores, strict=True) if score == best]
            found = self._found_for(name, called_so, page) if len(called_so) == 1 else []
            if self._is_in_parts(name):
                found = [each for each in self._found_for(name, controls, page) if "|" in each.template]
            templates = [each.template for each in found]
            self._seen += [each for each in found if templates.count(each.template) == 1]

    def keep(self, is_submission: bool, position: int) -> None:
        """Put the steps that `look` found at this position. A later form takes the place of one that was not sent."""
        if not (is_submission or self._templater.used):
            return
        for found in self._seen:
            self._drop([each for each in self._kept if each.template == found.template and not each.was_sent])
            found.was_sent = is_submission
            self._kept.append(found)
            self._recorded.insert(position, found.step)
            self._templater.bindings.append(Binding("", [found.template], is_named=True, step=found.step))
        self._seen = []

    def review(self, is_new_page: bool) -> None:
        """Take out the steps for variables that the run has set itself after all."""
        own = {template for each in self._own_bindings() if each.is_named for template in each.templates}
        self._drop([each for each in self._kept if each.template in own and not each.was_sent])
        if is_new_page:
            self._touched = set()

    def _own_bindings(self) -> list[Binding]:
        recorded = {id(step) for step in self._recorded} - {id(each.step) for each in self._kept}
        return [each for each in self._templater.bindings if id(each.step) in recorded]

    def _is_open(self, name: str) -> bool:
        """Whether the variable still lacks a field. A yes or no that only equals an option's label has not got one."""
        if any(each.was_sent and name in names_in(each.template) for each in self._kept):
            return False
        bindings = [each for each in self._own_bindings() if name in each.names]
        if parse_yes_or_no(self._templater.values[name]) is not None:
            bindings = [each for each in bindings if each.is_named or not each.text.isalpha()]
        return not bindings or self._is_in_parts(name)

    def _is_in_parts(self, name: str) -> bool:
        templates = [each.templates[0] for each in self._own_bindings() if name in each.names]
        return any(unit_of_filter(template.strip("{}").partition("|")[2]) for template in templates)

    def _controls_of(self, page: Snapshot) -> list[_Control]:
        elements = [each for each in page.elements.values() if each.role in SETTABLE_ROLES][:MAX_CONTROLS]
        controls = []
        for element, facts in zip(elements, facts_of(self._session, elements), strict=True):
            is_idle = element.role == "button" and not facts.is_toggle
            if not (is_idle or (element.role == "radio" and "checked" not in element.states)):
                controls.append(_Control(element, facts, clues_of(self._session, element, facts, page)))
        return controls

    def _found_for(self, name: str, controls: list[_Control], page: Snapshot) -> list[_Found]:
        templater = self._templater
        taken = {each.templates[0] for each in self._own_bindings() if each.is_named}
        found = []
        for control in controls:
            element = control.element
            if element.index in self._touched or {"disabled", "readonly"}.intersection(element.states):
                continue
            templater.begin(control.clues)
            template = self._template_of(name, control)
            step = self._step_for(control, template, page) if template and template not in taken else None
            if step and template:
                found.append(_Found(template, step))
        return found

    def _template_of(self, name: str, control: _Control) -> str | None:
        element = control.element
        value = self._templater.values[name]
        if control.facts.is_toggle:
            is_on = "checked" in element.states or "pressed" in element.states
            return placeholder(name) if parse_yes_or_no(value) == is_on or not value else None
        if not value:
            is_unset = element.tag == "select" or (element.role != "radio" and not element.value)
            return placeholder(name) if is_unset else None
        template = self._templater.whole(element.label if element.role == "radio" else element.value)
        return template if template and names_in(template) == [name] else None

    def _step_for(self, control: _Control, template: str, page: Snapshot) -> Step | None:
        element = control.element
        kind: type[Step] = steps.TypeText
        if control.facts.is_toggle:
            kind = steps.SetChecked
        elif element.role == "radio":
            kind = steps.Click
        elif element.role in ("combobox", "listbox"):
            kind = steps.SelectOption
        target = self._describer.selector_for(element.index, page, kind.tool)
        if not target:
            return None
        if kind is steps.SetChecked:
            return steps.SetChecked(set_checked=target, checked=template)
        if kind is steps.Click:
            return steps.Click(click=target, then=Expectation(checked=True)) if target.label == template else None
        if kind is steps.SelectOption:
            return steps.SelectOption(select_option=target, options=[template], several=control.facts.is_multiple)
        return steps.TypeText(type_text=target, text=template)

    def _drop(self, dropped: list[_Found]) -> None:
        ids = {id(each.step) for each in dropped}
        self._kept = [each for each in self._kept if id(each.step) not in ids]
        for position, step in enumerate(self._recorded):
            if id(step) in ids:
                self._recorded[position] = None
