import pytest

from browseruse.core.errors import ModelError
from browseruse.core.settings import Settings
from browseruse.models.choose import choose_model
from browseruse.models.scripted import ScriptedModel
from tests.models.kit import TASK, TOOLS, converse, made
from tests.support.provider import Provider

PAGE = [
    {"role": "user", "content": "Delete [9] one\nAlice\n[1] <button> Delete\nBob\n[2] <button> Delete\n[5] <ul> Bin"}
]


@pytest.mark.parametrize(
    ("step", "calls"),
    [
        ({"tool": "click", "on": "DELETE", "button": "right"}, [("click", {"index": 1, "button": "right"})]),
        ({"tool": "click", "on": "delete", "after": "^bob"}, [("click", {"index": 2})]),
        ({"tool": "drag", "on": "Delete", "to": "Bin"}, [("drag", {"index": 1, "to_index": 5})]),
        ([{"tool": "go_back"}, {"tool": "click", "on": "Bin"}], [("go_back", {}), ("click", {"index": 5})]),
        (lambda view: {"tool": "done", "answer": view.split("\n")[1]}, [("done", {"answer": "Alice"})]),
    ],
)
def test_steps(step, calls):
    assert made(ScriptedModel([step]).complete(PAGE, TOOLS)) == calls


def test_it_picks_only_from_what_it_was_newly_told():
    model = ScriptedModel([{"tool": "go_back"}, {"tool": "click", "on": "Bin"}])
    replies = converse(model, 3, list(PAGE))
    assert made(replies[1]) == [("done", {"answer": "no element matches 'Bin'", "success": False})]
    assert made(replies[2]) == [("done", {"answer": "the script has run out of steps", "success": False})]
    assert model.views[1] == "ok\n[3] <a> Login"
    assert model.requests[0] == {"messages": PAGE, "tools": TOOLS}


def test_without_done_it_raises():
    with pytest.raises(ModelError, match="run out"):
        ScriptedModel([]).complete(TASK, TOOLS[:1])


def test_it_plays_through_the_real_client(tmp_path, monkeypatch):
    with Provider(ScriptedModel([{"tool": "click", "on": "Login"}] * 2)) as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        replies = converse(choose_model(Settings.load(tmp_path)), 2)
    assert [made(reply) for reply in replies] == [[("click", {"index": 3})]] * 2
    assert 0 < replies[0].usage.input_tokens < replies[1].usage.input_tokens
