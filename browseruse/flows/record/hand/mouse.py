"""Recording what a person does with the mouse: clicks, drags, and choices of options and files."""

from __future__ import annotations

import time
from pathlib import Path

from browseruse.actions.context import ActionContext
from browseruse.core import actions
from browseruse.core.errors import ActionError
from browseruse.flows import steps
from browseruse.flows.record.hand import delivery
from browseruse.flows.record.hand.channel import Input
from browseruse.flows.record.hand.delivery import Press
from browseruse.flows.record.hand.follower import Follower, Made, has_consequences
from browseruse.snapshots.lines import Element
from browseruse.snapshots.page import Snapshot

TEXT_ROLES = ("textbox", "searchbox")
RIGHT_BUTTON = 2


class Mouse:
    """Handles the inputs "press", "choice" and "files"."""

    def __init__(self, follower: Follower) -> None:
        self._follower = follower
        self._draft = follower.draft
        self._upload_button: Element | None = None  # whose click opened the file chooser

    def on_press(self, held: Input) -> None:
        """Deliver a press, and record it if it did something."""
        try:
            self._record_press(held)
        finally:
            held.document.start("endPress", held.data["held"])

    def on_choice(self, held: Input) -> None:
        """Record the options that were chosen in a select."""
        element = self._follower.element_of(held, held.data["id"])
        labels = held.data["labels"]

        def give(context: ActionContext) -> None:
            for label in labels:
                context.tabs.requests.note_typed(label)
            context.effect.value = ", ".join(labels)
            held.document.call("announceChoice", held.data["id"])

        if element is None:
            self._draft.warn("a choice was not recorded, because its dropdown could not be described")
        elif self._follower.make_and_keep(
            actions.SelectOption(index=element.index, options=labels), give
        ).effect.performed:
            return
        held.document.call("announceChoice", held.data["id"])

    def on_files(self, held: Input) -> None:
        """Record an upload for each file that was chosen. The page is told of them together, with the last."""
        paths = delivery.chosen_files(held)
        element = self._follower.element_of(held, held.data["id"]) or self._upload_button
        self._upload_button = None
        is_announced = False
        if element and paths:
            for path in paths[:-1]:
                self._upload(element, path, None)
            is_announced = self._upload(element, paths[-1], held).effect.performed
        elif held.data["count"]:
            self._draft.warn("an upload was not recorded, because its field or its file could not be found")
        if not is_announced:
            held.document.call("announceChoice", held.data["id"])

    def _record_press(self, held: Input) -> None:
        press = delivery.locate_press(held)
        if not press:
            self._follower.channel.drop_waiting_keys()
            self._draft.notice = "The page changed before your last click could be made. Please make it again."
            return
        if held.data["onlyFocuses"]:
            delivery.deliver_press(held, press)
            return
        self._record_opener(held)
        element = self._follower.element_of(held, press.node)
        if element is None:
            self._press_beside_controls(held, press)
        elif press.has_moved and _can_be_dragged(element):
            self._drag(held, press, element)
        else:
            self._click(held, press, element)

    def _upload(self, element: Element, path: Path, announced: Input | None) -> Made:
        files = self._follower.session.files
        if path.resolve() not in files:
            files.append(path.resolve())

        def give(context: ActionContext) -> None:
            context.effect.value = path.name
            if announced:
                announced.document.call("announceChoice", announced.data["id"])

        return self._follower.make_and_keep(actions.UploadFile(index=element.index, path=str(path.resolve())), give)

    def _record_opener(self, held: Input) -> None:
        """Record the click in a field, or the resting of the pointer, that brought up the target."""
        opener = held.data["opener"]
        element = self._follower.element_of(held, opener["id"]) if opener else None
        if element:
            kind = actions.Click if opener["by"] == "click" else actions.Hover
            with self._follower.still_holding():
                self._follower.make_and_keep(kind(index=element.index))
        elif opener:
            self._draft.warn(
                "a replay may not find a target, because what brought it into sight could not be described"
            )

    def _click(self, held: Input, press: Press, element: Element) -> None:
        action = actions.Click(index=element.index, keys="+".join(delivery.modifier_names(held.data["modifiers"])))
        action.button = delivery.BUTTONS[held.data["button"]]
        if _has_places(element):
            action.x, action.y = held.document.call("pointWithin", element.index, press.x, press.y)
        earlier = self._draft.last
        chooser_count = self._follower.channel.chooser_count
        made = self._make(action, held, press)
        step = made.step
        if step is None:
            return
        if self._follower.channel.chooser_count > chooser_count:
            self._upload_button = element
            self._draft.remove(step)  # upload_file makes this click itself
        elif isinstance(step, steps.Click) and not _did_something(made, element, press):
            self._set_aside(step, element)
        else:
            if isinstance(step, steps.Click) and press.count == 2:
                self._count_as_double(step, earlier, element)
            self._draft.keep(step, made.effect)

    def _set_aside(self, step: steps.Click, element: Element) -> None:
        if step.button == "left" and (element.role not in ("button", "link")):
            self._draft.set_aside(step)
        else:
            self._draft.remove(step)

    def _count_as_double(self, step: steps.Click, earlier: steps.Step | None, element: Element) -> None:
        """Two quick clicks on a button are two clicks. Elsewhere they are one double click."""
        first_was_kept = isinstance(earlier, steps.Click) and earlier.click == step.click
        if first_was_kept and element.role in ("button", "checkbox", "switch"):
            return
        step.count = 2
        if earlier and first_was_kept:
            self._draft.remove(earlier)

    def _drag(self, held: Input, press: Press, element: Element) -> None:
        action = actions.Drag(index=element.index)
        action.x, action.y = held.document.call("pointWithin", element.index, press.x, press.y)
        before = self._follower.session.peek()
        made = self._make(action, held, press)
        if isinstance(made.step, steps.Drag) and "draggable" in element.states:
            self._name_drop_place(made.step, element, before)
        if made.step and (made.effect.changed or element.tag == "canvas"):
            self._draft.keep(made.step, made.effect)
        elif made.step:
            self._draft.remove(made.step)

    def _name_drop_place(self, step: steps.Drag, dragged: Element, before: Snapshot) -> None:
        """Replace the distance by the element where the drag ended, since that lies elsewhere on another day."""
        x = dragged.box[0] + (step.x or 0) + step.dx
        y = dragged.box[1] + (step.y or 0) + step.dy
        places = [each for each in before.elements.values() if each is not dragged and _takes_drop_at(each, x, y)]
        if not places:
            return
        place = min(places, key=lambda each: each.box[2] * each.box[3])
        now = self._follower.session.peek().elements.get(place.index)
        if place.index == dragged.index or now is None or now.label != place.label:
            return
        step.to = self._draft.recorder.step_recorder.selector_for(place.index, step.tool)
        if step.to:
            step.dx = 0
            step.dy = 0

    def _press_beside_controls(self, held: Input, press: Press) -> None:
        """Such a press may leave a field or close a popup, which a key does too. Anything else cannot be repeated."""
        has_typed = isinstance(self._draft.last, steps.TypeText) and not self._draft.last.submit
        action = actions.PressKey(key="Tab" if has_typed else "Escape")
        made = self._make(action, held, press)
        effect = made.effect
        if made.step is None:
            return
        has_closed = (effect.vanished or effect.changes.overlay_gone) and not (effect.appeared or effect.writes)
        if not has_consequences(effect) or held.data["button"] == RIGHT_BUTTON:
            self._draft.remove(made.step)
        elif (has_typed or has_closed) and not (effect.navigated or effect.tab):
            self._draft.keep(made.step, effect)
        else:
            self._draft.remove(made.step)
            self._draft.warn(
                "a click changed the page, but was not recorded, because it was on nothing that looks operable"
            )

    def _make(self, action: actions.Action, held: Input, press: Press) -> Made:
        def give(context: ActionContext) -> None:
            began = time.monotonic()
            self._follower.windows.pressed_at = began
            now = delivery.locate_press(held)
            if now is None:  # a press at the old place would land on something else
                self._follower.channel.drop_waiting_keys()
                raise ActionError("its target went out of sight before the click could be made")
            dx, dy = delivery.deliver_press(held, now)
            if press.has_moved:
                context.settler.deadline += time.monotonic() - began
            if isinstance(action, actions.Drag):
                action.dx = round(dx)
                action.dy = round(dy)

        made = self._follower.make(action, give)
        unmade = None if made.effect.performed else delivery.locate_press(held)
        if unmade:
            delivery.deliver_press(held, unmade)
        return made


def _can_be_dragged(element: Element) -> bool:
    return "draggable" in element.states or element.role == "slider" or element.tag == "canvas"


def _takes_drop_at(element: Element, x: float, y: float) -> bool:
    left, top, width, height = element.box
    is_within = left <= x <= left + width and top <= y <= top + height
    return is_within and bool({"droppable", "draggable"} & set(element.states))


def _has_places(element: Element) -> bool:
    """Whether it matters where within the element a click lands."""
    return element.tag == "canvas" or element.role == "slider" or "scrollable" in element.states


def _did_something(made: Made, element: Element, press: Press) -> bool:
    """A change of looks alone counts, as for a swatch or a star, but not on a field or for selecting text."""
    if has_consequences(made.effect) or made.effect.copied or element.tag == "canvas":
        return True
    if element.role in TEXT_ROLES or press.has_moved or press.count > 1:
        return False
    return made.effect.changed or bool(made.effect.requests)
