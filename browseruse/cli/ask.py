"""`browseruse ask [QUESTION]`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from browseruse.cli import flags

GREETING = "Ask a question. Ctrl+D or exit ends the chat."


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument("question", nargs="?", help="leave it out for a chat")
    parser.add_argument("--url", help="give the model a browser too, open on this page")
    parser.add_argument("--confirm", action="store_true", help="ask before an action that pays, deletes or sends")
    flags.add_output_flags(parser)
    flags.add_model_flags(parser)
    flags.add_tool_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_secret_flags(parser)


def main(args: Namespace) -> int:
    """Answer the question, or each one that is typed, and return the worst exit code."""
    from browseruse.chat import Chat
    from browseruse.cli.console import Console, harmless
    from browseruse.guards.person import confirm

    questions = _typed_questions() if args.question is None else [args.question]
    exit_code = 0
    with Chat(
        settings=flags.settings_of(args),
        url=args.url,
        login=args.login,
        secrets=flags.secrets_of(args),
        approve=confirm if args.confirm else None,
        watchers=[Console(args.verbose)],
        record=True,
        **flags.tools_of(args),
    ) as chat:
        for question in questions:
            answer = chat.ask(question)
            text = json.dumps(answer.to_json(), ensure_ascii=False) if args.json else harmless(answer.markdown())
            if text:
                print(text, flush=True)
            exit_code = max(exit_code, answer.exit_code)
    return exit_code


def _typed_questions() -> Iterator[str]:
    _prompt(GREETING)
    while line := sys.stdin.readline():
        question = line.strip()
        if question.lower() in ("exit", "quit"):
            return
        if question:
            yield question
        _prompt("")


def _prompt(above: str) -> None:
    if sys.stdin.isatty():
        print(f"{above}\n> ", end="", file=sys.stderr, flush=True)
