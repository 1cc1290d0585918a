"""`browseruse record URL --save FLOW`: a person does a job in a window, and it is saved as a flow."""

from __future__ import annotations

import shlex
import signal
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.cli import flags

if TYPE_CHECKING:
    from browseruse.flows.record.hand.recording import HandRecording

EXIT_NOT_SAVED = 1


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("url", help="the page to start on")
    parser.add_argument("--save", type=Path, metavar="FLOW", required=True, help="the file to write the flow to")
    parser.add_argument(
        "--expect", action="append", metavar="TEXT", help="a replay is done only if the page shows this"
    )
    parser.add_argument("--save-login", type=Path, metavar="FILE", help="save the cookies and storage, for --login")
    flags.add_variable_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_secret_flags(parser)


def main(args: Namespace) -> int:
    """Record until the window is closed or Ctrl-C is pressed, save the flow, and return the exit code."""
    from browseruse.actions.session import Session
    from browseruse.browser.options import has_display
    from browseruse.cli.console import say
    from browseruse.core.errors import SetupError
    from browseruse.core.files import check_writable
    from browseruse.flows.record.hand.recording import HandRecording

    for file in (args.save, args.save_login):
        if file:
            check_writable(file)
    args.headed = True
    settings = flags.settings_of(args)
    if not (has_display() or settings.cdp or settings.connect):
        raise SetupError("there is no display to open a window on: record on a desktop, or give --cdp URL")
    with Session(settings=settings, secrets=flags.secrets_of(args)) as session:
        recording = HandRecording(session, args.url, flags.variables_of(args), args.expect)
        try:
            with _on_first_signal(recording.stop):
                say("recording: do the job in the window, then click Finish, close the window or press Ctrl-C")
                recording.run()
        finally:
            is_saved = _save_flow(recording, args)
        if args.save_login:
            session.save_login(args.save_login)
            say(f"saved the login in {args.save_login}")
    return 0 if is_saved else EXIT_NOT_SAVED


@contextmanager
def _on_first_signal(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` for the first Ctrl-C or SIGTERM. A second has its usual effect."""
    earlier = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def on_signal(*_: object) -> None:
        restore()
        stop()

    for number in earlier:
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        restore()


def _save_flow(recording: HandRecording, args: Namespace) -> bool:
    from browseruse.cli.console import say

    flow = recording.flow()
    review = recording.review(flow)
    if not flow.steps:
        say(f"{args.save} was not written, because no step was recorded", "stopped")
        return False
    flow.save(args.save)  # even with an objection: a person's work is not thrown away
    for number, step in enumerate(flow.steps, 1):
        say(f"{number:>3}  {step}", "quiet")
    for warning in filter(None, [review.objection, *review.warnings]):
        say(f"warning: {warning}", "stopped")
    for name in flow.secrets:
        say(f"the flow names the secret {name}: set it in the environment or in .env before a replay")
    command = ["browseruse", "replay", str(args.save)]
    for flag, value in (("--login", args.login), ("--profile", args.profile)):
        if value:
            command += [flag, str(value)]
    say(f"saved {args.save}; repeat it with: {shlex.join(command)}", "done")
    return True
