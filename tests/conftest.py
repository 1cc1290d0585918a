import gc
import os
import shutil
import signal
import subprocess
import sys

import pytest
from browseruse_practice import PracticeSite

from browseruse.actions.session import Session
from browseruse.browser.launch import launch_options
from browseruse.cli import main
from browseruse.core.settings import Settings
from browseruse.guards import one_time_codes
from tests.support.async_browser import AsyncBrowser
from tests.support.web import Web

OUTSIDE = ("OPENAI_", "BROWSERUSE_", "SEARXNG_", "TAVILY_", "BRAVE_", "SERPER_", "SERPAPI_", "JINA_")


def pytest_collection_finish():
    """The collected tests and their imports live to the end, so the garbage collector need not go through them."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def no_real_services():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(OUTSIDE) and name not in ("BROWSERUSE_BROWSER", "BROWSERUSE_SANDBOX"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell's background job ignores Ctrl-C, and so would the commands that the tests start and interrupt."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """No test reads the developer's .env, or leaves records and downloads in the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def unused_one_time_codes(monkeypatch):
    """No test waits for the next code because an earlier test typed the present one."""
    monkeypatch.setattr(one_time_codes, "_last_reserved", {})


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, playwright):
    settings = Settings(browser=os.getenv("BROWSERUSE_BROWSER"), sandbox=False)
    return launch_options(playwright.chromium, settings) | browser_type_launch_args


@pytest.fixture(scope="module")
def async_browser(browser_type_launch_args):
    browser = AsyncBrowser(browser_type_launch_args)
    yield browser
    browser.close()


@pytest.fixture
def site():
    with PracticeSite() as site:
        yield site


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def visit(page, web):
    """visit(html, **options) gives a Session that has opened that page. Settings are options too."""
    sessions = []

    def visit(html, **options):
        settings = Settings(**{key: options.pop(key) for key in list(options) if key in Settings.model_fields})
        sessions.append(Session(page, settings=settings, **options))
        sessions[-1].open(web.add("/", html))
        return sessions[-1]

    yield visit
    for session in sessions:
        session.close()


@pytest.fixture
def cli():
    def cli(*words, env=None, stdin="", timeout=150):
        command = [sys.executable, "-m", "browseruse", *map(str, words)]
        env = os.environ | (env or {})
        return subprocess.run(command, env=env, input=stdin, capture_output=True, encoding="utf-8", timeout=timeout)

    return cli


@pytest.fixture
def cli_in_process(monkeypatch, capsys):
    """Like `cli`, without the cost of a new Python. For commands whose browser, if any, is started by an Agent."""

    def cli_in_process(*words, env=None):
        for name, value in (env or {}).items():
            monkeypatch.setenv(name, value)
        exit_code = main([str(word) for word in words])
        return subprocess.CompletedProcess(words, exit_code, *capsys.readouterr())

    return cli_in_process


@pytest.fixture(scope="session")
def display():
    """The name of an X display of our own."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server, open(reading) as told:
        os.close(writing)
        yield f":{told.readline().strip()}"
        server.terminate()


@pytest.fixture
def open_report(context):
    """open_report(file, width) gives a Page that shows it, with all that is folded unfolded."""

    def open_report(file, width=1280):
        page = context.new_page()
        page.asked_for = []
        page.on("request", lambda request: page.asked_for.append(request.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.resolve().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return page

    return open_report
