"""Tools from the MCP servers that browseruse.toml names."""

from __future__ import annotations

import base64
import json
import re
import tempfile
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, ConfigDict, ValidationError

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.messages import Json
from browseruse.core.settings import McpServer
from browseruse.core.tool import Outcome, Tool, portable_schema

if TYPE_CHECKING:
    from mcp import types

MOST_TOOLS = 200


class Anything(BaseModel):
    """The server checks its own arguments."""

    model_config = ConfigDict(extra="allow")


class Connection:
    """One server's process, for the length of a `with`. If it dies, the next call starts it again."""

    def __init__(self, name: str, server: McpServer) -> None:
        self._mcp = require("mcp", "mcp")
        self._name, self._server = name, server
        self._stack = ExitStack()
        self._running = False

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def tools(self, taken: set[str]) -> list[Tool]:
        """The server's tools. One whose name is `taken` gets the server's name in front."""
        listed: list[types.Tool] = []
        cursor = None
        try:
            self._start()
            while len(listed) <= MOST_TOOLS:
                page = self._portal.call(partial(self._client.list_tools, cursor=cursor))
                listed += page.tools
                if not (page.tools and (cursor := page.next_cursor)):
                    return [self._tool(each, taken) for each in listed]
            raise ActionError(f"the MCP server {self._name} has more than {MOST_TOOLS} tools")
        except (ActionError, self._mcp.MCPError, ValidationError) as failure:
            why = failure if isinstance(failure, ActionError) else self._failed("did not list its tools", failure)
            raise SetupError(f"{why}. Mend it in browseruse.toml, or pass --without {self._name}") from None

    def _tool(self, listed: types.Tool, taken: set[str]) -> Tool:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", listed.name)[:64]
        name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{self._name}_{name}")[:64] if name in taken else name
        parameters: Json = {"properties": {}} | portable_schema(listed.input_schema)
        return Tool(name, listed.description or name, Anything, partial(self._call, listed), parameters=parameters)

    def _call(self, listed: types.Tool, call: Anything) -> Outcome:
        required = listed.input_schema.get("required", ())
        arguments = {key: value for key, value in call if value is not None or key in required}
        self._start()
        try:
            return _outcome(self._portal.call(self._client.call_tool, listed.name, arguments))
        except self._mcp.MCPError as failure:
            if failure.code == self._mcp.types.REQUEST_TIMEOUT:
                self._stop()
                raise self._failed(f"took more than {self._server.timeout:g} seconds, and was stopped") from None
            if failure.code == self._mcp.types.CONNECTION_CLOSED:
                died = self._failed("died, and the next call starts it afresh", self._last_words())
                self._stop()
                raise died from None
            raise self._failed("refused the call", failure) from None
        except (ValueError, RuntimeError) as failure:
            raise self._failed("gave a reply that cannot be read", failure) from None

    def _start(self) -> None:
        if self._running:
            return
        mcp, server = self._mcp, self._server
        self._log = self._stack.enter_context(tempfile.TemporaryFile("a+", errors="replace"))  # noqa: SIM115
        # The SDK is async, and Playwright holds this thread's event loop.
        self._portal = self._stack.enter_context(start_blocking_portal())
        process = mcp.StdioServerParameters(command=server.command, args=server.args, env=server.env)
        client = mcp.Client(mcp.stdio_client(process, self._log), read_timeout_seconds=server.timeout)
        try:
            self._client = self._stack.enter_context(self._portal.wrap_async_context_manager(client))
        except (OSError, ValueError, mcp.MCPError, ExceptionGroup) as failure:
            cause: BaseException = failure
            while isinstance(cause, ExceptionGroup):
                cause = cause.exceptions[0]
            unborn = self._failed(f"({server.command}) did not start", self._last_words() or cause)
            self._stop()
            raise unborn from None
        self._running = True

    def _stop(self) -> None:
        self._running = False
        self._stack.close()

    def _last_words(self) -> str:
        self._log.seek(0)
        return self._log.read().strip().rpartition("\n")[2]

    def _failed(self, how: str, cause: object = "") -> ActionError:
        said = " ".join(str(cause).split())[:300]
        return ActionError(f"the MCP server {self._name} {how}{f': {said}' if said else ''}")


def _outcome(result: types.CallToolResult) -> Outcome:
    lines, images = [], []
    for part in result.content:
        if part.type == "text":
            lines.append(part.text)
        elif part.type == "image" and part.mime_type in ("image/png", "image/jpeg"):
            images.append(base64.b64decode(part.data))
        elif part.type == "resource_link":
            lines.append(f"{part.name}: {part.uri}")
        else:
            lines.append(getattr(getattr(part, "resource", None), "text", f"({part.type} that cannot be shown)"))
    if not lines and result.structured_content is not None:
        lines = [json.dumps(result.structured_content, ensure_ascii=False)]
    text = "\n".join(lines) or ("The image follows." if images else "(nothing)")
    return Outcome.error(text) if result.is_error else Outcome(text, images=images)
