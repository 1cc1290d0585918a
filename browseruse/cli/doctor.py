"""`browseruse doctor`: tries each part of the set-up for real."""

from __future__ import annotations

import json
import platform
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from browseruse.cli import flags
from browseruse.core.errors import BrowserUseError, install_command, require

if TYPE_CHECKING:
    from browseruse.core.settings import Settings

EXTRAS = {"local": "xllamacpp", "research": "trafilatura", "mcp": "mcp", "cluster": "distributed", "ocr": "rapidocr"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--model", help="the model to try")
    flags.add_browser_flags(parser)


def main(args: Namespace) -> int:
    from importlib.metadata import version

    settings = flags.settings_of(args)
    checks = {"versions": (True, f"browseruse {version('browseruse')}, Python {platform.python_version()}")}
    for name, check in (("browser", _browser), ("model", _model), ("extras", _extras)):
        try:
            checks[name] = (True, check(settings))
        except BrowserUseError as failure:
            checks[name] = (False, str(failure))
    healthy = all(ok for ok, _ in checks.values())
    if args.json:
        found = {name: {"ok": ok, "detail": detail} for name, (ok, detail) in checks.items()}
        print(json.dumps({"status": "done" if healthy else "error", "checks": found}))
    else:
        print(*(f"{'ok' if ok else 'FAIL':<5}{name:<10}{detail}" for name, (ok, detail) in checks.items()), sep="\n")
    return 0 if healthy else 2


def _browser(settings: Settings) -> str:
    from browseruse.actions.session import Session

    with Session(settings=settings) as session:
        session.page.set_content("<button>Try</button>")
        if not session.read().elements:
            raise BrowserUseError("it started, but its pages cannot be read: set BROWSERUSE_BROWSER to another")
        browser = session.page.context.browser
        return f"Chromium {browser.version if browser else ''} starts, and its pages can be read"


def _model(settings: Settings) -> str:
    from browseruse.core.tool import Tool
    from browseruse.models.choose import choose_model, uses_starter
    from browseruse.tasks.run import Done

    if uses_starter(settings):
        require("xllamacpp", "local")
        return "the built-in starter, which is fetched on first use; set OPENAI_API_KEY for a better one"
    if settings.model == "manual":
        return "you, at the terminal"
    model, tool = choose_model(settings), Tool("done", "Finish.", Done, str)
    if not model.complete([{"role": "user", "content": "Call done."}], [tool.schema()], seconds=60).calls:
        raise BrowserUseError(f"{model.name} answers, but called no tool: set BROWSERUSE_MODEL to one that can")
    return f"{model.name} answers with a tool call"


def _extras(_: Settings) -> str:
    missing = [extra for extra, module in EXTRAS.items() if not find_spec(module)]
    return f"to add {', '.join(missing)}: {install_command(*missing)}" if missing else "all installed"
