"""Exercise 3: let the model keep a fact from a page that it is about to leave."""

from main import TOOLS, Browser, open_stage, run, tool


class NotingBrowser(Browser):
    def note(self, fact: str) -> str:
        return "noted"  # nothing more to do: the call, with its argument, is now in the history


TOOLS.append(tool("note", "Earlier pages are not kept. Write down a fact that you will need later.", fact="string"))

SCRIPT = [
    {"tool": "note", "fact": "The dearest item is the boxed set, at $36.00."},
    {"tool": "goto", "url": "/articles/history"},
    {"tool": "extract_text", "query": "2016"},
    {"tool": "done", "answer": "The boxed set, at $36.00. The website opened in 2016."},
]

with open_stage("What is the dearest item, and when did the website open?", SCRIPT, path="/shop") as stage:
    print("Answer:", run(stage.client, stage.model.name, NotingBrowser(stage.page), stage.task))
