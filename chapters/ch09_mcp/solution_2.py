"""Exercise 2: give the same server to the package's Agent."""

from typing import Any

from main import POST, open_stage
from stage import Narrator

from browseruse import Agent

SCRIPT: list[Any] = [
    {"tool": "postage", "grams": 250, "zone": "home"},
    lambda view: {"tool": "done", "answer": view.splitlines()[0]},
]

with open_stage("What is the postage on 250 g, at home?", SCRIPT, keyless="script only") as stage:
    servers = {"post": {"command": POST.command, "args": POST.args}}  # or [mcp_servers.post] in browseruse.toml
    agent = Agent(
        model=stage.model, settings=stage.settings, mcp_servers=servers, without=["browser"], watchers=[Narrator()]
    )
    agent.run(stage.task)
