"""The MiniWoB++ pages, served on loopback from the installed package, and the reward that they give."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import Browser, Page

from browseruse.browser.launch import start_browser
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings

EPISODE_SCRIPT = b"<script>" + Path(__file__).with_name("episode.js").read_bytes() + b"</script>"
LOAD_TIMEOUT_MS = 300_000  # a busy machine must not end a long measurement
VIEWPORT = {"width": 400, "height": 320}  # a task is 160 by 210 pixels


def pages_folder() -> Path:
    """Return the folder of the package's pages. It is never imported, so none of its dependencies is needed."""
    spec = find_spec("miniwob")
    if spec is None or spec.origin is None:
        raise SetupError("MiniWoB++ is not installed: run `pip install --no-deps miniwob==1.1.0`")
    return Path(spec.origin).parent / "html"


def task_names() -> list[str]:
    """Return the names of all the tasks."""
    return sorted(path.stem for path in (pages_folder() / "miniwob").glob("*.html"))


@dataclass
class Episode:
    """A task's page, started with one seed."""

    page: Page

    @property
    def instruction(self) -> str:
        """The task in words, as the page gives it."""
        utterance = self.page.evaluate("core.getUtterance()")
        if isinstance(utterance, dict):
            utterance = utterance["utterance"]
        return str(utterance)

    @property
    def reward(self) -> float | None:
        """The raw reward, from -1 to 1 and with no discount for time. None while the episode goes on."""
        reward = self.page.evaluate("window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null")
        return None if reward is None else float(reward)


@dataclass
class TaskSite:
    """A browser, and the address at which the tasks are served."""

    browser: Browser
    url: str

    @contextmanager
    def episode(self, task: str, seed: int) -> Iterator[Episode]:
        """Open a task in a new browser context."""
        with self.browser.new_context(viewport=VIEWPORT) as context:  # type: ignore[arg-type]
            context.set_default_timeout(LOAD_TIMEOUT_MS)
            page = context.new_page()
            page.goto(f"{self.url}/miniwob/{task}.html?seed={seed}")
            page.wait_for_function("WOB_TASK_READY")
            yield Episode(page)


@contextmanager
def open_task_site(settings: Settings) -> Iterator[TaskSite]:
    """Serve the tasks and start a browser, until the block ends."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=pages_folder())) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with start_browser(settings) as browser:
                yield TaskSite(browser, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    """Serves the package's files, and adds `episode.js` to each page."""

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        if path.suffix != ".html" or not path.is_file():
            super().do_GET()
            return
        body = path.read_bytes() + EPISODE_SCRIPT
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
