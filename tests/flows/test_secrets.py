"""Secrets stay out of flows and exported tests, and the text of pages stays text."""

import ast
import time

import pyotp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browseruse import Flow, Secret
from browseruse.core.errors import SetupError
from browseruse.flows.export.writer import export
from browseruse.flows.record.templater import Templater
from tests.flows.kit import call

KEY = "JBSWY3DPEHPK3PXP" * 2
OTHER_KEY = "MFRGGZDFMZTWQ2LK" * 2
LOGIN = """<input id=p aria-label=Password type=password><input id=c aria-label=Code>
  <button onclick="log(p.value); log(c.value); out.innerText = 'Welcome, ' + p.value">Go</button><p id=out></p>"""


def test_secrets_are_kept_by_name_and_read_from_the_environment(bench, monkeypatch, tmp_path):
    bench.serve(LOGIN)
    secrets = [Secret("PASSWORD", "plum-Tree-93"), Secret("OTP", KEY, totp=True), Secret("UNUSED", "never-typed")]
    script = [call("type_text", "Password", text="{{PASSWORD}}"), call("type_text", "Code", text="{{OTP}}")]
    bench.record([*script, call("click", "Go")], "Log in with plum-Tree-93", {"secrets": secrets})
    assert {name: (use.origins, use.totp) for name, use in bench.flow.secrets.items()} == {
        "PASSWORD": ([bench.web.url], False),
        "OTP": ([bench.web.url], True),
    }
    with pytest.raises(SetupError, match="the secret PASSWORD is not set"):
        bench.replay()

    monkeypatch.setenv("PASSWORD", "pear-Grove-17")
    monkeypatch.setenv("OTP", OTHER_KEY)  # with the same key, the replay would wait for the next code
    for run in (bench.replays, bench.run_export):
        began, result = time.time(), run()
        assert bench.seen[0] == "pear-Grove-17"
        assert bench.seen[1] in [pyotp.TOTP(OTHER_KEY).at(t) for t in range(int(began), int(time.time()) + 1)]
        assert "pear-Grove" not in repr(result)
    for file in ("flow.yaml", "test_flow.py"):
        assert not [word for word in ("plum", "pear-", KEY) if word in (tmp_path / file).read_text()]


def test_text_that_resembles_a_secret_is_recorded_and_replayed_as_written(bench, monkeypatch):
    bench.serve(LOGIN)
    monkeypatch.setenv("PW", "Summer2024!x9")
    script = [call("type_text", "Password", text="{{PW}}"), call("type_text", "Code", text="Summer2024 sale")]
    bench.record([*script, call("click", "Go")], "Log in and post a title", {"secrets": ["PW"]})
    assert bench.flow.steps[1].text == "Summer2024 sale"
    bench.replays()
    assert bench.seen == ["Summer2024!x9", "Summer2024 sale"]


def test_a_placeholder_in_a_stored_flow_still_matches_an_inexact_echo(bench, monkeypatch):
    monkeypatch.setenv("PW", "Summer2024!x9")
    bench.serve("<button onclick=\"log('yes'); out.innerText = 'Key SUMMER2024 set'\">Use Summer20</button><p id=out>")
    bench.write("secrets: [PW]\nsteps:\n- {click: 'Use {{PW}}', then: {text: 'Key {{PW}} set'}}")
    bench.replays()
    assert bench.seen == ["yes"]


def test_a_secret_is_typed_only_on_its_origin_and_only_by_the_flow(bench, monkeypatch):
    monkeypatch.setenv("PASSWORD", "pear-Grove-17")
    bench.serve("<input aria-label=Name oninput=log(value)>")
    bench.write(f"""secrets: [PASSWORD]
steps:
- {{type_text: Name, text: '{{{{name}}}}'}}
- goto: {bench.web.other}/
- {{type_text: Name, text: '{{{{PASSWORD}}}}'}}""")
    assert "names a secret" in bench.replay(variables={"name": "{{PASSWORD}}"}).reason
    assert bench.seen == []
    assert "may be typed only on" in bench.replay(variables={"name": "x"}).reason
    assert bench.seen == ["x"]


def test_hostile_page_text_stays_a_string(bench):
    label = """a"); open('pwned', 'w') # ''' \"\"\" \\ {x} {{who}} >> /.*/ $(b) `c`"""
    bench.serve(f"""<ul><li>x <button onclick=log('no')>{label}</button>
      <li>{label}! <button onclick="log('yes'); out.innerText = 'Saved ' + innerText">{label}</button>
      </ul><p id=out>""")
    bench.record([call("click", "pwned", after="!$")], 'Press """ it \\')
    bench.agree(["yes"])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("'\"\\{}\n\r\t\0 #a李\x85\u2028:-") | st.characters(codec="utf-8"), max_size=150))
def test_any_text_survives_the_file_and_the_export(tmp_path_factory, text):
    step = {"type_text": "Note", "text": Templater({}).typed(text)}
    flow = Flow(task=text, url="http://127.0.0.1/", variables={"class": text}, steps=[step])
    flow.save(path := tmp_path_factory.getbasetemp() / "any.yaml")
    assert Flow.load(path) == flow
    tree = ast.parse(export(path, "test_any.py"))
    (fill,) = [n for n in ast.walk(tree) if isinstance(n, ast.Call) and ast.unparse(n.func) == "watch.fill"]
    assert ast.literal_eval(fill.args[1]) == text
