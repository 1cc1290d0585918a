import json

import openai
import pytest

from browseruse.models.scripted import ScriptedModel
from browseruse.models.serve import serve_model

CLICK = {"type": "function", "function": {"name": "click", "parameters": {"type": "object"}}}
ASK = {"model": "any", "messages": [{"role": "user", "content": "[0] <a> Home\n[1] <a> Login"}], "tools": [CLICK]}


def completions(url):
    return openai.OpenAI(base_url=url, api_key="none", max_retries=0).chat.completions


def test_the_openai_client_gets_the_models_call_until_the_block_ends():
    model = ScriptedModel([{"tool": "click", "on": "Login"}])
    with serve_model(model) as url:
        reply = completions(url).create(**ASK, tool_choice="required")
    [call] = reply.choices[0].message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("click", {"index": 1})
    assert reply.model == "scripted" and reply.usage.total_tokens > 0
    assert model.requests == [{"messages": ASK["messages"], "tools": [CLICK]}]
    with pytest.raises(openai.APIConnectionError):
        completions(url).create(**ASK)


def test_refusals_say_why():
    with serve_model(ScriptedModel([])) as url:
        with pytest.raises(openai.BadRequestError, match="run out of steps"):
            completions(url).create(**ASK)
        with pytest.raises(openai.BadRequestError, match="leave `stream` off"):
            completions(url).create(**ASK, stream=True)
        with pytest.raises(openai.NotFoundError):
            completions(url.rsplit("/", 2)[0] + "/v1").create(**ASK)
