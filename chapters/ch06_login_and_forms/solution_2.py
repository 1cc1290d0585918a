"""Exercise 2: get the members' discount code as data, and check it against the page."""

from typing import Any

from main import LOG_IN, Narrator, open_stage
from playwright.sync_api import Page
from pydantic import BaseModel, Field

from browseruse import Agent


class Discount(BaseModel):
    code: str = Field(pattern=r"^[A-Z]+-\d+$")


def on_the_page(page: Page, discount: Discount) -> bool:
    return page.get_by_text(discount.code, exact=True).is_visible()


TASK = "Log in as alice with password {{PASSWORD}}, and read the discount code"
SCRIPT: list[Any] = [
    LOG_IN,
    *({"tool": "done", "output": {"code": code}} for code in ("It is INKWELL-42.", "INKWELL-24", "INKWELL-42")),
]

with open_stage(TASK, SCRIPT, path="/members") as stage:
    agent = Agent(model=stage.model, settings=stage.settings, secrets={"PASSWORD": "1234"}, watchers=[Narrator()])
    print(repr(agent.run(stage.task, url=stage.url, output=Discount, check=on_the_page).output))
