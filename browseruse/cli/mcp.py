"""`browseruse mcp`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.cli import flags
from browseruse.core.errors import SetupError, require

if TYPE_CHECKING:
    from browseruse.mcp.tool_server import ToolServer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--url", help="the page to start on, whose origin may be given the secrets")
    add("--dir", type=Path, metavar="FOLDER", help="work here: read its .env and browseruse.toml, and save in it")
    add("--save", type=Path, metavar="FLOW", help="keep the steps taken in this flow, as they happen")
    flags.add_variable_flags(parser)
    flags.add_model_flags(parser)
    flags.add_tool_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_secret_flags(parser)
    flags.add_guard_flags(parser)


def main(args: Namespace) -> int:
    from browseruse.cli.console import say

    require("mcp", "mcp")
    from browseruse.mcp.server import serve

    if args.dir:
        if not (folder := args.dir.expanduser()).is_dir():
            raise SetupError(f"there is no folder {args.dir}")
        os.chdir(folder)
    with ExitStack() as stack:
        with redirect_stdout(sys.stderr):  # a file of tools may print as it loads
            desk = _desk(args, stack)
        if sys.stdin.isatty():
            say("Waiting for an MCP client on stdin. Ctrl+C ends it.")
        serve(desk)
    return 0


def _desk(args: Namespace, stack: ExitStack) -> ToolServer:
    from browseruse.actions.session import Session
    from browseruse.cli.console import say
    from browseruse.mcp.recording import Recording
    from browseruse.mcp.tool_server import OWN, LateModel, ToolServer
    from browseruse.research.web import Web
    from browseruse.tools.registry import Choice, open_tools

    settings, secrets = flags.settings_of(args), flags.secrets_of(args)
    guards = flags.guards_of(args)
    if args.confirm:  # stdin is the protocol, so nobody can be asked
        guards["approve"] = lambda question: False
    session = stack.enter_context(Session(settings=settings, secrets=secrets, **guards))
    choice, model, web = Choice.of(**flags.tools_of(args)), LateModel(settings), None
    without = choice.without
    # One of the servers in browseruse.toml may be this one, so they are passed on only when asked for.
    choice.without = [name for name in without if name not in OWN]
    choice.without += [name for name in settings.mcp_servers if name not in choice.tools]
    if "research" not in without:
        if find_spec("trafilatura") or choice.adds("research"):
            web = stack.enter_context(Web(settings, seen=session.policy.seen))
        else:
            say("search, fetch_url and extract are left out: they need the 'research' extra")
    base = ["browser", "research"] if web else ["browser"]
    tools = stack.enter_context(open_tools(choice, session, model, base=base, web=web, warn=False))
    recording = Recording(session, Path("flows"), args.save, flags.variables_of(args))
    return ToolServer(session, tools, model, recording, web=web, url=args.url, secrets=secrets, without=without)
