"""Exercise 1: a wrong password, and a model that insists that all went well."""

from typing import Any

from main import LOG_IN, TASK, Narrator, open_stage
from playwright.sync_api import Page

from browseruse import Agent


def signed_in(page: Page) -> bool:
    return page.get_by_role("link", name="Logout").is_visible()


SCRIPT: list[Any] = [LOG_IN, *[{"tool": "done", "answer": "Signed in."}] * 3]

with open_stage(TASK, SCRIPT, path="/login") as stage:
    agent = Agent(model=stage.model, settings=stage.settings, secrets={"PASSWORD": "9999"}, watchers=[Narrator()])
    result = agent.run(stage.task, url=stage.url, check=signed_in)
    print(f"The model says {result.answer!r}, and the status says {result.status!r}.")
