"""A login that runs out is renewed, and nothing is sent twice for it."""

import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from browseruse import Agent, Batch, BrowserUseError, ScriptedModel, replay
from tests.batch.kit import results
from tests.flows.kit import DONE, call

LOGIN = """<form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label><button>Sign in</button></form>"""
FORM = "<form method=post action=/create><label>Name <input name=name></label><button>Create</button></form>"
LOG_IN = """secrets: [PASSWORD]
steps:
- {type_text: User, text: '{{user}}'}
- {type_text: Password, text: '{{PASSWORD}}', submit: true}
variables: {user: clerk}
"""
CREATE = "url: %s\nsteps:\n- {type_text: Name, text: '{{name}}'}\n- {click: Create, then: Created}\n"


class Office(ThreadingHTTPServer):
    """All logins end just before a name in `ends_before` is first sent, and just after one in `ends_after`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.sessions, self.passwords, self.created = set(), [], []
        self.ends_before, self.ends_after = set(), set()
        self.refusal_status = None  # in place of a redirect to the login page


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/login":
            self.answer(LOGIN)
        elif self.headers["Cookie"] in self.server.sessions:
            self.answer("<p>Created</p>" if self.path == "/done" else FORM)
        else:
            self.answer(Location="/login")

    def do_POST(self):
        office = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/login":
            office.passwords.append(form["password"])
            if form["password"] != "k9-plum":
                return self.answer(LOGIN)
            cookie = f"s={secrets.token_hex(4)}"
            office.sessions.add(cookie)
            return self.answer(Location="/", **{"Set-Cookie": cookie})
        if form["name"] in office.ends_before:
            office.ends_before.remove(form["name"])
            office.sessions.clear()
        if office.refusal_status and (form["name"] == "Nobody" or self.headers["Cookie"] not in office.sessions):
            return self.send_error(office.refusal_status)
        if self.headers["Cookie"] not in office.sessions:
            return self.answer(Location="/login")
        office.created.append(form["name"])
        if form["name"] in office.ends_after:
            office.sessions.clear()
        self.answer(Location="/done")

    def answer(self, html="", **headers):
        self.send_response(303 if "Location" in headers else 200)
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(html.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def office(monkeypatch):
    monkeypatch.setenv("PASSWORD", "k9-plum")
    with Office() as office:
        threading.Thread(target=office.serve_forever, args=(0.01,), daemon=True).start()
        Path("log-in.yaml").write_text(LOG_IN)
        Path("create.yaml").write_text(CREATE % office.url)
        Path("rows.csv").write_text("name\nAda\nBo\nCy\nDi\nEve")
        yield office
        office.shutdown()


def test_a_batch_logs_in_only_when_it_must_and_sends_no_row_twice(office):
    office.ends_before, office.ends_after = {"Bo"}, {"Cy"}
    Batch("create.yaml", "rows.csv", "out.csv", login_flow="log-in.yaml").run()
    rows = results(Path("out.csv"))
    assert [row["status"] for row in rows] == ["done", "done", "uncertain", "done", "done"]
    assert (office.created, len(office.passwords)) == (["Ada", "Bo", "Cy", "Di", "Eve"], 3)
    [text] = Path(".browseruse/failures").glob("*.txt")
    assert str(text) in rows[2]["error"] and "Sign in" in text.read_text() and text.with_suffix(".png").exists()


def test_an_http_error_starts_the_row_again_only_if_the_login_has_run_out(office):
    office.ends_before = {"Ada"}
    office.refusal_status = 422
    Path("rows.csv").write_text("name\nAda\nNobody")
    Batch("create.yaml", "rows.csv", "out.csv", login_flow="log-in.yaml").run()
    assert [row["status"] for row in results(Path("out.csv"))] == ["done", "failed"]
    assert (office.created, len(office.passwords)) == (["Ada"], 2)
    [text] = Path(".browseruse/failures").glob("*.txt")
    assert "422" in text.read_text()


def test_the_model_cannot_use_the_secret_of_the_login(office, page):
    model = ScriptedModel([call("type_text", "Name", text="{{PASSWORD}}"), DONE])
    result = Agent(page, model=model).run("Add", office.url, login_flow="log-in.yaml")
    assert "PASSWORD" not in model.views[0]
    assert "only for the login flow" in result.steps[0].acts[0].outcome.text


def test_a_refused_password_stops_all_workers_at_once(office, monkeypatch):
    monkeypatch.setenv("PASSWORD", "not-the-one")
    with pytest.raises(BrowserUseError, match="the login failed"):
        Batch("create.yaml", "rows.csv", "out.csv", login_flow="log-in.yaml", workers=2).run()
    assert office.passwords == ["not-the-one"]
    assert {row["status"] for row in results(Path("out.csv"))} == {"pending"}


def test_a_replay_starts_again_and_the_login_takes_its_own_variables(office, page):
    office.ends_before = {"Ada"}
    result = replay("create.yaml", page=page, variables={"name": "Ada", "user": "boss"}, login_flow="log-in.yaml")
    assert (result.status, office.created, len(office.passwords)) == ("done", ["Ada"], 2), result.reason


def test_a_run_is_kept_logged_in_and_its_flow_has_no_login(office, page):
    office.ends_before = {"Ada"}
    create = [call("type_text", "Name", text="Ada"), call("click", "Create")]
    result = Agent(page, model=ScriptedModel([*create, *create, DONE])).run("Add", office.url, login_flow="log-in.yaml")
    assert (result.status, office.created) == ("done", ["Ada"]), result.reason
    assert "the login had run out" in result.steps[1].acts[0].outcome.text
    assert [step.tool for step in result.flow.steps] == ["type_text", "type_text", "click"]
