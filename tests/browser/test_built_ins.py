"""A caller's page keeps its own fetch and timers."""

import pytest

from browseruse import snapshot
from browseruse.actions.session import Session
from browseruse.browser import connection
from browseruse.core.settings import Settings
from tests.support.web import do

REMEMBER = """<script>
const builtIns = () => [fetch, setTimeout, setInterval, clearTimeout, requestAnimationFrame, Response.prototype.json,
                        XMLHttpRequest.prototype.open, XMLHttpRequest.prototype.send];
const originals = builtIns();
const replaced = () => builtIns().filter((each, n) => each !== originals[n]).length;
</script>"""
LATE_ANSWER = "<button onclick=\"setTimeout(() => out.append('Saved '), 300)\">Save</button><p id=out>"


@pytest.mark.parametrize("chromium", [True, False], ids=["protocol", "plain Playwright"])
def test_built_ins_are_wrapped_only_during_a_run(page, web, monkeypatch, chromium):
    monkeypatch.setattr(connection, "is_chromium", lambda _: chromium)
    web.add("/frame", f"{REMEMBER} Inner")
    page.goto(web.add("/", f"{REMEMBER}<iframe src=/frame></iframe><iframe src={{other}}/frame></iframe>{LATE_ANSWER}"))

    def replaced():
        return [frame.evaluate("replaced()") for frame in page.frames]

    assert "Save" in snapshot(page)
    assert replaced() == [0, 0, 0]
    for run in (1, 2):
        with Session(page, settings=Settings()) as session:
            do(session, "click", "Save")
            assert page.inner_text("#out").split() == ["Saved"] * run
            assert all(replaced())
        assert replaced() == [0, 0, 0]


def test_a_wrapper_that_the_page_added_during_the_run_stays_and_works(visit, page):
    session = visit("Shop")
    page.evaluate("() => { const inner = fetch; window.fetch = window.theirs = (url) => inner(url) }")
    session.close()
    assert page.evaluate("async () => [fetch === theirs, (await fetch('/')).status]") == [True, 200]
