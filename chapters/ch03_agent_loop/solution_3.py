"""Exercise 3: give the model a way to say that it failed."""

from main import ACTIONS, TOOLS, open_stage, run, tool
from playwright.sync_api import Page


def done(page: Page, answer: str, success: bool) -> str:
    return f"{'SUCCESS' if success else 'FAILURE'}. {answer}"


TOOLS[-1] = tool("done", "Finish. If the task cannot be done, say why.", answer="string", success="boolean")
ACTIONS["done"] = done

SCRIPT = [
    {"tool": "type_text", "on": "Username", "text": "alice"},
    {"tool": "type_text", "on": "Password", "text": "9999"},
    {"tool": "click", "on": "Sign in"},
    {"tool": "done", "answer": "The site refused the password.", "success": False},
]

with open_stage("Log in as alice with password 9999", SCRIPT, path="/login", keyless="built-in") as stage:
    print("Answer:", run(stage.client, stage.model.name, stage.page, stage.task))
