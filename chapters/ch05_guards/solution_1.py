"""Exercise 1: stop a model that makes one mistake after another, each of them new."""

from dataclasses import dataclass

from main import TASK, Browser, Guards, open_stage, run


@dataclass
class ImpatientGuards(Guards):
    errors_in_a_row: int = 0

    def attempt(self, browser: Browser, name: str, arguments: str) -> str:
        result = super().attempt(browser, name, arguments)
        self.errors_in_a_row = self.errors_in_a_row + 1 if result.startswith("error:") else 0
        return result

    def why_stop(self) -> str | None:
        return "three errors in a row" if self.errors_in_a_row >= 3 else super().why_stop()


SCRIPT = [{"tool": "goto", "url": f"/press/{guess}"} for guess in range(1, 20)]

with open_stage(TASK, SCRIPT) as stage:
    print(*run(stage.client, stage.model.name, Browser(stage.page), stage.task, ImpatientGuards()), sep=": ")
