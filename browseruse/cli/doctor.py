"""`browseruse doctor`: check the set-up by really starting the browser and calling the model."""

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

# Each extra, and a module that it installs.
EXTRAS = {"local": "xllamacpp", "research": "trafilatura", "mcp": "mcp", "cluster": "distributed", "ocr": "rapidocr"}
MODEL_TIMEOUT_SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--model", help="the model to try")
    flags.add_browser_flags(parser)


def main(args: Namespace) -> int:
    """Run every check, print the findings, and return the exit code."""
    settings = flags.settings_of(args)
    checks = {"versions": _versions, "browser": _check_browser, "model": _check_model, "extras": _check_extras}
    findings = {}
    for name, check in checks.items():
        try:
            findings[name] = {"ok": True, "detail": check(settings)}
        except BrowserUseError as failure:
            findings[name] = {"ok": False, "detail": str(failure)}
    healthy = all(finding["ok"] for finding in findings.values())
    if args.json:
        print(json.dumps({"status": "done" if healthy else "error", "checks": findings}))
    else:
        for name, finding in findings.items():
            mark = "ok" if finding["ok"] else "FAIL"
            print(f"{mark:<5}{name:<10}{finding['detail']}")
    return 0 if healthy else 2


def _versions(settings: Settings) -> str:
    from importlib.metadata import version

    return f"browseruse {version('browseruse')}, Python {platform.python_version()}"


def _check_browser(settings: Settings) -> str:
    from browseruse.actions.session import Session

    with Session(settings=settings) as session:
        session.page.set_content("<button>Try</button>")
        if not session.read().elements:
            raise BrowserUseError("it started, but its pages cannot be read: set BROWSERUSE_BROWSER to another")
        browser = session.page.context.browser
        name = f"Chromium {browser.version}" if browser else "Chromium"  # a persistent profile gives no Browser
        return f"{name} starts, and its pages can be read"


def _check_model(settings: Settings) -> str:
    from browseruse.core.tool import Tool
    from browseruse.models.choose import choose_model, uses_starter
    from browseruse.tasks.done import Done

    if uses_starter(settings):
        require("xllamacpp", "local")
        return "the built-in starter, which is fetched on first use; set OPENAI_API_KEY for a better one"
    if settings.model == "manual":
        return "you, at the terminal"
    model = choose_model(settings)
    tool = Tool("done", "Finish.", Done, str)
    reply = model.complete([{"role": "user", "content": "Call done."}], [tool.schema()], seconds=MODEL_TIMEOUT_SECONDS)
    if not reply.calls:
        raise BrowserUseError(f"{model.name} answers, but called no tool: set BROWSERUSE_MODEL to one that can")
    return f"{model.name} answers with a tool call"


def _check_extras(settings: Settings) -> str:
    missing = [extra for extra, module in EXTRAS.items() if not find_spec(module)]
    if not missing:
        return "all installed"
    return f"to add {', '.join(missing)}: {install_command(*missing)}"
