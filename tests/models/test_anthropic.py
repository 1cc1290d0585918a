"""Anthropic's SDK against a loopback server that keeps the documented rules of the Messages API."""

import json
import re
import sys

import genai_prices
import pytest

from browseruse.core.errors import ContextOverflow, ModelError, SetupError
from browseruse.core.settings import Settings
from browseruse.models.choose import choose_model
from tests.models.kit import KEY, PNG, TASK, TOOLS, call, converse, in_turn, made, model_at
from tests.support.provider import Server

MODEL = "claude-haiku-5-5"
MARK = {"cache_control": {"type": "ephemeral"}}
FIELDS = {"model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "temperature"}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"}
CLICK = {"type": "tool_use", "id": "toolu_1", "name": "click", "input": {"index": 3}}
USAGE = {"input_tokens": 100, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 900, "output_tokens": 10}


def refusal(status, message, error_type="invalid_request_error"):
    return status, {"type": "error", "error": {"type": error_type, "message": message}}


def answer(*blocks, stop_reason="tool_use"):
    return 200, {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop_reason, "usage": USAGE}


def broken_rule(body):
    for field in body.keys() - FIELDS:
        return f"{field}: Extra inputs are not permitted"
    if "max_tokens" not in body:
        return "max_tokens: Field required"
    if json.dumps(body).count("cache_control") > 4:
        return "A maximum of 4 blocks with cache_control may be provided."
    unanswered = []
    for message in body["messages"]:
        blocks = message["content"]
        if [block.get("tool_use_id") for block in blocks[: len(unanswered)]] != unanswered:
            return "`tool_use` ids were found without `tool_result` blocks immediately after"
        unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]+", each) for each in unanswered):
            return "tool_use.id: String should match pattern"
        if not blocks or any(block.get("text") == "" for block in blocks):
            return "text content blocks must be non-empty"
        if THINKING in blocks:
            return "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
    return None


def messages_api(*answers):
    respond = in_turn(*answers)
    return Server(lambda path, body: refusal(400, broken_rule(body)) if broken_rule(body) else respond(path, body))


def claude_at(server, notify=lambda line: None, **settings):
    return model_at(server, notify, base_url=f"{server.url}/messages", model=MODEL, **settings)


def test_a_conversation_is_translated_marked_and_priced():
    with messages_api(answer(THINKING, {"type": "text", "text": "So."}, CLICK)) as server:
        replies = converse(claude_at(server), 4)
    assert [made(reply) for reply in replies] == [[("click", {"index": 3})]] * 4
    assert server.paths == ["/v1/messages"] * 4
    assert KEY in str(server.headers[0]) and server.headers[0]["anthropic-version"]

    second = server.requests[1]
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": [{"type": "text", "text": "ok"}], **MARK}
    assert second["system"] == [{"type": "text", "text": TASK[0]["content"], **MARK}]
    assert second["messages"] == [
        {"role": "user", "content": [{"type": "text", "text": TASK[1]["content"], **MARK}]},
        {"role": "assistant", "content": [{"type": "text", "text": "So."}, CLICK]},
        {"role": "user", "content": [result, {"type": "text", "text": "[3] <a> Login"}]},
    ]
    schema = TOOLS[0]["function"]["parameters"]
    assert second["tools"][0] == {"name": "click", "description": "Does click.", "input_schema": schema}
    assert second["tool_choice"] == {"type": "any"}

    usage = replies[0].usage
    tokens = genai_prices.Usage(input_tokens=3000, output_tokens=10, cache_read_tokens=2000, cache_write_tokens=900)
    assert (usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens) == (3000, 2000, 900)
    assert usage.cost == float(genai_prices.calc_price(tokens, MODEL).total_price)


def test_pictures_empty_results_and_another_models_ids_are_accepted():
    history = [
        *TASK,
        {"role": "assistant", "content": "", "tool_calls": [call(call_id="functions.click:0"), call(call_id="b")]},
        {"role": "tool", "tool_call_id": "functions.click:0", "content": "ok"},
        {"role": "tool", "tool_call_id": "b", "content": ""},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": PNG}}]},
    ]
    with messages_api(answer(CLICK)) as server:
        claude_at(server).complete(history, TOOLS)
    [request] = server.requests
    source = {"type": "base64", "media_type": "image/png", "data": PNG.partition(",")[2]}
    assert request["messages"][-1]["content"][-1] == {"type": "image", "source": source}


def test_refused_options_are_left_out_and_an_overload_is_retried():
    forced = refusal(400, 'tool_choice: type "tool" and "any" are not supported for this model')
    with messages_api(forced, refusal(529, "Overloaded", "overloaded_error"), answer(CLICK)) as server:
        converse(claude_at(server, model_options={"seed": 1, "max_completion_tokens": 99}), 1)
    assert server.requests[-1].keys() == {"model", "max_tokens", "messages", "system", "tools"}
    assert server.requests[-1]["max_tokens"] == 99
    assert "cache_control" in json.dumps(server.requests[-1])


def test_a_call_that_the_output_limit_cut_is_not_made():
    half = {"type": "tool_use", "id": "toolu_2", "name": "type_text", "input": {"index": 2, "text": "Dear"}}
    with messages_api(answer(CLICK, half, stop_reason="max_tokens")) as server:
        assert made(claude_at(server).complete(TASK, TOOLS)) == [("click", {"index": 3})]


@pytest.mark.parametrize(
    ("response", "error_class", "message"),
    [
        (refusal(401, "invalid x-api-key", "authentication_error"), ModelError, "refused the key"),
        (refusal(404, f"model: {MODEL}", "not_found_error"), ModelError, "does not serve"),
        (refusal(400, "Your credit balance is too low"), ModelError, "no credit"),
        (refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"), ContextOverflow, "too long"),
        (answer(stop_reason="refusal"), ModelError, "content filter"),
    ],
)
def test_final_errors_name_their_cause(response, error_class, message):
    with messages_api(response) as server, pytest.raises(error_class, match=message):
        claude_at(server).complete(TASK, TOOLS)
    assert len(server.requests) == 1


def test_anthropics_address_leads_to_its_own_api_if_the_sdk_is_installed(monkeypatch):
    settings = Settings(base_url="https://api.anthropic.com/v1/", api_key=KEY, input_price=1, output_price=1)
    endpoint = choose_model(settings, pytest.fail).endpoint
    assert type(endpoint.client.result()).__name__ == "Anthropic"

    monkeypatch.setitem(sys.modules, "anthropic", None)
    notices = []
    endpoint = choose_model(settings, notices.append).endpoint
    assert type(endpoint.client.result()).__name__ == "OpenAI"
    assert len(notices) == 1 and "caches prompts only" in notices[0]


def test_a_messages_address_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with messages_api(answer(CLICK)) as server, pytest.raises(SetupError, match="'anthropic' extra"):
        claude_at(server).complete(TASK, TOOLS)
