"""The keyboard: filling any kind of field, checking what stuck, and pressing keys."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial

from playwright.sync_api import Error

from browseruse.actions.pointer import Pointer
from browseruse.browser.documents import Gone
from browseruse.core.errors import ActionError
from browseruse.core.messages import Json
from browseruse.snapshots.lines import Element, quoted

KEY_BY_KEY = 60  # the longest text that is typed so from the start, for a field that listens to keys
MOST_KEYS = 300
SLIDER_KEYS = [("PageUp", "PageDown"), ("ArrowUp", "ArrowDown"), ("ArrowRight", "ArrowLeft")]
_NAMES = "Control Shift Alt Meta ControlOrMeta Enter Tab Escape Space Backspace Delete Insert Home End PageUp PageDown"
KEYS = {name.lower(): name for name in _NAMES.split()} | {
    **{prefix + side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right") for prefix in ("", "arrow")},
    **{f"f{n}": f"F{n}" for n in range(1, 13)},
    **{"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "return": "Enter", "esc": "Escape"},
    **{"del": "Delete", "spacebar": "Space", "numpadenter": "Enter"},
}


def chords(keys: str) -> list[list[str]]:
    """`ctrl+a Delete` as [["Control", "a"], ["Delete"]]."""
    keys = {" ": "Space", "\n": "Enter", "\r": "Enter", "\t": "Tab"}.get(keys, keys)
    keys = re.sub(r"(?i)\b(page|arrow) (?=up|down|left|right)", r"\1", re.sub(r"(?<=\w) \+ (?=\w)", "+", keys))
    found = [[KEYS.get(key.lower(), key) for key in re.split(r"(?<=.)\+(?=.)", chord)] for chord in keys.split()]
    if not 0 < len(found) <= MOST_KEYS:
        raise ActionError(f"name from 1 to {MOST_KEYS} keys, such as Enter or Control+a")
    for chord in found:
        if len(chord) > 1 and len(chord[-1]) == 1 and "Shift" not in chord:
            chord[-1] = chord[-1].lower()
    return found


class Keyboard:
    def __init__(self, pointer: Pointer) -> None:
        self._pointer, self._keys = pointer, pointer.tab.page.keyboard
        self._pasted = False  # into an editor that draws only the lines in view
        self._guarded: Element | None = None  # the field that a secret is going into

    def press(self, keys: str) -> None:
        for chord in chords(keys):
            try:
                self._pointer.call(partial(self._keys.press, "+".join(chord)))
            except Error as failure:
                for held in chord[:-1]:
                    with suppress(Error):
                        self._keys.up(held)
                if "Unknown key" not in failure.message:
                    raise
                raise ActionError(f"there is no key {'+'.join(chord)!r}: use type_text for text") from None

    def fill(self, element: Element, text: str, secret: bool) -> str | None:
        """Replace the element's value. Gives the value of a picker or slider; `holds` tells that of other fields."""
        ask, self._guarded = partial(self._pointer.ask, element), element if secret else None
        field = ask("fieldKind")
        if field["kind"] == "none":
            raise ActionError(f"{element.name} does not take text: click it instead")
        if field["kind"] == "picker":
            answer = ask("setPicker", text.strip())
            if "problem" in answer:
                raise ActionError(f"{element.name} {answer['problem']}")
            return str(answer["value"])
        if field["wantsClick"] and field["kind"] != "slider":
            self._pointer.click(element)
            if field["kind"] == "other":
                self._pointer.settler.pause()
        options = {"secret": secret, "clicked": field["wantsClick"]}
        if field["editsInPlace"] and ask("focusField", options):
            self._pointer.click(element, count=2)
            self._pointer.settler.pause()
        if field["boxes"] > 1 and len(text) > 1:
            for box, character in enumerate(re.sub(r"[\s-]", "", text)[: field["boxes"]]):
                self._focus(element, options | {"box": box})
                self._type(character)
            return None
        self._focus(element, options)
        if field["kind"] == "slider":
            return self._slide(element, text)
        if field["kind"] == "other" and ask("typesBlind"):
            self._type(text)
            return None
        if field["kind"] == "editor":
            self._pointer.settler.pause()  # an editor puts its own caret back a moment after it gets the focus
            self.press("ControlOrMeta+a")
            self._pointer.settler.pause()
            if text and not secret and ask("paste", text):
                self._pasted = True
                return None
        slowly = field["kind"] == "line" and field["wantsKeys"] and len(text) <= KEY_BY_KEY
        self._replace(text, field["kind"], slowly)
        typed = self._typed(element)
        # A mask may take only single keys. A field that emptied itself has made a tag of the text.
        rejected = typed and not _kept(text, typed["value"]) and (typed["value"] or not typed["stirred"])
        if rejected and not slowly and len(text) <= min(MOST_KEYS, field["room"] or MOST_KEYS):
            self._focus(element, options)
            self._replace(text, field["kind"], slowly=True)
        return None

    def holds(self, element: Element, text: str) -> str | None:
        """What the field holds now, masked if it must be; None if it has gone. An error if the text did not stick."""
        if not (typed := self._typed(element)):
            return None
        value = str(typed["value"])
        shown = "••••" if typed["masked"] and value else value
        if self._pasted or _kept(text, value) or (not value and typed["stirred"] and typed["took"]):
            return shown
        held = f"{len(value)} characters" if typed["masked"] else quoted(value[:300])
        limit = f" (it takes at most {typed['room']} characters)" if 0 < typed["room"] < len(text) else ""
        raise ActionError(f"the text did not stick: {element.name} holds {held}{limit}")

    def _typed(self, element: Element) -> Json | None:
        try:
            return None if self._pointer.tab.network.navigating else self._pointer.ask(element, "typed")
        except Gone:
            return None

    def _focus(self, element: Element, options: Json) -> None:
        if problem := self._pointer.ask(element, "focusField", options):
            raise ActionError(f"{element.name} {problem}")

    def _replace(self, text: str, kind: str, slowly: bool) -> None:
        if kind in ("editor", "other"):
            self.press("ControlOrMeta+a")
        if not text or (slowly and kind == "line"):
            self.press("Backspace")
        # The last character is a real key, for pages that search or validate on key events.
        whole = kind == "editor" or not (text[-1:].isascii() and text[-1:].isprintable())
        cut = 0 if slowly else len(text) if whole else len(text) - 1
        if text[:cut]:
            self._send(text[:cut], as_keys=False)
        self._type(text[cut:])

    def _type(self, text: str) -> None:
        """A line break is inserted, never pressed: Enter could send the form."""
        for part in filter(None, re.split(r"([\r\n\t]+)", text)):
            self._send(part, as_keys=part[0] not in "\r\n\t")

    def _send(self, text: str, as_keys: bool) -> None:
        """Keys go wherever the focus is, and a frame of another site can take it. A secret must not follow."""
        for piece in text if as_keys and self._guarded else [text]:
            state = self._pointer.ask(self._guarded, "keepSecret", "" if as_keys else piece) if self._guarded else ""
            if state == "lost":
                raise ActionError("another frame took the focus, so the secret was not typed to its end")
            if state != "inserted":
                self._pointer.call(partial(self._keys.type if as_keys else self._keys.insert_text, piece))

    def _slide(self, element: Element, text: str) -> str:
        """A slider made of other elements is moved by its arrow keys."""
        try:
            goal = float(text)
        except ValueError:
            raise ActionError(f"{element.name} takes a number") from None
        now = self._pointer.ask(element, "sliderValue")
        for up, down in SLIDER_KEYS[0 if now is not None and abs(goal - now) > 20 else 1 :]:
            for _ in range(MOST_KEYS):
                if now is None or now == goal:
                    break
                self.press(up if now < goal else down)
                was, now = now, self._pointer.ask(element, "sliderValue")
                if now is None or now == was or (now < goal) != (was < goal):
                    break
        if now != goal:
            where = "does not tell its value" if now is None else f"stopped at {now:g}"
            raise ActionError(f"{element.name} {where}: drag it, or press its arrow keys")
        return f"{now:g}"


def _kept(text: str, value: str) -> bool:
    """A field may dress the text up, with case, spacing, punctuation or a prefix, and has still taken it."""
    wanted, held = (re.sub(r"[\W_]", "", each).casefold() for each in (text, value))
    return wanted in held if wanted else text.strip() in value and not held
