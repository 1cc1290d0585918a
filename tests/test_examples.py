"""The FastAPI example, served by uvicorn on loopback."""

import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection

import uvicorn

from browseruse import ScriptedModel, Watcher
from examples.fastapi_server import create_app

FORM = """<label>Name <input id=who></label><p id=out></p><button onclick="fetch('/save', {method: 'POST',
body: who.value}).then(() => out.textContent = 'Saved ' + who.value)">Save</button>"""


class SavingModel:
    """Saves the name in its task. On its first turn it waits for the other two agents, so they must run at once."""

    name = "saving"

    def __init__(self):
        self.all_thinking = threading.Barrier(4, timeout=90)  # the test is the fourth
        self.may_answer = threading.Event()

    def complete(self, messages, tools, *, seconds=None):
        name = re.search(r"Task: Save (\w+)", str(messages))[1]
        turn = {"tool": "done", "answer": name}
        if not any(message["role"] == "assistant" for message in messages):
            self.all_thinking.wait()
            self.may_answer.wait(90)
            turn = [{"tool": "type_text", "on": "Name", "text": name}, {"tool": "click", "on": "Save"}]
        return ScriptedModel([turn]).complete(messages, tools)


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        running = thread.submit(server.run, [listener])
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            running.result()


def post(port, name):
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    body = json.dumps({"task": f"Save {name}", "expect": f"Saved {name}"})
    connection.request("POST", "/tasks", body, {"Content-Type": "application/json"})
    return connection


def test_it_serves_clients_at_once_and_stops_the_agent_of_one_that_leaves(web):
    model = SavingModel()
    stopped = threading.Event()

    class NoteStop(Watcher):
        def ended(self, result):
            if result.status == "stopped":
                stopped.set()

    with serving(create_app(web.add("/", FORM), model=model, watchers=[NoteStop()])) as port:
        clients = {name: post(port, name) for name in ("Ada", "Bo", "Cy")}
        model.all_thinking.wait()
        clients.pop("Cy").close()
        assert stopped.wait(60)
        model.may_answer.set()
        for name, client in clients.items():
            assert json.load(client.getresponse()) == {"status": "done", "answer": name, "reason": ""}
            client.close()
    assert sorted(web.posts) == ["Ada", "Bo"]
