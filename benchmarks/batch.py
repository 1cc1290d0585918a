"""Does a batch's time grow in line with its rows, and does its memory stay flat?

Runs `browseruse batch` against a form on loopback, once for each size, and prints a table.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import psutil

FLOW = """\
version: 1
url: {url}
variables: [name, email]
steps:
- type_text: Name
  text: "{{{{name}}}}"
- type_text: Email
  text: "{{{{email}}}}"
- click: Send
  then: Saved
"""
FORM = """<title>Sign up</title><form method=post>
<label>Name <input name=name></label> <label>Email <input name=email></label> <button>Send</button></form>"""
TOLERANCE = 1.25  # of the largest batch against the smallest, in time for a row and in memory
SAMPLE_SECONDS = 1
TABLE_ROW = "| {rows:,} | {seconds:.1f} s | {seconds_a_row:.3f} s | {command_mb:.0f} MB | {all_mb:.0f} MB |"
RATIO_ROW = "| Ratio | | {seconds_a_row:.2f} | {command_mb:.2f} | {all_mb:.2f} |"
received: list[tuple[str, float]] = []


class Form(BaseHTTPRequestHandler):
    """Serves the form, and notes each submission in `received`."""

    def do_GET(self) -> None:
        self.answer(FORM)

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        received.append((form["name"][0], time.perf_counter()))
        self.answer("<h1>Saved</h1>")

    def answer(self, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def megabytes(processes: list[psutil.Process]) -> float:
    """Return the memory of some processes.

    Shared pages are counted once where the system can tell (PSS), and else not at all (USS).
    """
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 10**6


def peak_memory(batch: psutil.Popen) -> tuple[float, float]:
    """Wait for a process to end, and return its peak megabytes without and with its children."""
    command_mb = 0.0
    all_mb = 0.0
    while batch.poll() is None:
        with suppress(psutil.Error):
            command_mb = max(command_mb, megabytes([batch]))
            all_mb = max(all_mb, megabytes([batch, *batch.children(recursive=True)]))
            batch.wait(SAMPLE_SECONDS)
    return command_mb, all_mb


def measure(url: str, rows: int, workers: int) -> dict[str, float]:
    """Run a batch of a number of rows, and return its figures. Exit unless each row arrived once."""
    names = [f"person{number}" for number in range(rows)]
    lines = ["name,email", *(f"{name},{name}@example.com" for name in names)]
    arguments = ["batch", "flow.yaml", "rows.csv", "--out", "out.csv", "--workers", str(workers)]
    received.clear()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "flow.yaml").write_text(FLOW.format(url=url))
        Path(folder, "rows.csv").write_text("\n".join(lines))
        began = time.perf_counter()
        batch = psutil.Popen([sys.executable, "-m", "browseruse", *arguments], cwd=folder, stdout=subprocess.DEVNULL)
        command_mb, all_mb = peak_memory(batch)
        seconds = time.perf_counter() - began
    if batch.wait() != 0 or sorted(name for name, _ in received) != sorted(names):
        sys.exit(f"the batch of {rows} rows did not submit each row once and succeed")
    times = [when for _, when in received]
    seconds_a_row = (times[-1] - times[0]) / (rows - 1)  # without the start-up, which would flatter a large batch
    return {
        "rows": rows,
        "seconds": seconds,
        "seconds_a_row": seconds_a_row,
        "command_mb": command_mb,
        "all_mb": all_mb,
    }


def print_table(runs: list[dict[str, float]], ratios: dict[str, float], workers: int) -> None:
    """Print the figures as Markdown."""
    print("| Rows | Time | For a row | Peak memory, the command | With its browsers |")
    print("| --- | --- | --- | --- | --- |")
    for run in runs:
        print(TABLE_ROW.format(**run))
    print(RATIO_ROW.format(**ratios))
    print(f"\n{workers} workers, {os.cpu_count()} cores, {platform.system()} {platform.machine()}.")


def main() -> int:
    """Run the benchmark. Return 1 if a figure grows with the size by more than TOLERANCE."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000], help="the sizes, each 2 or more")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with ThreadingHTTPServer(("127.0.0.1", 0), Form) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        runs = [measure(url, rows, args.workers) for rows in sorted(args.rows)]
        server.shutdown()
    ratios = {key: runs[-1][key] / runs[0][key] for key in ("seconds_a_row", "command_mb", "all_mb")}
    if args.json:
        print(json.dumps({"workers": args.workers, "runs": runs, "ratios": ratios}))
    else:
        print_table(runs, ratios, args.workers)
    return 1 if max(ratios.values()) > TOLERANCE else 0


if __name__ == "__main__":
    sys.exit(main())
