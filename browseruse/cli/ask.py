"""`browseruse ask [QUESTION]`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from browseruse.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", help="leave it out for a chat")
    parser.add_argument("--url", help="give the model a browser too, open on this page")
    parser.add_argument("--confirm", action="store_true", help="ask before an action that pays, deletes or sends")
    flags.add_output_flags(parser)
    flags.add_model_flags(parser)
    flags.add_tool_flags(parser)
    flags.add_browser_flags(parser)
    flags.add_secret_flags(parser)


def main(args: Namespace) -> int:
    from browseruse.chat import Chat
    from browseruse.cli.console import Console, harmless
    from browseruse.guards.person import confirm

    code = 0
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
        for question in _typed() if args.question is None else [args.question]:
            answer = chat.ask(question)
            if text := json.dumps(answer.to_json(), ensure_ascii=False) if args.json else harmless(answer.markdown()):
                print(text, flush=True)
            code = max(code, answer.exit_code)
    return code


def _typed() -> Iterator[str]:
    prompt = "Ask a question. Ctrl+D or exit ends the chat.\n> "
    while True:
        if sys.stdin.isatty():
            print(prompt, end="", file=sys.stderr, flush=True)
        line, prompt = sys.stdin.readline(), "\n> "
        if not line or line.strip().lower() in ("exit", "quit"):
            return
        if line.strip():
            yield line.strip()
