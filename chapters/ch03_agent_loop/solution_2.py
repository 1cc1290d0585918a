"""Exercise 2: add select_option, and fill in the form of three pages. The loop does not change."""

from main import ACTIONS, TOOLS, element, open_stage, run, tool
from playwright.sync_api import Page


def select_option(page: Page, index: int, option: str) -> str:
    offered = element(page, index).locator("option").all_inner_texts()
    if option not in offered:  # the snapshot does not list them, so the result must
        return f"error: choose from {', '.join(offered)}"
    element(page, index).select_option(label=option)
    return f"chose {option}"


TOOLS.append(tool("select_option", "Choose an option of a <select> by its label.", index="integer", option="string"))
ACTIONS["select_option"] = select_option

TASK = 'Submit my own saying "Tea first, then trouble." with the tag humour, as Ada, ada@example.com, from Kenya'
SCRIPT = [
    {"tool": "type_text", "on": "Name", "text": "Ada"},
    {"tool": "type_text", "on": "Email", "text": "ada@example.com"},
    {"tool": "select_option", "on": "Country", "option": "Kenya"},
    {"tool": "click", "on": "Next"},
    {"tool": "type_text", "on": "<textarea", "text": "Tea first, then trouble."},
    {"tool": "select_option", "on": "Tag", "option": "humour"},
    {"tool": "click", "on": "myself"},
    {"tool": "click", "on": "Next"},
    {"tool": "click", "on": "<button> Submit"},
    {"tool": "done", "answer": "The saying is submitted."},
]

with open_stage(TASK, SCRIPT, path="/submit") as stage:
    print("Answer:", run(stage.client, stage.model.name, stage.page, stage.task))
