"""Speed and cost, beside browser-use, Playwright's AI snapshot and the floor. docs/benchmarks.md has the method."""

import argparse
import sys

from benchmarks.speed import (
    agents,
    batch,
    form,
    growth,
    large,
    lists,
    logins,
    profile,
    publish,
    replay,
    snapshot,
    startup,
)
from benchmarks.speed.figures import Row, table
from benchmarks.speed.rig import BenchmarkError

PARTS = {
    "snapshot": snapshot,
    "form": form,
    "replay": replay,
    "large": large,
    "growth": growth,
    "startup": startup,
    "batch": batch,
    "logins": logins,
    "lists": lists,
    "agents": agents,
    "profile": profile,
}


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="take the median of N runs (default: 3)")
    parser.add_argument("--write", action="store_true", help="rewrite the figures and the chart in docs/")
    args = parser.parse_args()
    for part in args.parts:
        if part not in PARTS:
            parser.error(f"there is no part {part}: choose from {', '.join(PARTS)}")
    if args.runs < 1:
        parser.error("--runs must be 1 or more")
    return args


def main() -> int:
    """Measure the chosen parts and print their tables. Return 1 if a part gave no figures."""
    args = parse_arguments()
    parts = list(dict.fromkeys(args.parts or PARTS))
    machine = publish.machine()
    results: dict[str, list[Row]] = {}
    captions: dict[str, str] = {}
    for part in parts:
        print(f"\n## {part}\n", flush=True)
        try:
            results[part] = PARTS[part].measure(args.runs)
        except BenchmarkError as error:
            print(f"No figures: {error}", file=sys.stderr)
            continue
        average = "Means" if part == "profile" else "Medians"
        runs = "One run" if args.runs == 1 or part == "batch" else f"{average} of {args.runs} runs"
        captions[part] = f"{runs} on {machine}."
        print(table(results[part]), flush=True)
    print(f"\nMeasured on {machine}.")
    if args.write:
        publish.write(results, captions)
    return 0 if len(results) == len(parts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        sys.exit(str(error))
