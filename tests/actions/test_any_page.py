"""The same work on a Page that had loaded before, on a page that resists scripts, and by plain Playwright."""

import pytest

from browseruse.actions.session import Session
from browseruse.browser import connection
from browseruse.core.settings import Settings
from tests.support.web import do

PAGE = """<label>Name <input id=who></label><select id=size aria-label=Size><option>S<option>L</select>
    <div id=plain>Plain</div><div id=host></div><iframe src="{other}/frame"></iframe><button id=save>Save</button>
    <a href=/frame>Next</a><script src=/page.js></script>"""
SCRIPT = """log = [];
    plain.addEventListener("click", () => log.push("plain"));
    const inner = host.attachShadow({mode: "closed"}).appendChild(document.createElement("button"));
    inner.append("Inner"); inner.onclick = () => log.push("inner");
    save.onclick = () => setTimeout(() => fetch("/?delay=200").then(() => save.after(who.value + size.value)), 100);"""
OLD_LIBRARY = """Array.prototype.toJSON = () => "old"; Array.from = Object.keys = JSON.stringify = () => [];
    Array.prototype.map = Array.prototype.filter = Array.prototype.forEach = String.prototype.trim = null;
    window.Map = window.Set = window.WeakMap = window.MutationObserver = window.getComputedStyle = undefined;
    Element.prototype.getBoundingClientRect = () => ({}); Object.prototype.extend = function () {};"""
STRICT = {"Content-Security-Policy": "default-src 'self'; frame-src *; require-trusted-types-for 'script'"}


def serve(web, more="", headers=None):
    web.add("/frame", "<button onclick=\"this.after('Framed')\">In frame</button>")
    web.add("/page.js", SCRIPT + more, {"Content-Type": "text/javascript"})
    return web.add("/", PAGE, headers)


def work(session):
    do(session, "type_text", "Name", text="Ada")
    do(session, "select_option", "Size", options=["L"])
    assert do(session, "click", "Save").endswith('new text: "AdaL"')
    assert 'new text: "Framed"' in do(session, "click", "In frame")


@pytest.mark.parametrize("loaded", [True, False], ids=["loaded before", "opened by us"])
@pytest.mark.parametrize("resists", [False, True], ids=["ordinary", "strict and old"])
def test_everything_works(page, web, loaded, resists):
    url = serve(web, OLD_LIBRARY, STRICT) if resists else serve(web)
    if loaded:
        page.goto(url)
    with Session(page, settings=Settings()) as session:
        if not loaded:
            session.open(url)
        work(session)
        do(session, "click", "Plain")
        do(session, "click", "Inner")
    protocol = page.context.new_cdp_session(page)  # Playwright's own evaluate needs the built-ins
    assert protocol.send("Runtime.evaluate", {"expression": "log.join()"})["result"]["value"] == "plain,inner"


def test_a_callers_page_is_left_as_it_was(page, web):
    page.set_viewport_size({"width": 700, "height": 500})
    page.goto(serve(web))
    names = page.evaluate("Object.keys(window)")
    with Session(page, settings=Settings()) as session:
        work(session)
    assert page.viewport_size == {"width": 700, "height": 500} and page.context.pages == [page]
    assert page.evaluate("Object.keys(window)") == names
    assert page.evaluate("confirm('Dismissed by Playwright, as before?')") is False
    page.click("#plain")
    assert page.evaluate("log") == ["plain"]
    page.reload()
    assert page.evaluate("setTimeout.toString()") == "function setTimeout() { [native code] }"


@pytest.mark.parametrize("headers", [None, STRICT], ids=["ordinary", "strict"])
def test_plain_playwright_is_enough(page, web, monkeypatch, headers):
    monkeypatch.setattr(connection, "is_chromium", lambda _: False)
    monkeypatch.setattr(page.context, "new_cdp_session", None)
    with Session(page, settings=Settings()) as session:
        session.open(serve(web, headers=headers))
        work(session)
        assert f"now at {web.url}/frame" in do(session, "click", "Next")
        assert "Framed" in do(session, "click", "In frame")
        do(session, "go_back")
        assert "Save" in session.look()
