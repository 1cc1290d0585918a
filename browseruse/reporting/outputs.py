"""Attaching to a Session all that a run leaves for people: the record, the report, the overlay and the video."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.core.errors import SetupError
from browseruse.core.events import Subscriber, watching
from browseruse.core.files import check_writable
from browseruse.reporting.record_writer import Recorder, RecordWriter

if TYPE_CHECKING:
    from browseruse.actions.session import Session

MAX_SLOW_SECONDS = 60


@dataclass
class Outputs:
    """What `attach_outputs` has set up."""

    shows_reasons: bool  # whether the overlay is on, so that the model should give a reason for each call


@contextmanager
def attach_outputs(
    session: Session,
    *,
    record: bool = False,
    report: Path | str | None = None,
    video: Path | str | None = None,
    slow: float | None = None,
    step: bool = False,
) -> Iterator[Outputs]:
    """Subscribe the chosen outputs to the session's events until the block ends.

    Enter it inside the Session's own block. The report and the video are written on leaving, however the run ended.
    The modules that need Pillow or Jinja are imported only if they are used.
    """
    if slow is not None and not 0 <= slow <= MAX_SLOW_SECONDS:
        raise SetupError(f"the pause of --slow must be from 0 to {MAX_SLOW_SECONDS} seconds")
    with ExitStack() as stack:
        subscribers = _recording(session, stack, record, report)
        has_overlay = bool(session.settings.headed or video or slow or step)
        if has_overlay:
            subscribers.append(_overlay(session, stack, video, slow, step))
        with watching(session.events, subscribers):
            yield Outputs(shows_reasons=has_overlay)


def _recording(session: Session, stack: ExitStack, record: bool, report: Path | str | None) -> list[Subscriber]:
    """Return the subscribers that make the record and the report."""
    redact = session.secrets.redact
    recorders: list[Recorder] = []
    if record:
        recorders.append(RecordWriter(session.settings.records, redact))
    if report:
        check_writable(Path(report))
        report_recorder = Recorder(redact)
        recorders.append(report_recorder)
        stack.callback(_write_report, report_recorder, Path(report))
    if report or (record and session.settings.screenshots):
        from browseruse.reporting.screenshots import CallScreenshots

        return [CallScreenshots(session, recorders), *recorders]
    return [*recorders]


def _overlay(
    session: Session, stack: ExitStack, video_file: Path | str | None, slow: float | None, step: bool
) -> Subscriber:
    """Return the overlay, which also supplies the video's frames."""
    from browseruse.reporting.overlay import Overlay
    from browseruse.reporting.video import Video

    video = None
    if video_file:
        video = Video(Path(video_file))
        stack.callback(video.save)
    overlay = Overlay(session, slow, step, video)
    stack.callback(overlay.remove)
    return overlay


def _write_report(recorder: Recorder, file: Path) -> None:
    from browseruse.reporting.record_reader import runs_of
    from browseruse.reporting.report import write_report

    runs = runs_of(recorder.entries)
    if runs:
        write_report(runs, file)
