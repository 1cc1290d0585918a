"""A page of 100,000 elements: what recording a flow costs, and a replayed click beside Playwright's own."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil
from playwright.sync_api import Browser, Page, expect

from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, SCRIPT, Row, Sample, medians
from browseruse import Agent, Flow, ScriptedModel, replay
from browseruse.core.messages import Json
from tests.support.web import Web

ROWS = 12_500  # of eight elements each
TIMEOUT_MS = 120_000
REST_SECONDS = 0.5  # between the load and the first action
NOT_RECORDING = "savable=False"
TASK = "Save the customer {{customer}} with {{delivery}} delivery, and open order {{order}}"
VARIABLES = {"customer": "Ada Lovelace", "delivery": "Express", "order": "7"}
CALLS: list[Json] = [
    {"tool": "type_text", "on": "> Customer", "text": "Ada Lovelace"},
    {"tool": "click", "on": "> Express"},
    {"tool": "click", "on": "> Save"},
    {"tool": "click", "on": "> Order 7 "},
]
TOP = """<title>Orders</title><link rel=icon href="data:,"><h1>Orders</h1>
<script>const send = (body, note) => fetch("/", {method: "POST", body}).then(() => (note.textContent = "Sent"))</script>
<form onsubmit="send(new URLSearchParams(new FormData(this)), this.nextElementSibling); return false">
<label>Customer <input name=customer></label>
<label><input type=radio name=delivery value=normal checked> Normal</label>
<label><input type=radio name=delivery value=express> Express</label>
<button>Save</button></form><p></p>"""
ROW = '<tr><td><input type=checkbox><td><a href="/orders/{0}">Order {0}</a><td>Paid<td><button>Refund</button>'
BOTTOM = "<button onclick=\"send('export', this.nextElementSibling)\">Export</button><p></p>"
CLICK = Flow.model_validate({"steps": [{"click": {"role": "button", "label": "Export"}, "then": {"text": "Sent"}}]})
Work = Callable[[Page], Sample]


def measure(runs: int) -> list[Row]:
    """Let each contender work on a fresh load of the page, `runs` times."""
    with Web() as web, rig.open_browser() as browser:
        web.add("/", f"{TOP}<table>{''.join(map(ROW.format, range(ROWS)))}</table>{BOTTOM}")
        web.add("/orders/7", "<h1>Order 7</h1>")
        saving = partial(_on_new_page, browser, web, "customer=Ada+Lovelace&delivery=express")
        exporting = partial(_on_new_page, browser, web, "export")
        agents = {
            OURS: partial(saving, partial(_by_agent, savable=True)),
            NOT_RECORDING: partial(saving, partial(_by_agent, savable=False)),
        }
        recording = rig.in_turns(agents, runs)
        clicking = rig.in_turns({OURS: partial(exporting, _by_flow), SCRIPT: partial(exporting, _by_script)}, runs)
    return [
        Row("Four actions, processor time", "s", medians(recording, "processor")),
        Row("A replayed click", "s", medians(clicking, "seconds")),
    ]


def _on_new_page(browser: Browser, web: Web, expected_post: str, work: Work) -> Sample:
    web.posts.clear()
    with browser.new_page() as page:
        page.goto(web.url, timeout=TIMEOUT_MS)
        page.wait_for_timeout(REST_SECONDS * 1000)
        sample = work(page)
    if web.posts != [expected_post]:
        raise rig.BenchmarkError(f"the server got {web.posts} in place of {expected_post}")
    return sample


def _by_agent(page: Page, savable: bool) -> Sample:
    model = ScriptedModel([*CALLS, {"tool": "done", "answer": ""}])
    before = _processor_seconds()
    result = Agent(page, model=model, savable=savable).run(TASK, variables=VARIABLES)
    spent = sum(seconds - before.get(pid, 0) for pid, seconds in _processor_seconds().items())
    if result.status != "done" or not page.url.endswith("/orders/7"):
        raise rig.BenchmarkError(f"the run ended as {result.status} on {page.url}: {result.reason}")
    return {"processor": spent}


def _by_flow(page: Page) -> Sample:
    began = time.perf_counter()
    result = replay(CLICK, page=page)
    if result.status != "done":
        raise rig.BenchmarkError(f"the replay failed: {result.reason}")
    return {"seconds": time.perf_counter() - began}


def _by_script(page: Page) -> Sample:
    began = time.perf_counter()
    page.get_by_role("button", name="Export").click(timeout=TIMEOUT_MS)
    expect(page.locator("body > p:last-child")).to_have_text("Sent", timeout=TIMEOUT_MS)
    return {"seconds": time.perf_counter() - began}


def _processor_seconds() -> dict[int, float]:
    """Return the processor time so far of Python, Playwright's driver and each of the browser's processes."""
    this_process = psutil.Process()
    seconds = {}
    for process in [this_process, *this_process.children(recursive=True)]:
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds[process.pid] = times.user + times.system
    return seconds
