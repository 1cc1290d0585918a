"""The overlay: the snapshot's numbers, a pointer and a caption, drawn over the page for people who watch."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from browseruse.actions.screenshot import capture
from browseruse.core.effect import Target
from browseruse.core.errors import ActionError, BrowserUseError
from browseruse.core.events import (
    ActionFinished,
    ActionStarted,
    EventStream,
    PageRead,
    RunFinished,
    RunStarted,
    Subscriber,
    Subscription,
)
from browseruse.core.messages import Json
from browseruse.reporting.call_text import format_arguments
from browseruse.reporting.video import POINTER_OUTLINE, Point, Video
from browseruse.snapshots.lines import Box, Element
from browseruse.snapshots.page import Snapshot

if TYPE_CHECKING:
    from browseruse.actions.session import Session

# Seconds for which an action is shown before its input, unless --slow gives another pause.
HEADED_PAUSE = 0.7
VIDEO_PAUSE = 1.4

# How long each thing is shown, as a multiple of that pause.
HOLD_FIRST_PAGE = 1.5
HOLD_CHANGED_PAGE = 0.7
HOLD_ACTION = 1
HOLD_OUTCOME = 0.5
HOLD_RESULT = 2

POINTER_START: Point = (12, 140)
MAX_POINTER_SECONDS = 0.5
POINTER_SHARE_OF_PAUSE = 0.7
MAX_CAPTION_LENGTH = 300
MAX_LABEL_LENGTH = 60
SCREENSHOT_TIMEOUT = 5


class Overlay(Subscriber):
    """Draws each action on the page for `pause` seconds before it happens. With `step`, each also waits for Enter.

    If there is a `video`, each drawing is added to it. Nothing is drawn before the run starts, so opening the start
    page is not shown.
    """

    def __init__(
        self, session: Session, pause: float | None = None, step: bool = False, video: Video | None = None
    ) -> None:
        self._session = session
        self._step = step
        self._video = video
        self._video_pause = pause or VIDEO_PAUSE
        if pause is None:
            pause = HEADED_PAUSE if session.settings.headed else 0
        self._pause = pause
        self._pointer = POINTER_START
        self._caption: Json | None = None
        self._boxes: list[Json] = []
        self._snapshot_count = 0
        self._run_has_started = False
        self._is_drawn = False

    def subscribe(self, events: EventStream) -> list[Subscription]:
        """Start drawing. The browser's events are taken raw, and each caption is redacted here."""
        return [
            events.on(RunStarted, self._run_started),
            events.on(PageRead, self._page_read, raw=True),
            events.on(ActionStarted, self._action_started, raw=True),
            events.on(ActionFinished, self._action_finished, raw=True),
            events.on(RunFinished, self._run_finished),
        ]

    def remove(self) -> None:
        """Take the overlay off the page."""
        if self._is_drawn:
            with suppress(BrowserUseError):  # the browser has gone
                self._session.evaluate(_asset("overlay.js"), None)

    def _run_started(self, event: RunStarted) -> None:
        self._run_has_started = True
        self._snapshot_count = 0
        self._set_caption("task", event.task)

    def _page_read(self, event: PageRead) -> None:
        previous_boxes = self._boxes
        self._boxes = _boxes_of(event.snapshot)
        self._snapshot_count += 1
        if self._snapshot_count == 1:
            self._show(HOLD_FIRST_PAGE)
        elif self._boxes != previous_boxes:
            self._show(HOLD_CHANGED_PAGE)
        elif self._is_drawn:
            self._draw()

    def _action_started(self, event: ActionStarted) -> None:
        action = event.action
        target = event.target
        redact = self._session.secrets.redact
        arguments = action.model_dump(exclude_defaults=True, exclude={"index"})
        parts = [format_arguments(arguments)]
        point = None
        if target:
            parts.insert(0, f"[{target.index}] {redact(target.label)[:MAX_LABEL_LENGTH]}")
            point = _point_in(target.box, arguments.get("x"), arguments.get("y"))
        description = "  ·  ".join(part for part in parts if part)
        self._set_caption(action.tool, description, action.reason or action.note)
        self._show(HOLD_ACTION, target, point)
        if self._step and self._run_has_started:
            self._wait_for_enter(redact(f"{action.tool} {description}"))

    def _action_finished(self, event: ActionFinished) -> None:
        outcome = event.outcome
        comment = event.action.reason or event.action.note
        if outcome.halts:  # the numbers were those of another page
            self._boxes = []
        if outcome.ok:
            self._set_caption("✓", outcome.text, comment, "good")
        else:
            self._set_caption("✗", outcome.text, comment, "bad")
        drop_point = None
        if outcome.ok and outcome.effect and outcome.effect.to:
            drop_point = _point_in(outcome.effect.to.box)
        self._show(HOLD_OUTCOME, point=drop_point)

    def _run_finished(self, event: RunFinished) -> None:
        result = event.result
        self._boxes = []
        tone = "good" if result.status == "done" else "bad"
        if result.answer:
            self._set_caption(result.status, result.answer, result.reason, tone)
        else:
            self._set_caption(result.status, result.reason, tone=tone)
        if result.status != "error" and not result.interrupted:
            with suppress(BrowserUseError):  # the window was closed, which does not undo the result
                self._show(HOLD_RESULT)

    def _set_caption(self, heading: str, text: str, comment: str = "", tone: str = "") -> None:
        redact = self._session.secrets.redact
        self._caption = {
            "verb": heading,
            "rest": redact(text)[:MAX_CAPTION_LENGTH],
            "aside": redact(comment)[:MAX_CAPTION_LENGTH],
            "tone": tone,
        }

    def _show(self, hold: float, target: Target | None = None, point: Point | None = None) -> None:
        """Move the pointer to `point`, draw the overlay, and wait for `hold` times the pause."""
        if not self._run_has_started or not self._session.started:
            return
        pointer_start = self._pointer
        if point:
            self._pointer = point
        self._draw(target, pointer_start)
        if self._video:
            with suppress(ActionError):  # a dialog is open, or the page hangs, so the last screenshot stays
                picture = capture(self._session, overlay=True, seconds=SCREENSHOT_TIMEOUT)
                self._video.add(picture, hold * self._video_pause, pointer_start, self._pointer)
        self._session.sleep(hold * self._pause)

    def _draw(self, target: Target | None = None, pointer_start: Point | None = None) -> None:
        move_seconds = 0.0
        if pointer_start:
            move_seconds = min(MAX_POINTER_SECONDS, self._pause * POINTER_SHARE_OF_PAUSE)
        pointer = {"from": pointer_start, "to": self._pointer, "ms": 1000 * move_seconds, "outline": POINTER_OUTLINE}
        scene = {
            "css": _asset("overlay.css"),
            "look": self._snapshot_count,
            "boxes": self._boxes,
            "target": {"index": target.index, "box": target.box} if target else None,
            "caption": self._caption,
            "pointer": pointer,
        }
        self._is_drawn = True
        self._session.evaluate(_asset("overlay.js"), scene)

    def _wait_for_enter(self, next_action: str) -> None:
        printable = "".join(char if char.isprintable() else " " for char in next_action[:MAX_CAPTION_LENGTH])
        print(f"Next: {printable.strip()}. Press Enter.", end=" ", file=sys.stderr, flush=True)
        line = self._session.meanwhile(sys.stdin.readline)
        if not line:  # the input has ended, so the run goes on without asking
            self._step = False


@cache
def _asset(name: str) -> str:
    return files("browseruse.reporting").joinpath(f"js/{name}").read_text(encoding="utf-8")


def _boxes_of(snapshot: Snapshot) -> list[Json]:
    """Return the numbered boxes to draw. The script finds an element by its index, unless it is in a frame."""
    boxes: list[Json] = []
    for line in snapshot.shown:
        if not isinstance(line, Element):
            continue
        if line.place.parent is None:
            boxes.append({"index": line.index, "box": None})
        elif line.distance == 0:
            boxes.append({"index": line.index, "box": line.box})
    return boxes


def _point_in(box: Box, x: float | None = None, y: float | None = None) -> Point:
    """Return the viewport position of a point in a box, by default its centre."""
    left, top, width, height = box
    if x is None:
        x = width / 2
    if y is None:
        y = height / 2
    return left + x, top + y
