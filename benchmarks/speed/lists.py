"""Reading a paged table: model calls and tokens, time beside a plain script, and how time and memory grow."""

import json
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import psutil

from benchmarks.batch import megabytes
from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, SCRIPT, Row, Sample, medians
from benchmarks.speed.model import prompt_tokens
from browseruse import ScriptedModel
from browseruse.core.messages import Json
from tests.support.provider import Provider
from tests.support.web import Web

COLUMNS = ["number", "customer", "total", "state"]
FEW = 10
MANY = 1000
PAGE_SIZE = 20  # so that MANY items take 50 pages
GROWTH_COUNTS = (1000, 5000, 10_000)
GROWTH_PAGE_SIZE = 200


def measure(runs: int) -> list[Row]:
    """Compare the two readers `runs` times. The other figures are taken once."""
    samples = rig.in_turns({OURS: partial(_by_agent, MANY, PAGE_SIZE), SCRIPT: _by_script}, runs)
    short = _by_agent(FEW, FEW)
    full_page = _by_agent(PAGE_SIZE, PAGE_SIZE)
    long = samples[OURS][0]
    rows = [
        Row(f"Reading {MANY:,} items on {MANY // PAGE_SIZE} pages", "s", medians(samples, "reading")),
        Row("The whole process", "s", medians(samples, "whole")),
    ]
    for count, sample in {FEW: short, PAGE_SIZE: full_page, MANY: long}.items():
        rows.append(Row(f"Model calls, {count:,} items", "count", {OURS: sample["calls"]}))
        rows.append(Row(f"Prompt tokens, {count:,} items", "tokens", {OURS: sample["prompts"]}))
    for count in GROWTH_COUNTS:
        sample = _by_agent(count, GROWTH_PAGE_SIZE)
        rows.append(Row(f"Reading {count:,} items, {GROWTH_PAGE_SIZE} a page", "s", {OURS: sample["reading"]}))
        rows.append(Row(f"Memory of the command, {count:,} items", "MB", {OURS: sample["memory"]}))
    return rows


def _rows(count: int) -> list[list[str]]:
    return [[f"A-{n}", f"Customer {n % 97}", f"{7 * n + 12}.50", "Paid" if n % 3 else "Due"] for n in range(count)]


@contextmanager
def _site(count: int, page_size: int) -> Iterator[str]:
    """Serve the table, and yield the address of its first page."""
    rows = _rows(count)
    last_page = math.ceil(count / page_size)
    heading = '<link rel=icon href="data:,"><h1>Invoices</h1>'
    table_head = "<table><thead><tr><th>Invoice<th>Customer<th>Total<th>State"
    with Web() as web:
        for page in range(1, last_page + 1):
            shown = rows[(page - 1) * page_size : page * page_size]
            body = "".join("<tr><td>" + "<td>".join(row) for row in shown)
            more = f"<a href=/{page + 1}>Next</a>" if page < last_page else ""
            web.add(f"/{page}", f"{heading}{more}{table_head}<tbody>{body}</table>")
        yield f"{web.url}/1"


def _by_agent(count: int, page_size: int) -> Sample:
    read: Json = {"tool": "read_list", "name": "invoices", "columns": COLUMNS, "first": _rows(1)[0]}
    if count > page_size:
        read["on"] = "Next"
    sample: Sample = {}

    def start(_view: str) -> Json:
        sample["began"] = time.perf_counter()
        return read

    def finish(_view: str) -> Json:
        sample["reading"] = time.perf_counter() - sample["began"]
        [command] = [child for child in psutil.Process().children() if "--json" in child.cmdline()]
        sample["memory"] = megabytes([command])
        return {"tool": "done", "answer": "Read."}

    model = ScriptedModel([start, finish])
    with _site(count, page_size) as url, Provider(model) as provider:
        whole, output = rig.run(rig.BROWSERUSE, "run", "Export the invoices", "--url", url, "--json", env=provider.env)
    _verify(OURS, [list(item.values()) for item in json.loads(output)["output"]["invoices"]], count)
    sample["whole"] = whole
    sample["calls"] = len(provider.requests)
    sample["prompts"] = sum(prompt_tokens(request) for request in provider.requests)
    return sample


def _by_script() -> Sample:
    with _site(MANY, PAGE_SIZE) as url:
        whole, output = rig.run(sys.executable, rig.CONTENDERS / "list_script.py", url)
    printed = json.loads(output)
    _verify(SCRIPT, printed["rows"], MANY)
    return {"reading": printed["seconds"], "whole": whole}


def _verify(name: str, rows: list[list[str]], count: int) -> None:
    if rows != _rows(count):
        raise rig.BenchmarkError(f"{name} did not do the job: it read {len(rows)} of {count} items, or other values")
