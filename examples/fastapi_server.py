"""A web service that does tasks on one site, for many clients at once, in one browser.

    START_URL=https://example.com uvicorn --factory examples.fastapi_server:app_from_environment

It has no authentication, and each request spends your model's tokens: add your own before you expose it.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, HTTPException, Request
from playwright.async_api import Browser, async_playwright
from pydantic import BaseModel, Field

from browseruse import Agent, BrowserUseError, Result, Settings
from browseruse.browser.launch import launch_options

MAX_AGENTS = 20  # further requests wait for their turn
MAX_TASK_LENGTH = 2000
CLIENT_CLOSED_REQUEST = 499


class Job(BaseModel):
    """The body of a request."""

    task: str = Field(min_length=1, max_length=MAX_TASK_LENGTH)
    expect: str | None = None


def create_app(start_url: str, **agent_options: Any) -> FastAPI:
    """Return the service. Its agents start at `start_url`, and cannot leave that host."""
    free_agents = asyncio.Semaphore(MAX_AGENTS)
    host = urlsplit(start_url).hostname

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Browser]]:
        async with async_playwright() as playwright:
            options = launch_options(playwright.chromium, Settings.load())
            async with await playwright.chromium.launch(**options) as browser:
                yield {"browser": browser}

    async def do_job(browser: Browser, job: Job) -> Result:
        async with free_agents, await browser.new_context() as context:
            agent = Agent(await context.new_page(), allow=[host], savable=False, **agent_options)
            return await agent.arun(job.task, start_url, expect=job.expect)

    app = FastAPI(lifespan=lifespan)

    @app.post("/tasks")
    async def run_task(job: Job, request: Request) -> dict[str, str]:
        # The server does not cancel a handler whose client has gone, so we watch for that ourselves.
        running = asyncio.create_task(do_job(request.state.browser, job))
        client_gone = asyncio.create_task(wait_for_disconnect(request))
        try:
            await asyncio.wait([running, client_gone], return_when=asyncio.FIRST_COMPLETED)
        finally:
            client_gone.cancel()
            running.cancel()
            await asyncio.wait([running])
        if running.cancelled():
            raise HTTPException(CLIENT_CLOSED_REQUEST)
        try:
            result = running.result()
        except BrowserUseError as failure:
            raise HTTPException(500, str(failure)) from None
        return {"status": result.status, "answer": result.answer, "reason": result.reason}

    return app


async def wait_for_disconnect(request: Request) -> None:
    """Return when the client has gone. The request's body must have been read."""
    while True:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            return


def app_from_environment() -> FastAPI:
    """Return the service for the site in START_URL, with the model of the settings."""
    return create_app(os.environ["START_URL"])
