"""The MCP server over stdio. The protocol is async and has its own thread; the browser stays on the caller's."""

from __future__ import annotations

import asyncio
import base64
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from importlib.metadata import version
from queue import SimpleQueue

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from browseruse.core.messages import ToolCall
from browseruse.core.tool import Outcome
from browseruse.mcp.tool_server import ToolServer

READ_ONLY = {"snapshot", "extract_text", "read_more", "search", "fetch_url", "extract", "screenshot", "list_files"}


@dataclass
class _Job:
    call: ToolCall
    outcome: Future[Outcome] = field(default_factory=Future)
    abandoned: threading.Event = field(default_factory=threading.Event)


def serve(desk: ToolServer) -> None:
    """Answer calls, one at a time and in order, until the client hangs up."""
    jobs: SimpleQueue[_Job | None] = SimpleQueue()
    server = _server(desk, jobs.put)

    async def speak() -> None:
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            jobs.put(None)

    threading.Thread(target=asyncio.run, args=[speak()], name="browseruse-mcp", daemon=True).start()
    while True:
        desk.idle(until=lambda: not jobs.empty())
        if (job := jobs.get()) is None:
            return
        if job.outcome.set_running_or_notify_cancel():
            job.outcome.set_result(desk.call(job.call, job.abandoned.is_set))


def _server(desk: ToolServer, submit: Callable[[_Job], None]) -> Server[object]:
    listed = [
        types.Tool(
            name=each["name"],
            description=each["description"],
            input_schema=each["parameters"],
            annotations=types.ToolAnnotations(read_only_hint=each["name"] in READ_ONLY),
        )
        for each in desk.listing()
    ]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        submit(job := _Job(ToolCall(params.name, params.arguments or {})))
        try:
            outcome = await asyncio.wrap_future(job.outcome)
        finally:
            job.abandoned.set()
        text = types.TextContent(type="text", text=outcome.text.encode(errors="replace").decode())
        return types.CallToolResult(content=[text, *map(_image, outcome.images)], is_error=not outcome.ok)

    return Server(
        "browseruse",
        version=version("browseruse"),
        instructions=desk.instructions(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _image(data: bytes) -> types.ImageContent:
    kind = "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"
    return types.ImageContent(type="image", data=base64.b64encode(data).decode(), mime_type=kind)
