import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from browseruse import Agent, BrowserUseError, ScriptedModel, snapshot

FORM = """<h1>Order 1042</h1><p>Total 12.50</p><label>Name <input></label>
<button onclick="out.textContent = 'Saved ' + document.querySelector('input').value">Save</button><p id=out></p>"""
SAVE = [{"tool": "type_text", "on": "Name", "text": "Ada"}, {"tool": "click", "on": "Save"}]
DONE = {"tool": "done", "answer": "All set"}


class Order(BaseModel):
    number: int
    total: float


@pytest.fixture
def form(page, web):
    page.goto(web.add("/", FORM))
    return page


def test_it_drives_the_callers_page_and_leaves_it_open(form):
    steps = []
    result = Agent(form, model=ScriptedModel([*SAVE, DONE]), on_step=steps.append).run("Save Ada")
    assert (result.status, result.answer, result.url) == ("done", "All set", form.url)
    assert form.inner_text("#out") == "Saved Ada"
    assert steps == result.steps and [step.number for step in steps] == [1, 2, 3]
    assert steps[1].acts[0].outcome.text == 'clicked [1] <button> Save; new text: "Saved Ada"'
    assert result.usage.tokens == sum(step.usage.tokens for step in steps) > 0


def test_a_snapshot_tags_the_elements(form):
    assert snapshot(form).splitlines()[-2:] == ['[0] <input type="text"> Name', "[1] <button> Save"]
    assert form.inner_text('[data-bread-id="1"]') == "Save"


def test_a_failed_action_is_a_message_to_the_model(form):
    model = ScriptedModel([{"tool": "click", "index": 99}, *SAVE, DONE])
    assert Agent(form, model=model).run("Save Ada").status == "done"
    assert model.views[1].startswith("error: there is no element [99]")


def test_output_is_validated(form):
    wrong, right = ({"tool": "done", "output": {"number": n, "total": "12.50"}} for n in ("soon", 1042))
    model = ScriptedModel([DONE, wrong, right])
    assert Agent(form, model=model).run("Read the order", output=Order).output == Order(number=1042, total=12.5)
    assert "give the result in `output`" in model.views[1]
    assert model.views[2].startswith("error:") and "number" in model.views[2].splitlines()[0]


def test_done_counts_only_once_the_page_shows_what_is_expected(form):
    model = ScriptedModel([SAVE[0], DONE, SAVE[1], DONE])
    assert Agent(form, model=model).run("Save Ada", expect="ada").status == "done"
    assert 'not done: the page does not show "ada"' in model.views[2]


def test_a_check_that_never_holds_fails_the_run(form):
    def check(page, answer):
        assert page.inner_text("#out"), f"nothing was saved, yet you say {answer}"
        return True

    model = ScriptedModel([DONE] * 5)
    result = Agent(form, model=model).run("Save Ada", check=check)
    assert (result.status, len(result.steps)) == ("failed", 3)
    assert "nothing was saved, yet you say All set" in result.reason and "nothing was saved" in model.views[1]


def test_the_model_may_give_up(form):
    result = Agent(form, model=ScriptedModel([{"tool": "done", "answer": "No way", "success": False}])).run("Fly")
    assert (result.status, result.answer, result.exit_code) == ("failed", "No way", 1)


def test_only_the_newest_snapshot_is_sent_and_the_rest_only_grows(form):
    model = ScriptedModel([*SAVE, DONE])
    Agent(form, model=model).run("Save Ada")
    first, second, third = (request["messages"] for request in model.requests)
    assert str(third).count("# Order 1042") == 1
    assert second[: len(first) - 1] == first[:-1] and third[: len(second) - 1] == second[:-1]


def test_arun_opens_a_browser_of_its_own(web):
    agent = Agent(model=ScriptedModel([*SAVE, DONE]))
    running = agent.arun("Save Ada", web.add("/", FORM), expect="Saved Ada")
    # Playwright's fixtures have marked this thread's loop as running, so the coroutine gets another.
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, running).result().status == "done"


@pytest.mark.parametrize(
    ("options", "task", "url", "cause"),
    [
        ({}, " ", None, "the task is empty"),
        ({}, "Look", "file:///nowhere", "only http and https"),
        ({"max_step": 3}, "Look", None, "max_steps"),
    ],
)
def test_a_broken_set_up_raises(form, options, task, url, cause):
    with pytest.raises(BrowserUseError, match=cause):
        Agent(form, model=ScriptedModel([]), **options).run(task, url)


def test_an_empty_answer_beside_a_caption_with_no_value(page, web):
    page.goto(web.add("/", "<p>Duration:</p><p>2 hours</p>"))
    result = Agent(page, model=ScriptedModel([{"tool": "done"}])).run("Look")
    assert (result.status, result.flow.steps) == ("done", [])


def test_a_step_tells_the_hook_its_url(form, web):
    urls = []
    model = ScriptedModel([SAVE[0], {"tool": "goto", "url": web.add("/next", "Next")}, DONE])
    Agent(form, model=model, on_step=lambda step: urls.append(step.url)).run("Go on")
    assert urls == [f"{web.url}/", f"{web.url}/next", f"{web.url}/next"]


@pytest.mark.parametrize(("failing_step", "status"), [(1, "error"), (3, "done")])
def test_a_hook_that_raises_stops_the_run_and_keeps_its_result(form, caplog, failing_step, status):
    def on_step(step):
        if step.number == failing_step:
            raise KeyError("my_bug")

    result = Agent(form, model=ScriptedModel([*SAVE, DONE]), on_step=on_step).run("Save Ada")
    assert (result.status, len(result.steps)) == (status, failing_step)
    assert "my_bug" in caplog.text and ("my_bug" in result.reason) == (status == "error")


def test_a_follow_up_has_the_history_and_every_task_has_the_instructions(form):
    model = ScriptedModel([SAVE[0], DONE, SAVE[1], DONE, DONE])
    agent = Agent(form, model=model, instructions="Answer in French.")
    with pytest.raises(BrowserUseError, match="earlier task"):
        agent.run("Now save", follow_up=True)
    agent.run("Type Ada")
    assert len(agent.run("Now save", follow_up=True, expect="Saved Ada").steps) == 2
    agent.run("Something else")
    assert ["Type Ada" in str(request["messages"]) for request in model.requests] == [True] * 4 + [False]
    assert all(request["messages"][0]["content"].endswith("Answer in French.") for request in model.requests)


def test_a_follow_up_keeps_secrets_on_the_first_origin(form, web):
    turns = [{"tool": "goto", "url": web.other}, DONE, {"tool": "type_text", "on": "Name", "text": "{{PIN}}"}, DONE]
    agent = Agent(form, model=ScriptedModel(turns), secrets={"PIN": "48151623"})
    agent.run("Go elsewhere")
    result = agent.run("Type the PIN", follow_up=True)
    assert not result.steps[0].acts[0].outcome.ok and form.input_value("input") == ""


def test_with_keeps_the_agents_own_browser_open(web):
    with Agent(model=ScriptedModel([SAVE[0], DONE, SAVE[1], DONE])) as agent:
        agent.run("Type Ada", web.add("/", FORM))
        assert agent.run("Now save", follow_up=True, expect="Saved Ada").status == "done"
    with pytest.raises(BrowserUseError, match="no open browser"):
        agent.run("And again", follow_up=True)
