"""Tools from the MCP servers that browseruse.toml names, over stdio or Streamable HTTP."""

from __future__ import annotations

import base64
import json
import logging
import re
import tempfile
from collections.abc import Awaitable, Callable, Collection
from contextlib import ExitStack
from functools import partial
from typing import IO, TYPE_CHECKING, Any

import httpx2
from pydantic import BaseModel, ConfigDict, ValidationError

from browseruse.core.errors import ActionError, SetupError, require
from browseruse.core.schemas import MAX_DEPTH, portable_schema, required_names
from browseruse.core.settings import McpServer
from browseruse.core.tool import Outcome, Tool
from browseruse.guards.hosts import origin_of

if TYPE_CHECKING:
    from anyio import CancelScope
    from mcp import types

MAX_TOOLS = 200
MAX_NAME_LENGTH = 64
MAX_QUOTED = 300  # characters of a server's own words in an error message
IMAGE_TYPES = ("image/png", "image/jpeg")
LOOPBACK_MOUNTS = ("all://localhost", "all://127.0.0.1", "all://[::1]")
TOO_DEEP_TO_PARSE = "recursion limit exceeded"  # pydantic's words

# The SDK logs a traceback for each reply that it cannot parse, which would reach the terminal beside our own error.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())


class AnyArguments(BaseModel):
    """The server checks its own arguments."""

    model_config = ConfigDict(extra="allow")


class Connection:
    """The connection to one server, for the length of a `with`. If it is lost, the next call makes a new one."""

    def __init__(self, name: str, server: McpServer) -> None:
        self._mcp = require("mcp", "mcp")
        self._name = name
        self._server = server
        self._stack = ExitStack()
        self._connected = False
        self._stderr: IO[str] | None = None  # of the server's process
        self._http_error = ""  # such as "HTTP 401", which the SDK does not pass on
        self._pending: CancelScope | None = None  # of the latest request

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self._disconnect()

    def tools(self, taken: set[str], without: Collection[str] = ()) -> list[Tool]:
        """Return the server's tools. One whose name is `taken` gets the server's name in front.

        Raise SetupError if the server fails, or if the schema of a tool that is not among `without` is too large.
        """
        advice = f"Mend it in browseruse.toml, or pass --without {self._name}"
        try:
            listed_tools = self._list_tools()
        except ActionError as failure:
            raise SetupError(f"{failure}. {advice}") from None
        except (self._mcp.MCPError, ValidationError) as failure:
            raise SetupError(f"{self._failure('did not list its tools', failure)}. {advice}") from None

        tools = []
        for listed in listed_tools:
            name = valid_tool_name(listed.name)
            if name in taken:
                name = valid_tool_name(f"{self._name}_{name}")
            run = partial(self._call, listed)
            tool = Tool(name, listed.description or name, AnyArguments, run, needs_page=False)
            if name not in without:
                tool.parameters = self._parameters_of(listed, name)
            tools.append(tool)
        return tools

    def _list_tools(self) -> list[types.Tool]:
        self._connect()
        listed: list[types.Tool] = []
        cursor = None
        while True:
            page = self._request(partial(self._client.list_tools, cursor=cursor))
            listed += page.tools
            cursor = page.next_cursor
            if len(listed) > MAX_TOOLS:
                raise self._failure(f"has more than {MAX_TOOLS} tools")
            if not page.tools or not cursor:
                return listed

    def _parameters_of(self, listed: types.Tool, name: str) -> dict[str, Any]:
        try:
            schema = portable_schema(listed.input_schema, f"the schema of {name}, of the MCP server {self._name},")
        except SetupError as failure:
            raise SetupError(f"{failure}. Or pass --without {name}") from None
        return {"properties": {}} | schema

    def _call(self, listed: types.Tool, call: AnyArguments) -> Outcome:
        required = required_names(listed.input_schema)
        arguments = {key: value for key, value in call if value is not None or key in required}
        self._connect()
        try:
            return _outcome_of(self._request(partial(self._client.call_tool, listed.name, arguments)))
        except self._mcp.MCPError as failure:
            raise self._explain(failure) from None
        except (ValueError, RuntimeError) as failure:
            raise self._failure("gave a reply that cannot be read", failure) from None

    def _request(self, send: Callable[[], Awaitable[Any]]) -> Any:
        """Send a request on the SDK's thread, and wait for its result."""

        async def cancellable() -> Any:
            with require("anyio", "mcp").CancelScope() as self._pending:
                return await send()
            raise self._too_deep()  # only `_on_message` cancels it

        try:
            return self._portal.call(cancellable)
        except self._mcp.MCPError as failure:
            if TOO_DEEP_TO_PARSE in str(failure):
                raise self._too_deep() from None
            raise

    async def _on_message(self, message: object) -> None:
        """Over stdio, the SDK drops a reply that it cannot parse, and the request would wait for its timeout."""
        if self._pending and isinstance(message, ValidationError) and TOO_DEEP_TO_PARSE in str(message):
            self._pending.cancel()

    def _too_deep(self) -> ActionError:
        return self._failure(f"gave a reply that is nested far more deeply than the limit of {MAX_DEPTH} levels")

    def _explain(self, error: Any) -> ActionError:
        """Return the error for a call that failed, and drop a connection that is of no more use."""
        timed_out = error.code == self._mcp.types.REQUEST_TIMEOUT
        was_closed = error.code == self._mcp.types.CONNECTION_CLOSED
        too_slow = f"took more than {self._server.timeout:g} seconds"
        if self._server.url and (timed_out or was_closed):
            how = too_slow if timed_out else "lost the connection"
            failure = self._failure(f"{how}, and may still have carried out the call")
        elif timed_out:
            failure = self._failure(f"{too_slow}, and was stopped")
        elif was_closed:
            failure = self._failure("died, and the next call starts it afresh", self._last_complaint())
        elif self._http_error:  # such as for a session that the server forgot when it restarted
            failure = self._failure(f"answered with {self._http_error}", error)
        else:
            return self._failure("refused the call", error)
        self._disconnect()
        return failure

    def _connect(self) -> None:
        if self._connected:
            return
        # The SDK is async, and Playwright holds this thread's event loop, so the SDK gets a thread of its own.
        self._portal = self._stack.enter_context(require("anyio.from_thread", "mcp").start_blocking_portal())
        try:
            transport = self._http_transport() if self._server.url else self._stdio_transport()
            client = self._mcp.Client(
                transport, read_timeout_seconds=self._server.timeout, message_handler=self._on_message
            )
            self._client = self._enter_async(client)
        except (OSError, ValueError, httpx2.HTTPError, self._mcp.MCPError, ExceptionGroup) as error:
            if self._server.url:  # only its origin is shown, since the rest may hold a key
                how = f"({origin_of(self._server.url)}) cannot be reached"
            else:
                how = f"({self._server.command}) did not start"
            failure = self._failure(how, self._last_complaint() or _root_cause(error))
            self._disconnect()
            raise failure from None
        self._connected = True

    def _stdio_transport(self) -> Any:
        server = self._server
        self._stderr = self._stack.enter_context(tempfile.TemporaryFile("a+", errors="replace"))  # noqa: SIM115
        process = self._mcp.StdioServerParameters(command=server.command, args=server.args, env=server.env)
        return self._mcp.stdio_client(process, self._stderr)

    def _http_transport(self) -> Any:
        async def note_status(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                self._http_error = f"HTTP {response.status_code}" if response.is_error else ""

        http_client = httpx2.AsyncClient(
            headers=self._server.headers,
            timeout=httpx2.Timeout(self._server.timeout, read=None),  # the SDK times each call
            mounts=dict.fromkeys(LOOPBACK_MOUNTS),  # a server on this machine is never reached through a proxy
            event_hooks={"response": [note_status]},
        )
        return require("mcp.client.streamable_http", "mcp").streamable_http_client(
            self._server.url, http_client=self._enter_async(http_client), keep_open_on_network_error=True
        )

    def _enter_async(self, manager: Any) -> Any:
        return self._stack.enter_context(self._portal.wrap_async_context_manager(manager))

    def _disconnect(self) -> None:
        self._connected = False
        self._stack.close()
        self._stderr = None
        self._http_error = ""

    def _last_complaint(self) -> str:
        """Return the last line that the server's process wrote to stderr, or else its last HTTP error."""
        if self._stderr is None:
            return self._http_error
        self._stderr.seek(0)
        return self._stderr.read().strip().rpartition("\n")[2]

    def _failure(self, how: str, cause: object = "") -> ActionError:
        message = f"the MCP server {self._name} {how}"
        said = " ".join(str(cause).split())[:MAX_QUOTED]
        return ActionError(f"{message}: {said}" if said else message)


def valid_tool_name(name: str) -> str:
    """Return `name` with only the characters, and no more of them, than providers take in a tool's name."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:MAX_NAME_LENGTH]


def _root_cause(error: BaseException) -> BaseException:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def _outcome_of(result: types.CallToolResult) -> Outcome:
    texts = []
    images = []
    for part in result.content:
        if part.type == "text":
            texts.append(part.text)
        elif part.type == "image" and part.mime_type in IMAGE_TYPES:
            images.append(base64.b64decode(part.data))
        elif part.type == "resource_link":
            texts.append(f"{part.name}: {part.uri}")
        elif part.type == "resource" and hasattr(part.resource, "text"):
            texts.append(part.resource.text)
        else:
            texts.append(f"({part.type} that cannot be shown)")

    data = result.structured_content
    if data is not None and not _texts_hold(texts, data):
        texts.append(json.dumps(data, ensure_ascii=False))
    text = "\n".join(texts)
    if not text:
        text = "The image follows." if images else "(nothing)"
    return Outcome.error(text) if result.is_error else Outcome(text, images=images)


def _texts_hold(texts: list[str], data: Any) -> bool:
    """Whether the texts already give the structured content. Some servers repeat it, and others only sum it up."""
    values = [_parse_json_if_it_is(text) for text in texts]
    if data in values:
        return True
    if isinstance(data, dict) and list(data) == ["result"]:  # as the official SDK wraps a plain value or a list
        return data["result"] in [*values, *texts, values, texts]
    return False


def _parse_json_if_it_is(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
