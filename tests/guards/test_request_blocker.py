"""Where a real browser may go. Its proxy is our own server, which sees all that is sent."""

import json
import time

import pytest

from browseruse import Agent
from browseruse.actions.session import Session
from browseruse.browser.call_runner import CallRunner
from browseruse.browser.launch import close_context, launch_options, new_page
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.models.scripted import ScriptedModel
from tests.support.web import do

WAYS_OUT = """
<a href="http://HOST/link">Link</a> <a href="/hop?redirect=http://HOST/redirected">Redirect</a>
<a href="/hop?redirect=/hop%3Fredirect%3Dhttp://HOST/twice">Twice</a>
<a href="http://HOST/tab" target=_blank>Tab</a> <a href="http://HOST/lone" target=_blank rel=noopener>Lone</a>
<a href="/hop?redirect=http://HOST/tabhop" target=_blank>Hop in tab</a>
<a href="http://HOST/file.bin" download>Save</a> <a href="/hop?redirect=http://HOST/hop.bin" download>Fetch file</a>
<form method=post action="http://HOST/post"><button>Post</button></form>
<button onclick="window.open('http://HOST/popup')">Popup</button> <button onclick="location='http://HOST/set'">Script</button>
"""
UNASKED = """
<iframe src="http://HOST/frame"></iframe> <iframe src="/hop?redirect=http://HOST/framehop"></iframe>
<iframe src="http://cdn.shop.test/nested"></iframe>
<img src="http://HOST/img"> <script src="http://HOST/js"></script> <link rel=prefetch href="http://HOST/prefetch">
<object data="http://HOST/object"></object> <a href="/#a" ping="http://HOST/ping">Ping</a>
<script>
fetch("http://HOST/fetch"); navigator.sendBeacon("http://HOST/beacon"); new EventSource("http://HOST/events");
new Worker(URL.createObjectURL(new Blob(["fetch('http://HOST/worker')"])));
</script>
"""
POLICIES = pytest.mark.parametrize(
    ("host", "allow", "why", "owned"),
    [
        ("evil.test", ["*.shop.test"], "not among the allowed hosts", False),
        ("db.internal", [], "is a private address", True),
    ],
    ids=["a caller's page", "our own browser"],
)
ONLY_LOOPBACK = Settings(allow=["127.0.0.1"])


def reached(web, host):
    return [url for url in web.visits if url.split("/")[2].startswith(host)]


@POLICIES
def test_no_way_out_sends_a_request_or_moves_the_page(roam, web, host, allow, why, owned):
    session = roam(f"<input aria-label=Draft>{WAYS_OUT.replace('HOST', host)}", owned, allow=allow)
    do(session, "type_text", "Draft", text="kept")
    said = {url: do(session, "goto", url=url) for url in (f"http://{host}/", f"/hop?redirect=http://{host}/")}
    for way in ("Link", "Redirect", "Twice", "Tab", "Lone", "Hop in tab", "Post", "Popup", "Script", "Save", "Fetch"):
        said[way] = do(session, "click", f"> {way}")
    said["control"] = do(session, "click", "Link", keys="Control")
    assert reached(web, host) == []
    assert {way: text for way, text in said.items() if not (text.startswith("error:") and why in text)} == {}
    assert 'Draft = "kept"' in session.look()
    assert [page.url for page in session.page.context.pages] == ["http://shop.test/"]
    assert session.downloads == []


@POLICIES
def test_nothing_that_a_page_loads_gets_out(roam, web, host, allow, why, owned):
    web.add("/nested", f"Inner <iframe src='http://{host}/deep'></iframe><img src='http://{host}/deepimg'>")
    session = roam(UNASKED.replace("HOST", host), owned, allow=allow)
    do(session, "click", "Ping")
    session.sleep(0.3)
    assert "Inner" in session.look()
    assert reached(web, host) == []


def test_the_same_page_does_get_out_when_the_host_is_allowed(roam, web):
    session = roam(UNASKED.replace("HOST", "db.internal"), allow=["*.shop.test", "db.internal"])
    wanted = {f"http://db.internal/{path}" for path in ("frame", "framehop", "img", "fetch", "beacon", "worker")}
    session.sleep(10, until=lambda: wanted <= set(web.visits))
    assert wanted <= set(web.visits)


def test_popups_and_frames_of_a_callers_page_stay_blocked_after_they_load(roam, web):
    web.add("/inner", "<button onclick=\"fetch('http://evil.test/'); fetch('/sent')\">Send</button>")
    web.add("/popup", "<a href='/hop?redirect=http://evil.test/'>Hop</a><iframe src='http://cdn.test/inner'></iframe>")
    session = roam("<a href=/popup target=_blank>Open</a>", allow=["shop.test", "cdn.test"])
    assert "a new tab opened" in do(session, "click", "Open")
    do(session, "click", "Send")
    assert "not among the allowed" in do(session, "click", "Hop")
    assert "http://cdn.test/sent" in web.visits

    session.page.close()
    session.page.close()  # so the session opens a blank tab
    assert "not among the allowed" in do(session, "goto", url="http://shop.test/hop?redirect=http://evil.test/")
    assert reached(web, "evil.test") == []


def test_a_full_chromium_opens_no_refused_link_in_a_new_tab(playwright, web):
    """Unlike the headless shell, it starts loading such a tab before anything can attach to it."""
    options = launch_options(playwright.chromium, Settings.load(profile="not the headless shell", sandbox=False))
    web.add("/", "<a href='{other}/out#top'>Out</a> <a href='/hop?redirect={other}/hop'>Hop</a> <a href=/in>In</a>")
    with playwright.chromium.launch(**options) as browser:
        for owned in (False, True):
            with browser.new_context() as context, Session(context.new_page(), settings=ONLY_LOOPBACK) as session:
                session.owns_page = owned
                session.open(web.url)
                assert "not among the allowed" in do(session, "click", "Out", keys="ControlOrMeta")
                assert "not among the allowed" in do(session, "click", "Hop", button="middle")
                assert "not among the allowed" in do(session, "press_key", key="ControlOrMeta+Enter")
                assert len(context.pages) == 1
                assert "a new tab opened" in do(session, "click", "> In", keys="ControlOrMeta")
    assert reached(web, "localhost") == []


def test_a_page_that_had_loaded_before_the_run_is_blocked_too(page, web):
    page.goto(web.add("/", "<button onclick=\"fetch('{other}/out'); fetch('/in')\">Send</button>"))
    with Session(page, settings=ONLY_LOOPBACK) as session:
        do(session, "click", "Send")
    assert f"{web.url}/in" in web.visits
    assert reached(web, "localhost") == []


def test_a_page_of_our_own_is_blocked_until_it_is_closed(browser, web):
    web.add("/", "<script>onpagehide = () => navigator.sendBeacon('{other}/last')</script>")
    page = new_page(browser, ONLY_LOOPBACK)
    with Session(page, settings=ONLY_LOOPBACK) as session:
        session.owns_page = True
        session.open(web.url)
    page.evaluate("url => fetch(url).catch(() => null)", web.other)
    close_context(page.context, ONLY_LOOPBACK)
    assert reached(web, "localhost") == []


@pytest.mark.parametrize("owned", [False, True])
def test_speculation_rules_fetch_nothing(page, web, owned):
    """There is no proxy here, since Chromium prefetches nothing behind one."""

    def rules(path):
        return json.dumps({"prefetch": [{"urls": [web.other + path]}], "prerender": [{"urls": [f"{web.other}/p"]}]})

    web.add("/rules", rules("/by-header"), {"Content-Type": "application/speculationrules+json"})
    add_rules = """text => document.head.append(
        Object.assign(document.createElement("script"), {type: "speculationrules", text}))"""
    url = web.add("/", f"<script type=speculationrules>{rules('/inline')}</script>", {"Speculation-Rules": '"/rules"'})
    with Session(page, settings=ONLY_LOOPBACK) as session:
        session.owns_page = owned
        session.open(url)
        page.evaluate(add_rules, rules("/added"))
        session.sleep(0.5)
        assert reached(web, "localhost") == []
    if not owned:
        page.evaluate(add_rules, rules("/afterwards"))
        CallRunner(page).wait(lambda: f"{web.other}/afterwards" in web.visits, 20)
        assert f"{web.other}/afterwards" in web.visits


def test_pages_in_other_contexts_are_neither_stalled_nor_blocked(browser, page, web):
    web.add("/live", "<iframe src='{other}/frame'></iframe><script>onload = () => location.reload()</script>")
    with browser.new_context() as theirs, Session(page, settings=ONLY_LOOPBACK) as session:
        session.open(web.add("/", "Ours"))
        theirs.new_page().goto(f"{web.url}/live", wait_until="commit")
        wanted = len(reached(web, "localhost")) + 3
        deadline = time.monotonic() + 60
        while len(reached(web, "localhost")) < wanted and time.monotonic() < deadline:
            time.sleep(0.02)  # as a caller's tool would, with none of our event handlers running
        assert len(reached(web, "localhost")) >= wanted


def test_two_runs_in_one_context_have_each_their_own_policy(roam, web):
    links = "<a href='http://a.test/' target=_blank>A</a> <a href='http://b.test/' target=_blank>B</a>"
    first = roam(links, allow=["a.test"])
    second = roam(links, allow=["b.test"])
    assert "not among the allowed" in do(first, "click", "> B")
    assert "not among the allowed" in do(second, "click", "> A")
    assert "a new tab opened" in do(first, "click", "> A")
    assert "a new tab opened" in do(second, "click", "> B")
    assert (first.page.url, second.page.url) == ("http://a.test/", "http://b.test/")


def test_web_sockets_are_held_in_a_browser_of_our_own(browser, web):
    web.add("/", "<button onclick=\"new WebSocket('{other}/socket'.replace('http', 'ws'))\">Open</button>")
    with browser.new_context() as context, Session(context.new_page(), settings=Settings(allow=["a.test"])) as session:
        session.owns_page = True
        session.open(web.url)
        do(session, "click", "Open")
        session.sleep(0.3)
    assert reached(web, "localhost") == []


def test_other_schemes_are_always_refused(roam, tmp_path):
    (file := tmp_path / "private.txt").write_text("private words")
    session = roam(
        f"<input aria-label=Draft><a href='{file.as_uri()}'>File</a> <a href='chrome://version'>Inside</a>"
        f"<a href='/hop?redirect={file.as_uri()}'>Hop</a><iframe src='{file.as_uri()}'></iframe>"
    )
    do(session, "type_text", "Draft", text="kept")
    for url in (
        *(file.as_uri(), f" FILE:{file}", "javascript:document.write(1)", "java\nscript:document.write(1)"),
        *(f"view-source:{session.page.url}", "chrome://version", "about:blank", "data:text/html,hi", "devtools://x"),
    ):
        assert do(session, "goto", url=url).startswith("error: that address is refused"), url
    for link in ("File", "Inside", "Hop"):
        said = do(session, "click", f"> {link}")
        assert 'Draft = "kept"' in session.look(), said
    assert "private words" not in session.text()
    with pytest.raises(SetupError, match="only http and https"):
        session.open(file.as_uri())


def test_a_public_start_is_kept_from_loopback_and_a_local_one_is_not(roam, visit, web):
    web.add("/admin", "Admin")
    public = roam("Shop")
    for url in (f"{web.url}/admin", f"{web.other}/admin", f"http://2130706433:{web.port}/admin"):
        assert "is a private address" in do(public, "goto", url=f"/hop?redirect={url}")
    assert not [url for url in web.visits if url.endswith("/admin") and "redirect" not in url]
    public.close()
    local = visit("Home")
    assert local.perform("goto", url=f"{web.other}/admin").ok


def test_the_callers_other_tabs_are_let_be_and_the_blocker_goes_with_the_run(roam, web):
    web.add("/theirs", "<img src='http://evil.test/picture'>")
    session = roam("Shop", allow=["shop.test"])
    mine, other = session.page, session.page.context.new_page()
    other.goto("http://evil.test/theirs")
    assert reached(web, "evil.test")[:2] == ["http://evil.test/theirs", "http://evil.test/picture"]
    session.close()
    assert mine.goto("http://evil.test/").ok


def test_a_url_in_the_task_is_the_start_of_a_blank_page(page, web):
    url = web.add("/", "<input type=password aria-label=Password>")
    steps = [{"tool": "goto", "url": url}, {"tool": "type_text", "on": "Password", "text": "{{PW}}"}, {"tool": "done"}]
    result = Agent(page, model=ScriptedModel(steps), secrets={"PW": "tr0ub4dor"}).run(f"Log in at {url}.")
    assert (result.status, page.input_value("input")) == ("done", "tr0ub4dor")
