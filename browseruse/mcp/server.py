"""Serving over stdio or Streamable HTTP. The protocol has a thread of its own; the browser stays on the caller's."""

from __future__ import annotations

import asyncio
import hmac
import socket
import threading
from collections.abc import Awaitable, Callable
from queue import SimpleQueue
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from browseruse.core.errors import SetupError
from browseruse.mcp.jobs import Job
from browseruse.mcp.protocol import make_server
from browseruse.mcp.tool_server import ToolServer

LOOPBACK = "127.0.0.1"
PATH = "/mcp"

Transport = Callable[[Server[Any]], Awaitable[None]]  # it runs a server until the end


def serve(tool_server: ToolServer, transport: Transport) -> None:
    """Answer calls, one at a time and in order, until the transport ends."""
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    server = make_server(tool_server, jobs.put)

    async def run_transport() -> None:
        try:
            await transport(server)
        finally:
            jobs.put(None)

    threading.Thread(target=asyncio.run, args=[run_transport()], name="browseruse-mcp", daemon=True).start()
    while True:
        tool_server.idle(until=lambda: not jobs.empty())
        job = jobs.get()
        if job is None:
            return
        if not job.has_cancelled():
            job.finish(tool_server.call(job.call, job))


async def over_stdio(server: Server[Any]) -> None:
    """The transport for a client that has started this process. It ends when the client hangs up."""
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class OverHttp:
    """The Streamable HTTP transport, on this machine only, for clients that send `token`. Port 0 takes a free port."""

    def __init__(self, port: int, token: str) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as failure:
            raise SetupError(f"cannot listen on port {port}: {failure}. Give --http another port") from None
        self._token = token
        self.url = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}{PATH}"

    async def __call__(self, server: Server[Any]) -> None:
        # For a loopback host, the SDK also refuses a foreign Host or Origin header, which stops DNS rebinding.
        app = server.streamable_http_app(streamable_http_path=PATH, host=LOOPBACK)
        config = uvicorn.Config(_RequireToken(app, self._token), log_level="warning", ws="none")
        await uvicorn.Server(config).serve([self._socket])


class _RequireToken:
    """Any program or web page on the machine can reach a loopback port, so each request must bear the token."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._has_token(scope):
            await self._app(scope, receive, send)
        else:
            advice = "Send the server's token in the header `Authorization: Bearer TOKEN`."
            await PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _has_token(self, scope: Scope) -> bool:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), self._token)
