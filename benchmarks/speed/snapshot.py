"""Time and tokens of one snapshot, on two real pages and on a very large one."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page

from benchmarks.speed import rig
from benchmarks.speed.figures import FLOOR, OURS, PEER, PLAYWRIGHT, Row, Sample, across
from browseruse import snapshot
from tests.support.django_admin import DjangoAdmin
from tests.support.web import Web

DOCS = Path("/usr/share/doc/python3.11/html")
DJANGO, STDTYPES, HUGE = "Django list", "stdtypes.html", "80,000 elements"
REST = 0.5  # seconds between the load and the first snapshot
REPEATS = 3
WALK = (rig.CONTENDERS / "walk.js").read_text()
TAKERS: dict[str, Callable[[Page], str]] = {
    OURS: snapshot,
    PLAYWRIGHT: lambda page: page.aria_snapshot(mode="ai", timeout=120_000),
    FLOOR: lambda page: page.evaluate(WALK),
}
Load = list[tuple[float, str]]  # the seconds and text of each snapshot of one load


def measure(runs: int) -> list[Row]:
    rig.needed(DOCS / "library/stdtypes.html")
    with DjangoAdmin() as admin, _served(DOCS) as docs, Web() as web:
        cookies = _fill_and_log_in(admin)
        django = _compare(f"{admin.url}auth/user/", "user005", runs, cookies)
        stdtypes = _compare(f"{docs}/library/stdtypes.html", "Truth Value Testing", runs, [])
        huge = _samples(_loads(web.add("/", _huge_page()), runs, [], [OURS, FLOOR]), "Order 5")
    rows = []
    for name, samples, over_peer, over_playwright in ((DJANGO, django, 10, 3), (STDTYPES, stdtypes, 100, 15)):
        for when in ("first", "repeated"):
            row = Row(f"{name}, {when}", "s", across(samples, when))
            rows.append(row.faster(PEER, over_peer).faster(PLAYWRIGHT, over_playwright))
        rows.append(Row(f"{name}, tokens", "tokens", across(samples, "tokens")).under(3000))
    rows += [Row(f"{HUGE}, {when}", "s", across(huge, when)).under(1) for when in ("first", "repeated")]
    return [*rows, Row(f"{HUGE}, tokens", "tokens", across(huge, "tokens")).under(3000)]


def _compare(url: str, proof: str, runs: int, cookies: list[Any]) -> dict[str, list[Sample]]:
    loads = _loads(url, runs, cookies, list(TAKERS))
    order = {"url": url, "cookies": cookies, "loads": 1 + runs, "rest": REST, "repeats": REPEATS}
    _, out = rig.run(rig.needed(rig.PEER_PYTHON), rig.CONTENDERS / "peer.py", "snapshot", json.dumps(order))
    return _samples({OURS: loads[OURS], PEER: json.loads(out.splitlines()[-1])} | loads, proof)


def _loads(url: str, runs: int, cookies: list[Any], names: list[str]) -> dict[str, list[Load]]:
    """Each contender has a tab to itself. They take turns, and load the page afresh for each run."""
    loads: dict[str, list[Load]] = {name: [] for name in names}
    with rig.open_browser() as browser:
        pages = {name: browser.new_page() for name in names}
        for page in pages.values():
            page.context.add_cookies(cookies)
        for _ in range(1 + runs):
            for name, page in pages.items():
                page.goto(url, timeout=120_000)
                page.wait_for_timeout(REST * 1000)
                loads[name].append([_timed(TAKERS[name], page) for _ in range(1 + REPEATS)])
    return loads


def _timed(take: Callable[[Page], str], page: Page) -> tuple[float, str]:
    began = time.perf_counter()
    text = take(page)
    return time.perf_counter() - began, text


def _samples(loads: dict[str, list[Load]], proof: str) -> dict[str, list[Sample]]:
    """Every snapshot must hold `proof`, a text on the page's first screen. The first load is the warm-up."""
    samples: dict[str, list[Sample]] = {name: [] for name in loads}
    for name, each in loads.items():
        for load in each[1:]:
            seconds, texts = zip(*load, strict=True)
            if blind := [text for text in texts if proof not in text]:
                raise rig.Spoiled(f"a snapshot by {name} lacks {proof!r}:\n{blind[0][:500]}")
            samples[name].append({"first": seconds[0], "repeated": median(seconds[1:]), "tokens": rig.tokens(texts[0])})
    return samples


def _fill_and_log_in(admin: DjangoAdmin) -> list[Any]:
    for n in range(1, 100):
        admin.query(
            "INSERT INTO auth_user (username, email, first_name, last_name, password, is_superuser, is_staff,"
            " is_active, date_joined) VALUES (?, ?, 'Ada', 'Lovelace', '!', 0, 0, 1, '2025-01-01 00:00:00')",
            f"user{n:03}",
            f"user{n:03}@example.com",
        )
    with rig.open_browser() as browser:
        page = browser.new_page()
        page.goto(f"{admin.url}auth/user/")
        page.get_by_label("Username").fill(admin.username)
        page.get_by_label("Password").fill(admin.password)
        page.get_by_role("button", name="Log in").click()
        page.locator("#result_list tbody tr").nth(99).wait_for()
        return [{"name": c["name"], "value": c["value"], "url": admin.url} for c in page.context.cookies()]


def _huge_page() -> str:
    """A table of 10,000 rows, each of eight elements."""
    row = '<tr><td><input type=checkbox><td><a href="/{0}">Order {0}</a><td>Paid<td><button>Refund</button>'
    return "<title>Orders</title><h1>Orders</h1><table>" + "".join(map(row.format, range(10_000))) + "</table>"


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
