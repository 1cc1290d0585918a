"""Giving a held input to the page, as the real event that the person made."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from playwright.sync_api import Error

from browseruse.browser.call_runner import Interrupted, Unanswered
from browseruse.core.messages import Json
from browseruse.flows.record.hand.channel import CALL_SECONDS, Channel, Input, Source

AHEAD_SECONDS = 5  # a delivered event is dated so far ahead, and by that the page's script lets it pass
KEYS_AHEAD_SECONDS = 60  # from when the person pressed it, so that keys keep the pauses that were between them
POLL_SECONDS = 0.015
DRAG_STEPS = 8
BUTTONS: tuple[Literal["left", "middle", "right"], ...] = ("left", "middle", "right")  # by the DOM's numbers
BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
MODIFIER_BITS = {"Control": 2, "Alt": 1, "Meta": 4, "Shift": 8}
MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}


@dataclass
class Press:
    """A held press of a mouse button, as it stands now."""

    node: int  # the id of the element that was pressed
    x: float  # in its document's viewport
    y: float
    count: int
    has_moved: bool


def modifier_names(bits: int) -> list[str]:
    """Return Playwright's names of the keys that were held down."""
    return [name for name, bit in MODIFIER_BITS.items() if bits & bit]


def locate_press(held: Input) -> Press | None:
    """Wait until the press has become a click or a drag, and return it. Return None if its element has gone."""
    _wait_for_press(held, "hasMoved", "isOver")
    found = held.document.call("locatePress", held.data["held"])
    if not found:
        return None
    return Press(found["id"], found["x"], found["y"], found["count"], found["hasMoved"])


def deliver_press(held: Input, press: Press) -> tuple[float, float]:
    """Make the click or the drag, and return how far the pointer moved while it was pressed."""
    source = held.document
    left, top = _frame_origin(source)
    button = BUTTONS[held.data["button"]]
    point = {"x": left + press.x, "y": top + press.y}
    move = {"type": "mouseMoved", **point}
    down = {
        "type": "mousePressed",
        "button": button,
        "buttons": BUTTON_BITS[button],
        "clickCount": press.count,
        **point,
    }
    up = down | {"type": "mouseReleased", "buttons": 0}
    if not press.has_moved:
        _send_together(held, "Input.dispatchMouseEvent", [move, down, up])
        source.start("endPress", held.data["held"])
        return 0, 0
    state = source.call("pressState", held.data["held"])
    if state and not state["isOver"]:
        _send_together(held, "Input.dispatchMouseEvent", [move, down])
        source.call("letDragThrough", held.data["held"])
        state = _wait_for_press(held, "isOver")
    if not state:
        return 0, 0
    if not state["isLetThrough"]:  # the person let go before the page had seen a drag
        _send_together(held, "Input.dispatchMouseEvent", [move, down])
        for step in range(1, DRAG_STEPS + 1):
            share = step / DRAG_STEPS
            point = {"x": down["x"] + share * state["dx"], "y": down["y"] + share * state["dy"]}
            _send_together(held, "Input.dispatchMouseEvent", [down | point | {"type": "mouseMoved", "clickCount": 0}])
        _send_together(held, "Input.dispatchMouseEvent", [up | point])
    return state["dx"], state["dy"]


def deliver_key(channel: Channel, held: Input) -> None:
    """Press the key. The page holds a key that merely waited once more, if it may be a step where the focus is now."""
    data = held.data
    channel.broadcast(held.tab, "setDeliveringKey", True)
    if held.kind == "waiting_text":
        held.document.send("Input.insertText", {"text": data["text"]})
    else:
        if held.kind == "key":
            held.document.call("clearNextKey")
        _send_together(held, "Input.dispatchKeyEvent", _key_events(data))
    if held.tab.network.navigating or held.tab.dialog:
        channel.tell_all("setDeliveringKey", False)
    else:
        channel.broadcast(held.tab, "setDeliveringKey", False)  # by its answer, the key's edit has been reported


def chosen_files(held: Input) -> list[Path]:
    """Return the paths of the files that the person chose, which no script of a page can see."""
    source = held.document
    paths = []
    for position in range(held.data["count"]):
        file = source.send("Runtime.evaluate", source.invocation("fileOf", [held.data["id"], position]))
        info = source.send("DOM.getFileInfo", {"objectId": file.get("result", {}).get("objectId", "")})
        if info.get("path"):
            paths.append(Path(info["path"]))
    return paths


def _key_events(data: Json) -> list[Json]:
    key = data["key"]
    modifiers = modifier_names(data["modifiers"])
    is_shortcut = "Meta" in modifiers or ("Control" in modifiers and "Alt" not in modifiers)
    text = "\r" if key == "Enter" else key
    if is_shortcut or len(text) > 1:
        text = ""
    event = {"key": key, "code": data["code"], "windowsVirtualKeyCode": data["keyCode"], "location": data["location"]}
    down = event | {"type": "keyDown" if text else "rawKeyDown", "text": text}
    if "Meta" in modifiers and key in MAC_COMMANDS:
        down["commands"] = [MAC_COMMANDS[key]]
    return [down, event | {"type": "keyUp"}]


def _wait_for_press(held: Input, *states: str) -> Json | None:
    while True:
        state: Json | None = held.document.call("pressState", held.data["held"])
        if not state or any(state[name] for name in states):
            return state
        held.tab.runner.sleep(POLL_SECONDS)


def _frame_origin(source: Source) -> tuple[float, float]:
    """Return where the document's viewport lies in that of the outermost frame of its process."""
    owner = source.send("DOM.getFrameOwner", {"frameId": source.frame_id})
    box = source.send("DOM.getBoxModel", {"backendNodeId": owner["backendNodeId"]}) if owner else {}
    if not box:
        return 0, 0
    left, top = box["model"]["content"][:2]
    return left, top


def _send_together(held: Input, method: str, events: list[Json]) -> None:
    """Send the events without waiting between them, so that the person's next input does not fall among them."""
    runner = held.tab.runner
    browser_time = held.data["clock"] / 1000 + time.monotonic() - held.received
    timestamp = browser_time + AHEAD_SECONDS
    if held.kind == "waiting_key":
        timestamp = max(timestamp, held.data.get("pressedAt", 0) / 1000 + KEYS_AHEAD_SECONDS)
    common = {"modifiers": held.data["modifiers"], "timestamp": timestamp}
    calls = [runner.start(partial(held.document.session.send, method, event | common)) for event in events]
    for call in calls:
        with suppress(Error, Interrupted, Unanswered):  # the input has opened a dialog, or closed the tab
            runner.finish(call, CALL_SECONDS)
