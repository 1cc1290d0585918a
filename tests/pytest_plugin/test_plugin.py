"""The pytest plugin."""

import subprocess
import sys

import pytest
from pydantic import BaseModel

from browseruse import ScriptedModel
from browseruse.pytest_plugin.agent import RecordingAgent
from tests.flows.kit import DONE, call, suite_beside

PAGE = """<label>Name <input id=n></label><button onclick="out.innerText = 'Hello ' + n.value">Greet</button>
  <p id=out></p><p>Visitors: 1,200</p>"""
SUITE = """
import pytest
from playwright.sync_api import expect
from browseruse import ScriptedModel

@pytest.fixture
def agent_options(name):
    steps = [{"tool": "type_text", "on": "Name", "text": name}, {"tool": "click", "on": "> Greet"}, {"tool": "done"}]
    return {"model": ScriptedModel(steps if MODEL else [])}

@pytest.mark.parametrize("name", ["Ada", "Bob"])
def test_greeting(agent, page, name):
    page.goto("/")
    agent.run("Greet {{name}}", variables={"name": name})
    expect(page.locator("#out")).to_have_text(f"Hello {name}")
"""


def test_a_suite_records_under_xdist_and_then_replays_with_no_model(web, tmp_path, browser_type_launch_args):
    def run(model, *flags):
        (tmp_path / "test_greet.py").write_text(f"MODEL = {model}{SUITE}")
        command = [sys.executable, "-m", "pytest", "--base-url", web.url, *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        assert "2 passed" in done.stdout, done.stdout
        return done.stdout

    web.add("/", PAGE)
    suite_beside(tmp_path, browser_type_launch_args)
    said = run(True, "-n", "2")
    (flow,) = (tmp_path / "flows/test_greet").iterdir()
    assert flow.name.startswith("test_greeting.greet-name-")
    assert f"recorded {flow}" in said
    assert "recorded" not in run(False, "--agent-mode=replay")


def test_a_suite_that_does_not_use_it_imports_nothing_more():
    script = (
        "import sys, pytest; old = set(sys.modules); import browseruse.pytest_plugin; print(*set(sys.modules) - old)"
    )
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert sorted(imported.split()) == ["browseruse", "browseruse.pytest_plugin"]


@pytest.fixture
def agent_in(page, web, tmp_path):
    web.add("/", PAGE)
    return lambda mode, *script: RecordingAgent(page, tmp_path, "test", mode, web.url, {"model": ScriptedModel(script)})


def test_the_modes(agent_in, web, tmp_path):
    def run(mode, *script):
        agent_in(mode, *script).run("Greet", "/", name="greet", action_timeout=3)
        return (tmp_path / "greet.yaml").read_text()

    with pytest.raises(pytest.fail.Exception, match=r"there is no flow .* --agent-mode=auto"):
        run("replay")
    with pytest.raises(pytest.fail.Exception, match="failed: the model gave up"):
        run("auto")
    assert run("auto", call("click", "> Greet"), DONE) == run("auto")
    web.add("/", PAGE.replace(">Greet", ">Wave"))
    with pytest.raises(pytest.fail.Exception, match=r'Nearest: button "Wave"(?s:.*)--agent-mode=heal'):
        run("auto")
    assert "Wave" in run("heal", call("click", "Wave"), DONE)
    assert "Wave" not in run("record", call("type_text", "Name", text="x"), DONE)


class Count(BaseModel):
    visitors: int


def test_an_output_is_read_afresh_and_a_repeated_task_has_its_own_flow(agent_in, web, tmp_path):
    recording = agent_in("auto", *[call("done", output={"visitors": 1200})] * 2)
    assert [recording.run("Count", output=Count).output for _ in range(2)] == [Count(visitors=1200)] * 2
    assert len(list(tmp_path.glob("test.count-*.yaml"))) == 2
    web.add("/", PAGE.replace("1,200", "3,456"))
    assert agent_in("replay").run("Count", "/", output=Count).output == Count(visitors=3456)
    with pytest.raises(pytest.fail.Exception, match="a replay could not read visitors"):
        agent_in("record", call("done", output={"visitors": 9})).run("Count", output=Count)
