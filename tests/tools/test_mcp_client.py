import sys
from pathlib import Path

import psutil
import pytest

from browseruse.core.errors import SetupError
from browseruse.core.messages import ToolCall
from browseruse.core.settings import McpServer
from browseruse.core.toolbox import Toolbox
from browseruse.tools.mcp_client import Connection

OTHER = str(Path(__file__).with_name("other_server.py"))


def test_a_servers_tools(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not for other servers")
    server = McpServer(command=sys.executable, args=[OTHER], env={"COLOUR": "red"})
    with Connection("other", server) as connection:
        toolbox = Toolbox(connection.tools(taken={"wait"}))

        def call(tool, **arguments):
            return toolbox.call(ToolCall(tool, arguments)).outcome

        assert [tool.name for tool in toolbox.offered()] == ["add", "env_read", "draw", "other_wait", "crash"]
        assert toolbox.schemas()[0]["function"]["parameters"]["required"] == ["a"]
        assert call("add", a=2, b=None).text == "3"
        assert call("add", a="two").text.startswith("error:")
        assert call("env_read", name="COLOUR").text == "red"
        assert "is not set" in call("env_read", name="OPENAI_API_KEY").text
        assert call("draw").images == [b"\x89PNG-drawn"]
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
