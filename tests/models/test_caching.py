"""Prompt cache marks: where they stand, which models get them, and what a cache that follows them can serve."""

import json

import pytest

from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.replies import text_of
from tests.models.kit import PNG, TASK, TOOLS, call, clicks, converse, in_turn, model_at
from tests.support.provider import Server, error

MARKS = ("prompt_cache_breakpoint", "cache_control")


class Index(Arguments):
    index: int


class ChangingPage:
    def __init__(self):
        self.looks = 0

    def look(self):
        self.looks += 1
        return f"snapshot {self.looks}"

    def meanwhile(self, ask):
        return ask()

    def finalize(self, result):
        pass


def requests_of_a_run(model_name, steps, history_tokens=8000):
    """Each reply but the last makes two calls."""
    tools = [
        Tool("click", "", Index, lambda arguments: f"clicked {arguments.index}"),
        Tool("done", "", Arguments, lambda _: Outcome("done", ending=Ending("done"))),
    ]
    replies = [
        clicks({"tool_calls": [call("click", {"index": n}), call("click", {"index": 100 + n})]}) for n in range(steps)
    ]
    with Server(in_turn(*replies, clicks({"tool_calls": [call("done")]}))) as server:
        model = model_at(server, model=model_name, input_price=1, output_price=1)
        loop = Loop(model, Toolbox(tools), History("Rules", history_tokens), Limits(), ChangingPage())
        assert loop.run("Count the geese").status == "done"
    return server.requests


def marked_prefixes(request):
    """The prompt up to each marked message, as a cache compares it."""
    prefixes = []
    prompt = [json.dumps(request["tools"])]
    for message in request["messages"]:
        prompt.append(text_of(message) + json.dumps(message.get("tool_calls")))
        if any(mark in json.dumps(message) for mark in MARKS):
            prefixes.append(tuple(prompt))
    return prefixes


def marked_texts(request):
    return [prefix[-1].removesuffix("null") for prefix in marked_prefixes(request)]


@pytest.mark.parametrize("model_name", ["gpt-6-luna", "anthropic/claude-haiku-5.5"])
def test_each_request_finds_all_the_history_of_the_one_before(model_name):
    requests = requests_of_a_run(model_name, 4)
    assert marked_texts(requests[0]) == ["Rules", "Count the geese"]
    assert marked_texts(requests[-1]) == ["Rules", "Count the geese", "clicked 102", "clicked 103"]
    for number in range(1, len(requests)):
        stored = marked_prefixes(requests[number - 1])[-1]
        assert stored in marked_prefixes(requests[number])
        assert len(stored) == len(requests[number - 1]["messages"])  # with the tools, and without the snapshot


def test_the_task_is_found_after_a_compaction():
    requests = requests_of_a_run("gpt-6-luna", 8, history_tokens=500)
    assert "earlier steps" in json.dumps(requests[-1])
    assert marked_prefixes(requests[0])[-1] in marked_prefixes(requests[-1])
    assert max(len(marked_prefixes(request)) for request in requests) == 4


@pytest.mark.parametrize(
    ("model_name", "mark"),
    [
        ("gpt-5.6-terra", "prompt_cache_breakpoint"),
        ("openai/gpt-6.1-sol", "prompt_cache_breakpoint"),
        ("us.anthropic.Claude-opus-5-5", "cache_control"),
        ("gpt-5.4", None),
        ("gpt-4o", None),
        ("gpt-35-turbo", None),
        ("gpt-oss-120b", None),
        ("deepseek-flash", None),
    ],
)
def test_the_marks_go_by_the_models_name(model_name, mark):
    [request] = requests_of_a_run(model_name, 0)
    assert [each for each in MARKS if each in json.dumps(request)] == ([mark] if mark else [])
    explicit_mode = {"mode": "explicit"} if mark == "prompt_cache_breakpoint" else None
    assert request.get("prompt_cache_options") == explicit_mode


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Unknown parameter: 'prompt_cache_options'."),
        error(400, "messages.0.content.0.prompt_cache_breakpoint: Extra inputs are not permitted"),
        error(422, "content must be a string"),
    ],
)
def test_marks_that_are_refused_are_left_out(refusal):
    notices = []
    with Server(lambda path, body: refusal if "prompt_cache" in json.dumps(body) else clicks()) as server:
        converse(model_at(server, notices.append, model="gpt-6-luna"))
    assert len(server.requests) == 4 and len(notices) == 1
    assert server.requests[1] == {"model": "gpt-6-luna", "messages": TASK, "tools": TOOLS, "tool_choice": "required"}


def test_a_refusal_of_something_else_keeps_the_marks():
    with Server(in_turn(error(400, "tool_choice is not supported"), clicks())) as server:
        converse(model_at(server, model="gpt-6-luna", model_options={"prompt_cache_options": {"ttl": "30m"}}), 1)
    assert len(marked_texts(server.requests[1])) == 2
    assert server.requests[1]["prompt_cache_options"] == {"mode": "explicit", "ttl": "30m"}


def test_the_marks_reach_the_responses_api():
    output = [{"type": "function_call", "call_id": "call_1", "name": "click", "arguments": '{"index": 3}'}]
    usage = {"input_tokens": 70, "input_tokens_details": {"cached_tokens": 40, "cache_write_tokens": 20}}
    refusal = error(404, "This model is only supported in v1/responses.")
    with Server(in_turn(refusal, (200, {"output": output, "usage": usage}))) as server:
        replies = converse(model_at(server, model="gpt-6.1-sol"), 2)
    request = server.requests[-1]
    result = {"type": "input_text", "text": "ok", "prompt_cache_breakpoint": {"mode": "explicit"}}
    assert request["input"][-2]["output"] == [result]
    assert request["prompt_cache_options"] == {"mode": "explicit"}
    assert replies[0].usage.cache_write_tokens == 20


def test_a_picture_that_is_sent_once_is_not_stored():
    picture = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": PNG}}]}
    with Server(in_turn(clicks())) as server:
        converse(model_at(server, model="gpt-6-luna"), 1, [TASK[0], picture])
    assert server.requests[0]["messages"][1] == picture
