"""`browseruse mcp`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, redirect_stdout
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from secrets import token_urlsafe
from typing import TYPE_CHECKING

from browseruse.cli import flags
from browseruse.core.errors import SetupError, require

if TYPE_CHECKING:
    from browseruse.actions.session import Session
    from browseruse.core.settings import Settings
    from browseruse.mcp.caller import CurrentCaller
    from browseruse.mcp.flow_tools import FlowTools
    from browseruse.mcp.server import Transport
    from browseruse.mcp.tool_server import ToolServer
    from browseruse.research.web import Web
    from browseruse.tools.registry import Choice

DEFAULT_PORT = 8940


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    add = parser.add_argument
    add("--url", help="the page to start on, whose origin may be given the secrets")
    add("--dir", type=Path, metavar="FOLDER", help="work here: read its .env and browseruse.toml, and save in it")
    add("--save", type=Path, metavar="FLOW", help="keep the steps taken in this flow, as they happen")
    add("--flows", type=Path, metavar="FOLDER", help="offer each flow in this folder as a tool")
    add(
        "--http",
        type=int,
        nargs="?",
        const=DEFAULT_PORT,
        metavar="PORT",
        help=f"serve HTTP on this machine, with a token, in place of stdio (default port: {DEFAULT_PORT})",
    )
    flags.add_variable_flags(parser)
    flags.add_model_flags(parser)
    flags.add_tool_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_secret_flags(parser)
    flags.add_guard_flags(parser)


def main(args: Namespace) -> int:
    """Serve until the client hangs up, or over HTTP until the process is stopped."""
    require("mcp", "mcp")
    from browseruse.mcp.server import serve

    if args.dir:
        folder = args.dir.expanduser()
        if not folder.is_dir():
            raise SetupError(f"there is no folder {args.dir}")
        os.chdir(folder)
    settings = flags.settings_of(args)
    with ExitStack() as stack:
        with redirect_stdout(sys.stderr):  # a file of tools may print as it loads, and stdout is the protocol
            tool_server = _make_tool_server(args, settings, stack)
        serve(tool_server, _open_transport(args.http, settings))
    return 0


def _open_transport(port: int | None, settings: Settings) -> Transport:
    from browseruse.cli.console import say
    from browseruse.mcp.server import OverHttp, over_stdio

    if port is None:
        if sys.stdin.isatty():
            say("Waiting for an MCP client on stdin. Ctrl+C ends it.")
        return over_stdio

    chosen_token = (settings.mcp_token or "").strip()
    token = chosen_token or token_urlsafe()
    transport = OverHttp(port, token)
    say(f"Serving MCP at {transport.url} until Ctrl+C.")
    if chosen_token:
        say("Clients must send BROWSERUSE_MCP_TOKEN as their bearer token.")
    else:
        say(f"Clients must send the header Authorization: Bearer {token}")
    return transport


def _make_tool_server(args: Namespace, settings: Settings, stack: ExitStack) -> ToolServer:
    from browseruse.actions.session import Session
    from browseruse.mcp.caller import CurrentCaller
    from browseruse.mcp.recording import Recording
    from browseruse.mcp.tool_server import SERVER_TOOL_NAMES, LazyModel, ToolServer
    from browseruse.tools.registry import Choice, open_tools

    choice = Choice.of(**flags.tools_of(args))
    without = choice.without
    choice.without = [name for name in without if name not in SERVER_TOOL_NAMES]
    # One of the servers in browseruse.toml may be this one, so they are passed on only when asked for.
    choice.without += [name for name in settings.mcp_servers if name not in choice.tools]

    current = CurrentCaller()
    secrets = flags.secrets_of(args)
    guards = flags.guards_of(args)
    if args.confirm:  # the question goes to the client, not to the terminal
        guards["approve"] = current.approve
    session = stack.enter_context(Session(settings=settings, secrets=secrets, **guards))

    model = LazyModel(settings)
    web = _open_web(choice, session, stack)
    base = ["browser", "research"] if web else ["browser"]
    tools = stack.enter_context(open_tools(choice, session, model, base=base, web=web, warn=False))
    recording = Recording(session, Path("flows"), args.save, flags.variables_of(args))
    flows = _load_flows(args, choice, session, current) if args.flows else None
    return ToolServer(
        session, tools, model, recording, current, web=web, url=args.url, secrets=secrets, flows=flows, without=without
    )


def _open_web(choice: Choice, session: Session, stack: ExitStack) -> Web | None:
    from browseruse.cli.console import say
    from browseruse.research.web import Web

    if "research" in choice.without:
        return None
    if not find_spec("trafilatura") and not choice.adds("research"):
        say("search, fetch_url and extract are left out: they need the 'research' extra")
        return None
    return stack.enter_context(Web(session.settings, seen=session.policy.seen))


def _load_flows(args: Namespace, choice: Choice, session: Session, current: CurrentCaller) -> FlowTools:
    from browseruse.flows.replay import replay
    from browseruse.mcp.flow_tools import FlowTools

    servers = {name: server for name, server in session.settings.mcp_servers.items() if choice.adds(name)}
    replay_as_served = partial(
        replay,
        settings=session.settings.model_copy(update={"mcp_servers": servers}),
        secrets=flags.secrets_of(args),
        files=args.file,
        tools=choice.tools,
        folder=choice.folder,
        approve=current.approve if args.confirm else None,
        watchers=[current],
    )
    return FlowTools(args.flows.expanduser(), session, replay_as_served, flags.variables_of(args))
