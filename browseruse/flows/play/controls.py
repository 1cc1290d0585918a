"""Turning a step that names a state, such as `set_checked`, into the clicks that it takes on this page."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from browseruse.actions.session import Session
from browseruse.core.text import same_label
from browseruse.flows import steps
from browseruse.flows.early_sending import presses_enter_within_form
from browseruse.flows.filters import UnsuitableValue, require_yes_or_no, split_items
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.texts import shows
from browseruse.flows.parts import Expectation, Selector
from browseruse.flows.play.actor import Actor
from browseruse.flows.play.dates import DatePicker
from browseruse.flows.play.expectations import is_on
from browseruse.flows.play.failure import StepFailed
from browseruse.flows.play.polling import attempts
from browseruse.flows.play.scope import Scope
from browseruse.flows.steps import Step
from browseruse.flows.value_checks import paths_of
from browseruse.flows.variables import PLACEHOLDER, filled, names_in
from browseruse.snapshots.lines import Element

CHOICE_ROLES = ("option", "radio", "checkbox", "switch", "menuitemradio", "menuitemcheckbox")
MAX_LISTED = 15


@dataclass
class ControlPlayer:
    """Decides what each step has to do, given its values and the state of the page."""

    session: Session
    actor: Actor
    scope: Scope
    timeout: float
    _has_typed_nothing: bool = False  # the step before had an empty value to type

    def simple_steps(self, written: Step, step: Step, following: list[Step]) -> Iterator[Step]:
        """Yield the steps, each of one action, that carry out `step`, which is `written` with its values filled in.

        The caller plays each before asking for the next. Raises StepFailed.
        """
        is_skipped = self._leaves_as_it_is(written, following)
        self._has_typed_nothing = isinstance(written, steps.TypeText) and self._types_nothing(written)
        if is_skipped:
            self.actor.say(written, f"skipped {written}: the value is empty")
            return
        unnamed = self._empty_name_in_target(written)
        if unnamed and not written.optional:
            raise StepFailed(f"{unnamed} is empty, so it names nothing on the page", final=True)
        if unnamed:
            self.actor.say(written, f"skipped {written}: {unnamed} is empty")
            return
        step = step.model_copy(update={"then": _without_empty_texts(step.then)})
        try:
            match step:
                case steps.SetChecked():
                    yield from self._set_checked(step, step.set_checked, require_yes_or_no(step.checked))
                case steps.Choose():
                    yield from self._choose(step)
                case steps.PickDate():
                    yield from DatePicker(self.session, self.actor, step, step.timeout or self.timeout).clicks()
                case steps.SelectOption() if step.several:
                    yield step.model_copy(update={"options": _items_of(step.options)})
                case steps.SelectOption() if any(option.strip() for option in step.options):
                    yield step.model_copy(update={"options": [each for each in step.options if each.strip()]})
                case steps.TypeText() if step.several:
                    yield from self._type_each(step)
                case steps.UploadFile() if step.several:
                    yield from self._upload_each(step)
                case _:
                    yield step
        except UnsuitableValue as unsuitable:
            raise StepFailed(str(unsuitable), final=True) from None

    def _is_empty(self, template: str) -> bool:
        """Whether the text is nothing but placeholders whose values are empty."""
        names = names_in(template)
        values = self.scope.values
        has_own_words = bool(PLACEHOLDER.sub("", template).strip())
        return bool(names) and not has_own_words and not any(values.get(name, name).strip() for name in names)

    def _leaves_as_it_is(self, step: Step, following: list[Step]) -> bool:
        match step:
            case steps.SetChecked():
                return self._is_empty(step.checked)
            case steps.PickDate():
                return self._is_empty(step.pick_date)
            case steps.SelectOption() | steps.Choose():
                return bool(step.options) and all(self._is_empty(option) for option in step.options)
            case steps.UploadFile():
                return not paths_of(step, self.scope.values)
            case steps.PressKey():
                return self._has_typed_nothing and presses_enter_within_form(step, following)
            case steps.TypeText() if step.submit:
                return presses_enter_within_form(step, following) and self._types_nothing(step)
            case steps.TypeText():
                is_text_field = step.type_text.role != "slider" and not self._picks_nothing(following)
                return self._is_empty(step.text) and (step.if_empty == "keep" or not is_text_field)
            case steps.Click():
                return self._picks_nothing([step]) or self._opens_list_in_vain(step, following)
        return False

    def _types_nothing(self, step: steps.TypeText) -> bool:
        """Whether the value is empty, and so is the field. Enter after clearing a field is meant, as in a filter."""
        if not self._is_empty(step.text):
            return False
        target = filled(step.type_text, self.scope.values)
        field = Finder.for_selector(self.session, target, step.tool).find(target, step.tool)
        return not (field and field.value)

    def _picks_nothing(self, coming: list[Step]) -> bool:
        """Whether the first of these steps clicks the option or the box that an empty value names."""
        if not coming or not isinstance(coming[0], steps.Click):
            return False
        target = coming[0].click
        return target.role in CHOICE_ROLES and self._is_empty(target.label_words)

    def _opens_list_in_vain(self, step: steps.Click, following: list[Step]) -> bool:
        """Whether the click only opens a dropdown in which the next steps search for nothing, or pick nothing."""
        if following and isinstance(following[0], steps.TypeText) and self._is_empty(following[0].text):
            following = following[1:]
        if not self._picks_nothing(following) or step.then.sends is not None or step.then.url:
            return False
        picked = following[0].target
        is_in_a_list = picked is not None and picked.role in ("option", "menuitemradio", "menuitemcheckbox")
        return is_in_a_list and step.click.role in (None, "combobox", "button", "textbox")

    def _empty_name_in_target(self, step: Step) -> str:
        """Return the variable, if any, whose empty value would make the target fit the wrong elements, or all."""
        texts = step.target.texts() if step.target else ()
        return next((names_in(text)[0] for text in texts if self._is_empty(text)), "")

    def _set_checked(self, step: Step, box: Selector, wanted: bool) -> Iterator[Step]:
        common = {key: getattr(step, key) for key in Step.model_fields}
        common["then"] = step.then.model_copy(update={"checked": wanted})
        performed = self.actor.performed
        yield steps.Click(click=box, **common)
        if self.actor.performed > performed and self.actor.last.navigated:
            return
        element = Finder.for_selector(self.session, box).find(box)  # the page may have drawn it anew
        if element is None:
            return
        if is_on(element) != wanted:
            raise StepFailed("it is not checked" if wanted else "it is still checked", final=True)
        self.actor.fields.keep_state(step, element, wanted)

    def _choose(self, step: steps.Choose) -> Iterator[Step]:
        wanted = _items_of(step.options)
        boxes = self._wait_for_boxes(step)
        for option in wanted if boxes else []:
            count = sum(same_label(option, box.label) for box in boxes)
            if count != 1:
                labels = ", ".join(f'"{box.label}"' for box in boxes[:MAX_LISTED])
                raise StepFailed(f'{count or "no"} boxes are called "{option}". The group has {labels}', final=True)
        states = {box.label: any(same_label(option, box.label) for option in wanted) for box in boxes}
        each_box = step.model_copy(update={"then": Expectation()})
        for box in sorted(boxes, key=lambda box: states[box.label]):  # clear first, since a group may have a limit
            if is_on(box) == states[box.label] and "mixed" not in box.states:
                self.actor.fields.keep_state(step, box, states[box.label])
            else:
                selector = step.choose.model_copy(update={"label": box.label})
                yield from self._set_checked(each_box, selector, states[box.label])
        self.actor.say(step, f"chose {', '.join(wanted)}")
        if step.then:
            yield steps.Expect(expect=step.then, timeout=step.timeout)

    def _wait_for_boxes(self, step: steps.Choose) -> list[Element]:
        for _ in attempts(self.session, step.timeout or self.timeout):
            finder = Finder.for_selector(self.session, step.choose)
            boxes = finder.matches(step.choose)
            if boxes or step.optional:
                return boxes
        raise StepFailed(finder.why_not(step.choose))

    def _upload_each(self, step: steps.UploadFile) -> Iterator[Step]:
        paths = split_items(step.path)
        for path in paths:
            then = step.then if path == paths[-1] else Expectation()
            yield step.model_copy(update={"path": path, "several": False, "then": then})
        page = self.session.peek(whole=True)
        shown = " ".join(line.words for line in page.lines)
        lost = [Path(path).name for path in paths if Path(path).name not in shown]
        if lost and Path(paths[-1]).name not in lost:  # a field for one file keeps only the last
            raise StepFailed(f"the page shows {Path(paths[-1]).name}, but not {lost[0]}", final=True)

    def _type_each(self, step: steps.TypeText) -> Iterator[Step]:
        items = split_items(step.text)
        for item in items:
            then = step.then if item == items[-1] else Expectation()
            yield step.model_copy(update={"text": item, "several": False, "then": then})
            last = self.actor.last
            has_added_something = last.writes or last.navigated or last.changes.new_lines or last.changes.new_elements
            if not has_added_something and not shows([line.words for line in self.session.peek().lines], item):
                raise StepFailed(f'the page has not taken "{item[:100]}"', final=True)


def _items_of(options: list[str]) -> list[str]:
    return [item for option in options for item in split_items(option)]


def _without_empty_texts(then: Expectation) -> Expectation:
    """An empty value is not echoed by the page."""
    return then.model_copy(update={"text": [text for text in then.text if text.strip()]})
