"""`browseruse run TASK`: let a model do a task in the browser."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.cli import flags
from browseruse.cli.list_file import add_out_flag, check_out, write_out

if TYPE_CHECKING:
    from browseruse.core.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("task", help="what to do, in your own words")
    parser.add_argument("--url", help="the page to start on")
    parser.add_argument("--expect", action="append", metavar="TEXT", help="done counts only if the page shows this")
    parser.add_argument("--save", type=Path, metavar="FLOW", help="save the run as a flow that needs no model")
    parser.add_argument("--save-login", type=Path, metavar="FILE", help="save the cookies and storage, for --login")
    add_out_flag(parser)
    parser.add_argument("--instructions", default="", metavar="TEXT", help="standing instructions for the model")
    flags.add_variable_flags(parser)
    flags.add_output_flags(parser)
    flags.add_show_flags(parser)
    flags.add_model_flags(parser)
    flags.add_tool_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_login_flow_flag(parser)
    flags.add_secret_flags(parser)
    flags.add_guard_flags(parser)


def main(args: Namespace) -> int:
    """Run the task, print its result, and return the exit code."""
    from browseruse.agent import Agent
    from browseruse.cli.console import Console, print_result
    from browseruse.core.files import check_writable

    if args.save:
        check_writable(args.save)
    check_out(args.out)
    agent = Agent(
        settings=flags.settings_of(args),
        secrets=flags.secrets_of(args),
        watchers=[Console(args.verbose)],
        record=True,
        instructions=args.instructions,
        savable=bool(args.save),
        **flags.guards_of(args),
        **flags.tools_of(args),
    )
    result = agent.run(
        args.task,
        args.url,
        expect=args.expect,
        variables=flags.variables_of(args),
        save_login=args.save_login,
        login_flow=args.login_flow,
        **flags.shows_of(args),
    )
    if args.save:
        _save_flow(result, args.save)
    write_out(result, args.out)
    return print_result(result, args.json)


def _save_flow(result: Result, file: Path) -> None:
    from browseruse.cli.console import say

    if result.status != "done":
        say(f"{file} was not written, because the run did not get done")
        return
    if result.flow_objection:
        say(f"{file} was not written: {result.flow_objection}", "stopped")
        return
    result.save(file)
    say(f"saved {file}; repeat it with: browseruse replay {shlex.quote(str(file))}")
