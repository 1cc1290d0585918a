"""Set fields of every kind, and read them back."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from playwright.sync_api import ElementHandle, Error, Locator

from browseruse.core.values import same_value
from browseruse.flows.export.helpers.activity import wait_for_timers
from browseruse.flows.export.helpers.choosing import choose_in_select
from browseruse.flows.export.helpers.pointer import click_control
from browseruse.flows.export.helpers.scripts import read_script
from browseruse.flows.export.helpers.waiting import polling

FIELD_JS = read_script("field.js")
MAX_KEY_PRESSES = 300


class Field:
    """A field that the test sets, and the value that it should hold from then on."""

    def __init__(self, element: ElementHandle, wanted: str) -> None:
        self.element = element
        self.wanted = wanted
        self._script = element.evaluate_handle(FIELD_JS)
        self.facts = self._script.evaluate("(field) => field.describe()")

    def ask(self, question: str, argument: object = None) -> Any:
        """Call a function of FIELD_JS. Return None if the field has left the page."""
        with suppress(Error):
            return self._script.evaluate("(field, [name, argument]) => field[name](argument)", [question, argument])
        return None

    def fault(self) -> str:
        """Say how the value that the field holds differs from the one that was set. Return "" if it does not."""
        held = self.ask("value")
        if held is None or same_value(self.wanted, held):
            return ""
        if self.facts["isMasked"]:
            return "a password field does not hold what was typed"
        return f"a field that was set to {self.wanted!r} holds {held!r}"


def enter_text(target: Locator, text: str, key_by_key: bool = False) -> Field | None:
    """Put text into a field of any kind. Return the field, unless its value cannot be read back."""
    page = target.page
    field = Field(target.element_handle(), text)
    if field.facts["wantsClick"] or field.facts["kind"] in ("editor", "segment", "other"):
        field = _open_field(target, field)
    match field.facts["kind"]:
        case "select":
            field.wanted = choose_in_select(target, [text])[0]
        case "picker":
            field.element.fill(text, force=not field.element.is_visible())
        case "slider":
            _slide(field)
        case "editor":
            page.keyboard.press("ControlOrMeta+a")
            if text:
                page.keyboard.insert_text(text)
            else:
                page.keyboard.press("Backspace")
            return None  # an editor shows the text in its own way
        case "segment" | "other":
            page.keyboard.type(text)
            return None
        case _:
            return _type_into_input(target, field, key_by_key)
    return field


def set_box(target: Locator, checked: bool) -> Field:
    """Bring a checkbox, switch or radio button into a state, with a click only if it is not in it."""
    element = target.element_handle()
    control = element.evaluate_handle("(element) => element.closest('label')?.control ?? element").as_element()
    assert control
    field = Field(control, "true" if checked else "false")
    if (field.ask("value") == "true") != checked:
        click_control(target)
    for _ in polling(target.page):
        if not field.fault():
            return field
    raise AssertionError(f"{target} is {'not' if checked else 'still'} checked")


def _open_field(target: Locator, field: Field) -> Field:
    """Click the target, and return the field that takes the keys: a cell or a face may open one of its own."""
    frame = field.element.owner_frame()
    assert frame
    focused = frame.locator(":is(input, textarea, [contenteditable], [role=textbox]):focus")
    click_control(target)
    wait_for_timers(target.page)
    if field.facts["kind"] == "other" and not focused.count():
        field.element.dblclick()
        wait_for_timers(target.page)
    if not focused.count():
        assert field.facts["kind"] != "other" or field.ask("takesKeys"), f"{target} does not take text"
        return field
    opened = Field(focused.last.element_handle(), field.wanted)
    if opened.facts["kind"] == "text" and opened.ask("isHidden"):
        opened.facts["kind"] = "editor"  # an editor that draws its own text takes keys through a hidden field
    return opened


def _type_into_input(target: Locator, field: Field, key_by_key: bool) -> Field | None:
    text = field.wanted
    if field.facts["isCodeBox"]:
        field.wanted = re.sub(r"[\s-]", "", text)
        for box, character in enumerate(field.wanted):
            field.ask("focusCodeBox", box)
            target.page.keyboard.type(character)
        field.ask("followFocus")
        return field
    _replace_text(target, field, key_by_key)
    if field.ask("value") and field.fault() and not key_by_key and len(text) <= MAX_KEY_PRESSES:
        _replace_text(target, field, key_by_key=True)  # a mask may take only single keys
    return field


def _replace_text(target: Locator, field: Field, key_by_key: bool) -> None:
    keyboard = target.page.keyboard
    text = field.wanted
    field.element.wait_for_element_state("editable")
    field.element.select_text()
    if key_by_key or not text:
        keyboard.press("Backspace")
    # The last character is a real key, for pages that search or validate on key events.
    inserted = 0 if key_by_key else len(text) - 1
    if text[:inserted]:
        keyboard.insert_text(text[:inserted])
    for character in text[inserted:]:
        if character.isprintable():
            keyboard.type(character)
        else:
            keyboard.insert_text(character)  # a line break is never pressed: Enter could send the form
    field.ask("followFocus")


def _slide(slider: Field) -> None:
    """Move a slider that is made of other elements with its arrow keys."""
    goal = float(slider.wanted)
    for _ in range(MAX_KEY_PRESSES):
        now = float(slider.element.get_attribute("aria-valuenow") or "nan")
        if now == goal:
            return
        slider.element.press("ArrowUp" if now < goal else "ArrowDown")
    raise AssertionError(f"the slider does not stop at {slider.wanted}")
