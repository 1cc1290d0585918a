"""The built-in model itself. The first run on a machine downloads it."""

import json
import os
import subprocess
import sys

import openai
import pytest
from browseruse_practice import PracticeSite

from browseruse import Agent
from browseruse.core.errors import ModelError, SetupError
from browseruse.models.local import local_model, weights
from browseruse.models.serve import serve_model

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def model():
    return local_model(None, print)


def tool(name, **properties):
    schema = {"properties": {key: {"type": kind} for key, kind in properties.items()}, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def test_it_logs_in_and_owns_up_to_a_wrong_password(model, page):
    with PracticeSite() as site:
        refused = Agent(page, model=model).run("Log in as alice with password 9999", url=site.url + "/login")
        assert (refused.status, site.logged_in) == ("failed", set())
        result = Agent(page, model=model).run("Log in as alice with password 1234", url=site.url)
        assert (result.status, site.logged_in) == ("done", {"alice"})
    assert "Signed in as alice" in result.answer
    assert result.usage.cost == 0 and result.usage.cached_tokens > 0


def test_it_serves_a_plain_client_with_tools_of_its_own(model):
    tools = [tool("type_text", index="integer", text="string", reasoning="string"), tool("done", answer="string")]
    messages = [{"role": "user", "content": "Task: Sign up as Maya\n\n[0] <a> Help\n[4] <input required> Nickname"}]
    with serve_model(model) as url:
        client = openai.OpenAI(base_url=url, api_key="none")
        reply = client.chat.completions.create(model="local", messages=messages, tools=tools, tool_choice="required")
    [call] = reply.choices[0].message.tool_calls
    expected = {"index": 4, "text": "Maya", "reasoning": 'textbox "Nickname": type "Maya"'}
    assert (call.function.name, json.loads(call.function.arguments)) == ("type_text", expected)


def test_it_fills_in_arguments_that_the_rules_do_not_know(model):
    messages = [{"role": "user", "content": "Task: How many boats are there?\n\nURL: /\nThere are 17 boats."}]
    assert model.complete(messages, [tool("done", boats="integer")]).calls[0].arguments == {"boats": 17}


def test_it_refuses_what_it_cannot_do(model):
    with pytest.raises(ModelError, match="can only operate pages"):
        model.complete([{"role": "user", "content": "Who won?"}], [tool("search", query="string")])
    with pytest.raises(ModelError, match="up to 1000 characters"):
        model.complete([{"role": "user", "content": "word " * 300}], [tool("click", index="integer")])


def test_a_gguf_file_whose_template_drops_tools_is_refused():
    with pytest.raises(SetupError, match="no place for tools"):
        local_model(str(weights.starter_file(print)), print)


def test_a_gguf_file_gets_the_tools_with_no_rules_and_reads_them_only_once(tmp_path):
    template = (
        "{% for tool in tools or [] %}{{ tool | tojson }}\n{% endfor %}{% for message in messages %}"
        "<|im_start|>{{ message.role }}\n{{ message.content or '' }}{% for call in message.tool_calls or [] %}"
        '<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}'
        "</tool_call>{% endfor %}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )
    file = tmp_path / "tools.gguf"
    copy = [sys.executable, "-m", "gguf.scripts.gguf_new_metadata", weights.starter_file(print), file]
    subprocess.run([*copy, "--chat-template", template], check=True, capture_output=True)
    code = f"""
from browseruse.models.local import local_model, runtime
messages = [
    {{"role": "system", "content": "You click what you are told to."}},
    {{"role": "user", "content": "Click 3"}},
    {{"role": "assistant", "content": '<tool_call>{{"name": "click", "arguments": {{"index": 3}}}}</tool_call>'}},
    {{"role": "user", "content": "Click 7"}},
]
for run in range(2):
    runtime.load.cache_clear()
    model = local_model({str(file)!r}, lambda notice: print(notice[:20]))
    reply = model.complete(messages, [{tool("click", index="integer")}])
    print(reply.calls[0].name, reply.calls[0].arguments, reply.usage.cost, reply.usage.cached_tokens > 40)
"""
    env = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=env)
    file.unlink()
    replied = "click {'index': 7} 0.0 True\n"
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "The model is reading\n" + replied * 2, "")
