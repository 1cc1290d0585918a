"""An MCP server with one tool. A host starts it, and talks to it over stdin and stdout."""

import math
from typing import Annotated, Literal

from mcp.server import MCPServer
from pydantic import Field

server = MCPServer("post", log_level="CRITICAL")


@server.tool()
def postage(grams: Annotated[int, Field(ge=1, le=2000)], zone: Literal["home", "abroad"]) -> str:
    """Give the price of posting one parcel from the shop."""
    cents = {"home": 40, "abroad": 95}[zone] * math.ceil(grams / 100)
    return f"The postage is ${cents / 100:.2f}"


if __name__ == "__main__":
    server.run()
