"""`browseruse snapshot URL`: print a page as a model sees it."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from browseruse.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("url", help="the page to read")
    parser.add_argument("--tokens", type=int, dest="snapshot_tokens", metavar="N", help="the snapshot's budget")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    flags.add_browser_flags(parser)


def main(args: Namespace) -> int:
    """Print the snapshot, and return the exit code."""
    from browseruse.actions.session import Session
    from browseruse.cli.console import harmless, say
    from browseruse.core.tokens import count_tokens

    with Session(settings=flags.settings_of(args)) as session:
        effect = session.open(args.url).effect
        if effect and effect.status:
            say(f"The server answered HTTP {effect.status}.", "stopped")
        text = session.secrets.redact(session.look())
    if args.json:
        print(json.dumps({"status": "done", "snapshot": text, "tokens": count_tokens(text)}, ensure_ascii=False))
    else:
        print(harmless(text))
    return 0
