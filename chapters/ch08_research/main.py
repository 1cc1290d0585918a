"""Chapter 8: answer a question by searching and reading, with citations that code has checked."""

import os
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from browseruse import Chat
from browseruse.guards.hosts import HostPolicy

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import Narrator, Stage, open_stage


def practice_chat(stage: Stage) -> Chat:
    """A researcher whose whole web is the practice site, which answers searches as SearXNG does."""
    os.environ["SEARXNG_URL"] = stage.site.url
    model = stage.model
    print("Searching the practice site only. `browseruse ask` searches the web.")
    return Chat(model=model, settings=stage.settings, search="searxng", allow=["127.0.0.1"], watchers=[Narrator()])


class Reader:
    """Writes the script's moves, since their URLs are known only from the search results."""

    url = ""

    def first_result(self, view: str) -> str:
        self.url = self.url or re.findall(r"http://\S+", view)[0]
        return self.url

    def fetch(self, path: str = "") -> Any:
        return lambda view: {"tool": "fetch_url", "url": self.first_result(view) + path}

    def answer(self, text: str, quote: str) -> Any:
        def move(view: str) -> Any:
            return {"tool": "answer", "text": text, "citations": [{"url": self.first_result(view), "quote": quote}]}

        return move


QUESTION = "How much does the printing press weigh?"
SEARCH = {"tool": "search", "query": "printing press weight"}
reader = Reader()
SCRIPT = [  # played when no model is set: a researcher who cuts every corner
    SEARCH,
    reader.fetch("/specifications"),
    reader.answer("480 kilograms [1].", "The press weighs 480 kilograms"),
    reader.fetch(),
    reader.answer("480 kilograms [1].", "The press is 480 kg in weight"),
    reader.answer("480 kilograms [1].", "The press weighs 480 kilograms"),
]

if __name__ == "__main__":
    with open_stage(QUESTION, SCRIPT, keyless="script only") as stage:
        if stage.url.startswith(stage.site.url):
            chat = practice_chat(stage)
        else:
            host = urlsplit(stage.url).hostname or ""
            allow = [host] if HostPolicy().is_private(host) else None  # you named it, so it may be read
            chat = Chat(model=stage.model, settings=stage.settings, allow=allow, watchers=[Narrator()])
        with chat:
            start = "" if stage.url == f"{stage.site.url}/" else f" Start from {stage.url}"
            print(f"\n{chat.ask(stage.task + start).markdown()}")
