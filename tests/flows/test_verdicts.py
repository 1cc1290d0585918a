"""A replay is done only if the site has accepted exactly its values, and knows when it is safe to run again."""

import pytest

from browseruse import Agent, ScriptedModel
from browseruse.core.errors import SetupError
from tests.flows.kit import DONE, call

BRIEFLY = {"timeout": 0.3}
SAVE_ADA = [call("type_text", "Name", text="Ada"), call("click", "Save")]
SAVE_STEPS = "steps:\n- {type_text: Name, text: Ada}\n- {click: Save%s}\n"
LOGIN = "<label>User <input></label><label>Password <input type=password></label><button>Sign in</button>"


def form(on_save, more=""):
    return f"""<label>Name <input id=who></label>{more}<button onclick="save()">Save</button><div id=out></div>
      <script>const post = (url, body = who.value) => fetch(url, {{method: "POST", body}});
      async function save() {{ {on_save} }}</script>"""


@pytest.mark.parametrize(
    ("on_save", "said", "is_safe_to_retry"),
    [
        ("post('/api?status=500'); out.innerText = 'Saved'", "POST /api gave HTTP 500", False),
        ("await post('{other}/api?status=409').catch(() => 0); out.innerText = 'Saved'", "/api", False),
        ("await post('/api?status=409'); out.innerText = 'Saved'", "POST /api gave HTTP 409", True),
        ("await post('/api?redirect=/login'); out.innerText = 'Saved'", "login page", True),
        ("who.ariaInvalid = true; out.innerText = 'Saved'", 'marks "Name" as invalid', True),
        ("await post('/api'); out.innerHTML = '<p role=alert class=alert-danger>Vergeben</p>'", "Vergeben", True),
        ("await post('/api'); out.innerText = 'Unsaved changes'", 'does not show "Saved"', False),
    ],
    ids=["500", "other domain", "409", "login", "aria-invalid", "error alert", "part of a word"],
)
def test_a_refusal_fails_whatever_the_page_says(bench, on_save, said, is_safe_to_retry):
    bench.serve(LOGIN, "/login")
    bench.serve(form(on_save))
    bench.write(SAVE_STEPS % ", then: Saved")
    result = bench.replay(**BRIEFLY)
    assert (result.status, not result.doubts) == ("failed", is_safe_to_retry), result.reason
    assert said in result.reason


def test_a_count_of_visits_on_another_domain_is_no_write(bench):
    bench.serve(form("post('{other}/count?status=500', 'click').catch(() => 0); out.innerText = 'Saved'"))
    bench.write(SAVE_STEPS % ", then: Saved" + "- expect: Something else")
    result = bench.replay(**BRIEFLY)
    assert (result.failed_step, result.doubts) == (3, [])


@pytest.mark.parametrize("role", ["alert", "none"])
def test_a_message_that_the_recording_did_not_have_is_no_success(bench, role):
    bench.serve(form("await post('/api')"))
    bench.record(SAVE_ADA)
    bench.serve(form(f"await post('/api'); out.innerHTML = '<p role={role}>No se pudo guardar</p>'"))
    assert "No se pudo guardar" in bench.replay(**BRIEFLY).reason


def test_the_request_must_carry_the_new_value(bench):
    bench.serve(form("await post('/api', who.value.slice(0, 5)); out.innerText = 'Saved'"))
    bench.record(SAVE_ADA, variables={"name": "Ada"})
    assert bench.flow.steps[1].then.sends == ["{{name}}"] and bench.flow.version == 2
    bench.replays(variables={"name": "Bo"})
    result = bench.replay(variables={"name": "Katherine"}, **BRIEFLY)
    assert 'does not hold "Katherine"' in result.reason and result.doubts


def test_a_value_that_changes_on_blur_is_not_sent_and_formatting_is_sent_once(bench):
    amount = """<label>Amount <input id=sum onblur="value = Math.max(1, value).toFixed(2)"></label>"""
    bench.serve(form("log(sum.value)", amount))
    bench.write("steps:\n- {type_text: Amount, text: '{{amount}}'}\n- click: Save")
    bench.replays(variables={"amount": "7"})
    assert bench.seen == ["7.00"]
    result = bench.replay(variables={"amount": "0"})
    assert ('from "0" to "1.00"' in result.reason, bench.seen, result.doubts) == (True, [], [])


def test_a_look_up_by_post_may_not_overwrite_a_field(bench):
    look_up = """<button onclick="post('/find', 'id').then(() => who.value = 'Wile')">Look up</button>"""
    bench.serve(form("log(who.value)", look_up))
    bench.write("steps:\n- {type_text: Name, text: Ada}\n- click: Look up\n- click: Save")
    assert ('from "Ada" to "Wile"' in bench.replay().reason, bench.seen) == (True, ["id"])


def test_a_picked_suggestion_may_complete_the_typed_text(bench):
    suggestion = """<ul role=listbox><li role=option onclick="who.value = innerText">Ada Lovelace</ul>"""
    bench.serve(form("log(who.value)", suggestion))
    bench.write("steps:\n- {type_text: Name, text: Ada}\n- click: Ada Lovelace\n- click: Save")
    bench.replays()
    assert bench.seen == ["Ada Lovelace"]


def test_a_login_and_a_repeatable_search_do_not_keep_a_row_from_being_retried(bench):
    bench.serve(f"<form method=post action=/desk>{LOGIN}</form>")
    bench.serve(form("await post('/search')"), "/desk")
    steps = """steps:
- {type_text: Password, text: plum, submit: true}
- {type_text: Name, text: '{{name}}'}
- {click: Save, repeatable: %s}
- expect: Found
"""
    for repeatable, doubts in (("true", []), ("false", ["the site may have accepted POST /search"])):
        bench.write(steps % repeatable)
        result = bench.replay(variables={"name": "Bo"}, **BRIEFLY)
        assert (result.failed_step, [str(doubt) for doubt in result.doubts]) == (4, doubts)


def test_a_login_page_is_not_read_in_place_of_the_page(bench):
    bench.serve(LOGIN, "/login")
    bench.serve("<script>location.replace('/login')</script>")
    bench.write("steps:\n- extract_text: text")
    result = bench.replay()
    assert result.at_login_page and "the login is missing or has run out" in result.reason


def test_an_error_page_is_not_read_in_place_of_the_page(bench):
    bench.write("steps:\n- extract_text: text")
    assert "HTTP 403" in bench.replay(url=bench.serve("Kein Zugriff") + "?status=403").reason


def test_a_read_waits_for_the_new_value(bench):
    def serve(delay):
        bench.serve(f"""<input id=w aria-label=Weight><p>Postage: <b id=cost>3.10</b></p>
          <button onclick="setTimeout(() => cost.innerText = (w.value / 25).toFixed(2), {delay})">Work out</button>""")

    serve(0)
    script = [call("type_text", "Weight", text="420"), call("click", "Work"), call("done", answer="16.80")]
    bench.record(script, "Postage for {{grams}} g?", variables={"grams": "420"})
    serve(1300)
    assert bench.replays(variables={"grams": "905"}).answer == "36.20"


def test_york_is_not_new_york(bench):
    def serve(*names):
        bench.serve("".join(f'<li role=option onclick="log(innerText)">{name}</li>' for name in names))

    serve("Leeds (LDS)")
    bench.record([call("click", "Leeds")], "Go to {{city}}", variables={"city": "Leeds"})
    serve("New York (NYP)")
    assert (bench.replay(variables={"city": "York"}, **BRIEFLY).status, bench.seen) == ("failed", [])


def test_a_refused_submission_leaves_the_flow_when_a_corrected_one_follows(bench):
    bench.serve("<form onsubmit='log(1); return false'><input aria-label=Name required><button>Save</button></form>")
    bench.record([call("click", "Save"), *SAVE_ADA])
    assert [step.tool for step in bench.flow.steps] == ["type_text", "click"]


def test_saving_says_what_a_replay_could_get_wrong(bench, caplog):
    bench.serve(form("", "<p>Blue kettle</p>"))
    bench.record([call("type_text", "Name", text="One Blue kettle, please"), call("click", "Save")])
    assert 'copied from the page ("Blue kettle")' in caplog.text
    assert "nothing in the flow shows that it has worked" in caplog.text


def test_a_list_that_the_model_copied_into_a_tool_is_not_saved(page, web, tmp_path):
    def store(rows: str) -> str:
        """Keep some rows."""
        return "kept"

    model = ScriptedModel([call("store", rows="Boris, Cyril, Dora"), DONE])
    result = Agent(page, model=model, tools=[store]).run("Store all", web.add("/", "<li>Boris<li>Cyril<li>Dora"))
    with pytest.raises(SetupError, match="copied from the page"):
        result.save(tmp_path / "flow.yaml")


def test_a_suggestion_that_is_another_value_is_not_sent(bench):
    bench.serve("""<input id=n aria-label=Town onkeydown="if (event.key === 'Enter') value = towns[value]">
      <button onclick="log(n.value.split(',')[0])">Save</button>
      <script>const towns = {Leeds: "Leeds, UK", York: "New York, US"}</script>""")
    bench.write("""variables: {town: Leeds}
steps:
- {type_text: Town, text: '{{town}}'}
- {press_key: Enter}
- {click: Save, then: {sends: '{{town}}'}}""")
    bench.replays()
    assert bench.seen == ["Leeds"]
    assert "New York" in bench.replay(variables={"town": "York"}).reason
    assert bench.seen == []
