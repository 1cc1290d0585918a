"""The plugin as a suite meets it. Each test here starts pytest in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = """<label>Name <input id=n></label>
  <button onclick="out.innerText = n.value ? 'Hello ' + n.value : 'Nobody there'">Greet</button><p id=out></p>"""
CONFTEST = """
import os
import pytest
from browseruse import ScriptedModel

@pytest.fixture
def agent_options(name):
    steps = [{"tool": "type_text", "on": "Name", "text": name}, {"tool": "click", "on": "> Greet"}, {"tool": "done"}]
    return {"model": ScriptedModel(steps if os.getenv("WITH_MODEL") else [])}
"""
SUITE = """
import pytest
from playwright.sync_api import expect

@pytest.mark.parametrize("name", ["Ada", "Bob"])
def test_greeting(agent, page, name):
    page.goto("/")
    agent.run("Greet {{name}}", variables={"name": name})
    expect(page.locator("#out")).to_have_text(f"Hello {name}")

@pytest.mark.parametrize("name", ["Cy", ""])
def test_ending(agent, name):
    agent.run("Greet", "/", per_case=True)

@pytest.mark.parametrize("name", ["Dina"])
def test_shared(agent, name):
    agent.run("Greet {{name}}", "/", variables={"name": name}, name="greet", shared=True)
"""
OTHER_FILE = """
import pytest

@pytest.mark.parametrize("name", ["Eddy"])
def test_shared(agent, name):
    agent.run("Greet {{name}}", "/", variables={"name": name}, name="greet", shared=True, expect="Hello Eddy")
"""


def run_pytest(*arguments, **env):
    command = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True).stdout


@pytest.mark.long
def test_a_suite_with_no_browser_settings_records_under_xdist_and_then_replays_with_no_model(web, tmp_path):
    web.add("/", PAGE)
    Path("conftest.py").write_text(CONFTEST)
    Path("test_greet.py").write_text(SUITE)
    Path("test-results").mkdir()
    Path("test-results/old-trace.zip").touch()

    said = run_pytest("--base-url", web.url, "-n", "2", WITH_MODEL="yes")
    assert "5 passed" in said, said
    flows = sorted((tmp_path / "flows/test_greet").iterdir())
    assert [flow.name.split("-")[0] for flow in flows] == ["test_ending.greet"] * 2 + ["test_greeting.greet"]
    assert f"recorded {flows[2]}" in said
    assert not Path("test-results/old-trace.zip").exists()

    Path("more").mkdir()
    Path("more/test_other.py").write_text(OTHER_FILE)
    said = run_pytest("--base-url", web.url, "--agent-mode=replay")
    assert "6 passed" in said, said
    assert "recorded" not in said


def test_a_suite_that_uses_no_browser_keeps_its_results_and_imports_little():
    Path("test-results").mkdir()
    Path("test-results/last-year.xml").touch()
    Path("test_plain.py").write_text("import sys\ndef test_it():\n    assert 'browseruse.core' not in sys.modules\n")
    assert "1 passed" in run_pytest()
    assert Path("test-results/last-year.xml").exists()
    assert "1 passed" in run_pytest("-p", "no:playwright")


def test_a_missing_browser_is_explained_in_one_line():
    Path("test_page.py").write_text("def test_it(page):\n    assert page\n")
    said = run_pytest(BROWSERUSE_BROWSER="/nowhere/chrome")
    assert "there is no browser at /nowhere/chrome" in said
    assert "def launch" not in said
