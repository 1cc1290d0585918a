"""Exercise 1: show each control's state, and what a select offers."""

from main import CONTROLS, READ_PAGE, Json, element, line, open_stage
from playwright.sync_api import Page

DETAILS = """el => ({
  states: ["disabled", "required"].filter(state => el[state]),
  options: [...el.options ?? []].map(option => option.label),
})"""


def detailed(page: Page, item: Json) -> str:
    details = element(page, item["index"]).evaluate(DETAILS)
    options = ", ".join(f'"{option}"' for option in details["options"])
    text = line(item).replace(">", "".join(f" {state}" for state in details["states"]) + ">", 1)
    return f"{text} options: {options}" if options else text


with open_stage(path="/submit") as stage:
    for item in stage.page.evaluate(READ_PAGE, CONTROLS):
        if item.get("tag") in ("input", "select", "textarea"):
            print(detailed(stage.page, item))
