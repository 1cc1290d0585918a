"""Exercise 3: ask a person before a click that may not be undone."""

import re
import sys
from typing import Any

from main import Browser, Guards, open_stage, run

RISKY = re.compile(r"\b(pay|buy|delete|send|like)\b", re.IGNORECASE)  # a like cannot be taken back on this site


def approved(question: str) -> bool:
    """With nobody to ask, the answer is no."""
    return sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() == "y"


class CarefulBrowser(Browser):
    def click(self, index: int) -> str:
        label = self.shown[index]
        if RISKY.search(label) and not approved(f"Click {label!r}?"):
            return "error: the user did not approve this click. Do not try it another way."
        return super().click(index)


SCRIPT: list[Any] = [
    {"tool": "click", "on": "Like"},
    lambda view: {"tool": "done", "answer": "I was not allowed to." if view.startswith("error:") else "Liked."},
]

with open_stage("Like the first saying", SCRIPT, path="/browse") as stage:
    print(*run(stage.client, stage.model.name, CarefulBrowser(stage.page), stage.task, Guards()), sep=": ")
