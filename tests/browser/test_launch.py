"""Which browser starts and how, with what login, and that none is left behind."""

import base64
import json
import os
import signal
import socketserver
import stat
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from browseruse import Agent
from browseruse.browser import launch
from browseruse.browser.options import QUIET
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.guards import hosts
from browseruse.models.scripted import ScriptedModel
from browseruse.reporting.record_reader import read_record
from tests.support.processes import browser_among
from tests.support.provider import Provider

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses shell scripts and signals")
KILLED = -9  # the exit code after SIGKILL, which the signal module lacks on Windows
DONE = {"tool": "done"}
SIGN_IN = "<script>document.cookie = 'who=ann; max-age=999'; localStorage.theme = 'dark'</script>"
WHO = "<body><script>document.write(`Known: ${document.cookie} ${localStorage.theme}`)</script>"


def seen_at(url, **options):
    """The page as the model of a run in a browser of its own sees it."""
    model = ScriptedModel([DONE])
    assert Agent(model=model, **options).run("Look", url).status == "done"
    return model.views[0]


def program(path, script=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def test_the_order_in_which_a_browser_is_chosen(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    playwrights = SimpleNamespace(executable_path=str(tmp_path / "playwright/chrome"))

    def chosen(**given):
        return launch.launch_options(playwrights, Settings(**given))["executable_path"]

    monkeypatch.setattr(sys, "executable", program(tmp_path / "python", "exit 1"))
    with pytest.raises(SetupError, match="run `playwright install chromium`"):
        chosen()
    program(tmp_path / "python", f'echo "$@" >> {tmp_path}/installs')
    assert chosen() is None
    for name in ("microsoft-edge", "chromium", "google-chrome"):
        assert program(tmp_path / "bin" / name) == chosen()
    program(tmp_path / "playwright/chrome")
    assert chosen() is None
    assert chosen(browser=(mine := program(tmp_path / "mine"))) == mine
    assert (tmp_path / "installs").read_text() == "-m playwright install chromium\n"
    with pytest.raises(SetupError, match="correct or unset BROWSERUSE_BROWSER"):
        chosen(browser="/no/browser")


@pytest.mark.parametrize(("user", "setting", "on"), [(1000, True, True), (1000, False, False), (0, True, False)])
def test_the_sandbox_is_on_except_as_root(playwright, monkeypatch, user, setting, on):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    assert launch.launch_options(playwright.chromium, Settings.load(sandbox=setting))["chromium_sandbox"] is on


@pytest.mark.parametrize(
    ("says", "advice"),
    [
        ("FATAL: No usable sandbox! If you are running on Ubuntu 23.10+", "set BROWSERUSE_SANDBOX=false"),
        ("error while loading shared libraries: libnss3.so", "playwright install-deps chromium"),
    ],
)
def test_a_browser_that_cannot_start_is_explained(tmp_path, web, says, advice):
    with pytest.raises(SetupError, match=advice):
        seen_at(web.url, browser=program(tmp_path / "chrome", f"echo '{says}' >&2; exit 1"))


def test_headed_needs_a_display(playwright, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SetupError, match="leave out --headed"):
        launch.launch_options(playwright.chromium, Settings(headed=True))


def test_a_profile_keeps_a_login_and_is_guarded(web):
    def meanwhile(_):
        with pytest.raises(SetupError, match="the profile me is in use"):
            seen_at(web.url, profile="me")
        return {"tool": "goto", "url": f"/in?redirect={web.other}/out"}

    agent = Agent(model=ScriptedModel([meanwhile, DONE]), profile="me", allow="a.test")
    assert "not among the allowed" in agent.run("Sign in", web.add("/in", SIGN_IN)).steps[0].acts[0].outcome.text
    assert f"{web.other}/out" not in web.visits
    assert "Known: who=ann dark" in seen_at(web.add("/who", WHO), profile="me")
    assert stat.S_IMODE(Path("me").stat().st_mode) == 0o700


def test_all_goes_through_the_proxy_and_chromium_asks_for_nothing_by_itself(monkeypatch):
    asked, login = [], base64.b64encode(b"ann:p@ss")

    class Proxy(socketserver.StreamRequestHandler):
        """Serves one site to those who log in, and refuses all else."""

        def handle(self):
            head = list(iter(lambda: self.rfile.readline().strip(), b""))
            asked.extend(line.split()[1].decode() for line in head[:1])
            if not head or b" http://shop.test/" not in head[0]:
                answer = "403 Forbidden\r\n\r\n"
            elif not any(line.endswith(login) for line in head):
                answer = "407 Who\r\nProxy-Authenticate: Basic realm=x\r\n\r\n"
            else:
                form = "<form><input name=email><input name=city><input type=password name=word><button>Go</form>"
                answer = f"200 OK\r\nContent-Type: text/html\r\n\r\n{form}"
            with suppress(ConnectionError):
                self.wfile.write(f"HTTP/1.0 {answer}".encode())

    monkeypatch.setattr(hosts, "resolve", lambda _: [])
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        steps = [{"tool": "type_text", "on": "password", "text": "x", "submit": True}, {"tool": "wait", "seconds": 2}]
        agent = Agent(model=ScriptedModel([*steps, DONE]), proxy=f"ann:p%40ss@127.0.0.1:{proxy.server_address[1]}")
        try:
            assert agent.run("Log in", "http://shop.test/").url.endswith("word=x")
        finally:
            proxy.shutdown()
    assert [url for url in asked if not url.startswith("http://shop.test/")] == []


def test_attaching_by_cdp_shares_the_login_and_leaves_the_browser_running(playwright, web):
    options = launch.launch_options(playwright.chromium, Settings.load(sandbox=False))
    options["args"] = [*options["args"], "--remote-debugging-port=0"]
    with playwright.chromium.launch_persistent_context("theirs", **options) as theirs:
        theirs.pages[0].goto(web.add("/in", SIGN_IN))
        port = Path("theirs/DevToolsActivePort").read_text().split()[0]
        with running(
            sys.executable,
            "-m",
            "browseruse",
            "snapshot",
            web.add("/who", WHO),
            "--cdp",
            f"http://127.0.0.1:{port}",
            stdout=subprocess.PIPE,
        ) as run:
            while run.poll() is None:  # a new tab waits for each Playwright that is attached
                theirs.pages[0].wait_for_timeout(50)
            assert "Known: who=ann dark" in run.stdout.read()
        theirs.pages[0].reload()
        assert [page.url for page in theirs.pages] == [f"{web.url}/in"]


def test_attaching_to_a_playwright_server(playwright, web):
    path = launch.find_browser(Settings.load(), playwright.chromium)
    Path("server.json").write_text(json.dumps({"executablePath": path, "host": "127.0.0.1", "args": QUIET}))
    command = (sys.executable, "-m", "playwright", "launch-server", "--browser", "chromium", "--config", "server.json")
    with running(*command, stdout=subprocess.PIPE) as server:
        web.add("/file", b"data", {"Content-Disposition": "attachment; filename=a.txt"})
        steps = [{"tool": "click", "on": "Get"}, {"tool": "click", "on": "Out"}, DONE]
        agent = Agent(model=ScriptedModel(steps), connect=server.stdout.readline().strip(), allow="a.test")
        result = agent.run("Get it", web.add("/", "<a href=/file>Get</a> <a href={other}/out>Out</a>"))
    assert result.downloads[0].read_text() == "data"
    assert f"{web.other}/out" not in web.visits


@pytest.mark.parametrize("setting", ["cdp", "connect"])
def test_an_address_with_no_browser_is_explained(web, setting):
    with pytest.raises(SetupError, match=f"check BROWSERUSE_{setting.upper()}") as failure:
        seen_at(web.url, **{setting: f"ws://127.0.0.1:{web.port}/?token=hunter2"})
    assert "hunter2" not in str(failure.value)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("ending", "code", "status"),
    [("Ctrl-C", 130, "stopped"), ("crash", 2, "error"), ("driver", 2, "error"), ("kill", KILLED, None)],
)
def test_a_sudden_end_leaves_a_readable_record_and_no_browser(web, ending, code, status):
    url = web.add("/", "<button>First</button> <a href='/slow?delay=100000'>Slow</a>")
    model = ScriptedModel([{"tool": "click", "on": "First"}, {"tool": "click", "on": "Slow"}, DONE])
    command = (sys.executable, "-m", "browseruse", "run", "Click", "--url", url)
    with Provider(model) as provider, running(*command, env=os.environ | provider.env, stderr=subprocess.PIPE) as run:
        eventually(lambda: any("slow" in visit for visit in web.visits))
        family = psutil.Process(run.pid).children(recursive=True)
        browser = browser_among(filter(alive, family))
        endings = {
            "Ctrl-C": lambda: os.killpg(run.pid, signal.SIGINT),
            "crash": browser.kill,
            "driver": psutil.Process(run.pid).children()[0].kill,
            "kill": run.kill,
        }
        endings[ending]()
        said = run.communicate()[1]
        eventually(lambda: not any(map(alive, family)))
    assert (run.returncode, "Traceback" in said) == (code, False), said
    [recorded] = read_record(next(Path(".browseruse").iterdir()))
    assert recorded.turns[0].calls[0].result.startswith("clicked")
    assert (recorded.end and recorded.end.status) == status
