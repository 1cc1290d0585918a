"""A reader's own model, task, site and display."""

import json

import pytest

from browseruse import ScriptedModel
from tests.chapters import runner
from tests.chapters.runner import MAINS
from tests.support.provider import Provider, Server, error

BELL = "<title>Tower</title><button onclick=\"document.title = this.textContent = 'Rung'\">Bell</button>"
RING = [{"tool": "click", "on": "Bell"}, {"tool": "done", "answer": "It rang."}]


def dotenv(provider):
    """As Notepad saves it."""
    return {".env": "\ufeff" + "".join(f"{name}={value}\r\n" for name, value in provider.env.items())}


@pytest.mark.parametrize("chapter", sorted(MAINS.keys() - {"ch01", "ch08"}))
def test_own_task_and_url_go_to_the_model_of_dotenv(chapter, web):
    model = ScriptedModel([{"tool": "snapshot"}] * (chapter == "ch09") + RING)
    with Provider(model) as provider:
        ran = runner.run(MAINS[chapter], "Ring the bell", "--url", web.add("/", BELL), files=dotenv(provider))
    assert ran.code == 0, ran.errors
    assert "Ring the bell" in json.dumps(provider.requests[0])
    assert "Rung" in (ran.output if chapter == "ch02" else model.views[-1])
    assert ran.state == {}


def test_research_starts_from_the_readers_url(web):
    url = web.add("/", "<p>The bell in the tower is rung at noon on every day of the week.</p>")
    answer = {"tool": "answer", "text": "At noon [1].", "citations": [{"url": url, "quote": "rung at noon"}]}
    with Provider(ScriptedModel([{"tool": "fetch_url", "url": url}, answer])) as provider:
        ran = runner.run(MAINS["ch08"], "When is it rung?", "--url", url, files=dotenv(provider))
    assert "done: At noon [1]." in ran.output, ran.output + ran.errors


def test_headed_shows_a_browser_or_says_why_not(display):
    ran = runner.run(MAINS["ch01"], "Buy a poster", "--headed", "--url", "/shop", env={"DISPLAY": display})
    assert "Task: Buy a poster" in ran.output and "Title: Shop prices" in ran.output
    for chapter in ("ch01", "ch06"):
        ran = runner.run(MAINS[chapter], "--headed", env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
        assert ran.code == 2 and "display" in ran.errors


def test_scripted_leaves_the_readers_model_alone():
    with Provider(ScriptedModel([])) as provider:
        ran = runner.run(MAINS["ch03"], "--scripted", files=dotenv(provider))
    assert (ran.state, provider.requests) == ({"logged_in": ["alice"]}, [])
    assert ran.output.startswith("Model: scripted")


@pytest.mark.parametrize("chapter", ["ch02", "ch08"])
def test_a_refused_key_is_one_line(chapter):
    with Server(lambda path, body: error(401, "Incorrect API key")) as provider:
        ran = runner.run(MAINS[chapter], files=dotenv(provider))
    assert ran.code == 2
    assert "OPENAI_API_KEY" in ran.errors and len(ran.errors.splitlines()) == 1


@pytest.mark.parametrize(
    ("chapter", "arguments", "cause"),
    [
        ("ch01", ["--url", "shop"], "--url must start with"),
        ("ch03", ["--scripted", "Log out"], "leave out --scripted"),
        ("ch08", ["Who am I?"], "set OPENAI_API_KEY"),
        ("ch09", ["Log out"], "set OPENAI_API_KEY"),
    ],
)
def test_what_cannot_work_is_refused_with_the_remedy(chapter, arguments, cause):
    ran = runner.run(MAINS[chapter], *arguments)
    assert ran.code == 2 and cause in ran.errors and "Traceback" not in ran.errors
