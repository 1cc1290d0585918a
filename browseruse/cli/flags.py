"""Flags that several commands share. A flag whose name is that of a setting overrides it."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from browseruse.core.errors import SetupError

if TYPE_CHECKING:
    from browseruse.core.settings import Settings
    from browseruse.guards.secrets import Secret


def add_output_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each prompt, reply and result in full")


def add_show_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("showing the run").add_argument
    add("--report", type=Path, metavar="FILE", help="write an HTML report, with a screenshot of each step")
    add("--video", type=Path, metavar="FILE", help="record a .gif, or with ffmpeg an .mp4 or .webm")
    add("--slow", type=float, nargs="?", const=2.0, metavar="SECONDS", help="pause before each action (2 if not said)")
    add("--step", action="store_true", help="wait for Enter before each action")


def add_model_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model and limits").add_argument
    add("--model", help="a model's name, manual, local or local:FILE_OR_REPO")
    add("--fallback-model", metavar="MODEL", help="takes over when the first is down or stuck")
    add("--max-steps", type=int, metavar="N", help="model turns")
    add("--max-seconds", type=float, metavar="N")
    add("--max-tokens", type=int, metavar="N")
    add("--max-cost", type=float, metavar="USD")


def add_browser_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("browser").add_argument
    add("--headed", action="store_true", default=None, help="show the browser")
    add("--allow", action="append", metavar="HOST", help="reach only these hosts; *.example.com works")
    add("--login", type=Path, metavar="FILE", help="start from a saved login")
    add("--profile", type=Path, metavar="FOLDER", help="use a persistent browser profile")
    add("--proxy", metavar="URL")
    add("--cdp", metavar="URL", help="attach to a running Chromium")
    add("--connect", metavar="URL", help="attach to a Playwright server")


def add_secret_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("secrets").add_argument
    each: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAME[@ORIGIN]"}
    add("--secret", help="the variable NAME is typed for {{NAME}}, on the start origin and those given", **each)
    add("--totp", help="the same for a TOTP key, whose current code is typed", **each)


def add_guard_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("guards").add_argument
    add("--file", action="append", default=[], type=Path, metavar="PATH", help="a file that may be uploaded")
    add("--confirm", action="store_true", help="ask before an action that pays, deletes or sends")
    add("--seen-urls-only", action="store_true", help="refuse a URL that neither you nor a page gave")


def add_tool_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tools").add_argument
    each: dict[str, Any] = {"action": "append", "default": []}
    add("--tools", metavar="SET", help="add browser, files, ocr, research, sight, or the tools of a FILE.py", **each)
    add("--without", metavar="NAME", help="take away a set, an MCP server or one tool", **each)
    add("--folder", type=Path, metavar="PATH", help="the only folder whose files the model may list, read and write")
    add("--vision", action="store_true", help="let a model that takes images ask for screenshots: --tools sight")


def add_variable_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--var", action="append", default=[], metavar="NAME=VALUE", help="the value of {{NAME}}")


def settings_of(args: Namespace) -> Settings:
    from browseruse.core.settings import Settings

    return Settings.load(**{key: value for key, value in vars(args).items() if key in Settings.model_fields})


def secrets_of(args: Namespace) -> list[Secret]:
    from browseruse.guards.secrets import Secret

    return [*map(Secret.parse, args.secret), *(Secret.parse(text, totp=True) for text in args.totp)]


def guards_of(args: Namespace) -> dict[str, Any]:
    """The arguments that `add_guard_flags` stands for, as Session and Agent take them."""
    from browseruse.guards.person import confirm

    return {"files": args.file, "approve": confirm if args.confirm else None, "seen_urls_only": args.seen_urls_only}


def shows_of(args: Namespace) -> dict[str, Any]:
    """The arguments that `add_show_flags` stands for, as `Agent.run` and `staged` take them."""
    return {"report": args.report, "video": args.video, "slow": args.slow, "step": args.step}


def tools_of(args: Namespace) -> dict[str, Any]:
    """The arguments that `add_tool_flags` stands for, as Agent and Chat take them."""
    return {"tools": args.tools + ["sight"] * args.vision, "without": args.without, "folder": args.folder}


def variables_of(args: Namespace) -> dict[str, str]:
    if bad := [text for text in args.var if "=" not in text[1:]]:
        raise SetupError(f"--var {bad[0]} has no value: write --var NAME=VALUE")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in args.var)}
