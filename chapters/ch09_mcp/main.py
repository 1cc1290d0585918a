"""Chapter 9: an agent with no tools of its own, which gets them from two MCP servers."""

import asyncio
import json
import re
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from textwrap import shorten
from typing import Any

from mcp import Client, StdioServerParameters, stdio_client
from openai import OpenAI

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import Stage, open_stage

POST = StdioServerParameters(command=sys.executable, args=[str(Path(__file__).with_name("server.py"))])


def browser_server(stage: Stage) -> StdioServerParameters:
    """The package's browser. The password goes to its process, and never to the model."""
    args = ["-m", "browseruse", "mcp", "--url", stage.url, "--secret", "PASSWORD"]
    args += ["--without", "research,run_task,start_flow,save_flow", *(["--headed"] if stage.settings.headed else [])]
    return StdioServerParameters(command=sys.executable, args=args, env={"PASSWORD": "1234", **stage.settings.env})


class Host:
    """The tools of several servers, as one list for the model."""

    def __init__(self, stack: AsyncExitStack) -> None:
        self.stack = stack
        self.tools: list[Any] = []
        self.owners: dict[str, Client] = {}

    async def connect(self, name: str, server: StdioServerParameters) -> None:
        """Start a server, and ask what it can do."""
        client = await self.stack.enter_async_context(Client(stdio_client(server)))
        listed = (await client.list_tools()).tools
        for tool in listed:
            function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
            self.tools.append({"type": "function", "function": function})
            self.owners[tool.name] = client
        print(f"The {name} server offers: {', '.join(tool.name for tool in listed)}")

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        if name not in self.owners:
            return f"error: there is no tool {name}"
        result = await self.owners[name].call_tool(name, arguments)
        text = "\n".join(part.text for part in result.content if part.type == "text")
        return f"error: {text.removeprefix('error: ')}" if result.is_error else text


DONE = {
    "name": "done",
    "description": "Finish, and tell the user the outcome.",
    "parameters": {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]},
}


async def run(client: OpenAI, model: str, host: Host, task: str) -> str:
    """Chapter 3's loop. Nothing in it knows about browsers."""
    history: list[Any] = [{"role": "user", "content": f"Task: {task}"}]
    tools = [*host.tools, {"type": "function", "function": DONE}]
    for step in range(1, 21):
        reply = client.chat.completions.create(model=model, messages=history, tools=tools, tool_choice="required")
        message = reply.choices[0].message.model_dump(exclude_none=True)
        history.append(message)
        for call in message.get("tool_calls", []):
            name = call["function"]["name"]
            arguments = json.loads(call["function"]["arguments"])
            if name == "done":
                return str(arguments.get("answer", ""))
            result = await host.call(name, arguments)
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            print(f"{step}. {name} {arguments}\n   {shorten(result, 110, placeholder=' …')}")
    return "(no answer after 20 steps)"


async def main(client: OpenAI, model: str, browser: StdioServerParameters, task: str) -> None:
    async with AsyncExitStack() as stack:
        host = Host(stack)
        await host.connect("post", POST)
        await host.connect("browser", browser)
        print(f"Task: {task}")
        print("Answer:", await run(client, model, host, task))


def sum_up(view: str) -> Any:
    code, price = re.findall(r"[A-Z]+-\d+|\$[\d.]+", view)[-2:]
    return {"tool": "done", "answer": f"Your code is {code}, and the postage is {price}."}


TASK = "Log in as alice with password {{PASSWORD}} to get my discount code. What is the postage on 250 g, abroad?"
SCRIPT: list[Any] = [  # played when no model is set
    {"tool": "snapshot"},
    {"tool": "type_text", "on": "Username", "text": "alice"},
    [
        {"tool": "type_text", "on": "Password", "text": "{{PASSWORD}}", "submit": True},
        {"tool": "postage", "grams": 250, "zone": "abroad"},
    ],
    sum_up,
]

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT, path="/members", keyless="script only") as stage:
        asyncio.run(main(stage.client, stage.model.name, browser_server(stage), stage.task))
