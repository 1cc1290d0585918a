"""Recording the state that a variable gave a control, in place of the clicks that happened to give it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.text import normalize
from browseruse.core.values import parse_date, same_value
from browseruse.flows import steps
from browseruse.flows.filters import UnsuitableValue, parse_yes_or_no, require_day_number, split_items
from browseruse.flows.locate.calendar import Calendar, looks_like_date
from browseruse.flows.locate.controls import ControlFacts, facts_of
from browseruse.flows.locate.finder import Finder
from browseruse.flows.parts import Expectation, Selector
from browseruse.flows.record.naming import HOLDS_NAME, SAME_NAME, FieldClues, name_score
from browseruse.flows.record.targets import TargetDescriber
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Step
from browseruse.flows.wording import stable_part
from browseruse.guards.redact import placeholder
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")


@dataclass
class _Touch:
    """An action of the run, with what was known of its element before it was made."""

    element: Element | None = None
    facts: ControlFacts = field(default_factory=ControlFacts)
    clues: FieldClues = field(default_factory=FieldClues)
    calendar: Calendar | None = None
    box: Selector | None = None  # finds a toggle in either state
    items: list[str] = field(default_factory=list)  # what it chose or uploaded
    step: Step | None = None

    @property
    def is_in_calendar(self) -> bool:
        return bool(self.element and self.calendar and self.element.index in self.calendar.parts)


class ControlRecorder:
    """Call `before` and `after` around each action. It takes out of `recorded` the steps that a new one replaces."""

    def __init__(
        self, session: Session, templater: Templater, describer: TargetDescriber, recorded: list[Step | None]
    ) -> None:
        self._session = session
        self._templater = templater
        self._describer = describer
        self._recorded = recorded
        self._touch = _Touch()
        self._earlier: list[_Touch] = []  # on this page, since the last submission

    def before(self, action: Action, element: Element | None, page: Snapshot) -> None:
        """Look at the element that is about to be acted on, and tell the templater what it is called."""
        if isinstance(action, actions.PressKey) and page.focus is not None:
            focused = page.elements.get(page.focus)
            element = focused if focused and focused.role == "slider" else None
        touch = _Touch(element)
        self._touch = touch
        self._templater.begin(FieldClues())
        if element and self._templater.values:
            (touch.facts,) = facts_of(self._session, [element])
            touch.clues = clues_of(self._session, element, touch.facts, page)
            opener = self._opener()
            if element.role in OPTION_ROLES and opener:
                touch.clues.names += opener.clues.texts
            may_pick = isinstance(action, actions.Click | actions.SelectOption | actions.TypeText)
            if may_pick and (self._has_a_date() or self._day_numbers_in(element.label)):
                touch.calendar = Calendar.read(self._session, page)
            if element.role == "slider" or (touch.facts.is_toggle and self._answers()):
                touch.box = self._describer.selector_for(element.index, page, _tool_for(element))
        self._templater.begin(touch.clues)

    def after(self, step: Step, action: Action, effect: Effect) -> Step:
        """Return the step to keep for the action: `step`, or one that names the state that a variable wants."""
        touch = self._touch
        self._touch = _Touch()
        if touch.element and self._templater.values:
            step = self._state_step(touch, step, action, effect) or step
        touch.step = step
        self._earlier.append(touch)
        if effect.navigated or (effect.submitted and effect.writes and not touch.items):
            self._earlier = []
        return step

    def _state_step(self, touch: _Touch, step: Step, action: Action, effect: Effect) -> Step | None:
        assert touch.element
        if touch.element.role == "slider" and not isinstance(step, steps.TypeText):
            return self._slider(touch)
        if isinstance(step, steps.SelectOption) and isinstance(action, actions.SelectOption):
            touch.items = action.options
            return self._several_options(touch, step)
        if isinstance(step, steps.UploadFile) and isinstance(action, actions.UploadFile):
            touch.items = [Path(action.path).name]
            return self._several_files(touch, step)
        if isinstance(step, steps.TypeText) and isinstance(action, actions.TypeText) and step.submit:
            touch.items = [] if effect.writes or effect.navigated else [action.text]
            return self._several_tags(touch, step)
        if not isinstance(step, steps.Click):
            return None
        if touch.element.role in OPTION_ROLES:
            touch.items = [touch.element.label]
            return self._clicked_options(touch)
        picked = self._picked_date(touch, step) or self._picked_day_number(touch, step)
        return picked or self._boxes_of_a_group(touch, step) or self._box(touch, step)

    def _answers(self) -> dict[str, bool]:
        """Return the variables whose values are yes or no."""
        answers = {name: parse_yes_or_no(value) for name, value in self._templater.values.items()}
        return {name: answer for name, answer in answers.items() if answer is not None}

    def _best(self, names: list[str]) -> str:
        """Return the one of these variables that the field is most called like."""
        return max(names, key=self._templater.score)

    def _box(self, touch: _Touch, step: steps.Click) -> Step | None:
        if not touch.box or step.then.checked is None:
            return None
        fitting = [name for name, answer in self._answers().items() if answer == step.then.checked]
        named = [name for name in fitting if self._is_box_of(name)]
        if not named:
            return None
        self._drop([each for each in self._earlier if _is_same_element(each, touch)])
        then = step.then.model_copy(update={"checked": None})
        return steps.SetChecked(set_checked=touch.box, checked=placeholder(self._best(named)), then=then)

    def _is_box_of(self, name: str) -> bool:
        """Whether the box is called like the variable, and no other is more so: "Active" before "Active directory"."""
        templater = self._templater
        score = templater.score(name)
        if score >= SAME_NAME:
            return True
        if score < HOLDS_NAME or name in templater.used:  # a 1 that was typed is a number
            return False
        others = [each for each in self._session.peek().elements.values() if each.role in ("checkbox", "switch")]
        return all(name_score(name, FieldClues(each.label), templater.task) <= score for each in others)

    def _boxes_of_a_group(self, touch: _Touch, step: steps.Click) -> Step | None:
        """Once the ticked boxes of a group are just those that a variable lists, the variable decides them all."""
        assert touch.element
        if touch.element.role != "checkbox" or not touch.facts.group or step.then.sends is not None:
            return None
        group = self._templater.shown(self._session.secrets.redact(touch.facts.group))
        every_box = Selector(role="checkbox", group=touch.facts.group, frame=list(touch.element.frame))
        boxes = Finder(self._session, self._session.peek(whole=True)).matches(every_box)
        ticked = [box.label for box in boxes if "checked" in box.states]
        names = self._listing(ticked)
        if len(ticked) == 1:  # "Turn on {{channel}}" says nothing of the other boxes
            self._templater.field.label = ""
            names = [name for name in names if self._templater.score(name) >= HOLDS_NAME]
            self._templater.field.label = touch.element.label
        if not names or len(boxes) < 2:
            return None
        indices = [box.index for box in boxes]
        self._drop([each for each in self._earlier if each.element and each.element.index in indices])
        every_box.group = group
        return steps.Choose(choose=every_box, options=[placeholder(self._best(names))])

    def _several_options(self, touch: _Touch, step: steps.SelectOption) -> Step | None:
        assert touch.element
        earlier = [each for each in self._earlier if _is_same_element(each, touch)]
        is_native = touch.element.tag == "select"  # there, each choice takes the place of the last
        chosen = touch.items if is_native else [item for each in [*earlier, touch] for item in each.items]
        names = self._listing(chosen)
        if not names or (len(chosen) == 1 and not (is_native and touch.facts.is_multiple)):
            return None
        self._drop(earlier)
        first = earlier[0].step if earlier else None
        target = first.select_option if isinstance(first, steps.SelectOption) else step.select_option
        update = {"select_option": target, "options": [placeholder(self._best(names))], "several": True}
        return step.model_copy(update=update)

    def _clicked_options(self, touch: _Touch) -> Step | None:
        """Several clicks in the list of one dropdown become one choice."""
        opener = self._opener()
        if not opener:
            return None
        run: list[_Touch] = []
        for each in reversed(self._earlier):
            is_option = bool(each.element and each.element.role in OPTION_ROLES)
            if not is_option and not _is_same_element(each, opener):
                break
            run.insert(0, each)
        while not _is_same_element(run[0], opener):
            run.pop(0)  # an option of the dropdown before
        chosen = [item for each in [*run, touch] for item in each.items]
        names = self._listing(chosen)
        target = run[0].step.target if run[0].step else None
        if not names or len(chosen) < 2 or not target:
            return None
        self._drop(run)
        return steps.SelectOption(select_option=target, options=[placeholder(self._best(names))], several=True)

    def _several_tags(self, touch: _Touch, step: steps.TypeText) -> Step | None:
        """Texts that were each typed into one field and ended with Enter become one step."""
        earlier = [each for each in self._earlier if _is_same_element(each, touch) and each.items]
        names = self._listing([item for each in [*earlier, touch] for item in each.items])
        if not (names and earlier and touch.items):
            return None
        self._drop(earlier)
        target = earlier[0].step.target if earlier[0].step else None
        text = placeholder(self._best(names))
        return steps.TypeText(type_text=target or step.type_text, text=text, submit=True, several=True)

    def _several_files(self, touch: _Touch, step: steps.UploadFile) -> Step | None:
        earlier = [each for each in self._earlier if each.step and each.step.target == step.target and each.items]
        uploaded = {item for each in [*earlier, touch] for item in each.items}
        values = self._templater.values
        names = [name for name in values if {Path(item).name for item in split_items(values[name])} == uploaded]
        if not names or len(uploaded) < 2:
            return None
        self._drop(earlier)
        path = placeholder(self._best(names))
        return step.model_copy(update={"path": path, "several": True, "then": Expectation(sends=step.then.sends)})

    def _listing(self, chosen: list[str]) -> list[str]:
        """Return the variables that list just these items."""
        wanted = {normalize(item) for item in chosen}
        values = self._templater.values
        return [name for name in values if wanted and set(map(normalize, split_items(values[name]))) == wanted]

    def _slider(self, touch: _Touch) -> Step | None:
        """A slider that was dragged or nudged to a variable's value is set to that value."""
        assert touch.element
        (held,) = self._session.evaluate_on([touch.element], "(api, ids) => ids.map((id) => api.sliderValue(id))")
        values = self._templater.values
        names = [name for name in values if held is not None and same_value(values[name], f"{held:g}")]
        if not names or not touch.box:
            return None
        self._drop([each for each in self._earlier if _is_same_element(each, touch)])
        return steps.TypeText(type_text=touch.box, text=placeholder(self._best(names)))

    def _picked_date(self, touch: _Touch, step: steps.Click) -> Step | None:
        """A click on a variable's day stands for the opening of the calendar and the way to its month too."""
        day = touch.calendar.date_of(touch.element.index) if touch.calendar and touch.element else None
        names = [name for name, value in self._templater.values.items() if day and parse_date(value) == day]
        if not names:
            return None
        earlier = list(self._earlier)
        replaced = []
        while earlier and earlier[-1].is_in_calendar and not isinstance(earlier[-1].step, steps.PickDate):
            replaced.append(earlier.pop())
        opener = earlier[-1] if earlier else _Touch()
        field = None
        if isinstance(opener.step, steps.Click) and _opens_calendar(opener, (replaced or [touch])[-1]):
            field = _without_its_date(opener.step.click)
            replaced.append(opener)
            self._templater.field = opener.clues
        self._drop(replaced)
        return steps.PickDate(pick_date=placeholder(self._best(names)), field=field, then=_for_any_day(step.then))

    def _picked_day_number(self, touch: _Touch, step: steps.Click) -> Step | None:
        """A day whose label spells out its date, as "Friday, March 14th" does, may be a variable's 14."""
        if not (touch.calendar and touch.element) or len(touch.calendar.months) != 1:
            return None
        day = touch.calendar.date_of(touch.element.index)
        if not day or day.replace(day=1) not in touch.calendar.months:
            return None
        names = [name for name, number in self._day_numbers_in(touch.element.label).items() if number == day.day]
        if not names:
            return None
        return steps.PickDate(
            pick_date=placeholder(self._best(names)), in_shown_month=True, then=_for_any_day(step.then)
        )

    def _has_a_date(self) -> bool:
        return any(parse_date(value) for value in self._templater.values.values())

    def _day_numbers_in(self, label: str) -> dict[str, int]:
        """Return the variables, of those that no field has taken, whose value is a day's number amid the label."""
        numbers = [] if label.isdecimal() else [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", label)]
        found = {}
        for name, value in self._templater.values.items():
            with suppress(UnsuitableValue):
                if name not in self._templater.used and require_day_number(value) in numbers:
                    found[name] = int(value)
        return found

    def _opener(self) -> _Touch | None:
        """Return the last action that was not on an option: the one that has opened the list."""
        for each in reversed(self._earlier):
            if not each.element or each.element.role not in OPTION_ROLES:
                return each if each.element else None
        return None

    def _drop(self, touches: list[_Touch]) -> None:
        dropped = {id(each.step) for each in touches}
        for position, step in enumerate(self._recorded):
            if step and id(step) in dropped:
                self._recorded[position] = None


def clues_of(session: Session, element: Element, facts: ControlFacts, page: Snapshot) -> FieldClues:
    """Return what a control is called. A radio button's own label is its value, so its group's names count."""
    clues = FieldClues(element.label, [*facts.names, facts.column], facts.placeholder, list(element.options))
    if element.role in ("radio", *OPTION_ROLES) or facts.is_cell:
        clues.label = ""
    if element.role == "radio":
        radios = [each for each in page.elements.values() if each.role == "radio"]
        for radio, radio_facts in zip(radios, facts_of(session, radios), strict=True):
            if radio_facts.group == facts.group and radio.attributes.get("name") == element.attributes.get("name"):
                clues.options.append(radio.label)
        clues.is_radio = True
    return clues


def _for_any_day(then: Expectation) -> Expectation:
    """Return what follows a click on a day, whichever day it is."""
    return Expectation(url=then.url, sends=then.sends, download=then.download)


def _without_its_date(field: Selector) -> Selector:
    """Return the selector of a calendar's button without the date that its label shows today."""
    words = stable_part(field.label or "")
    if not words or not looks_like_date(field.label or ""):
        return field
    return field.model_copy(update={"label": None, "label_has": words.partition(",")[0]})


def _tool_for(element: Element) -> str:
    return steps.TypeText.tool if element.role == "slider" else steps.SetChecked.tool


def _is_same_element(one: _Touch, other: _Touch) -> bool:
    return bool(one.element and other.element and one.element.index == other.element.index)


def _opens_calendar(click: _Touch, following: _Touch) -> bool:
    """Whether a click brought up the calendar in which the following action was made, or was on its field."""
    if not click.element or not click.calendar or not following.element or click.step is None:
        return False
    if click.step.then.sends is not None or click.step.then.url or click.element.role in ("tab", "link", "radio"):
        return False
    is_text_field = click.element.role in ("textbox", "combobox")
    is_new = following.element.index not in click.calendar.snapshot.elements
    return is_text_field or (is_new and not click.facts.is_toggle)
