"""A screenshot of each tool call, for the record and the report."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from typing import TYPE_CHECKING

from browseruse.actions.screenshot import capture, encode
from browseruse.core.effect import Target
from browseruse.core.errors import BrowserUseError
from browseruse.core.events import (
    ActionStarted,
    CallFinished,
    EventStream,
    RunFinished,
    RunStarted,
    Subscriber,
    Subscription,
)
from browseruse.reporting.record_writer import Recorder
from browseruse.snapshots.drawing import mark_target

if TYPE_CHECKING:
    from browseruse.actions.session import Session

TIMEOUT_SECONDS = 5


class CallScreenshots(Subscriber):
    """Adds screenshots to records. A call with a target is shown just before its input, and any other call after it.

    Subscribe it before the recorders, because in a record a screenshot belongs to the entry that follows it.
    """

    def __init__(self, session: Session, recorders: Sequence[Recorder]) -> None:
        self._session = session
        self._recorders = recorders
        self._before_input: str | None = None
        self._at_ending: str | None = None

    def subscribe(self, events: EventStream) -> list[Subscription]:
        """Start taking screenshots."""
        return [
            events.on(RunStarted, self._run_started),
            events.on(ActionStarted, self._action_started, raw=True),
            events.on(CallFinished, self._call_finished),
            events.on(RunFinished, self._run_finished),
        ]

    def _run_started(self, event: RunStarted) -> None:
        self._before_input = None
        self._at_ending = None

    def _action_started(self, event: ActionStarted) -> None:
        self._before_input = self._take(event.target) if event.target else None

    def _call_finished(self, event: CallFinished) -> None:
        outcome = event.act.outcome
        jpeg = self._before_input
        self._before_input = None
        if jpeg is None and not outcome.skipped:
            jpeg = self._take()
        if outcome.ending:
            self._at_ending = jpeg
        self._record(jpeg)

    def _run_finished(self, event: RunFinished) -> None:
        if not event.result.interrupted:
            self._record(self._at_ending or self._take())

    def _record(self, jpeg: str | None) -> None:
        if jpeg is None:
            return
        for recorder in self._recorders:
            recorder.add({"event": "screenshot", "jpeg": jpeg})

    def _take(self, target: Target | None = None) -> str | None:
        """Return a JPEG of the viewport in base64, or None if there can be none."""
        if not self._session.started:
            return None
        try:
            picture = capture(self._session, seconds=TIMEOUT_SECONDS)
        except BrowserUseError:  # a dialog is open, or the browser has gone, and the run matters more
            return None
        if target:
            mark_target(picture, target.index, target.box)
        return base64.b64encode(encode(picture, "JPEG")).decode()
