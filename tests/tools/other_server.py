"""Somebody else's MCP server, written with the official SDK."""

import os
import sys
import time

from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("other")


@server.tool()
def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@server.tool(name="env.read")
def read(name: str) -> str:
    """Read a variable."""
    if name not in os.environ:
        raise ToolError(f"{name} is not set")
    return os.environ[name]


@server.tool()
def draw() -> Image:
    """Draw."""
    return Image(data=b"\x89PNG-drawn", format="png")


@server.tool()
def wait(seconds: float) -> int:
    """Wait, and give the process's id."""
    time.sleep(seconds)
    return os.getpid()


@server.tool()
def orders() -> types.CallToolResult:
    """Sum up in text, and give the data apart."""
    summary = types.TextContent(type="text", text="Found 1 order.")
    return types.CallToolResult(content=[summary], structured_content={"ids": ["A-7731"]})


@server.tool()
def crash() -> str:
    """Die."""
    print("out of memory", file=sys.stderr, flush=True)
    os._exit(1)


if __name__ == "__main__":
    server.run()
