"""The `browseruse` command. Each subcommand is a module here, with `add_arguments` and `main`.

The modules import the rest of the package inside their functions, so that `--help` answers at once.
"""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import json
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from browseruse.core.errors import BrowserUseError

COMMANDS = {
    "run": "do a task in the browser",
    "demo": "a first run, on the practice site",
    "snapshot": "print a page as a model sees it",
    "doctor": "check the set-up",
    "record": "do a job by hand in a window, and save it as a flow",
    "replay": "repeat a saved flow, with no model",
    "export": "turn a flow into a pytest-playwright test",
    "schema": "print the JSON Schema of flow files, for an editor",
    "batch": "replay a flow for each row of a CSV or xlsx file",
    "ask": "answer a question from the web, with checked citations",
    "extract": "turn a page into JSON",
    "report": "make an HTML report from a run's record",
    "tools": "print what the model is told",
    "mcp": "serve the tools over MCP",
}
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130
GC_THRESHOLD = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` names, and return its exit code."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    if not arguments:
        arguments = ["--help"]
    _print_in_utf8()
    if arguments[0] == "--version":
        from importlib.metadata import version

        print("browseruse", version("browseruse"))
        return 0
    args = _parser(arguments[0]).parse_args(arguments)
    gc.set_threshold(GC_THRESHOLD)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any point in collecting on the way out
    try:
        return int(_module_of(args.command).main(args))
    except (BrowserUseError, OSError) as failure:  # such as a full disk
        if getattr(args, "json", False):
            print(json.dumps({"status": "error", "answer": "", "reason": str(failure)}, ensure_ascii=False))
        print(f"error: {failure}", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED


def _parser(chosen_command: str) -> argparse.ArgumentParser:
    """Return a parser that lists every command, but imports only the chosen one for its arguments."""
    parser = argparse.ArgumentParser(prog="browseruse", description="Say what you want done in a browser.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=sentence)
        if name == chosen_command:
            _module_of(name).add_arguments(command)
    return parser


def _module_of(command: str) -> ModuleType:
    return import_module(f"browseruse.cli.{command}")


def _print_in_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
