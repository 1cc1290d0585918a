"""Recording what a person does with the keyboard. All the typing in one field is one action."""

from __future__ import annotations

import time
from collections.abc import Callable

from browseruse.actions.context import ActionContext
from browseruse.actions.keyboard import MASK
from browseruse.core import actions
from browseruse.core.messages import Json
from browseruse.flows import steps
from browseruse.flows.record.hand import delivery
from browseruse.flows.record.hand.channel import Input
from browseruse.flows.record.hand.follower import Follower, Made, has_consequences
from browseruse.flows.record.hand.passwords import Passwords
from browseruse.snapshots.lines import Element

REDRAW_SECONDS = 0.05  # for an editor to show a new line
PRESSED_BY_KEY = {
    "Enter": ("button", "link"),
    " ": ("button", "checkbox", "radio", "switch"),
}


class Keys:
    """Handles the inputs "edit" and "key". `on_typing` is told the label of the field when typing begins."""

    def __init__(self, follower: Follower, on_typing: Callable[[str], None]) -> None:
        self._follower = follower
        self._channel = follower.channel
        self._draft = follower.draft
        self._passwords = Passwords(follower.session, follower.draft)
        self._on_typing = on_typing

    def on_edit(self, edit: Input) -> None:
        """Follow the typing in a field until the person does something else."""
        self._type(edit, edit.data)

    def on_waiting_key(self, held: Input) -> None:
        """Deliver a key that only had to wait its turn."""
        delivery.deliver_key(self._channel, held)

    def on_key(self, held: Input) -> None:
        """Deliver a key such as Enter or Tab, and record it if it did something."""
        field = held.data["field"]
        follows_a_key = isinstance(self._draft.last, steps.PressKey)  # such as the arrow that marks a suggestion
        is_typing = field and (field["isMultiline"] or (field["text"] and not follows_a_key))
        if is_typing and _is_plain_enter(held):
            self._type(held, field)
            return
        element = self._follower.element_of(held, held.data["id"])
        is_click = element and not held.data["modifiers"] and element.role in PRESSED_BY_KEY.get(held.data["key"], ())
        action = actions.Click(index=element.index) if element and is_click else actions.PressKey(key=_name_of(held))
        made = self._follower.make(action, lambda _: self._deliver(held))
        if not made.effect.performed:
            self._deliver(held)
        if made.step is None:
            return
        if _did_something(made, held):
            self._draft.keep(made.step, made.effect)
        elif held.data["key"] == "Tab" or held.data["key"].startswith("Arrow"):
            self._draft.set_aside(made.step)
        else:
            self._draft.remove(made.step)

    def _type(self, first: Input, field: Json) -> None:
        """Record the typing that `first` begins: an edit, or Enter in a field that holds its text already."""
        element = self._follower.element_of(first, field["id"])
        action = actions.TypeText(index=element.index if element else -1, text="")

        def give(context: ActionContext) -> None:
            assert element
            self._on_typing(element.label)
            state = field
            current: Input | None = first
            while current:
                state = current.data.get("field") or current.data
                if current.kind == "key":
                    self._fill_in(action, context, state, element)
                    action.submit = self._submits(current, state)
                    if action.submit:
                        return
                current = self._next_in_field(context, first, field["id"])
            self._fill_in(action, context, state, element)

        if element and self._follower.make_and_keep(action, give).effect.performed:
            return
        self._passwords.text_for(field["text"], field["isPassword"], "", field["origin"])  # it is hidden all the same
        self._draft.warn("some typing was not recorded, because its field could not be described")
        if first.kind == "key":
            self._deliver(first)

    def _next_in_field(self, context: ActionContext, first: Input, field_id: int) -> Input | None:
        """Wait for the field's next edit or Enter. Return None as soon as the person does anything else."""
        channel = self._channel
        while True:
            channel.stop_holding()
            self._follower.wait_for_person(context, lambda: channel.peek() or context.tab.dialog)
            context.settler.deadline = time.monotonic() + self._follower.session.settings.action_timeout
            following = channel.peek()
            if following is None or following.tab is not first.tab:
                return None
            if following.kind in ("waiting_key", "waiting_text"):
                self.on_waiting_key(channel.take())
                continue
            is_same_field = following.source is first.source and following.data.get("id") == field_id
            is_typing = following.kind == "edit" or (following.kind == "key" and _is_plain_enter(following))
            return channel.take() if is_same_field and is_typing else None

    def _submits(self, enter: Input, field: Json) -> bool:
        """Deliver Enter, and return False if it only added a line."""
        if not field["isMultiline"]:
            self._deliver(enter)
            return True
        enter.document.call("beforeEnter", field["id"])
        self._deliver(enter)
        enter.tab.runner.sleep(REDRAW_SECONDS)
        return not enter.document.call("hasNewLine", field["id"])

    def _fill_in(self, action: actions.TypeText, context: ActionContext, field: Json, element: Element) -> None:
        typed = field["text"]
        action.text = self._passwords.text_for(typed, field["isPassword"], element.label, field["origin"])
        is_secret = action.text != typed
        context.tabs.requests.note_typed(typed, is_password=is_secret)
        context.effect.value = MASK if is_secret else typed
        context.effect.value_as_typed = not is_secret

    def _deliver(self, held: Input) -> None:
        self._follower.windows.pressed_at = time.monotonic()
        delivery.deliver_key(self._channel, held)


def _is_plain_enter(held: Input) -> bool:
    return bool(held.data["key"] == "Enter" and not held.data["modifiers"])


def _name_of(held: Input) -> str:
    key = "Space" if held.data["key"] == " " else held.data["key"]
    return "+".join([*delivery.modifier_names(held.data["modifiers"]), key])


def _did_something(made: Made, held: Input) -> bool:
    """Tab counts only if leaving the field sent or showed something. An arrow may do no more than move a mark."""
    effect = made.effect
    if held.data["key"] == "Tab":
        return bool(effect.writes or effect.navigated or effect.changes.new_elements)
    return has_consequences(effect) or (effect.restyled and not effect.page_scrolled)
