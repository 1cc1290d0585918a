"""The fields that a test has set and not yet sent. Sites change values after typing, so they are read back."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from playwright.sync_api import ElementHandle, Error, Locator

from browseruse.core.payload import Payload
from browseruse.core.text import completes, contains_words
from browseruse.core.values import same_value
from browseruse.flows.export.helpers.scripts import read_script

FIELD_JS = read_script("field.js")
UNTYPED_INPUTS = ("checkbox", "radio", "password")  # whose value a request does not show


class Field:
    """An element that the test sets, and the value that it should hold from then on."""

    def __init__(self, element: ElementHandle, wanted: str, locator: Locator | None = None) -> None:
        self.element = element
        self.wanted = wanted
        self.accepted: str | None = None  # what it held when it was last found to be right
        self.stays_whole = False  # a suggestion may add to its text, but not make another of it
        self._locator = locator  # finds it again if a framework replaces the element
        self._script = element.evaluate_handle(FIELD_JS)
        self.facts = self.ask("describe")

    def ask(self, question: str, argument: object = None) -> Any:
        """Call a function of FIELD_JS. Return None if the page has gone."""
        with suppress(Error):
            return self._script.evaluate("(script, [name, argument]) => script[name](argument)", [question, argument])
        return None

    def read(self) -> str | None:
        """Return what the field holds, or None if it has left the page."""
        held: str | None = self.ask("value")
        if held is None and self._locator and self._locator.count() == 1:
            return Field(self._locator.element_handle(), self.wanted).read()
        return held

    def change(self) -> str:
        """Say how the value that the field holds differs from the one that was set. Return "" if it does not."""
        held = self.read()
        if held is None or held == self.accepted or same_value(self.wanted, held):
            return ""
        if not held and self.accepted and self.ask("textBeside") == self.accepted:
            return ""
        if self.facts["isPassword"]:
            return "a password field does not hold what was typed"
        return f"a field that was set to {self.wanted!r} holds {held!r}"


class Form:
    """The fields that are still to be sent."""

    def __init__(self) -> None:
        self._fields: list[Field] = []

    def add(self, new: Field) -> None:
        """Read this field back before the form is sent."""
        self.remove(new)
        new.accepted = new.read()
        self._fields.append(new)

    def remove(self, new: Field) -> None:
        """Forget what was set in this field before, or in another radio button of its group."""
        self._fields = [each for each in self._fields if not each.ask("isUndoneBy", new.element)]

    def clear(self) -> None:
        """Forget all the fields."""
        self._fields = []

    def forget_sent(self, payloads: list[Payload]) -> None:
        """Keep only the typed texts that a write has left out, as a look-up in the middle of a form does."""
        unsent = []
        for each in self._fields:
            is_typed = each.facts["kind"] in ("text", "picker") and each.facts["type"] not in UNTYPED_INPUTS
            was_sent = any(not payload.is_readable or payload.mentions(each.wanted) for payload in payloads)
            if is_typed and each.wanted and not was_sent and each.read():
                unsent.append(each)
        self._fields = unsent

    def leave_focused_field(self) -> bool:
        """Take the focus from a field, as a click is about to: many sites change a value just then."""
        return any(each.ask("leave") for each in self._fields)

    def assert_unchanged(self) -> None:
        """Fail if a field no longer holds what it was set to. Mere formatting is no change."""
        changes = [each.change() for each in self._fields]
        assert not any(changes), f"the form was not sent: {'; '.join(filter(None, changes))}"

    def follow_pick(self, label: str | None) -> None:
        """Accept a change of the last field that was meant: a picked suggestion completes it, and a tag empties it.

        `label` is that of the element that was clicked, or None after a key.
        """
        last = self._fields[-1] if self._fields else None
        if not last or last.facts["kind"] != "text" or not last.change():
            return
        held = last.read() or ""
        if last.stays_whole and held and not completes(last.wanted, held):
            return
        if label is None or not held or contains_words(label, held) or contains_words(held, label):
            last.accepted = held
