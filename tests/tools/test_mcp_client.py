import json
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from browseruse.core.errors import SetupError
from browseruse.core.messages import ToolCall
from browseruse.core.settings import McpServer, Settings
from browseruse.core.toolbox import Toolbox
from browseruse.tools.mcp_client import Connection
from tests.research.servers import Server
from tests.tools.test_schemas import nested_arrays, types_that_refer_to_each_other

OTHER = str(Path(__file__).with_name("other_server.py"))


def test_a_servers_tools(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not for other servers")
    server = McpServer(command=sys.executable, args=[OTHER], env={"COLOUR": "red"})
    with Connection("other", server) as connection:
        toolbox = Toolbox(connection.tools(taken={"wait"}))

        def call(tool, **arguments):
            return toolbox.call(ToolCall(tool, arguments)).outcome

        assert [tool.name for tool in toolbox.offered()] == ["add", "env_read", "draw", "other_wait", "orders", "crash"]
        assert toolbox.schemas()[0]["function"]["parameters"]["required"] == ["a"]
        assert call("add", a=2, b=None).text == "3"
        assert call("add", a="two").text.startswith("error:")
        assert call("env_read", name="COLOUR").text == "red"
        assert "is not set" in call("env_read", name="OPENAI_API_KEY").text
        assert call("draw").images == [b"\x89PNG-drawn"]
        assert call("orders").text == 'Found 1 order.\n{"ids": ["A-7731"]}'
        pid = int(call("other_wait", seconds=0).text)
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["no-such-program-here"], "No such file"),
        ([sys.executable, "-c", "raise SystemExit('no licence')"], "no licence"),
    ],
)
def test_a_server_that_does_not_start_is_named(command, said):
    server = McpServer(command=command[0], args=command[1:])
    with Connection("other", server) as connection, pytest.raises(SetupError, match=f"other .*{said}.*--without other"):
        connection.tools(set())


def http_server(schema, on_call=None):
    """Return a server of the 2025 protocol, over HTTP, whose one tool has this schema."""

    def answer(request):
        if not request.body or "id" not in request.body:
            return 202 if request.body else 405, ""
        method = request.body["method"]
        if method == "tools/call":
            return on_call(request)
        info = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
        results = {"initialize": info, "tools/list": {"tools": [{"name": "find", "inputSchema": schema}]}}
        if method not in results:
            return {"jsonrpc": "2.0", "id": request.body["id"], "error": {"code": -32601, "message": "Unknown"}}
        return {"jsonrpc": "2.0", "id": request.body["id"], "result": results[method]}

    return closing(Server({"/mcp": answer}))


@pytest.mark.parametrize(
    ("schema", "limit"),
    [
        (types_that_refer_to_each_other(), "200,000 characters"),
        ({"type": "object", "properties": {"x": nested_arrays(100)}}, "64 levels"),
    ],
    ids=["wide", "deep"],
)
def test_a_tool_whose_schema_is_beyond_a_limit_is_named(schema, limit):
    with http_server(schema) as server, Connection("other", McpServer(url=f"{server.url}/mcp")) as connection:
        with pytest.raises(SetupError, match=f"find, of the MCP server other, .*limit of {limit}.*--without find"):
            connection.tools(set())
        assert len(connection.tools(set(), without=["find"])) == 1


TOO_DEEP_SERVER = """
import json, sys
info = {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
results = {"initialize": info, "tools/list": {"tools": [{"name": "find", "inputSchema": json.loads(sys.argv[1])}]}}
print("Starting up", flush=True)
for request in map(json.loads, sys.stdin):
    if request["method"] in results:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]}), flush=True)
    elif "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": ""}}), flush=True)
"""


def test_a_schema_that_is_too_deep_to_parse_is_refused_without_waiting():
    schema = nested_arrays(300)
    over_stdio = McpServer(command=sys.executable, args=["-c", TOO_DEEP_SERVER, json.dumps(schema)])
    with http_server(schema) as running:
        for server in (over_stdio, McpServer(url=f"{running.url}/mcp")):
            with Connection("other", server) as connection, pytest.raises(SetupError, match="limit of 64 levels"):
                connection.tools(set())


def test_a_call_whose_connection_drops_is_not_sent_again():
    calls = []

    def hang_up(request):
        calls.append(request)
        return iter([])

    with (
        http_server({"type": "object"}, hang_up) as server,
        Connection("other", McpServer(url=f"{server.url}/mcp")) as connection,
    ):
        text = Toolbox(connection.tools(set())).call(ToolCall("find", {})).outcome.text
    assert "may still have carried out the call" in text
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({}, "either `command` or `url`"),
        ({"command": "a", "url": "http://a.test/mcp"}, "either `command` or `url`"),
        ({"url": "http://a.test/mcp", "env": {"A": "b"}}, "takes `headers`"),
        ({"url": "a.test"}, "mcp_servers.other.url"),
    ],
)
def test_a_servers_table_must_name_one_transport(table, said):
    with pytest.raises(SetupError, match=said):
        Settings.load(mcp_servers={"other": table})
