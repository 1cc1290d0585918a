"""An action is over when what it started is over, and always within a bound."""

import pytest

from browseruse import snapshot
from browseruse.actions.session import Session
from browseruse.core.settings import Settings
from tests.support.web import do


@pytest.fixture
def hurried(page, web):
    """Like `visit`, with a short time limit that the page's loading does not count against."""

    def hurried(html):
        page.goto(web.add("/", html))
        snapshot(page)
        return session

    with Session(page, settings=Settings(action_timeout=3)) as session:
        yield hurried


def test_a_pause_then_a_slow_request_are_waited_for(visit):
    session = visit("""<input aria-label=Find oninput="clearTimeout(window.t); t = setTimeout(() =>
        fetch('/?delay=700').then(r => r.text()).then(() => this.after('3 results')), 300)">""")
    assert 'new text: "3 results"' in do(session, "type_text", "Find", text="saw")


def test_polling_and_a_clock_are_neither_waited_for_nor_told(visit):
    session = visit("""<p id=clock>0</p><button>Dud</button><button onclick="this.after('Saved')">Save</button><script>
        setInterval(() => clock.textContent = Date.now(), 50);
        (function poll() { fetch("/?delay=100").then(poll) })()</script>""")
    session.sleep(0.2)
    assert do(session, "click", "Save") == 'clicked [1] <button> Save; new text: "Saved"'
    assert "nothing changed" in do(session, "click", "Dud")


def test_a_request_that_never_ends_is_given_up(hurried):
    session = hurried("<button onclick=\"fetch('/?delay=600000')\">Go</button>")
    assert "the page is still loading" in do(session, "click", "Go")


def test_a_toast_that_has_gone_is_told(visit):
    session = visit("""<button onclick="t.textContent = 'Card declined'; setTimeout(() => t.textContent = '', 200)">
        Pay</button><div id=t></div>""")
    assert 'shown briefly: "Card declined"' in do(session, "click", "Pay")
    assert "declined" not in session.look()


def test_words_kept_for_screen_readers_are_no_toast(visit):
    session = visit("""<button onclick="t.textContent = 'Row 2 of 9'; setTimeout(() => t.textContent = '', 200)">
        Next</button><div id=t style="position:absolute;clip:rect(0,0,0,0)"></div>""")
    assert "Row 2" not in do(session, "click", "Next")


def test_a_failed_request_is_told(visit):
    session = visit("<button onclick=\"fetch('/save?status=500', {method: 'POST'})\">Save</button>")
    assert "500" in do(session, "click", "Save")


def test_waiting_for_text(visit):
    session = visit("<button onclick=\"setTimeout(() => this.after('Ready'), 1200)\">Start</button>")
    do(session, "click", "Start")
    assert do(session, "wait", text="ready").startswith('saw "ready"')
    assert do(session, "wait", text="Never", seconds=0.2) == 'error: "Never" did not appear in 0.2 s'


def test_a_script_that_hangs_is_stopped(hurried):
    session = hurried("<button onclick='for (;;);'>Hang</button><button onclick=\"this.after('Alive')\">Next</button>")
    assert do(session, "click", "Hang") == "error: the page hung, so its script was stopped"
    assert "Alive" in do(session, "click", "Next")


def test_a_server_that_does_not_answer(hurried):
    session = hurried("<a href='/?delay=600000'>Slow</a>")
    assert "the server did not answer in time" in do(session, "click", "Slow")
    assert "Slow" in session.look()


def test_a_crashed_tab_is_told_and_replaced(visit, page, web):
    session = visit("<button>Go</button>")
    protocol = page.context.new_cdp_session(page)
    page.expose_function(
        "crash", lambda: session._live.tabs.current.runner.start(lambda: protocol.send("Page.crash")) and 0
    )
    page.evaluate("() => { onclick = () => { crash(); fetch('/?delay=600000') } }")
    assert do(session, "click", "Go") == "error: the tab crashed, and was closed"
    do(session, "goto", url=web.url)
    assert "<button> Go" in session.look()
