"""`browseruse mcp --http --confirm --flows`: one server, driven by the official client in both eras of the protocol."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from browseruse.core.errors import SetupError
from browseruse.core.messages import ToolCall
from browseruse.core.settings import McpServer
from browseruse.core.toolbox import Toolbox
from browseruse.tools.mcp_client import Connection
from tests.mcp.served import Served
from tests.research.servers import Server

TOKEN = "a-token-for-this-test"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}
YES = types.ElicitResult(action="accept", content={"approve": True})
PAGE = """<label>Note <input id=note></label> <p>Ticket: <b>T-41</b></p>
<button onclick="fetch('/keep?note=' + note.value).then(() => this.after(' Kept'))">Keep</button>
<button onclick="fetch('/delete').then(() => this.after(' Gone'))">Delete all</button>"""
KEEP_NOTE = """task: Keep a note.
url: "{{site}}/"
variables: {site: null, json: hello}
steps:
  - type_text: {label: Note}
    text: "{{json}}"
  - click: {label: Keep}
    then: {text: Kept}
"""
DELETE_ALL = """url: "{{site}}/"
steps:
  - click: {label: Delete all}
    then: {text: Gone}
"""


@dataclass
class Running:
    url: str
    site: Server


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "keep note.yaml").write_text(KEEP_NOTE)
    (folder / "click.yaml").write_text(DELETE_ALL)
    site = Server({"/": PAGE, "/keep": "ok", "/delete": "ok"})
    flags = ["--http", "0", "--url", site.url, "--confirm", "--flows", ".", "--var", f"site={site.url}"]
    command = [sys.executable, "-m", "browseruse", "mcp", "--without", "research", *flags]
    env = os.environ | {"BROWSERUSE_MCP_TOKEN": TOKEN}
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Running(re.search(r"http://127\.0\.0\.1:\d+/mcp", process.stderr.readline())[0], site)
        finally:
            process.terminate()
            said = process.stderr.read()
            site.close()
    assert TOKEN not in said
    assert "Traceback" not in said


@pytest.fixture
def connect(running):
    running.site.requests.clear()
    with start_blocking_portal() as portal, ExitStack() as stack:

        def connect(**options):
            http_client = httpx2.AsyncClient(headers=AUTHORIZATION, timeout=120, trust_env=False)
            stack.enter_context(portal.wrap_async_context_manager(http_client))
            client = Client(streamable_http_client(running.url, http_client=http_client), **options)
            return Served(portal, stack.enter_context(portal.wrap_async_context_manager(client)))

        yield connect


def answering(*answers):
    """Return a client's elicitation callback that gives these answers, and the list of its questions."""
    questions = []

    async def ask_user(context, params):
        questions.append(params.message)
        return answers[len(questions) - 1]

    return ask_user, questions


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        (AUTHORIZATION | {"Origin": "https://elsewhere.test"}, 403),
    ],
)
def test_a_request_needs_the_token_and_no_foreign_origin(running, headers, status):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert httpx2.post(running.url, json=request, headers=headers, trust_env=False).status_code == status


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_confirm_asks_the_clients_user_and_acts_once_on_a_yes(running, connect, mode):
    unticked = types.ElicitResult(action="accept", content={"approve": False})
    ask_user, questions = answering(types.ElicitResult(action="decline"), unticked, YES)
    server = connect(mode=mode, elicitation_callback=ask_user)
    server.ok("goto", url=running.site.url)
    assert "did not approve" in server.error("click", on="Delete all")
    assert "did not approve" in server.error("click", on="Delete all")
    assert "/delete" not in running.site.paths
    assert "Gone" in server.ok("click", on="Delete all")
    assert running.site.paths.count("/delete") == 1
    assert ["Delete all" in question for question in questions] == [True] * 3


def test_a_question_that_the_client_drops_is_a_no(running, connect):
    server = connect(elicitation_callback=answering()[0])
    index = int(re.search(r"\[(\d+)\] .*Delete all", server.ok("goto", url=running.site.url))[1])

    async def click(**options):
        return await server.client.session.call_tool("click", {"index": index}, allow_input_required=True, **options)

    async def click_with_a_late_yes(question):
        return await click(request_state=question.request_state, input_responses={"approve": YES})

    question = server.portal.call(click)
    server.ok("snapshot")
    assert "has expired" in server.portal.call(click_with_a_late_yes, question).content[0].text
    assert "/delete" not in running.site.paths


def test_a_flow_is_a_tool_that_reports_progress(running, connect):
    server = connect()
    tool = server.tools["keep_note"]
    assert "Keep a note." in tool.description
    assert tool.input_schema["properties"] == {"json": {"type": "string", "default": "hello"}}
    assert "bad arguments" in server.error("keep_note", jsno="typo")
    assert "bad arguments" in server.error("keep_note", site="http://elsewhere.test")
    assert "placeholder" in server.error("keep_note", json="{{PASSWORD}}")
    assert "/keep" not in running.site.paths

    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    async def call():
        return await server.client.call_tool("keep_note", {"json": "milk"}, progress_callback=hear)

    assert server.portal.call(call).content[0].text == "done"
    assert [request.query for request in running.site.requests if request.path == "/keep"] == [{"note": "milk"}]
    assert any(message.startswith("step 1: typed") for _, message in heard)
    numbers = [progress for progress, _ in heard]
    assert numbers == sorted(set(numbers))


def test_a_flow_that_is_not_approved_fails(running, connect):
    assert re.search("failed: step 1 .*did not approve", connect().error("flow_click"))
    assert "/delete" not in running.site.paths


def test_our_own_client_takes_tools_over_http_with_headers(running, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", running.site.url)  # which must not get the token
    with Connection("browser", McpServer(url=running.url, headers=AUTHORIZATION)) as connection:
        toolbox = Toolbox(connection.tools(taken={"read_more"}))
        assert "Delete all" in toolbox.call(ToolCall("snapshot", {})).outcome.text
    assert "/mcp" not in running.site.paths
    with Connection("browser", McpServer(url=running.url)) as connection, pytest.raises(SetupError, match="HTTP 401"):
        connection.tools(taken=set())
