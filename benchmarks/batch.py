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
received: list[tuple[str, float]] = []


class Form(BaseHTTPRequestHandler):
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
    """Shared pages are counted once where the system can tell (PSS), and else not at all (USS)."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 10**6


def measure(url: str, rows: int, options: list[str]) -> dict[str, float]:
    names = [f"person{number}" for number in range(rows)]
    received.clear()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "flow.yaml").write_text(FLOW.format(url=url))
        Path(folder, "rows.csv").write_text("name,email\n" + "".join(f"{n},{n}@example.com\n" for n in names))
        command = [sys.executable, "-m", "browseruse", "batch", "flow.yaml", "rows.csv", "--out", "out.csv", *options]
        began, own, whole = time.perf_counter(), 0.0, 0.0
        batch = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while batch.poll() is None:
            with suppress(psutil.Error):
                own = max(own, megabytes([batch]))
                whole = max(whole, megabytes([batch, *batch.children(recursive=True)]))
                batch.wait(1)
        seconds = time.perf_counter() - began
    if batch.wait() or sorted(name for name, _ in received) != sorted(names):
        sys.exit(f"the batch of {rows} rows did not submit each row once and succeed")
    each = (received[-1][1] - received[0][1]) / (rows - 1)  # without the start-up, which would flatter a large batch
    return {"rows": rows, "seconds": seconds, "seconds_a_row": each, "command_mb": own, "all_mb": whole}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000], help="the sizes, each 2 or more")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with ThreadingHTTPServer(("127.0.0.1", 0), Form) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        runs = [measure(url, rows, ["--workers", str(args.workers)]) for rows in sorted(args.rows)]
        server.shutdown()
    ratios = {key: runs[-1][key] / runs[0][key] for key in ("seconds_a_row", "command_mb", "all_mb")}
    if args.json:
        print(json.dumps({"workers": args.workers, "runs": runs, "ratios": ratios}))
    else:
        print(
            "| Rows | Time | For a row | Peak memory, the command | With its browsers |", "| --- " * 5 + "|", sep="\n"
        )
        for run in runs:
            print("| {:,} | {:.1f} s | {:.3f} s | {:.0f} MB | {:.0f} MB |".format(*run.values()))
        print("| Ratio | | {:.2f} | {:.2f} | {:.2f} |".format(*ratios.values()))
        print(f"\n{args.workers} workers, {os.cpu_count()} cores, {platform.system()} {platform.machine()}.")
    return int(max(ratios.values()) > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
