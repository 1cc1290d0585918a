"""Each provider as its documents describe it: three turns must work, and a refusal must happen only once."""

import json

import pytest

from browseruse.core.errors import ModelError
from tests.models.kit import PNG, TASK, TOOLS, assistant_turns, call, clicks, converse, in_turn, made, model_at, tool
from tests.support.provider import Server, completion, error, unpaired

CLICK = [("click", {"index": 3})]
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
PICTURE = {
    "role": "user",
    "content": [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": PNG}}],
}
NEEDS_NO_EFFORT = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions."


def required(body):
    return body.get("tool_choice") == "required"


def openai_classic(body):
    return clicks()


def openai_luna(body):
    if body.get("reasoning_effort") != "none":
        return error(400, NEEDS_NO_EFFORT, param="reasoning_effort")
    return clicks()


def azure(body):
    if "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "temperature" in body:
        return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    assert body["max_completion_tokens"] == 500
    return clicks()


def deepseek(body):
    if required(body):
        return error(400, "Thinking mode does not support this tool_choice")
    if any(not turn.get("reasoning_content") for turn in assistant_turns(body)):
        return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return clicks({"reasoning_content": "Hm."})


def qwen(body):
    if body.get("enable_thinking", True) and required(body):
        return error(400, "The tool_choice parameter does not support being set to required or object in thinking mode")
    return clicks()


def qwen_open_weights(body):
    if body.get("enable_thinking") is not False:
        return error(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    return clicks()


def kimi(body):
    if body.get("temperature", 1) != 1:
        return error(400, "invalid temperature: only 1 is allowed for this model")
    if required(body):
        return error(400, "tool_choice 'required' is incompatible with thinking enabled")
    if any(not turn.get("reasoning_content") for turn in assistant_turns(body)):
        return error(400, "thinking is enabled but reasoning_content is missing in assistant tool call message")
    return clicks({"reasoning_content": "Hm."})


def gemini(body):
    for turn in assistant_turns(body):
        signature = turn["tool_calls"][0].get("extra_content", {}).get("google", {}).get("thought_signature")
        if signature not in ("c2lnbmVk", "skip_thought_signature_validator"):
            return 400, [{"error": {"code": 400, "message": "Function call is missing a thought_signature"}}]
    return clicks({"tool_calls": [call(call_id="", extra_content=SIGNATURE)]})


def anthropic(body):
    if required(body):
        return error(400, 'tool_choice: type "tool" and "any" are not supported for this model')
    ids = [each["id"] for turn in assistant_turns(body) for each in turn["tool_calls"]]
    return clicks() if len(ids) == len(set(ids)) else error(400, "`tool_use` ids must be unique")


def openrouter(body):
    if required(body):
        return error(404, "No endpoints found that support the provided 'tool_choice' value.", code=404)
    details = [{"type": "reasoning.encrypted", "data": "abc", "id": None}]
    if any(turn.get("reasoning_details") != details for turn in assistant_turns(body)):
        return error(400, "Provider returned error")
    return clicks({"reasoning_details": details})


def ollama(body):
    text = 'Sure.\n```json\n{"name": "Click", "arguments": {"index": "3"}}\n```'
    return completion({"content": text}, system_fingerprint="fp_ollama")


def vllm(body):
    if not required(body):
        return error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set')
    return clicks({"refusal": None, "function_call": None, "reasoning": None})


def llama_cpp(body):
    return clicks({"tool_calls": [{"id": "x", "function": {"name": "click", "arguments": {"index": 3}}}]})


def lm_studio(body):
    return completion({"content": '[TOOL_REQUEST]{"name":"click","arguments":{"index":3}}[END_TOOL_REQUEST]'})


def demands_a_limit(body):
    return clicks() if "max_tokens" in body else error(400, "max_tokens: Field required")


def refuses_its_own_fields(body):
    if any("reasoning" in turn for turn in assistant_turns(body)):
        return error(400, "'messages.2' : property 'reasoning' is unsupported")
    return clicks({"reasoning": "Hm."})


def mistral(body):
    roles = " ".join(message["role"] for message in body["messages"])
    if "tool user" in roles:
        return 400, {"object": "error", "message": "Unexpected role 'user' after role 'tool'", "code": "3230"}
    return clicks()


def claude_by_gateway(body):
    if any("reasoning_details" in turn for turn in assistant_turns(body)):
        return error(400, "Invalid `signature` in `thinking` block. The block is bound to a different conversation.")
    return clicks({"reasoning_details": [{"type": "reasoning.text", "signature": "c2lnbmVk"}]})


def serving(behaviour):
    return Server(lambda path, body: unpaired(body["messages"]) or behaviour(body))


@pytest.mark.parametrize(
    ("behaviour", "options", "refusals"),
    [
        (openai_classic, {}, 0),
        (openai_luna, {}, 1),
        (azure, {"max_tokens": 500, "temperature": 0}, 2),
        (deepseek, {}, 1),
        (qwen, {}, 1),
        (qwen, {"enable_thinking": False}, 0),
        (qwen_open_weights, {}, 1),
        (kimi, {"temperature": 0}, 2),
        (gemini, {}, 0),
        (anthropic, {}, 1),
        (openrouter, {}, 1),
        (ollama, {}, 0),
        (vllm, {}, 0),
        (llama_cpp, {}, 0),
        (lm_studio, {}, 0),
        (demands_a_limit, {}, 1),
        (refuses_its_own_fields, {}, 1),
        (mistral, {}, 1),
        (claude_by_gateway, {}, 1),
    ],
)
def test_three_turns(behaviour, options, refusals):
    with serving(behaviour) as server:
        replies = converse(model_at(server, model_options=options))
    assert [made(reply) for reply in replies] == [CLICK] * 3
    assert len(server.requests) == 3 + refusals


def test_the_first_request_is_plain_and_requires_a_tool():
    with serving(openai_classic) as server:
        reply = model_at(server).complete(TASK, TOOLS)
    assert server.requests == [{"model": "m", "messages": TASK, "tools": TOOLS, "tool_choice": "required"}]
    assert server.paths == ["/v1/chat/completions"]
    assert reply.raw == clicks()[1]


def test_without_tools_none_is_required():
    with Server(in_turn(completion({"content": "Hello \ud83d"}))) as server:
        reply = model_at(server).complete([{"role": "user", "content": "half an emoji \ud83d, 中文"}], [])
    assert server.requests == [{"model": "m", "messages": [{"role": "user", "content": "half an emoji ?, 中文"}]}]
    assert reply.calls == []


def test_reasoning_and_signatures_go_back_unchanged():
    message = {"content": "So.", "reasoning_content": "Hm.", "tool_calls": [call(extra_content=SIGNATURE)]}
    with Server(in_turn(completion(message))) as server:
        converse(model_at(server), 2)
    assert assistant_turns(server.requests[1]) == [{"role": "assistant", **message}]


@pytest.mark.parametrize("second", [gemini, deepseek, kimi, openai_classic])
@pytest.mark.parametrize("first", [gemini, openrouter])
def test_a_fallback_gets_its_own_fields_and_no_others(first, second):
    with serving(first) as one, serving(second) as two:
        model, history = model_at(one, fallback_model="n", fallback_base_url=two.url), list(TASK)
        converse(model, 2, history)
        model.hand_over()
        replies = converse(model, 2, history)
    *foreign, own = assistant_turns(two.requests[-1])
    assert [made(reply) for reply in replies] == [CLICK] * 2
    assert own == replies[0].message
    assert "c2lnbmVk" not in json.dumps(foreign) and "reasoning_details" not in json.dumps(foreign)


def test_the_user_hears_of_an_option_that_was_dropped():
    notices = []
    with serving(kimi) as server:
        converse(model_at(server, notices.append, model_options={"temperature": 0}))
    assert notices == ["The provider refuses temperature from model_options, so it is left out."]


def test_a_server_that_refuses_every_form_is_not_asked_for_ever():
    refusal = error(400, "tool_choice, max_tokens, max_completion_tokens, thought_signature, image_url: all wrong")
    with Server(in_turn(refusal)) as server, pytest.raises(ModelError, match="all wrong"):
        model_at(server, model_options={"max_tokens": 9}).complete(TASK, TOOLS)
    assert len(server.requests) < 8


def test_schemas_are_made_plain_for_a_server_that_refuses_them():
    choice = {"type": "string", "anyOf": [{"enum": ["a"]}, {"const": "b"}]}
    tools = [tool("go_back"), tool("pick", size={"enum": ["s"], "additionalProperties": False}, choice=choice)]
    with Server(in_turn(error(400, "parameters is not a valid moonshot flavored json schema"), clicks())) as server:
        model_at(server).complete(TASK, tools)
    back, pick = (each["function"] for each in server.requests[1]["tools"])
    assert "parameters" not in back
    assert pick["parameters"]["properties"] == {
        "size": {"type": "string", "enum": ["s"]},
        "choice": {"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "string", "enum": ["b"]}]},
    }


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Failed to deserialize: messages[2]: unknown variant `image_url`, expected `text`"),
        error(404, "No endpoints found that support image input"),
        error(500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_images_are_left_out_for_a_text_model(refusal):
    notices = []
    with Server(lambda path, body: refusal if PNG in json.dumps(body) else clicks()) as server:
        converse(model_at(server, notices.append), 2, [*TASK, PICTURE])
    assert len(server.requests) == 3 and len(notices) == 1
    assert server.requests[-1]["messages"][2]["content"].startswith("See\n(An image is left out")


def test_blank_replies_end_the_demand_for_a_tool():
    with serving(lambda body: completion({"content": ""}) if required(body) else clicks()) as server:
        replies = converse(model_at(server))
    assert [made(reply) for reply in replies] == [[], [], CLICK]
    assert all(turn["content"] for turn in assistant_turns(server.requests[-1]))


def test_a_prompt_that_ollama_cut_is_reported_once():
    notices = []
    answer = clicks(system_fingerprint="fp_ollama", usage={"prompt_tokens": 4000, "completion_tokens": 9})
    with Server(in_turn(answer)) as server:
        model = model_at(server, notices.append)
        converse(model, 1, [{"role": "user", "content": "word " * 3500}])
        assert not notices
        converse(model, 2, [{"role": "user", "content": "word " * 9000}])
    assert len(notices) == 1 and "OLLAMA_CONTEXT_LENGTH" in notices[0]


REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "Click", "arguments": '{"index":"3"}'}
RESPONSE = {
    "error": None,
    "output": [REASONING, CALL],
    "usage": {"input_tokens": 70, "output_tokens": 9, "input_tokens_details": {"cached_tokens": 64}},
}


def responses_only(path, body):
    if path == "/v1/chat/completions":
        if body.get("reasoning_effort") == "none":
            return error(400, "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
        return error(400, NEEDS_NO_EFFORT, param="reasoning_effort")
    if unknown := body.keys() & {"messages", "reasoning_effort", "max_tokens"}:
        return error(400, f"Unknown parameter: {unknown}")
    return 200, RESPONSE


def test_a_model_that_needs_the_responses_api():
    with Server(responses_only) as server:
        replies = converse(model_at(server), 2, [*TASK, PICTURE])
    assert server.paths == ["/v1/chat/completions"] * 2 + ["/v1/responses"] * 2
    assert [made(reply) for reply in replies] == [CLICK] * 2
    usage = replies[0].usage
    assert (usage.input_tokens, usage.output_tokens, usage.cached_tokens, replies[0].raw) == (70, 9, 64, RESPONSE)
    body = server.requests[-1]
    assert body["store"] is False and body["tool_choice"] == "required" and "reasoning" not in body
    assert body["tools"][0] == {"type": "function", "strict": False, **TOOLS[0]["function"]}
    picture = [{"type": "input_text", "text": "See"}, {"type": "input_image", "image_url": PNG, "detail": "auto"}]
    assert body["input"] == [
        *TASK,
        {"role": "user", "content": picture},
        REASONING,
        CALL | {"name": "click", "arguments": '{"index": 3}'},
        {"type": "function_call_output", "call_id": "call_1", "output": "ok"},
        {"role": "user", "content": "[3] <a> Login"},
    ]


def test_a_reasoning_effort_that_the_user_chose_is_kept_through_the_responses_api():
    with Server(responses_only) as server:
        converse(model_at(server, model_options={"reasoning_effort": "high", "max_tokens": 99}), 1)
    assert len(server.requests) == 2
    assert (server.requests[1]["reasoning"], server.requests[1]["max_output_tokens"]) == ({"effort": "high"}, 99)


def test_a_response_cut_off_while_reasoning_is_not_sent_back():
    cut = {"output": [REASONING, CALL | {"arguments": '{"ind'}], "incomplete_details": {"reason": "max_output_tokens"}}
    only = error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
    with Server(in_turn(only, (200, cut), (200, RESPONSE))) as server:
        replies = converse(model_at(server), 2)
    assert [made(reply) for reply in replies] == [[], CLICK]
    assert REASONING not in server.requests[-1]["input"]
