"""A page of 100,000 elements: what recording a flow costs, and a replayed click beside Playwright's own."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import Browser, Locator, Page

from benchmarks.speed import rig
from benchmarks.speed.figures import OURS, SCRIPT, Row, Sample, medians
from browseruse import Agent, Flow, ScriptedModel, replay
from browseruse.core.messages import Json
from tests.support.web import Web

ORDERS = range(10_000, 22_500)  # a row of eight elements for each
TIMEOUT_MS = 120_000
REST_SECONDS = 0.5  # between the load and the first action
UNTIL_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
NOT_RECORDING = "savable=False"
TASK = "Save the customer {{customer}} with {{delivery}} delivery, and refund and open order {{order}}"
VARIABLES = {"customer": "Ada Lovelace", "delivery": "Express", "order": "10007"}
CALLS: list[Json] = [
    {"tool": "type_text", "on": "> Customer", "text": "Ada Lovelace"},
    {"tool": "click", "on": "> Express"},
    {"tool": "click", "on": "> Save"},
    {"tool": "click", "on": "> Refund", "after": "> Order 10007 "},
    {"tool": "click", "on": "> Order 10007 "},
]
TOP = """<title>Orders</title><link rel=icon href="data:,"><h1>Orders</h1>
<script>const send = (body, note) => fetch("/", {method: "POST", body}).then(() => (note.textContent = "Sent"))</script>
<form onsubmit="send(new URLSearchParams(new FormData(this)), this.nextElementSibling); return false">
<label>Customer <input name=customer></label>
<label><input type=radio name=delivery value=normal checked> Normal</label>
<label><input type=radio name=delivery value=express> Express</label>
<button>Save</button></form><p></p>"""
TABLE = "<table onclick=\"if (event.target.id) return !send('refund=' + event.target.id, event.target)\">"
ROW = '<tr><td><input type=checkbox><td><a href="/orders/{0}">Order {0}</a><td>Paid<td><a href=# id={0}>Refund</a>'
BOTTOM = "<button onclick=\"send('export', this.nextElementSibling)\">Export</button><p></p>"
FAR_ORDER = 19_000
EXPORT: Json = {"role": "button", "label": "Export"}
REFUND: Json = {"role": "link", "label": "Refund", "row": f"Order {FAR_ORDER}"}
RUN_POSTS = ["customer=Ada+Lovelace&delivery=express", "refund=10007"]
EXPORT_POSTS = ["export"]
Work = Callable[[Page], Sample]


def measure(runs: int) -> list[Row]:
    """Let each contender work on a fresh load of the page, `runs` times."""
    with site() as web, rig.open_browser() as browser:
        compare = partial(_compare, browser, web, runs)
        agents = {OURS: partial(by_agent, savable=True), NOT_RECORDING: partial(by_agent, savable=False)}
        recording = compare(agents, RUN_POSTS)
        by_label = compare({OURS: partial(by_flow, EXPORT), SCRIPT: _export_by_script}, EXPORT_POSTS)
        by_row = compare({OURS: partial(by_flow, REFUND), SCRIPT: _refund_by_script}, [f"refund={FAR_ORDER}"])
    return [
        Row("A replayed click, by its label", "s", by_label),
        Row("A replayed click, by its row", "s", by_row),
        Row("A run of five actions, processor time", "s", recording),
    ]


@contextmanager
def site() -> Iterator[Web]:
    """Serve the page."""
    with Web() as web:
        web.add("/", f"{TOP}{TABLE}{''.join(map(ROW.format, ORDERS))}</table>{BOTTOM}")
        web.add("/orders/10007", "<h1>Order 10007</h1>")
        yield web


def _compare(browser: Browser, web: Web, runs: int, works: dict[str, Work], posts: list[str]) -> dict[str, float]:
    contenders = {name: partial(on_new_page, browser, web, posts, work) for name, work in works.items()}
    return medians(rig.in_turns(contenders, runs, warm_up=False), "seconds")


def on_new_page(browser: Browser, web: Web, posts: list[str], work: Work) -> Sample:
    """Do the work on a fresh load of the page, and check that the server got just these posts."""
    web.posts.clear()
    with browser.new_page() as page:
        page.goto(web.url, timeout=TIMEOUT_MS)
        page.evaluate(UNTIL_PAINTED)
        page.wait_for_timeout(REST_SECONDS * 1000)
        sample = work(page)
    if web.posts != posts:
        raise rig.BenchmarkError(f"the server got {web.posts} in place of {posts}")
    return sample


def by_agent(page: Page, savable: bool) -> Sample:
    """Return the processor time of a run of five actions."""
    model = ScriptedModel([*CALLS, {"tool": "done", "answer": ""}])
    before = rig.processor_seconds()
    result = Agent(page, model=model, savable=savable).run(TASK, variables=VARIABLES)
    spent = rig.processor_seconds_since(before)
    if result.status != "done" or not page.url.endswith("/orders/10007"):
        raise rig.BenchmarkError(f"the run ended as {result.status} on {page.url}: {result.reason}")
    return {"seconds": spent}


def by_flow(target: Json, page: Page) -> Sample:
    """Return the time of a replay that clicks on this target."""
    flow = Flow.model_validate({"steps": [{"click": target, "then": {"text": "Sent"}}]})
    began = time.perf_counter()
    result = replay(flow, page=page)
    if result.status != "done":
        raise rig.BenchmarkError(f"the replay failed: {result.reason}")
    return {"seconds": time.perf_counter() - began}


def _export_by_script(page: Page) -> Sample:
    return _by_script(page, page.get_by_role("button", name="Export"))


def _refund_by_script(page: Page) -> Sample:
    row = page.locator("tr", has_text=f"Order {FAR_ORDER}")
    return _by_script(page, row.get_by_role("link", name="Refund"))


def _by_script(page: Page, button: Locator) -> Sample:
    began = time.perf_counter()
    with page.expect_response(page.url, timeout=TIMEOUT_MS):
        button.click(timeout=TIMEOUT_MS)
    return {"seconds": time.perf_counter() - began}
