"""Chapter 6: a password that the model never sees, a login that lasts, and a `done` that is checked."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from browseruse import Agent, Result
from browseruse.models.base import Model, Reply

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import Narrator, Stage, open_stage


class Wiretap:
    """Stands between the agent and the model, and keeps all that passes."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.name = model.name
        self.sent = ""

    def complete(self, messages: list[Any], tools: list[Any], *, seconds: float | None = None) -> Reply:
        self.sent += json.dumps([message.get("content") for message in messages], ensure_ascii=False)
        return self.model.complete(messages, tools, seconds=seconds)


def log_in(stage: Stage, password: str, login: Path, expect: str | None) -> Result:
    wiretap = Wiretap(stage.model)
    agent = Agent(model=wiretap, settings=stage.settings, secrets={"PASSWORD": password}, watchers=[Narrator()])
    result = agent.run(stage.task, url=stage.url, expect=expect, save_login=login)
    print("Was the password ever sent to the model?", "Yes!" if password in wiretap.sent else "No.")
    return result


def submit_a_saying(stage: Stage, login: Path) -> Result:
    def arrived(page: object) -> bool:
        assert stage.site.submissions, "the site has received nothing"
        return True

    agent = Agent(model=stage.model, settings=stage.settings, login=login, watchers=[Narrator()])
    return agent.run(FORM_TASK, url=f"{stage.site.url}/submit", expect="Signed in as alice", check=arrived)


TASK = "Log in as alice with password {{PASSWORD}}"
FORM_TASK = 'Submit my own saying "Tea first, then trouble." with the tag humour, as Ada, ada@example.com, from Kenya'
LOG_IN = [
    {"tool": "type_text", "on": "Username", "text": "alice"},
    {"tool": "type_text", "on": "Password", "text": "{{PASSWORD}}", "submit": True},
]
SCRIPT: list[Any] = [  # played when no model is set
    LOG_IN,
    {"tool": "done", "answer": "Signed in."},
    [
        {"tool": "type_text", "on": "Name", "text": "Ada"},
        {"tool": "type_text", "on": "Email", "text": "ada@example.com"},
        {"tool": "select_option", "on": "Country", "options": ["Kenya"]},
        {"tool": "click", "on": "Next"},
    ],
    [
        {"tool": "type_text", "on": "<textarea", "text": "Tea first, then trouble."},
        {"tool": "select_option", "on": "Tag", "options": ["humour"]},
        {"tool": "click", "on": "Next"},  # it forgets the checkbox
    ],
    [{"tool": "click", "on": "myself"}, {"tool": "click", "on": "Next"}],
    {"tool": "done", "answer": "Submitted."},  # it takes the review for a receipt
    {"tool": "click", "on": "<button.*Submit"},
    {"tool": "done", "answer": "Submitted."},
]

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT, path="/login") as stage, TemporaryDirectory() as folder:
        login = Path(folder, "login.json")
        if stage.own:  # we cannot know what success looks like, so nothing is checked
            log_in(stage, stage.settings.env.get("PASSWORD", "1234"), login, expect=None)
        elif log_in(stage, "1234", login, expect="Signed in as alice").status == "done":
            print("\nA new browser, from the saved login, with no password:")
            submit_a_saying(stage, login)
