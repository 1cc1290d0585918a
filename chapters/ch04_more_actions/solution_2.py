"""Exercise 2: say what an action changed, and not just that it was done."""

from collections import Counter

from main import Browser, Json, open_stage, run


class ReportingBrowser(Browser):
    def texts(self) -> Counter[str]:
        """Without the numbers, which change whenever the page rebuilds an element."""
        return Counter(f"{item['text']} {item.get('value', '')}".strip() for item in self.read())

    def execute(self, name: str, arguments: Json) -> str:
        url = self.page.url
        before = self.texts()
        result = super().execute(name, arguments)
        if name not in ("click", "type_text", "press_key") or result.startswith("error:"):
            return result
        if self.page.url != url:
            return f"{result}; now on {self.page.url}"
        after = self.texts()
        if after == before:
            return f"{result}; nothing changed"
        return f"{result}; new: {list(after - before)[:3]}; lines gone: {(before - after).total()}"


SCRIPT = [
    {"tool": "type_text", "on": "Filter", "text": "goose"},
    {"tool": "press_key", "key": "Enter"},
    {"tool": "click", "on": "Like"},
    {"tool": "done", "answer": "Liked."},
]

with open_stage("Like the saying about a goose", SCRIPT, path="/browse") as stage:
    print("Answer:", run(stage.client, stage.model.name, ReportingBrowser(stage.page), stage.task))
