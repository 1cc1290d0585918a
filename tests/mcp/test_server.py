"""`browseruse mcp`, driven over stdio by the official client."""

import json
import os
import re
import sys
import threading
import time
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from browseruse.flows.format import Flow
from browseruse.flows.replay import replay
from browseruse.models.scripted import ScriptedModel
from tests.mcp.served import Served
from tests.support.processes import browser_among
from tests.support.provider import Provider
from tests.tools.test_schemas import nested_arrays, types_that_refer_to_each_other


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        portal, log = stack.enter_context(start_blocking_portal()), stack.enter_context(open("log", "w"))

        def serve(*words, env=None, **options):
            env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")} | (env or {})
            process = StdioServerParameters(command=sys.executable, args=["-m", "browseruse", "mcp", *words], env=env)
            client = Client(stdio_client(process, log), read_timeout_seconds=120, **options)
            return Served(portal, stack.enter_context(portal.wrap_async_context_manager(client)))

        yield serve
    assert "Traceback" not in (tmp_path / "log").read_text()


def eventually(holds):
    deadline = time.monotonic() + 60
    while not (held := holds()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return held


def browsers():
    """Those that this test's server started."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if "mcp" in child.cmdline():
                found += [browser_among(below) for driver in child.children() if (below := driver.children(True))]
    return found


def test_the_official_client_logs_in_and_its_steps_replay(serve, site, page, tmp_path):
    server = serve("--url", site.url, "--secret", "PASSWORD", "--save", "all.yaml", env={"PASSWORD": "1234"})
    assert {"click", "answer_dialog", "snapshot", "search", "fetch_url", "extract", "run_task"} <= set(server.tools)
    assert not {"hand_over", "upload_file"} & set(server.tools)
    assert "{{PASSWORD}}" in server.client.instructions and "{{PASSWORD}}" in server.tools["type_text"].description
    assert "no step" in server.error("save_flow", name="login")
    assert not browsers()

    server.ok("goto", url=site.url + "/shop")
    server.ok("start_flow", task="Log in as {{user}}", variables={"user": "alice"})
    server.ok("goto", url=site.url + "/login")
    server.ok("type_text", on="Username", text="alice")
    server.ok("type_text", on="Password", text="{{PASSWORD}}")
    changed, _, snapshot = server.ok("click", on="<button.*Sign in").partition("\n\n<page>")
    assert changed.startswith("clicked") and "Signed in as alice" in snapshot
    assert site.logged_in == {"alice"}

    (tmp_path / "flows").mkdir()
    (tmp_path / "flows/mine.yaml").write_text("mine")
    assert "exists" in server.error("save_flow", name="mine")
    assert "a flow's name" in server.error("save_flow", name="../login")
    assert str(tmp_path / "flows/login.yaml") in server.ok("save_flow", name="login")
    saved = (tmp_path / "flows/login.yaml").read_text()
    assert saved == (tmp_path / "all.yaml").read_text() and "{{user}}" in saved
    assert not re.search(r"\b1234\b", saved + "".join(server.heard))
    result = replay("flows/login.yaml", page=page, secrets={"PASSWORD": "1234"})
    assert result.status == "done" and "Signed in as alice" in page.inner_text("body")


def test_guards_hold_and_failures_are_error_results(serve, web):
    form = "<input aria-label=Key oninput='echo.innerText=value'><p id=echo></p><button>Delete all</button>"
    start = web.add("/", f"<a href={{other}}/>Elsewhere</a>{form}<button onclick='confirm(\"Sure?\")'>Ask</button>")
    flags = "--url", start, "--secret", "KEY", "--confirm", "--seen-urls-only", "--allow", "localhost"
    server = serve(*flags, env={"KEY": "correct-horse"}, mode="legacy")
    server.ok("snapshot")
    assert "{{KEY}}" in server.ok("type_text", on="Key", text="{{KEY}}")
    assert "did not approve" in server.error("click", on="Delete all")
    assert "answer_dialog" in server.ok("click", on="Ask")
    server.ok("answer_dialog", accept=False)
    assert "no element [999]" in server.error("click", index=999)
    server.ok("click", on="Elsewhere")
    assert "may be typed only on" in server.error("type_text", on="Key", text="{{KEY}}")
    invented = web.other + "/invented"
    assert "neither the user nor a page" in server.error("goto", url=invented)
    assert "neither the user nor a page" in server.error("extract", url=invented, schema={"type": "object"})
    assert "came from no search" in server.error("fetch_url", url=invented)
    assert "bad arguments" in server.error("click", index="first")
    assert "no tool 'fly'" in server.error("fly")
    assert "does not apply now" in server.error("switch_tab", tab=1)
    assert "built-in model cannot" in server.error("extract", url=web.other, schema={"type": "object"})
    assert invented not in web.visits and "correct-horse" not in "".join(server.heard)


def test_a_task_from_the_client_cannot_vouch_for_a_private_address(serve, web):
    url = web.add("/", "Private")
    with Provider(ScriptedModel([{"tool": "goto", "url": url}])) as provider:
        server = serve(env=provider.env)
        assert "needs --allow" in server.error("run_task", task=f"Open {url}")
    assert "needs --allow" in server.error("goto", url=url)
    assert "needs --allow" in server.error("fetch_url", url=url)
    assert web.visits == []


def test_research_needs_no_browser_and_a_whole_task_is_recorded(serve, site):
    names = [f"item number {n}" for n in range(900)]
    steps = [
        {"tool": "record", "names": names},
        {"tool": "goto", "url": site.url + "/login"},
        {"tool": "type_text", "on": "Username", "text": "alice"},
        {"tool": "type_text", "on": "Password", "text": "1234", "submit": True},
        {"tool": "done", "answer": "Logged in."},
    ]
    schema = {"properties": {"names": {"type": "array", "items": {"type": "string"}}, "fax": {"type": "string"}}}
    with Provider(ScriptedModel(steps)) as provider:
        server = serve("--allow", "127.0.0.1", "--vision", env=provider.env | {"SEARXNG_URL": site.url})
        assert f"{site.url}/articles/printing" in server.ok("search", query="press weight")
        assert "480 kilograms" in server.ok("fetch_url", url=f"{site.url}/articles/printing")
        assert json.loads(server.ok("extract", url=site.url + "/shop", schema=schema)) == {"names": names, "fax": None}
        assert "bad arguments" in server.error("extract", url=site.url, schema="schema.json")
        assert "limit of 200,000" in server.error("extract", url=site.url, schema=types_that_refer_to_each_other())
        assert "limit of 64 levels" in server.error("extract", url=site.url, schema=nested_arrays(150))
        assert not browsers()
        told = server.ok("run_task", task="Log in as alice with 1234", expect="Signed in as alice")
    assert told.startswith("done: Logged in.") and "<page>" in told and site.logged_in == {"alice"}
    server.ok("click", on="Shop")
    assert server.result("screenshot").content[1].mime_type == "image/png"
    assert "Saved 3 steps" in server.ok("save_flow", name="task.yaml")
    assert Flow.load("flows/task.yaml").url == site.url + "/login"


def test_the_page_lives_between_calls_and_a_lost_browser_is_replaced(serve, web):
    start = web.add("/", "<script>setInterval(() => fetch('/beat'), 50)</script>Alive")
    server = serve("--url", start, "--allow", "127.0.0.1")
    server.ok("snapshot")
    before = len(web.visits)
    assert eventually(lambda: len(web.visits) > before + 10)
    [browser] = browsers()
    browser.kill()
    assert eventually(lambda: not browser.is_running())
    assert "Alive" in server.ok("fetch_url", url=start)
    assert re.search("(?s)this is a new one.*Alive", server.ok("snapshot"))


def test_a_cancelled_task_does_no_more(serve, web):
    thinking, cancelled = threading.Event(), threading.Event()

    def slowly(view):
        thinking.set()
        cancelled.wait(60)
        return {"tool": "goto", "url": web.url + "/late"}

    with Provider(ScriptedModel([slowly])) as provider:
        server = serve("--allow", "127.0.0.1", env=provider.env)
        call = server.portal.start_task_soon(server.client.call_tool, "run_task", {"task": "Wander"})
        assert thinking.wait(60)
        call.cancel()
        with suppress(CancelledError):
            call.result()
        time.sleep(0.5)
        server.portal.call(server.client.list_tools)
        cancelled.set()
        assert "No page is open" in server.ok("snapshot")
    assert web.visits == [] and len(provider.requests) == 1


def test_a_folder_of_its_own_with_the_users_tools(serve, tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "browseruse.toml").write_text('[mcp_servers.itself]\ncommand = "must-not-be-started"')
    (home / "mine.py").write_text(
        "from browseruse import tool\nprint('loading', flush=True)\n"
        "@tool\ndef double(n: int) -> int:\n    'Double.'\n    print('noise', flush=True)\n    return 2 * n"
    )
    server = serve("--dir", "home", "--tools", "mine.py", "--without", "research,run_task,drag")
    assert not {"search", "extract", "run_task", "drag"} & set(server.tools)
    assert server.ok("double", n=21) == "42"


@pytest.mark.parametrize(
    ("words", "said"),
    [(["--secret", "UNSET"], "UNSET is not set"), (["--dir", "nowhere"], "no folder"), (["--url", "ftp://a"], "http")],
)
def test_a_broken_set_up_is_said_at_once(cli_in_process, words, said):
    ran = cli_in_process("mcp", *words)
    assert (ran.returncode, ran.stdout) == (2, "") and said in ran.stderr
