"""What the tests of hosted models share: some tools, and a short conversation."""

import json

from browseruse.core.settings import Settings
from browseruse.models.choose import choose_model
from tests.support.provider import completion

KEY = "sk-test-0123456789"
TEXT = {"type": "string"}
INTEGER = {"type": "integer"}
BOOLEAN = {"type": "boolean"}
PNG = "data:image/png;base64,iVBORw0KGgo="


def tool(name, required=(), **properties):
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name, "description": f"Does {name}.", "parameters": parameters}}


TOOLS = [
    tool("click", ["index"], index=INTEGER, button={"type": "string", "enum": ["left", "right"]}),
    tool("type_text", ["index", "text"], index=INTEGER, text=TEXT, submit=BOOLEAN),
    tool("select_option", ["index", "options"], index=INTEGER, options={"type": "array", "items": TEXT}),
    tool("goto", ["url"], url=TEXT),
    tool("go_back"),
    tool("wait", seconds={"type": "number"}),
    tool("done", ["answer"], answer=TEXT, success=BOOLEAN),
]
TASK = [{"role": "system", "content": "Use the browser."}, {"role": "user", "content": "Log in.\n[3] <a> Login"}]


def call(name="click", arguments=None, call_id="call_1", **fields):
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments or {"index": 3})
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **fields}


def clicks(message=None, **fields):
    fields.setdefault("usage", {"prompt_tokens": 1000, "completion_tokens": 100})
    return completion({"content": None, "tool_calls": [call()], **(message or {})}, **fields)


def in_turn(*answers):
    """A server's behaviour: these answers, the last one for ever."""
    left = list(answers)
    return lambda path, body: left.pop(0) if len(left) > 1 else left[0]


def model_at(server, notify=lambda line: None, **settings):
    return choose_model(Settings(**{"base_url": server.url, "api_key": KEY, "model": "m", **settings}), notify)


def converse(model, turns=3, history=None, tools=TOOLS):
    """Take turns as the loop does, and return the replies. A given history grows."""
    if history is None:
        history = list(TASK)
    replies = []
    for _ in range(turns):
        reply = model.complete(history, tools)
        replies.append(reply)
        history.append(reply.message)
        history += [{"role": "tool", "tool_call_id": each.id, "content": "ok"} for each in reply.calls]
        history.append({"role": "user", "content": "[3] <a> Login"})
    return replies


def made(reply):
    return [(each.name, each.arguments) for each in reply.calls]


def assistant_turns(body):
    return [message for message in body["messages"] if message["role"] == "assistant"]
