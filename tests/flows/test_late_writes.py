"""Pages that confirm first and send only some seconds later."""

import pytest

from browseruse import Agent, ScriptedModel
from tests.flows.kit import DONE, call

LATER = "setTimeout(() => fetch('/api' + location.search, {method: 'POST', body: n.value}), 1100)"
UNDO = f"""<input id=n aria-label=Name><button onclick="out.innerText = 'Saved'; {LATER}">Save</button><p id=out>"""
AUTOSAVE = f"""<input id=n aria-label=Name oninput="clearTimeout(window.timer); timer = {LATER}">"""
TYPE = "steps:\n- {type_text: Name, text: Ada}\n"


@pytest.mark.parametrize(
    ("html", "steps"),
    [(UNDO, TYPE + "- {click: Save, then: Saved}\n- {goto: '{url}'}"), (AUTOSAVE, TYPE)],
    ids=["undo", "autosave"],
)
def test_a_replay_stays_until_the_write_is_answered(bench, html, steps):
    bench.write(steps.replace("{url}", bench.serve(html)))
    bench.replays()
    assert bench.seen == ["Ada"]


def test_a_late_write_that_fails_is_not_done(bench, page):
    url = bench.serve(UNDO.replace("location.search", "'?status=500'"))
    script = [call("type_text", "Name", text="Ada"), call("click", "Save"), DONE, DONE, DONE]
    result = Agent(page, model=ScriptedModel(script)).run("Add Ada", url)
    assert (result.status, "HTTP 500" in result.reason) == ("failed", True)

    bench.path.write_text(f"url: {url}\n{TYPE}- {{click: Save, then: Saved}}")
    replayed = bench.replay()
    assert (replayed.status, "HTTP 500" in replayed.reason) == ("failed", True)


OPTIMISTIC = """<input id=n aria-label=Name><button onclick="save()">Save</button><p id=out role=status></p><script>
async function save() {{
  out.innerText = "Saved";
  await fetch("/api?delay=300{query}", {{method: "POST", body: n.value}});
  out.innerText = "{afterwards}";
}}</script>"""


@pytest.mark.parametrize(
    ("query", "afterwards", "reason"),
    [("", "Doublon", 'replaced "Saved" by "Doublon"'), ("&redirect=/oops%3Fstatus%3D500", "Saved", "with an error")],
    ids=["taken back", "redirected to an error"],
)
def test_a_confirmation_that_came_before_the_answer_is_not_enough(bench, query, afterwards, reason):
    bench.serve(OPTIMISTIC.format(query="", afterwards="Saved"))
    bench.record([call("type_text", "Name", text="Ada"), call("click", "Save")])
    bench.serve(OPTIMISTIC.format(query=query, afterwards=afterwards))
    result = bench.replay(timeout=1)
    assert result.status == "failed"
    assert reason in result.reason
    assert result.doubts


def test_a_confirmation_may_give_way_as_it_did_when_it_was_recorded(bench):
    bench.serve(OPTIMISTIC.format(query="", afterwards="Nothing left to do"))
    bench.record([call("type_text", "Name", text="Ada"), call("click", "Save")])
    bench.replays()
    assert bench.seen == ["Ada"]
