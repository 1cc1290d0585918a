"""`browseruse report [RECORD]`: make an HTML report from a run's record."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from browseruse.core.errors import SetupError


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of this command."""
    parser.add_argument("record", type=Path, nargs="?", help="a run's record; by default the newest in .browseruse/")
    parser.add_argument("-o", "--output", type=Path, default="report.html", metavar="FILE", help="default: report.html")


def main(args: Namespace) -> int:
    """Write the report, and return the exit code."""
    from browseruse.core.settings import Settings
    from browseruse.reporting.record_reader import read_record
    from browseruse.reporting.report import write_report

    if args.record is None:
        record = _newest_record(Settings.load().records)
    elif args.record.is_dir():
        record = _newest_record(args.record)
    else:
        record = args.record
    runs = read_record(record)
    if args.output.exists() and args.output.samefile(record):
        raise SetupError(f"the report would overwrite the record {record}: give -o another file")
    write_report(runs, args.output)
    print(args.output)
    return 0


def _newest_record(folder: Path) -> Path:
    records = list(folder.glob("*.jsonl"))
    if not records:
        raise SetupError(f"there is no record in {folder}: do a run first, or name a record")
    return max(records, key=lambda file: file.stat().st_mtime_ns)
