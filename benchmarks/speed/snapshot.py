"""Time and tokens of one snapshot, on two real pages, a shop and a very large table."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Page

from benchmarks.speed import rig
from benchmarks.speed.figures import FLOOR, OURS, PEER, PLAYWRIGHT, Row, Sample, medians
from browseruse import snapshot
from tests.support.django_admin import DjangoAdmin
from tests.support.web import Web

DOCS = Path("/usr/share/doc/python3.11/html")
CARDS = "110 cards"
DJANGO = "Django list"
STDTYPES = "stdtypes.html"
HUGE = "80,000 elements"
REST_SECONDS = 0.5  # between the load and the first snapshot
REPEATS = 3
PEER_REPEATS = 1  # since each takes seconds
TIMEOUT_MS = 120_000
WALK = (rig.CONTENDERS / "walk.js").read_text()
SNAPSHOT_FUNCTIONS: dict[str, Callable[[Page], str]] = {
    OURS: snapshot,
    PLAYWRIGHT: lambda page: page.aria_snapshot(mode="ai", timeout=TIMEOUT_MS),
    FLOOR: lambda page: page.evaluate(WALK),
}
Load = list[tuple[float, str]]  # the seconds and text of each snapshot of one load


@dataclass
class ComparedPage:
    """A page that every contender reads. `proof` is a text on its first screen."""

    name: str
    url: str
    proof: str
    cookies: list[Any] = field(default_factory=list)


@contextmanager
def pages() -> Iterator[list[ComparedPage]]:
    """Serve those pages."""
    rig.require_path(DOCS / "library/stdtypes.html")
    with DjangoAdmin() as admin, _served(DOCS) as docs, Web() as web:
        yield [
            ComparedPage(CARDS, web.add("/", _cards_page()), "Lamp 2"),
            ComparedPage(DJANGO, f"{admin.url}auth/user/", "user005", _fill_and_log_in(admin)),
            ComparedPage(STDTYPES, f"{docs}/library/stdtypes.html", "Truth Value Testing"),
        ]


def measure(runs: int) -> list[Row]:
    """Load each page `runs` times for each contender, and time its snapshots."""
    with pages() as compared, Web() as web:
        results = {page.name: _compare(page.url, page.proof, runs, page.cookies) for page in compared}
        huge_loads = _loads(web.add("/", _huge_page()), runs, [], [OURS, FLOOR])
        results[HUGE] = _samples(huge_loads, "Order 5")
    rows = []
    for name, samples in results.items():
        rows.append(Row(f"{name}, first", "s", medians(samples, "first")))
        rows.append(Row(f"{name}, repeated", "s", medians(samples, "repeated")))
        rows.append(Row(f"{name}, tokens", "tokens", medians(samples, "tokens")))
    return rows


def _compare(url: str, proof: str, runs: int, cookies: list[Any]) -> dict[str, list[Sample]]:
    loads = _loads(url, runs, cookies, list(SNAPSHOT_FUNCTIONS))
    order = {"url": url, "cookies": cookies, "loads": 1 + runs, "rest": REST_SECONDS, "repeats": PEER_REPEATS}
    _, out = rig.run(rig.require_path(rig.PEER_PYTHON), rig.CONTENDERS / "peer.py", "snapshot", json.dumps(order))
    peer_loads = json.loads(out.splitlines()[-1])
    in_column_order = {OURS: loads[OURS], PEER: peer_loads, PLAYWRIGHT: loads[PLAYWRIGHT], FLOOR: loads[FLOOR]}
    return _samples(in_column_order, proof)


def _loads(url: str, runs: int, cookies: list[Any], names: list[str]) -> dict[str, list[Load]]:
    """Time the snapshots. The contenders take turns, each in a tab of its own that it loads afresh for each run."""
    loads: dict[str, list[Load]] = {name: [] for name in names}
    with rig.open_browser() as browser:
        pages = {name: browser.new_page() for name in names}
        for page in pages.values():
            page.context.add_cookies(cookies)
        for _ in range(1 + runs):
            for name, page in pages.items():
                page.goto(url, timeout=TIMEOUT_MS)
                page.wait_for_timeout(REST_SECONDS * 1000)
                loads[name].append([_timed(SNAPSHOT_FUNCTIONS[name], page) for _ in range(1 + REPEATS)])
    return loads


def _timed(take: Callable[[Page], str], page: Page) -> tuple[float, str]:
    began = time.perf_counter()
    text = take(page)
    return time.perf_counter() - began, text


def _samples(loads: dict[str, list[Load]], proof: str) -> dict[str, list[Sample]]:
    """Return the figures of each load but the first, a warm-up. Each snapshot must hold the text `proof`."""
    samples: dict[str, list[Sample]] = {name: [] for name in loads}
    for name, contender_loads in loads.items():
        for load in contender_loads[1:]:
            seconds, texts = zip(*load, strict=True)
            for text in texts:
                if proof not in text:
                    raise rig.BenchmarkError(f"a snapshot by {name} lacks {proof!r}:\n{text[: rig.MAX_ERROR_LENGTH]}")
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
        cookies = page.context.cookies()
        return [{"name": cookie["name"], "value": cookie["value"], "url": admin.url} for cookie in cookies]


def _cards_page() -> str:
    """Return a shop's grid of 110 products, each of nine elements."""
    style = (
        "<style>body { font: 16px sans-serif } main { display: grid; grid-template-columns: repeat(4, 1fr); gap: 16px }"
        "article { border: 1px solid #ccc; padding: 12px } .photo { height: 160px; background: #eee }</style>"
    )
    card = (
        '<article><div class="photo"></div><h3><a href="/lamps/{0}">Lamp {0}</a></h3><p>Brass, with a linen shade</p>'
        "<div><span>${1}.00</span> <span>In stock</span></div><button>Add to cart</button></article>"
    )
    cards = "".join(card.format(number, 20 + number) for number in range(110))
    header = '<header><a href="/">Shop</a> <input type=search aria-label=Search> <a href="/cart">Cart</a></header>'
    return f"<!doctype html><title>Lamps</title>{style}{header}<h1>Lamps</h1><main>{cards}</main>"


def _huge_page() -> str:
    """Return a table of 10,000 rows, each of eight elements."""
    row = '<tr><td><input type=checkbox><td><a href="/{0}">Order {0}</a><td>Paid<td><button>Refund</button>'
    rows = "".join(row.format(number) for number in range(10_000))
    return f"<title>Orders</title><h1>Orders</h1><table>{rows}</table>"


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
