"""Exercise 1: add go_back."""

from main import TOOLS, Browser, open_stage, run, tool


class BackBrowser(Browser):
    def go_back(self) -> str:
        self.page.go_back()
        return f"went back to {self.page.title()}"


TOOLS.append(tool("go_back", "Go back to the page before this one."))

SCRIPT = [
    {"tool": "click", "on": "collection began"},
    {"tool": "go_back"},
    {"tool": "click", "on": "cards are printed"},
    {"tool": "done", "answer": "I opened both."},
]

with open_stage("Open each of the two articles in turn", SCRIPT, path="/articles") as stage:
    print("Answer:", run(stage.client, stage.model.name, BackBrowser(stage.page), stage.task))
