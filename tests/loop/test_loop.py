"""The loop with plain tools: limits, repeats, long results and long histories."""

import json
import re
from itertools import pairwise

import pytest

from browseruse import Agent
from browseruse.actions.session import Session
from browseruse.core.errors import ContextOverflow
from browseruse.core.messages import ToolCall, Usage
from browseruse.core.tokens import count_tokens
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.guards.redact import Redactor
from browseruse.loop import prompts
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.replies import reply_of
from browseruse.models.scripted import ScriptedModel
from browseruse.tasks.run import run_task
from tests.support.provider import unpaired

DONE = {"tool": "done"}


class Said(Arguments):
    text: str = ""
    times: int = 1
    note: str = ""


TOOLS = [
    Tool("say", "", Said, lambda said: "".join(f"{said.text} {n}\n" for n in range(said.times))),
    Tool("done", "", Said, lambda _: Outcome("done", ending=Ending("done"))),
]


def say(text, **more):
    return {"tool": "say", "text": str(text), **more}


class Metered(ScriptedModel):
    """Each reply costs the same, and moves the run's clock on by ten seconds."""

    def __init__(self, steps, limits, cost=0.1):
        super().__init__(steps)
        self.limits, self.cost = limits, cost

    def complete(self, messages, tools, *, seconds=None):
        reply = super().complete(messages, tools)
        reply.usage = Usage(900, 100, cost=self.cost)
        self.limits.began -= 10
        return reply


def run(model, limits=None, history=8000):
    return Loop(model, Toolbox(TOOLS), History("Rules", history), limits or Limits(100)).run("Count the geese")


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        *[({"steps": 4}, "4 steps"), ({"seconds": 39}, "39 seconds")],
        *[({"tokens": 3900}, "3900 tokens"), ({"cost": 0.39}, "$0.39")],
    ],
)
def test_each_limit_warns_then_stops_with_what_the_run_has(limit, name):
    limits = Limits(**limit)
    model = Metered((say(n, note=f"fact {n}") for n in range(50)), limits)
    result = run(model, limits)
    assert (result.status, result.reason, result.exit_code) == ("stopped", f"reached the limit of {name}", 1)
    assert result.answer == "fact 0\nfact 1\nfact 2\nfact 3"
    assert (len(model.requests), result.usage.tokens) == (4, 4000)
    assert "Finish" not in model.views[0] and "Finish now" in model.views[-1]


def test_done_on_the_last_step_counts():
    assert run(ScriptedModel([say(1), DONE]), Limits(2)).status == "done"


def test_a_cost_limit_needs_a_price():
    limits = Limits(cost=1)
    result = run(Metered([say(1), DONE], limits, cost=None), limits)
    assert result.status == "error" and "BROWSERUSE_INPUT_PRICE" in result.reason
    assert result.steps[0].acts == []


def test_waits_end_with_the_time_limit(page):
    limits = Limits(seconds=1000)

    def hurry(_):
        limits.began -= limits.seconds_left - 0.3
        return [{"tool": "wait", "seconds": 60}] * 2

    with Session(page) as session:
        result = run_task(session, model := ScriptedModel([hurry]), "Wait", limits=limits)
    first, second = (act.outcome.text for act in result.steps[0].acts)
    assert re.match(r"waited 0(\.\d)? s", first) and second == "skipped: the time is up"
    assert (result.reason, len(model.requests)) == ("reached the limit of 1000 seconds", 1)


@pytest.mark.parametrize("cycle", ["a", "ab", "abc", [[]]])
def test_a_cycle_earns_one_warning_and_then_stops_the_run(cycle):
    model = ScriptedModel([each and say(each) for each in cycle] * 20)
    result = run(model)
    assert (result.status, len(result.steps)) == ("stopped", 3 * len(cycle) + 1)
    assert "repeating" in result.reason
    assert sum(prompts.LOOPING in view for view in model.views) == 1


def test_a_model_that_heeds_the_warning_goes_on():
    assert run(ScriptedModel([*map(say, "aaabccc"), DONE])).status == "done"


def test_going_back_to_a_list_between_new_items_is_no_cycle():
    model = ScriptedModel([*(say(text) for n in range(10) for text in ("list", n)), DONE])
    assert run(model).status == "done"
    assert not any(prompts.LOOPING in view for view in model.views)


def test_in_a_browser_only_repeats_without_progress_stop_the_run(page, web):
    web.add("/b", "<a href=/>Onward</a>")
    url = web.add("/", "<a href=/b>Onward</a> <button onclick='n.value++'>More</button> <output id=n>0</output>")
    steps = [{"tool": "click", "on": "More"}] * 5 + [{"tool": "click", "on": "Onward"}] * 20
    model = ScriptedModel(steps)
    result = Agent(page, model=model).run("Go on", url)
    assert "repeating" in result.reason and 12 <= len(result.steps) <= 14
    assert not any(prompts.LOOPING in view for view in model.views[:10])


def read_on(toolbox, text):
    parts = [text]
    while onward := re.search(r"read_more\(part=(\d+)\) reads on\)$", parts[-1]):
        parts.append(toolbox.call(ToolCall("read_more", {"part": onward[1]})).outcome.text)
    assert max(map(count_tokens, parts)) < 130
    return "\n".join(part.rpartition("\n")[0] for part in parts).splitlines()


def test_each_long_result_can_be_read_to_its_end():
    toolbox = Toolbox(TOOLS, result_tokens=100)
    assert "does not apply now" in toolbox.call(ToolCall("read_more", {"part": 1})).outcome.text
    calls = [ToolCall("say", {"text": word, "times": 90}) for word in ("goose", "duck", "goose")]
    geese, ducks, again = (act.outcome.text for act in toolbox.run(calls))
    assert read_on(toolbox, geese) == [f"goose {n}" for n in range(90)]
    assert read_on(toolbox, ducks) == [f"duck {n}" for n in range(90)]
    assert again == geese  # or the loop guard would take it for progress
    assert toolbox.call(ToolCall("read_more", {"part": 0})).outcome.text.startswith("error: there is no part 0")


def test_a_cut_splits_no_secret():
    (redact := Redactor()).hide("K7xQ29lmZt", "PW")
    toolbox = Toolbox(TOOLS, redact, result_tokens=100)
    first = toolbox.call(ToolCall("say", {"text": "K7xQ29lmZt." * 200})).outcome.text
    assert "".join(read_on(toolbox, first)) == "{{PW}}." * 200 + " 0"


def test_a_long_history_is_compacted_and_keeps_the_task_and_the_notes():
    model = ScriptedModel([*(say(f"goose{n}", times=30, note=f"fact {n}.") for n in range(40)), DONE])
    assert run(model, history=2000).status == "done"
    prompts = [request["messages"] for request in model.requests]
    assert max(count_tokens(json.dumps(prompt)) for prompt in prompts) < 3000
    assert not any(map(unpaired, prompts))
    assert prompts[-1][1]["content"] == "Count the geese"
    assert [n for n in range(40) if f"fact {n}." not in json.dumps(prompts[-1])] == []
    rewritten = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(prompts))
    assert 0 < rewritten < 13  # otherwise it only grows at its end


def test_a_huge_note_is_cut_and_not_lost():
    model = ScriptedModel([say(0, note="Geese: " + "honk " * 3000), *(say(n, times=90) for n in range(1, 6)), DONE])
    run(model, history=2000)
    assert "Geese: honk" in json.dumps(model.requests[-1]["messages"])


@pytest.mark.parametrize(("room", "status"), [(900, "done"), (1, "error")])
def test_an_overflow_shrinks_the_prompt_while_that_helps(room, status):
    class Small(ScriptedModel):
        def complete(self, messages, tools, *, seconds=None):
            if count_tokens(json.dumps(messages)) > room:
                raise ContextOverflow("the prompt is too long")
            return super().complete(messages, tools)

    assert run(Small([*(say(n, times=200) for n in range(4)), DONE])).status == status


RAMBLING = "I will now read the page. " * 2000


def saying(*texts):
    return [ToolCall("say", {"text": "hello", "note": text}) for text in texts]


@pytest.mark.parametrize(
    ("calls", "fields"),
    [
        pytest.param([], {"content": RAMBLING}, id="text"),
        pytest.param([], {"reasoning": RAMBLING}, id="reasoning"),
        pytest.param(saying(""), {"content": RAMBLING, "response_items": [RAMBLING]}, id="text beside a call"),
        pytest.param(saying(""), {"reasoning": RAMBLING}, id="reasoning before a call"),
        pytest.param(saying(RAMBLING), {}, id="an argument"),
        pytest.param(saying([0] * 20_000), {}, id="a list"),
        pytest.param(saying(*[""] * 400), {}, id="calls"),
    ],
)
def test_a_runaway_reply_does_not_end_the_run(calls, fields):
    class Runaway(ScriptedModel):
        def complete(self, messages, tools, *, seconds=None):
            assert not unpaired(messages)
            if len(json.dumps(messages)) > 30_000:
                raise ContextOverflow("the prompt is too long")
            reply = super().complete(messages, tools)
            if len(self.requests) == 1:
                reply = reply_of(calls)
                reply.message |= fields
            return reply

    model = Runaway([DONE, DONE])
    assert run(model).status == "done"
    last_prompt = json.dumps(model.requests[-1]["messages"])
    assert "Count the geese" in last_prompt
    assert not calls or "hello" in last_prompt  # the model still knows that its call was made


def test_a_prompt_that_never_fits_ends_the_run_after_a_turn_too():
    class Overflowing(ScriptedModel):
        def complete(self, messages, tools, *, seconds=None):
            if self.requests:
                raise ContextOverflow("the prompt is too long")
            return super().complete(messages, tools)

    result = run(Overflowing([say("goose", times=400, note=RAMBLING)]))
    assert (result.status, result.reason) == ("error", "the prompt is too long")
