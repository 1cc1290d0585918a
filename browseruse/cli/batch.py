"""`browseruse batch`: a flow for each row of a table."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.cli import flags
from browseruse.core.errors import SetupError

if TYPE_CHECKING:
    from browseruse.batch.run import Batch

MAX_ROWS_SHOWN = 20  # by a dry run


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    add = parser.add_argument
    add("flow", type=Path, metavar="FLOW")
    add("rows", type=Path, metavar="ROWS", help="a CSV or xlsx file with a column for each variable")
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="the results: .csv, .xlsx or .json")
    add("--report", type=Path, metavar="FILE", help="also write an HTML page with the counts and each failure")
    add("--url", help="start here instead of at the flow's url")
    flags.add_variable_flags(parser)
    add("--file", action="append", default=[], type=Path, metavar="PATH", help="a file that the flow uploads")
    add("--tools", action="append", default=[], metavar="SET", help="the set or FILE.py of a tool that the flow calls")
    add("--folder", type=Path, metavar="PATH", help="the folder of the file tools")
    add("--dry-run", action="store_true", help="check everything and show what would be typed")
    add("--json", action="store_true", help="print the summary as one JSON object")

    add = parser.add_argument_group("speed").add_argument
    add("--workers", type=int, metavar="N", help="browsers at once; 1, or one for each thread of a cluster")
    add("--rate", help="the most rows to start, as in 2/s, 30/min or 500/h")
    add("--max-failures", type=int, metavar="N", help="stop after N consecutive rows have not succeeded")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")

    add = parser.add_argument_group("resuming", "The same command resumes, and runs only pending rows.").add_argument
    add("--key", metavar="COLUMN", help="the column that identifies a row, so that a later file runs only new rows")
    add("--retry", action="append", default=[], metavar="WHAT", help="also run: failed, uncertain, or row numbers")
    add("--accept-changes", action="store_true", help="go on although the input or the flow has changed")
    add("--restart", action="store_true", help="forget what has run, and run every row again")

    add = parser.add_argument_group("the input").add_argument
    add("--sheet", metavar="NAME", help="the sheet to read, if several have the flow's columns")
    add("--encoding", metavar="NAME", help="of a CSV file that is not UTF-8, such as gbk or cp1252")
    add("--date-format", metavar="FORMAT", help="how the site wants dates, such as %%d/%%m/%%Y")
    add("--keep-rows", action="append", default=[], metavar="N,N", help="run rows that look like totals or notes")
    flags.add_browser_flags(parser)
    flags.add_login_flow_flag(parser)
    flags.add_secret_flags(parser)


def main(args: Namespace) -> int:
    """Run the batch, and return the exit code."""
    from browseruse.cli.batch_bar import ProgressBar
    from browseruse.cli.console import say

    batch = _create_batch(args)
    if args.dry_run:
        return _dry_run(batch, args.json)
    for note in batch.notes:
        say(note, "stopped")
    try:
        with ProgressBar() as bar:
            batch.run(bar)
    except KeyboardInterrupt:
        if batch.summary.reason:
            _print_summary(batch, args.json)
        raise
    _print_summary(batch, args.json)
    return 0 if batch.summary.status == "done" else 1


def _create_batch(args: Namespace) -> Batch:
    from browseruse.batch.run import Batch

    keep_rows = _split_at_commas(args.keep_rows)
    if not all(word.isdecimal() for word in keep_rows):
        raise SetupError("--keep-rows takes row numbers, as in --keep-rows 5,12")
    return Batch(
        args.flow,
        args.rows,
        args.out,
        variables=flags.variables_of(args),
        secrets=flags.secrets_of(args),
        files=args.file,
        tools=args.tools,
        folder=args.folder,
        url=args.url,
        settings=flags.settings_of(args),
        login_flow=args.login_flow,
        sheet=args.sheet,
        encoding=args.encoding,
        date_format=args.date_format,
        keep_rows=[int(word) for word in keep_rows],
        key=args.key,
        report=args.report,
        workers=args.workers,
        rate=args.rate,
        scheduler=args.scheduler,
        max_failures=args.max_failures,
        retry=_split_at_commas(args.retry),
        accept_changes=args.accept_changes,
        restart=args.restart,
    )


def _split_at_commas(values: list[str]) -> list[str]:
    """Return the words of a flag that may be repeated, and may hold several."""
    return " ".join(values).replace(",", " ").split()


def _dry_run(batch: Batch, as_json: bool) -> int:
    from browseruse.cli.console import harmless, say

    due = batch.plan()
    for note in batch.notes:
        say(note, "stopped")
    if as_json:
        rows = [{"row": number, "values": values} for number, values in due.items()]
        print(json.dumps({"status": "done", "dry_run": True, "rows": rows, "notes": batch.notes}, ensure_ascii=False))
        return 0
    for number in list(due)[:MAX_ROWS_SHOWN]:
        typed = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in due[number].items()]
        print(harmless(f"row {number}: {' '.join(typed)}"))
    if len(due) > MAX_ROWS_SHOWN:
        print(f"and {len(due) - MAX_ROWS_SHOWN:,} more, which --json lists")
    noun = "row" if len(due) == 1 else "rows"
    print(f"{len(due):,} {noun} would run (now: {batch.summary}). Nothing was run or written.")
    return 0


def _print_summary(batch: Batch, as_json: bool) -> None:
    from browseruse.batch.spreadsheet.wording import name_rows
    from browseruse.cli.console import say

    summary = batch.summary
    if summary.failed:
        advice = "Read the errors in the results, then give --retry failed, or --accept-changes for corrected rows."
        say(f"Failed: {name_rows(summary.failed)}. {advice}", "failed")
    if summary.uncertain:
        advice = "Look on the site, and give --retry with the numbers of those that did not arrive."
        say(f"Uncertain: {name_rows(summary.uncertain)}. {advice}", "stopped")
    if summary.pending:
        command = "The same command without --restart" if batch.restart else "The same command"
        say(f"Stopped: {summary.reason}. {command} goes on.", "stopped")
    if batch.report:
        say(f"Report: {batch.report}")
    if as_json:
        print(json.dumps(summary.to_json() | {"out": str(batch.out)}, ensure_ascii=False))
    else:
        print(f"{summary}: {batch.out}")
