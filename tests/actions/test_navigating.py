"""Addresses, tabs, dialogs and files."""

from browseruse.browser.tab import Tab
from tests.support.web import do


def test_http_errors_are_told(visit, web):
    web.add("/page", "All is well")
    session = visit("<a href='/page?status=503'>Next</a>")
    assert "HTTP 503" in do(session, "click", "Next")
    assert "HTTP 404" in do(session, "goto", url="/missing")
    assert "HTTP" not in do(session, "goto", url="/page")


def test_a_refresh_then_routes_without_a_load(visit, web):
    web.add(
        "/app",
        """<button onclick="history.pushState(0, '', '/app/two'); show()">Two</button><p id=p></p>
        <script>(onpopstate = show = () => p.textContent = "At " + location.pathname)()</script>""",
    )
    session = visit("<meta http-equiv=refresh content='0;url=/app'>Moving")
    assert f"now at {web.url}/app/two" in do(session, "click", "Two")
    do(session, "go_back")
    assert session.look().endswith("At /app")


def test_numbers_of_an_earlier_page_are_refused(visit, web, page):
    web.add("/two", "<button onclick='hit = 1'>A</button><button onclick='hit = 1'>B</button>")
    session = visit("<a href=/two>Next</a><button>Stay</button>")
    session.look()
    assert session.perform("click", index=0).halts
    assert "was on an earlier page" in session.perform("click", index=1).text
    assert page.evaluate("window.hit") is None


def test_a_new_tab_is_followed_and_the_first_stays_as_it_was(visit, web):
    web.add("/terms", "The terms")
    session = visit("<input aria-label=Name><a href=/terms target=_blank>Terms</a>")
    do(session, "type_text", "Name", text="Ada")
    assert "a new tab opened" in do(session, "click", "Terms")
    assert "1 (this one)" in session.look() and "The terms" in session.look()
    assert "there is no tab 2" in do(session, "switch_tab", tab=2)
    do(session, "switch_tab", tab=0)
    assert 'Name = "Ada"' in session.look()


def test_a_popup_that_closes_gives_way_to_its_opener(visit, web):
    web.add("/auth", "<button onclick=\"opener.postMessage('Signed in', '*'); window.close()\">Allow</button>")
    session = visit("""<button onclick="window.open('{other}/auth', '', 'width=400')">Sign in</button>
        <script>onmessage = e => document.body.append(e.data)</script>""")
    do(session, "click", "Sign in")
    assert "the tab closed" in do(session, "click", "Allow")
    assert "Signed in" in session.look()


def test_dialogs(visit, page):
    session = visit("""<script>log = []</script><button onclick="alert('Low stock')">Alert</button>
        <button onclick="log.push(confirm('Sure?'))">Confirm</button>
        <button onclick="log.push(prompt('Name?'))">Prompt</button>""")
    assert 'an alert said "Low stock"' in do(session, "click", "Alert")
    for accept in (False, True):
        assert 'a confirm dialog asks "Sure?"' in do(session, "click", "Confirm")
        assert "use answer_dialog first" in do(session, "press_key", key="Enter")
        do(session, "answer_dialog", accept=accept)
    do(session, "click", "Prompt")
    do(session, "answer_dialog", accept=True, text="Ada")
    assert page.evaluate("log") == [False, True, "Ada"]


def test_a_page_with_unsaved_work_can_be_left(visit, web, page):
    web.add("/two", "Two")
    session = visit("<a href=/two>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>")
    assert "unsaved work" in do(session, "click", "Leave")
    assert page.url.endswith("/two")


def test_downloads(visit, web):
    web.add("/report", b"a,b", {"Content-Type": "text/csv", "Content-Disposition": "attachment; filename=r.csv"})
    session = visit("""<a href="/report?delay=200">Report</a><button onclick="Object.assign(document.createElement('a'),
        {href: self.URL.createObjectURL(new Blob(['made'])), download: 'm.txt'}).click()">Make</button>""")
    assert "r.csv" in do(session, "click", "Report")
    assert "m.txt" in do(session, "click", "Make")
    assert [(path.name, path.read_text()) for path in session.downloads] == [("r.csv", "a,b"), ("m.txt", "made")]


def test_uploads(visit, page, tmp_path):
    (file := tmp_path / "cv.txt").write_text("me")
    session = visit(
        """<input type=file id=a hidden><input type=file id=b hidden><input type=file id=c aria-label=Plain>
        <button onclick="a.click()">Photo</button><button onclick="b.click()">Résumé</button><button>Dud</button>
        <p ondragover="return false" ondrop="dropped = event.dataTransfer.files[0].name; return false">Drop here</p>""",
        files=[file],
    )
    assert "use upload_file" in do(session, "click", "Résumé")
    for target in ("Résumé", "Plain", "Drop here"):
        assert do(session, "upload_file", target, path="cv.txt").startswith("gave cv.txt")
    assert page.evaluate("[a.files.length, b.files.length, c.files.length, dropped]") == [0, 1, 1, "cv.txt"]
    assert "neither asks for a file nor takes one" in do(session, "upload_file", "Dud", path="cv.txt")


def test_a_file_chooser_that_playwright_reports_late_is_waited_for(visit, page, monkeypatch):
    report = Tab._on_file_chooser

    def report_late(tab, chooser):
        page.wait_for_timeout(500)
        report(tab, chooser)

    monkeypatch.setattr(Tab, "_on_file_chooser", report_late)
    session = visit("<input type=file id=a hidden><button onclick='a.click()'>Photo</button>")
    assert "it asks for a file" in do(session, "click", "Photo")
