"""`browseruse snapshot URL`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from browseruse.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url")
    parser.add_argument("--tokens", type=int, dest="snapshot_tokens", metavar="N", help="the snapshot's budget")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    flags.add_browser_flags(parser)


def main(args: Namespace) -> int:
    from browseruse.actions.session import Session
    from browseruse.cli.console import harmless, say
    from browseruse.core.tokens import count_tokens

    with Session(settings=flags.settings_of(args)) as session:
        if status := session.open(args.url).effect.status:
            say(f"The server answered HTTP {status}.", "stopped")
        text = session.secrets.redact(session.look())
    found = {"status": "done", "snapshot": text, "tokens": count_tokens(text)}
    print(json.dumps(found, ensure_ascii=False) if args.json else harmless(text))
    return 0
