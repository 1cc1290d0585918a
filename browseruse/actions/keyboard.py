"""The keyboard: pressing keys, filling any kind of field, and checking what the field then holds."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial

from playwright.sync_api import Error

from browseruse.actions.pointer import MAX_QUOTED_LENGTH, Pointer, no_retry, raise_problem
from browseruse.actions.sliders import step_to
from browseruse.actions.spellings import spell_for_input, spell_for_segments
from browseruse.browser.documents import Gone
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.core.messages import Json
from browseruse.core.quoting import quoted
from browseruse.core.values import parse_number, same_value
from browseruse.snapshots.lines import Element

MAX_KEYS = 300
MAX_KEY_BY_KEY_LENGTH = 60  # longer text is inserted at once, even if the field listens to keys
MASK = "••••"

NAMED_KEYS = (
    "Control Shift Alt Meta ControlOrMeta Enter Tab Escape Space Backspace Delete Insert Home End PageUp PageDown "
    "ArrowUp ArrowDown ArrowLeft ArrowRight F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12"
)
KEY_ALIASES = {
    "up": "ArrowUp",
    "down": "ArrowDown",
    "left": "ArrowLeft",
    "right": "ArrowRight",
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
    "option": "Alt",
    "return": "Enter",
    "numpadenter": "Enter",
    "esc": "Escape",
    "del": "Delete",
    "spacebar": "Space",
}
KEYS = {name.lower(): name for name in NAMED_KEYS.split()} | KEY_ALIASES
WHITESPACE_KEYS = {" ": "Space", "\n": "Enter", "\r": "Enter", "\t": "Tab"}
EDITING_KEYS = {"a", "c", "v", "x", "z"}  # pressed with Meta on macOS, and with Control elsewhere


def chords(keys: str) -> list[list[str]]:
    """Return key combinations by Playwright's names: "ctrl+k del" gives [["Control", "k"], ["Delete"]]."""
    keys = WHITESPACE_KEYS.get(keys, keys)
    keys = re.sub(r"(?<=\w) \+ (?=\w)", "+", keys)
    keys = re.sub(r"(?i)\b(page|arrow) (?=up|down|left|right)", r"\1", keys)
    combinations = keys.split()
    if not 0 < len(combinations) <= MAX_KEYS:
        raise ActionError(f"name from 1 to {MAX_KEYS} keys, such as Enter or Control+a")
    return [_chord(combination) for combination in combinations]


def _chord(combination: str) -> list[str]:
    names = re.split(r"(?<=.)\+(?=.)", combination)
    *held, key = [KEYS.get(name.lower(), name) for name in names]
    if held and len(key) == 1 and "Shift" not in held:
        key = key.lower()
    if key.lower() in EDITING_KEYS and ("Control" in held) != ("Meta" in held):
        held = ["ControlOrMeta" if name in ("Control", "Meta") else name for name in held]
    return [*held, key]


class Keyboard:
    """The keyboard of one tab, for the length of one action."""

    def __init__(self, pointer: Pointer) -> None:
        self._pointer = pointer
        self._keys = pointer.tab.page.keyboard
        self._secret_field: Element | None = None
        self._has_chips = False
        self._spelling: str | None = None  # the text as a date or number field needs it
        self._confirmed: str | None = None  # the value, for a field that `fill` has had to read back itself

    def press(self, keys: str) -> None:
        """Press each key or combination that `keys` names."""
        for chord in chords(keys):
            combination = "+".join(chord)
            try:
                self._pointer.call(partial(self._keys.press, combination))
            except Error as failure:
                for held in chord[:-1]:
                    with suppress(Error):
                        self._keys.up(held)
                if "Unknown key" not in failure.message:
                    raise
                raise ActionError(f"there is no key {combination!r}: use type_text for text") from None

    def fill(self, element: Element, text: str, secret: bool) -> None:
        """Replace the element's value. Call `holds` once the page has settled, to check that the value was kept."""
        self._secret_field = element if secret else None
        field = self._pointer.ask(element, "fieldKind")
        raise_problem(element, field)
        text = spell_for_input(text, field["type"])
        self._spelling = text
        self._has_chips = field["hasChips"]
        if field["kind"] == "picker":
            raise_problem(element, self._pointer.ask(element, "setPicker", text))
            return
        if field["segments"]:
            self._fill_segments(element, text, field["segments"])
            return
        clicked = self._click_if_needed(element, field)
        with no_retry():
            self._enter(element, text, field, {"secret": secret, "clicked": clicked, "text": "" if secret else text})

    def holds(self, element: Element, text: str) -> str | None:
        """Return what the field holds, masked if it is secret, or None if it has gone or cannot be read.

        Raise ActionError if the page has changed the value. Formatting is no change.
        """
        if self._confirmed is not None:
            return MASK if self._secret_field else self._confirmed
        typed = self._read_back(element)
        if not typed:
            return None
        value = str(typed["value"])
        if _was_kept(self._spelling or text, typed):
            return MASK if typed["masked"] and value else value
        raise _not_kept(element, text, typed)

    def lost_chips(self, element: Element) -> list[str]:
        """Return the chips that the field showed before `fill`, and shows no longer."""
        if not self._has_chips or self._pointer.tab.network.navigating:
            return []
        with suppress(Gone):
            return list(self._pointer.ask(element, "lostChips"))
        return []

    def submit(self, element: Element, text: str) -> None:
        """Press Enter in the field. If that makes the page change the value, raise ActionError and send no form."""
        is_guarded = False
        with suppress(Gone):
            is_guarded = not self._pointer.tab.network.navigating and self._pointer.ask(element, "guardSubmit")
        self.press("Enter")
        if not is_guarded or self._pointer.tab.network.navigating:
            return
        with suppress(Gone):
            if self._pointer.ask(element, "submitWasHeld"):
                self.holds(element, text)
                self.press("Enter")  # it was only formatted

    def _click_if_needed(self, element: Element, field: Json) -> bool:
        """Click a field that may react to the mouse. Return whether it was clicked."""
        if not field["wantsClick"] or field["kind"] == "slider":
            return False
        try:
            self._pointer.click(element)
        except ActionError as failure:
            if failure.code == ErrorCode.COVERED and field["underPopup"]:
                return False  # keys reach it, and the other field's popup closes when the focus moves
            raise
        if field["kind"] == "other":
            self._pointer.settler.pause()
        return True

    def _enter(self, element: Element, text: str, field: Json, focus: Json) -> None:
        """Focus the field and enter the text in the way that its kind needs. `focus` has the options of focusField."""
        kind = field["kind"]
        if field["editsInPlace"] and self._pointer.ask(element, "focusField", focus):
            self._pointer.click(element, count=2)  # one click did not open its editor
            self._pointer.settler.pause()
        if field["boxes"] > 1 and len(text) > 1:
            characters = re.sub(r"[\s-]", "", text)[: field["boxes"]]
            for box, character in enumerate(characters):
                self._focus(element, focus | {"box": box})
                self._type(character)
            return
        self._focus(element, focus)
        if kind == "slider":
            step_to(self._pointer, self.press, element, text)
        elif field["terminal"] or (kind == "other" and self._pointer.ask(element, "typesBlind")):
            self._type(text)
        elif kind == "editor":
            self._fill_editor(element, text, field["drawn"])
        else:
            self._fill_text_field(element, text, field, focus)

    def _fill_text_field(self, element: Element, text: str, field: Json, focus: Json) -> None:
        key_by_key = field["kind"] == "line" and field["wantsKeys"] and len(text) <= MAX_KEY_BY_KEY_LENGTH
        self._replace(element, text, field, key_by_key)
        typed = self._read_back(element)
        if typed and typed["completed"]:
            self.press("Delete")  # the selected rest of a suggestion
            return
        # A field that emptied itself and changed the page has used the text, so it must not get it twice.
        if not typed or _was_kept(text, typed) or (not typed["value"] and typed["stirred"]):
            return
        if not key_by_key and len(text) <= min(MAX_KEYS, field["room"] or MAX_KEYS):
            self._focus(element, focus)
            self._replace(element, text, field, key_by_key=True)  # an input mask may take only single keys
        elif key_by_key and len(typed["value"]) > len(text) and not typed["joined"]:
            self._focus(element, focus)
            self._send(text, as_keys=False)  # the page has completed a half-typed text, such as a date
        if field["spins"] and parse_number(text) is not None:
            self._set_spinner(element, text, field, focus)

    def _set_spinner(self, element: Element, text: str, field: Json, focus: Json) -> None:
        """Give a number to a spinner that did not take it at first: by its arrow keys, or in plain digits."""
        plain = spell_for_input(text, "number")
        typed = self._read_back(element)
        if self._pointer.ask(element, "ignoredKeys"):
            step_to(self._pointer, self.press, element, text)
        elif plain != text and typed and not _was_kept(text, typed):
            self._focus(element, focus)
            self._replace(element, plain, field, key_by_key=True)

    def _fill_editor(self, element: Element, text: str, draws_own_text: bool) -> None:
        pause = self._pointer.settler.pause
        pause()  # an editor puts its own caret back a moment after it gets the focus
        self.press("ControlOrMeta+a")
        pause()
        if not text:
            self._clear(element)
        elif self._secret_field or not self._pointer.ask(element, "paste", text):
            self._send(text, as_keys=False)
        if not draws_own_text or self._secret_field:
            return
        # It draws only the lines in view, but hands over its whole text to be copied.
        pause()
        self.press("ControlOrMeta+a")
        self._pointer.ask(element, "readByCopying")
        self.press("ArrowRight")

    def _fill_segments(self, element: Element, text: str, segments: list[Json]) -> None:
        """Type into a date or time field that has a separate spinner for each of its parts."""
        parts = spell_for_segments(text, segments)
        if parts is None:
            names = ", ".join(segment["label"] for segment in segments)
            raise ActionError(f"{element.name} is part of a field with the parts {names}: give one, or all in order")
        with no_retry():
            for position, part in parts.items():
                raise_problem(element, self._pointer.ask(element, "focusSegment", position))
                self._pointer.settler.pause()
                if part:
                    self._type(part)
                else:
                    self.press("Delete")
            self._pointer.settler.pause()
        now = self._pointer.ask(element, "segmentValues")
        for position, part in parts.items():
            if not any(same_value(part, value) for value in now[position]):
                problem = f"the text did not stick: {segments[position]['label']} holds {quoted(now[position][0])}"
                raise ActionError(problem, code=ErrorCode.NOT_KEPT)
        self._confirmed = text

    def _read_back(self, element: Element) -> Json | None:
        if self._pointer.tab.network.navigating:
            return None
        try:
            typed: Json | None = self._pointer.ask(element, "typed")
        except Gone:
            return None
        return typed

    def _focus(self, element: Element, options: Json) -> None:
        raise_problem(element, self._pointer.ask(element, "focusField", options))

    def _replace(self, element: Element, text: str, field: Json, key_by_key: bool) -> None:
        """Type over the focused field's text, which `_focus` has selected."""
        if field["kind"] == "other":
            self.press("ControlOrMeta+a")
        if not text or (key_by_key and field["kind"] == "line"):
            self._clear(element)
        if key_by_key:
            self._type(text)
        elif text[-1:].isascii() and text[-1:].isprintable():
            self._send(text[:-1], as_keys=False)
            self._type(text[-1:])  # a real key, for pages that search or validate on key events
        else:
            self._send(text, as_keys=False)

    def _clear(self, element: Element) -> None:
        """Remove the selected text. Backspace could remove the chip before it, above all in an empty field."""
        if self._pointer.ask(element, "hasText"):
            self.press("Delete" if self._has_chips else "Backspace")

    def _type(self, text: str) -> None:
        """Type key by key. Line breaks and tabs are inserted, never pressed, since Enter could send the form."""
        for part in re.split(r"([\r\n\t]+)", text):
            self._send(part, as_keys=not part.startswith(("\r", "\n", "\t")))

    def _send(self, text: str, as_keys: bool) -> None:
        if not text:
            return
        send = self._keys.type if as_keys else self._keys.insert_text
        if not self._secret_field:
            self._pointer.call(partial(send, text))
            return
        # Keys go wherever the focus is, and a frame of another site can take it. A secret must not follow.
        pieces = list(text) if as_keys else [text]
        for piece in pieces:
            state = self._pointer.ask(self._secret_field, "keepSecret", "" if as_keys else piece)
            if state == "lost":
                raise ActionError("another frame took the focus, so the secret was not typed to its end")
            if state != "inserted":
                self._pointer.call(partial(send, piece))


def _was_kept(text: str, typed: Json) -> bool:
    """Return whether a field took the text. `typed` is the answer of `api.typed`."""
    if typed["consumed"] or typed["showsPart"]:
        return True
    if typed["joined"] and same_value(re.sub(r"[\s()/.-]", "", text), typed["value"]):
        return True
    return any(same_value(text, value) for value in (typed["value"], *typed["alsoReads"]))


def _not_kept(element: Element, text: str, typed: Json) -> ActionError:
    value = typed["value"]
    held = f"{len(value)} characters" if typed["masked"] else quoted(value[:MAX_QUOTED_LENGTH])
    limit = f" (it takes at most {typed['room']} characters)" if 0 < typed["room"] < len(text) else ""
    return ActionError(f"the text did not stick: {element.name} holds {held}{limit}", code=ErrorCode.NOT_KEPT)
