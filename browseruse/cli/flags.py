"""Flags that several commands share, and functions that turn them into arguments.

A flag with the same name as a setting overrides that setting.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from browseruse.core.errors import SetupError

if TYPE_CHECKING:
    from browseruse.core.settings import Settings
    from browseruse.guards.secrets import Secret


def add_output_flags(parser: ArgumentParser) -> None:
    """Add the flags that choose how the result is printed."""
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each prompt, reply and result in full")


def add_show_flags(parser: ArgumentParser) -> None:
    """Add the flags that show or record the run."""
    group = parser.add_argument_group("showing the run")
    group.add_argument(
        "--report", type=Path, metavar="FILE", help="write an HTML report, with a screenshot of each step"
    )
    group.add_argument("--video", type=Path, metavar="FILE", help="record a .gif, or with ffmpeg an .mp4 or .webm")
    group.add_argument(
        "--slow", type=float, nargs="?", const=2.0, metavar="SECONDS", help="pause before each action (default: 2)"
    )
    group.add_argument("--step", action="store_true", help="wait for Enter before each action")


def add_model_flags(parser: ArgumentParser) -> None:
    """Add the flags that choose the model and limit the run."""
    group = parser.add_argument_group("model and limits")
    group.add_argument("--model", help="a model's name, manual, local or local:FILE_OR_REPO")
    group.add_argument("--fallback-model", metavar="MODEL", help="takes over when the first is down or stuck")
    group.add_argument("--max-steps", type=int, metavar="N", help="stop after this many model turns")
    group.add_argument("--max-seconds", type=float, metavar="N", help="stop after this many seconds")
    group.add_argument("--max-tokens", type=int, metavar="N", help="stop after this many tokens")
    group.add_argument("--max-cost", type=float, metavar="USD", help="stop at this cost")


def add_browser_flags(parser: ArgumentParser) -> None:
    """Add the flags that choose and configure the browser."""
    group = parser.add_argument_group("browser")
    group.add_argument("--headed", action="store_true", default=None, help="show the browser")
    group.add_argument("--allow", action="append", metavar="HOST", help="reach only these hosts; *.example.com works")
    group.add_argument("--login", type=Path, metavar="FILE", help="start from a saved login")
    group.add_argument("--profile", type=Path, metavar="FOLDER", help="use a persistent browser profile")
    group.add_argument("--proxy", metavar="URL", help="send the browser's requests through this proxy")
    group.add_argument("--cdp", metavar="URL", help="attach to a running Chromium")
    group.add_argument("--connect", metavar="URL", help="attach to a Playwright server")
    group.add_argument("--device", metavar="NAME", help='emulate one of Playwright\'s devices, such as "iPhone 15"')
    group.add_argument("--viewport", metavar="WIDTHxHEIGHT", help="the size of the page (default: 1280x720)")
    group.add_argument("--locale", metavar="TAG", help="the browser's language and formats, such as de-DE")
    group.add_argument("--timezone", metavar="ZONE", help="the browser's time zone, such as Europe/Berlin")
    group.add_argument("--user-agent", metavar="TEXT", help="the browser's User-Agent")
    group.add_argument(
        "--header", dest="headers", action="append", metavar="'NAME: VALUE'", help="add a header to every request"
    )
    group.add_argument(
        "--permission", dest="permissions", action="append", metavar="NAME", help="grant one, such as clipboard-read"
    )
    group.add_argument(
        "--http-auth", metavar="USER:SECRET_NAME", help="log in to the start origin, with the password in that variable"
    )
    group.add_argument("--trust-cert", type=Path, metavar="FILE", help="trust this self-signed certificate")


def add_login_flow_flag(parser: ArgumentParser) -> None:
    """Add the flag for logins that renew themselves."""
    parser.add_argument(
        "--login-flow", type=Path, metavar="FLOW", help="play this flow to log in, and again when the login runs out"
    )


def add_secret_flags(parser: ArgumentParser) -> None:
    """Add the flags that name secrets."""
    group = parser.add_argument_group("secrets")
    group.add_argument(
        "--secret",
        action="append",
        default=[],
        metavar="NAME[@ORIGIN]",
        help="the variable NAME is typed for {{NAME}}, on the start origin and those given",
    )
    group.add_argument(
        "--totp",
        action="append",
        default=[],
        metavar="NAME[@ORIGIN]",
        help="the same for a TOTP key, whose current code is typed",
    )


def add_guard_flags(parser: ArgumentParser) -> None:
    """Add the flags that restrict what a run may do."""
    group = parser.add_argument_group("guards")
    group.add_argument(
        "--file", action="append", default=[], type=Path, metavar="PATH", help="a file that may be uploaded"
    )
    group.add_argument("--confirm", action="store_true", help="ask before an action that pays, deletes or sends")
    group.add_argument("--seen-urls-only", action="store_true", help="refuse a URL that neither you nor a page gave")


def add_tool_flags(parser: ArgumentParser) -> None:
    """Add the flags that add and remove tools."""
    group = parser.add_argument_group("tools")
    group.add_argument(
        "--tools",
        action="append",
        default=[],
        metavar="SET",
        help="add browser, files, ocr, research, sight, or the tools of a FILE.py",
    )
    group.add_argument(
        "--without", action="append", default=[], metavar="NAME", help="take away a set, an MCP server or one tool"
    )
    group.add_argument(
        "--folder", type=Path, metavar="PATH", help="the only folder whose files the model may list, read and write"
    )
    group.add_argument(
        "--vision", action="store_true", help="let a model that takes images ask for screenshots: --tools sight"
    )


def add_variable_flags(parser: ArgumentParser) -> None:
    """Add the flags that give variables their values."""
    parser.add_argument("--var", action="append", default=[], metavar="NAME=VALUE", help="the value of {{NAME}}")


def settings_of(args: Namespace) -> Settings:
    """Load the settings, with the flags applied."""
    from browseruse.core.settings import Settings

    overrides = {key: value for key, value in vars(args).items() if key in Settings.model_fields}
    return Settings.load(**overrides)


def secrets_of(args: Namespace) -> list[Secret]:
    """Return the secrets that --secret and --totp name."""
    from browseruse.guards.secrets import Secret

    passwords = [Secret.parse(text) for text in args.secret]
    totp_keys = [Secret.parse(text, totp=True) for text in args.totp]
    return passwords + totp_keys


def guards_of(args: Namespace) -> dict[str, Any]:
    """Return the flags of `add_guard_flags` as keyword arguments for Session and Agent."""
    from browseruse.guards.person import confirm

    approve = confirm if args.confirm else None
    return {"files": args.file, "approve": approve, "seen_urls_only": args.seen_urls_only}


def shows_of(args: Namespace) -> dict[str, Any]:
    """Return the flags of `add_show_flags` as keyword arguments for `Agent.run` and `attach_outputs`."""
    return {"report": args.report, "video": args.video, "slow": args.slow, "step": args.step}


def tools_of(args: Namespace) -> dict[str, Any]:
    """Return the flags of `add_tool_flags` as keyword arguments for Agent and Chat."""
    tools = list(args.tools)
    if args.vision:
        tools.append("sight")
    return {"tools": tools, "without": args.without, "folder": args.folder}


def variables_of(args: Namespace) -> dict[str, str]:
    """Return the values that --var gives. Raises SetupError for one that is not NAME=VALUE."""
    variables = {}
    for text in args.var:
        name, equals_sign, value = text.partition("=")
        if not name or not equals_sign:
            raise SetupError(f"--var {text} has no value: write --var NAME=VALUE")
        variables[name.strip()] = value
    return variables
