"""The overlay: the snapshot's numbers, a pointer and a caption, drawn over the page for people who watch."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from browseruse.actions.onlooker import Onlooker
from browseruse.actions.screenshot import capture
from browseruse.core.actions import Action
from browseruse.core.effect import Target
from browseruse.core.errors import ActionError, BrowserUseError
from browseruse.core.events import Watcher
from browseruse.core.messages import Json
from browseruse.core.result import Result
from browseruse.core.tool import Outcome
from browseruse.reporting.video import POINTER, Point, Video
from browseruse.reporting.words import call_text
from browseruse.snapshots.lines import Box, Element
from browseruse.snapshots.page import Snapshot

if TYPE_CHECKING:
    from browseruse.actions.session import Session

LIVE_PACE, VIDEO_PACE = 0.7, 1.4  # seconds before each input
GLIDE_SECONDS = 0.5
CAPTION_LENGTH = 300
FRAME_SECONDS = 5


@cache
def asset(name: str) -> str:
    return files("browseruse.reporting").joinpath(f"js/{name}").read_text(encoding="utf-8")


class Overlay(Onlooker):
    """`pace` is the seconds that each action is shown before it happens. With `step`, each waits for Enter."""

    def __init__(
        self, session: Session, pace: float | None = None, step: bool = False, video: Video | None = None
    ) -> None:
        self._session, self._step, self._video = session, step, video
        self._pace = pace if pace is not None else LIVE_PACE if session.settings.headed else 0
        self._video_pace = pace or VIDEO_PACE
        self._pointer: Point = (12, 140)
        self._caption: Json | None = None
        self._boxes: list[Json] = []
        self._looks = 0
        self._begun = self._drawn = False

    def looked(self, snapshot: Snapshot) -> None:
        shown = [line for line in snapshot.shown if isinstance(line, Element)]
        # The script follows an element of the top document by itself, and needs the box of one in a frame.
        were, self._boxes = (
            self._boxes,
            [
                {"index": each.index, "box": each.box if each.place.parent else None}
                for each in shown
                if not (each.place.parent and each.distance)
            ],
        )
        self._looks += 1
        if self._looks == 1 or self._boxes != were:
            self._show(1.5 if self._looks == 1 else 0.7)
        elif self._drawn:
            self._draw()

    def aiming(self, action: Action, target: Target | None) -> None:
        arguments = action.model_dump(exclude_defaults=True, exclude={"index"})
        name = f"[{target.index}] {self._session.secrets.redact(target.label)[:60]}" if target else ""
        what = "  ·  ".join(filter(None, [name, call_text(arguments)]))
        self._say(action.tool, what, action.reason or action.note)
        self._show(1, target, _point_in(target.box, arguments.get("x"), arguments.get("y")) if target else None)
        if self._step and self._begun:
            self._await_enter(self._session.secrets.redact(f"{action.tool} {what}"))

    def acted(self, action: Action, outcome: Outcome) -> None:
        if outcome.halts:
            self._boxes = []
        mark, tone = ("✓", "good") if outcome.ok else ("✗", "bad")
        self._say(mark, outcome.text, action.reason or action.note, tone)
        onto = outcome.effect.to if outcome.effect and outcome.ok else None
        self._show(0.5, point=onto and _point_in(onto.box))

    def begin(self, task: str) -> None:
        """What comes before, such as opening the start page, is not shown."""
        self._begun, self._looks = True, 0
        self._say("task", task)

    def finish(self, result: Result) -> None:
        self._boxes = []
        tone = "good" if result.status == "done" else "bad"
        self._say(result.status, result.answer or result.reason, result.reason if result.answer else "", tone)
        if result.status != "error" and result.reason != "interrupted":
            with suppress(BrowserUseError):  # the window was closed, which does not undo the result
                self._show(2)

    def remove(self) -> None:
        if self._drawn:
            with suppress(BrowserUseError):  # the browser has gone
                self._session.evaluate(asset("overlay.js"), None)

    def _say(self, verb: str, rest: str, run_in_thread: str = "", tone: str = "") -> None:
        rest, run_in_thread = (self._session.secrets.redact(text)[:CAPTION_LENGTH] for text in (rest, run_in_thread))
        self._caption = {"verb": verb, "rest": rest, "aside": run_in_thread, "tone": tone}

    def _show(self, beats: float, target: Target | None = None, point: Point | None = None) -> None:
        """Draw, and leave it standing for so many times the pace."""
        if not (self._begun and self._session.started):
            return
        start, self._pointer = self._pointer, point or self._pointer
        self._draw(target, start)
        if self._video:
            with suppress(ActionError):  # a dialog is open, or the page hangs: the last still stays
                picture = capture(self._session, overlay=True, seconds=FRAME_SECONDS)
                self._video.add(picture, beats * self._video_pace, start, self._pointer)
        self._session.sleep(beats * self._pace)

    def _draw(self, target: Target | None = None, start: Point | None = None) -> None:
        glide = 1000 * min(GLIDE_SECONDS, self._pace * 0.7) if start else 0
        environment = {
            "css": asset("overlay.css"),
            "look": self._looks,
            "boxes": self._boxes,
            "target": target and {"index": target.index, "box": target.box},
            "caption": self._caption,
            "pointer": {"from": start, "to": self._pointer, "ms": glide, "outline": POINTER},
        }
        self._drawn = True
        self._session.evaluate(asset("overlay.js"), environment)

    def _await_enter(self, coming: str) -> None:
        line = "".join(c if c.isprintable() else " " for c in coming[:CAPTION_LENGTH])
        print(f"Next: {line.strip()}. Press Enter.", end=" ", file=sys.stderr, flush=True)
        self._step = bool(self._session.meanwhile(sys.stdin.readline))  # at the end of the input, the run goes on


class Narrator(Watcher):
    """Tells the overlay of the task and the ending, which are not actions."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay

    def started(self, task: str, model: str) -> None:
        self._overlay.begin(task)

    def ended(self, result: Result) -> None:
        self._overlay.finish(result)


def _point_in(box: Box, x: float | None = None, y: float | None = None) -> Point:
    left, top, width, height = box
    return left + (width / 2 if x is None else x), top + (height / 2 if y is None else y)
