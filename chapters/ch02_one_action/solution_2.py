"""Exercise 2: add goto. A tool is a description for the model and a function for the browser."""

from urllib.parse import urljoin

from main import ACTIONS, TOOLS, choose, execute, open_stage, snapshot, tool
from playwright.sync_api import Page


def goto(page: Page, url: str) -> str:
    url = urljoin(page.url, url)
    if not url.startswith(("http://", "https://")):  # file:// would show the model your disk
        return "error: only http and https addresses can be opened"
    page.goto(url)
    return f"opened {page.title()}"


TOOLS.append(tool("goto", "Open a URL, or a path of the current site.", url="string"))
ACTIONS["goto"] = goto

with open_stage(script=[{"tool": "goto", "url": "/articles/history"}], keyless="built-in") as stage:
    task = stage.task or f"Go to {stage.site.url}/articles/history"
    name, arguments = choose(stage.client, stage.model.name, task, snapshot(stage.page))
    print(f"{task}\n{name} {arguments} -> {execute(stage.page, name, arguments)}")
