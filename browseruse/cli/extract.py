"""`browseruse extract URL --schema FILE`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from browseruse.cli import flags


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument("url", help="a web page or a PDF")
    parser.add_argument("--schema", type=Path, required=True, metavar="FILE", help="a JSON Schema of the data")
    parser.add_argument("--allow", action="append", metavar="HOST", help="reach only these hosts, private ones too")
    parser.add_argument("--login", type=Path, metavar="FILE", help="read the page with this saved login")
    parser.add_argument("--proxy", metavar="URL", help="send requests through this proxy")
    flags.add_output_flags(parser)
    flags.add_model_flags(parser)


def main(args: Namespace) -> int:
    """Print the page's data as JSON, and return the exit code."""
    from browseruse.cli.console import Console, print_result
    from browseruse.guards.secrets import Secrets
    from browseruse.reporting.record_writer import RecordWriter
    from browseruse.research.extraction import extract

    settings = flags.settings_of(args)
    record = RecordWriter(settings.records, Secrets((), settings).redact)
    result = extract(args.url, args.schema, settings=settings, watchers=[record, Console(args.verbose)])
    return print_result(result, args.json)
