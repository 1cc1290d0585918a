"""Are a batch's statuses true? Runs rows through generated forms on a faulty server, and counts.

python -m benchmarks.verdicts --rows 1000
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import Counter

from tests.support import trials
from tests.support.faulty_site import FAULTS

ROWS_A_FORM = 40
STATUSES = ("done", "failed", "uncertain")
TRICKY = "none, but the page changes or cannot take a value"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100, help="that of the first form")
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()

    counts: Counter[tuple[str, str]] = Counter()
    retried: Counter[str] = Counter()
    broken_promises = []
    for seed in range(args.seed, args.seed + max(1, args.rows // ROWS_A_FORM)):
        trial = trials.generate(seed, ROWS_A_FORM)
        with tempfile.TemporaryDirectory() as folder:
            trials.run(trial, folder, args.workers)
        counts.update((TRICKY if row.is_tricky else row.fault, row.status) for row in trial.rows)
        retried += trial.retried
        broken_promises += trial.broken_promises
        print(f"seed {seed}: {trial.form}, {len(trial.broken_promises)} broken", file=sys.stderr)

    print(f"| What the server did | {' | '.join(STATUSES)} |\n| --- | ---: | ---: | ---: |")
    for fault in (FAULTS[0], TRICKY, *FAULTS[1:]):
        print(f"| {fault} | {' | '.join(str(counts[fault, status]) for status in STATUSES)} |")
    totals = [sum(count for (_, each), count in counts.items() if each == status) for status in STATUSES]
    print(f"| All | {' | '.join(str(total) for total in totals)} |")
    print(f"\nThe failed rows, after `--retry failed` on a healthy server: {dict(retried)}")
    print(f"Broken promises: {len(broken_promises)}", *broken_promises, sep="\n")
    return 1 if broken_promises else 0


if __name__ == "__main__":
    sys.exit(main())
