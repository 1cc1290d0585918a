"""A screenshot of each call, for the record and the report."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from browseruse.actions.onlooker import Onlooker
from browseruse.actions.screenshot import capture, encode
from browseruse.core.actions import Action
from browseruse.core.effect import Target
from browseruse.core.errors import BrowserUseError
from browseruse.core.events import Watcher
from browseruse.core.result import Act, Result
from browseruse.reporting.record_writer import Recorder
from browseruse.snapshots.drawing import mark_target

if TYPE_CHECKING:
    from browseruse.actions.session import Session

SECONDS = 5


class Camera(Watcher):
    """A call with a target is pictured just before its input, and any other afterwards. Put it before the recorders."""

    def __init__(self, session: Session, recorders: Sequence[Recorder]) -> None:
        self._session, self._recorders = session, recorders
        self._aimed = self._final = ""
        self.onlooker = _Trigger(self)

    def aim(self, target: Target | None) -> None:
        self._aimed = self._picture(target) if target else ""

    def started(self, task: str, model: str) -> None:
        self._aimed = self._final = ""

    def acted(self, step: int, act: Act) -> None:
        jpeg = self._aimed or ("" if act.outcome.text.startswith("skipped:") else self._picture())
        self._aimed, self._final = "", jpeg if act.outcome.ending else self._final
        self._keep(jpeg)

    def ended(self, result: Result) -> None:
        if result.reason != "interrupted":
            self._keep(self._final or self._picture())

    def _keep(self, jpeg: str) -> None:
        for recorder in self._recorders if jpeg else ():
            recorder.add({"event": "screenshot", "jpeg": jpeg})

    def _picture(self, target: Target | None = None) -> str:
        if self._session.started:
            with suppress(BrowserUseError):  # a dialog is open, or the browser has gone: the run matters more
                picture = capture(self._session, seconds=SECONDS)
                if target:
                    mark_target(picture, target.index, target.box)
                return base64.b64encode(encode(picture, "JPEG")).decode()
        return ""


class _Trigger(Onlooker):
    def __init__(self, camera: Camera) -> None:
        self._camera = camera

    def aiming(self, action: Action, target: Target | None) -> None:
        self._camera.aim(target)
