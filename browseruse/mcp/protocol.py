"""The handlers of the protocol: listing tools, calling one, reporting progress and asking the user."""

from __future__ import annotations

import asyncio
import base64
import secrets
from collections.abc import Callable
from importlib.metadata import version
from itertools import count
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from browseruse.core.messages import ToolCall
from browseruse.core.tool import Outcome, Tool
from browseruse.mcp.jobs import Job, Progress, Question, Update
from browseruse.mcp.tool_server import ToolServer

Context = ServerRequestContext[Any]
Reply = types.CallToolResult | types.InputRequiredResult

HEARTBEAT_SECONDS = 3.0  # a client may give up on a call that stays silent
APPROVE = "approve"
APPROVAL_FORM = {
    "type": "object",
    "properties": {APPROVE: {"type": "boolean", "title": "Allow this action"}},
    "required": [APPROVE],
}


def make_server(tool_server: ToolServer, submit: Callable[[Job], None]) -> Server[Any]:
    """Return an MCP server for the tools of `tool_server`. It hands each call to `submit`, and waits for the job."""
    handlers = _Handlers(tool_server.tools(), submit)
    return Server(
        "browseruse",
        version=version("browseruse"),
        instructions=tool_server.instructions(),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )


class _Handlers:
    """There are two ways to ask the client's user.

    Up to the protocol of 2025, the server sends a request of its own while the call stays open. Since 2026, it answers
    the call with the question, and the client repeats the call with the answer. The job waits in between, and then
    goes on from where it was, so that nothing is done twice.
    """

    def __init__(self, tools: list[Tool], submit: Callable[[Job], None]) -> None:
        self._listing = [_describe(tool) for tool in tools]
        self._submit = submit
        self._waiting: dict[str, tuple[Job, Question]] = {}  # by the token that the client sends back
        self._progress = count(1)  # it must rise with every notification

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listing)

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> Reply:
        if params.request_state is None:
            job = self._start(ToolCall(params.name, params.arguments or {}), context)
        elif params.request_state in self._waiting:
            job, question = self._waiting.pop(params.request_state)
            answers = params.input_responses or {}
            question.answer(_is_approval(answers.get(APPROVE)))
        else:
            why = "this question has expired, so the action that it asked about was not done"
            return _result_of(Outcome.error(f"{why}. Any steps before that action were done"))
        try:
            return await self._follow(job, context)
        except BaseException:  # above all, a cancellation
            job.cancel()
            raise

    def _start(self, call: ToolCall, context: Context) -> Job:
        # A client that makes a new call has dropped any question, which would otherwise hold up the browser.
        for earlier_job, _ in self._waiting.values():
            earlier_job.cancel()
        self._waiting.clear()
        job = Job(call, can_ask=_can_show_form(context))
        self._submit(job)
        return job

    async def _follow(self, job: Job, context: Context) -> Reply:
        while True:
            update = await _next_update(job)
            if isinstance(update, Outcome):
                return _result_of(update)
            if isinstance(update, Progress):
                await context.session.report_progress(next(self._progress), message=_encodable(update.message))
            elif context.session.can_send_request:
                update.answer(await _ask_now(update, context))
            else:
                return self._ask_in_reply(job, update)

    def _ask_in_reply(self, job: Job, question: Question) -> types.InputRequiredResult:
        token = secrets.token_urlsafe()
        self._waiting[token] = (job, question)
        form = types.ElicitRequestFormParams(message=_encodable(question.text), requested_schema=APPROVAL_FORM)
        requests: types.InputRequests = {APPROVE: types.ElicitRequest(params=form)}
        return types.InputRequiredResult(input_requests=requests, request_state=token)


async def _next_update(job: Job) -> Update:
    try:
        async with asyncio.timeout(HEARTBEAT_SECONDS):
            return await job.updates.get()
    except TimeoutError:
        return Progress("still working")


async def _ask_now(question: Question, context: Context) -> bool:
    try:
        answer = await context.session.elicit_form(_encodable(question.text), APPROVAL_FORM, context.request_id)
    except (MCPError, ValueError):  # the client failed to ask, or gave a malformed answer
        return False
    return _is_approval(answer)


def _can_show_form(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.elicitation is None:
        return False
    # A client that names no mode can show forms.
    return capabilities.elicitation.form is not None or capabilities.elicitation.url is None


def _is_approval(answer: object) -> bool:
    if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
        return False
    return (answer.content or {}).get(APPROVE) is True


def _describe(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema()["function"]["parameters"],
        annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
    )


def _result_of(outcome: Outcome) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=_encodable(outcome.text))]
    for image in outcome.images:
        mime_type = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
        content.append(types.ImageContent(type="image", data=base64.b64encode(image).decode(), mime_type=mime_type))
    return types.CallToolResult(content=content, is_error=not outcome.ok)


def _encodable(text: str) -> str:
    """A page's text may hold half of a surrogate pair, which cannot be sent as UTF-8."""
    return text.encode(errors="replace").decode()
