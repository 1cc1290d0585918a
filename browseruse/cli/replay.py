"""`browseruse replay FLOW`: repeat a saved flow, with no model."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from browseruse.cli import flags
from browseruse.cli.list_file import add_out_flag, check_out, write_out
from browseruse.core.errors import SetupError


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("flow", type=Path, help="a file written by `run --save`, or by you")
    parser.add_argument("--url", help="start on this origin or page, in place of the flow's")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="how long to wait for each target and outcome")
    parser.add_argument(
        "--heal", action="store_true", help="let a model repair the steps that break, and rewrite the flow"
    )
    parser.add_argument(
        "--tools", action="append", default=[], metavar="SET", help="the set or FILE.py of a tool that the flow calls"
    )
    parser.add_argument("--folder", type=Path, metavar="PATH", help="the folder of the file tools")
    parser.add_argument("--save-login", type=Path, metavar="FILE", help="save the cookies and storage, for --login")
    add_out_flag(parser)
    flags.add_variable_flags(parser)
    flags.add_output_flags(parser)
    flags.add_show_flags(parser)
    flags.add_model_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_login_flow_flag(parser)
    flags.add_secret_flags(parser)
    flags.add_guard_flags(parser)


def main(args: Namespace) -> int:
    """Replay the flow, print its result, and return the exit code."""
    from browseruse.actions.session import Session
    from browseruse.cli.console import Console, print_result, say
    from browseruse.core.events import watching
    from browseruse.core.files import check_writable
    from browseruse.flows.format import Flow
    from browseruse.flows.replay import replay
    from browseruse.flows.steps import ReadList
    from browseruse.flows.variables import with_days_filled
    from browseruse.reporting.outputs import attach_outputs

    if args.timeout is not None and not args.timeout > 0:
        raise SetupError("--timeout must be more than 0 seconds")
    if args.save_login:
        check_writable(args.save_login)
    check_out(args.out)
    if args.out and not any(isinstance(step, ReadList) for step in Flow.load(args.flow).walk()):
        raise SetupError(f"--out writes a list, and {args.flow} has no read_list step")
    guards = flags.guards_of(args)
    guards["seen_urls_only"] = False  # a flow's addresses are the user's own
    with (
        Session(settings=flags.settings_of(args), secrets=flags.secrets_of(args), **guards) as session,
        attach_outputs(session, record=True, **flags.shows_of(args)),
        watching(session.events, [Console(args.verbose)]),
    ):
        result = replay(
            args.flow,
            session=session,
            variables=with_days_filled(flags.variables_of(args)),
            url=args.url,
            tools=args.tools,
            folder=args.folder,
            timeout=args.timeout,
            heal=args.heal,
            login_flow=args.login_flow,
        )
        if args.save_login and result.status == "done":
            session.save_login(args.save_login)
    if result.diff:
        say(result.diff)
    write_out(result, args.out)
    return print_result(result, args.json)
