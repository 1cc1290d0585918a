"""`browseruse report [RECORD]`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from browseruse.core.errors import SetupError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("record", type=Path, nargs="?", help="a run's record; by default the newest in .browseruse/")
    parser.add_argument("-o", "--output", type=Path, default="report.html", metavar="FILE", help="(report.html)")


def main(args: Namespace) -> int:
    from browseruse.core.settings import Settings
    from browseruse.reporting.record_reader import read_record
    from browseruse.reporting.report import write_report

    record = args.record or Settings.load().records
    if record.is_dir() or not args.record:
        if not (records := list(record.glob("*.jsonl"))):
            raise SetupError(f"there is no record in {record}: do a run first, or name a record")
        record = max(records, key=lambda each: each.stat().st_mtime_ns)
    runs = read_record(record)
    if args.output.exists() and args.output.samefile(record):
        raise SetupError(f"the report would overwrite the record {record}: give -o another file")
    write_report(runs, args.output)
    print(args.output)
    return 0
