"""`browseruse batch`: a flow for each row of a table."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from browseruse.cli import flags

if TYPE_CHECKING:
    from browseruse.batch.run import Batch

SHOWN = 20  # rows of a dry run


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("flow", type=Path, metavar="FLOW")
    add("rows", type=Path, metavar="ROWS", help="a CSV or xlsx file with a column for each variable")
    add("-o", "--out", type=Path, required=True, metavar="FILE", help="the results, .csv or .xlsx")
    add("--url", help="start here instead of at the flow's url")
    flags.add_variable_flags(parser)
    add("--file", action="append", default=[], type=Path, metavar="PATH", help="a file that the flow uploads")
    add("--tools", action="append", default=[], metavar="SET", help="the set or FILE.py of a tool that the flow calls")
    add("--folder", type=Path, metavar="PATH", help="the folder of the file tools")
    add("--dry-run", action="store_true", help="check everything and show what would be typed")
    add("--json", action="store_true", help="print the summary as one JSON object")

    add = parser.add_argument_group("pace").add_argument
    add("--workers", type=int, metavar="N", help="browsers at once; 1, or one for each thread of a cluster")
    add("--rate", help="the most rows to start, as in 2/s, 30/min or 500/h")
    add("--max-failures", type=int, metavar="N", help="stop after N rows in a row have not succeeded")
    add("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")

    add = parser.add_argument_group("going on", "The same command resumes, and runs only pending rows.").add_argument
    add("--retry", action="append", default=[], metavar="WHAT", help="also run: failed, uncertain, or row numbers")
    add("--accept-changes", action="store_true", help="go on although the input or the flow has changed")
    add("--restart", action="store_true", help="forget what has run, and run every row again")

    add = parser.add_argument_group("the input").add_argument
    add("--sheet", metavar="NAME")
    add("--encoding", metavar="NAME", help="of a CSV file that is not UTF-8, such as gbk or cp1252")
    add("--date-format", metavar="FORMAT", help="how the site wants dates, such as %%d/%%m/%%Y")
    flags.add_browser_flags(parser)
    flags.add_secret_flags(parser)


def main(args: Namespace) -> int:
    from browseruse.batch.run import Batch
    from browseruse.cli.batch_bar import Bar
    from browseruse.cli.console import say

    batch = Batch(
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
        sheet=args.sheet,
        encoding=args.encoding,
        date_format=args.date_format,
        workers=args.workers,
        rate=args.rate,
        scheduler=args.scheduler,
        max_failures=args.max_failures,
        retry=",".join(args.retry).replace(",", " ").split(),
        accept_changes=args.accept_changes,
        restart=args.restart,
    )
    for note in batch.notes:
        say(note, "stopped")
    if args.dry_run:
        return _rehearse(batch, args.json)
    try:
        with Bar() as bar:
            batch.run(bar)
    except KeyboardInterrupt:
        if batch.summary.reason:
            _sum_up(batch, args.json)
        raise
    return _sum_up(batch, args.json)


def _rehearse(batch: Batch, as_json: bool) -> int:
    from browseruse.cli.console import harmless

    due = batch.plan()
    if as_json:
        rows = [{"row": number, "values": values} for number, values in due.items()]
        print(json.dumps({"status": "done", "dry_run": True, "rows": rows, "notes": batch.notes}, ensure_ascii=False))
        return 0
    for number, values in list(due.items())[:SHOWN]:
        typed = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
        print(harmless(f"row {number}: {' '.join(typed)}"))
    if len(due) > SHOWN:
        print(f"and {len(due) - SHOWN:,} more, which --json lists")
    print(f"{len(due):,} row{'s' * (len(due) != 1)} would run (now: {batch.summary}). Nothing was run or written.")
    return 0


def _sum_up(batch: Batch, as_json: bool) -> int:
    from browseruse.batch.table import listed
    from browseruse.cli.console import say

    summary = batch.summary
    if summary.failed:
        say(f"Failed: {listed(summary.failed)}. Read the errors in the results, then give --retry failed.", "failed")
    if summary.uncertain:
        advice = "Look on the site, and give --retry with the numbers of those that did not arrive."
        say(f"Uncertain: {listed(summary.uncertain)}. {advice}", "stopped")
    if summary.pending:
        again = "The same command without --restart" if batch.restart else "The same command"
        say(f"Stopped: {summary.reason}. {again} goes on.", "stopped")
    data = summary.to_json() | {"out": str(batch.out)}
    print(json.dumps(data, ensure_ascii=False) if as_json else f"{summary}: {batch.out}")
    return 0 if summary.status == "done" else 1
