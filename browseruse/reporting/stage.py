"""All that follows a run for people to see: the record, the report, the overlay and the video."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.core.errors import SetupError
from browseruse.core.events import Watcher
from browseruse.core.files import check_writable
from browseruse.reporting.record_writer import Recorder, RecordWriter

if TYPE_CHECKING:
    from browseruse.actions.onlooker import Onlooker
    from browseruse.actions.session import Session

MOST_SLOW = 60


@dataclass
class Stage:
    watchers: list[Watcher] = field(default_factory=list)  # to pass to the run
    reasons: bool = False  # whether anyone will read the model's reasons
    record: Path | None = None


@contextmanager
def staged(
    session: Session,
    *,
    record: bool = False,
    report: Path | str | None = None,
    video: Path | str | None = None,
    slow: float | None = None,
    step: bool = False,
) -> Iterator[Stage]:
    """Enter it within the Session. The report and the video are written on leaving, however the run ended."""
    if slow is not None and not 0 <= slow <= MOST_SLOW:
        raise SetupError(f"the pause of --slow must be from 0 to {MOST_SLOW} seconds")
    stage, redact = Stage(), session.secrets.redact
    recorders: list[Recorder] = []
    if record:
        recorders.append(writer := RecordWriter(session.settings.records, redact))
        stage.record = writer.path
    with ExitStack() as stack:

        def look_on(onlooker: Onlooker) -> None:
            session.onlookers.append(onlooker)
            stack.callback(session.onlookers.remove, onlooker)

        if report:
            check_writable(Path(report))
            recorders.append(Recorder(redact))
            stack.callback(_write_report, recorders[-1], Path(report))
        if report or (record and session.settings.screenshots):
            from browseruse.reporting.camera import Camera

            stage.watchers.append(camera := Camera(session, recorders))
            look_on(camera.onlooker)
        stage.watchers += recorders
        if session.settings.headed or video or slow or step:
            from browseruse.reporting.overlay import Narrator, Overlay
            from browseruse.reporting.video import Video

            film = Video(Path(video)) if video else None
            if film:
                stack.callback(film.save)
            overlay = Overlay(session, slow, step, film)
            stage.watchers.append(Narrator(overlay))
            stage.reasons = True
            look_on(overlay)
            stack.callback(overlay.remove)
        yield stage


def _write_report(recorder: Recorder, file: Path) -> None:
    from browseruse.reporting.record_reader import runs_of
    from browseruse.reporting.report import write_report

    if runs := runs_of(recorder.entries):
        write_report(runs, file)
