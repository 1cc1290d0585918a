"""The `browseruse` command. Each subcommand is a module here, with `add_arguments` and `main`."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import json
import sys
from collections.abc import Sequence
from importlib import import_module

from browseruse.core.errors import BrowserUseError

COMMANDS = {
    "run": "do a task in the browser",
    "demo": "a first run, on the practice site",
    "snapshot": "print a page as a model sees it",
    "doctor": "check the set-up",
    "replay": "repeat a saved flow, with no model",
    "export": "turn a flow into a pytest-playwright test",
    "batch": "replay a flow for each row of a CSV or xlsx file",
    "ask": "answer a question from the web, with checked citations",
    "extract": "turn a page into JSON",
    "report": "make an HTML report from a run's record",
    "tools": "print what the model is told",
    "mcp": "serve the tools over MCP",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = argparse.ArgumentParser(prog="browseruse", description="Say what you want done in a browser.")
    parser.add_argument("--version", action="store_true", help="print the version")
    if words[:1] == ["--version"]:
        print("browseruse", import_module("importlib.metadata").version("browseruse"))
        return 0
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        command = commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
        if words[:1] == [name]:
            module = import_module(f"browseruse.cli.{name}")
            module.add_arguments(command)
    args = parser.parse_args(words or ["--help"])
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any point in collecting on the way out
    try:
        return int(module.main(args))
    except (BrowserUseError, OSError) as failure:  # such as a full disk
        if getattr(args, "json", False):
            print(json.dumps({"status": "error", "answer": "", "reason": str(failure)}, ensure_ascii=False))
        print(f"error: {failure}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
