"""Chapter 7: tools of your own, for what a model does badly and a snapshot cannot show."""

import json
import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from playwright.sync_api import Page

from browseruse import Agent, Watcher, tool

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import Narrator, open_stage


@tool
def price_order(
    page: Page,
    item: Annotated[str, "The name as it stands in the Item column"],
    quantity: Annotated[int, "How many to buy"],
) -> str:
    """Give the exact cost of an order, and check the stock. Use this in place of your own arithmetic.

    The shop's price table must be open. Nothing is bought."""
    rows = [row.get_by_role("cell").all_inner_texts() for row in page.locator("#prices tbody tr").all()]
    stock = {name: (Decimal(price.lstrip("$")), int(left)) for name, _size, price, left in rows}
    if not stock:
        raise LookupError("this page has no price table. Open the Shop first.")
    if item not in stock:
        raise LookupError(f"there is no {item!r}. Choose from: {', '.join(stock)}")
    price, left = stock[item]
    if not 1 <= quantity <= left:
        raise ValueError(f"{quantity} cannot be ordered: {left} are in stock.")
    return f"{quantity} at ${price} each cost ${price * quantity}"


class Menu(Watcher):
    """Prints a tool as the model gets it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def asked(self, step: int, messages: list[Any], tools: list[Any]) -> None:
        if step == 1:
            described = next(each["function"] for each in tools if each["function"]["name"] == self.name)
            print("All that the model knows of our tool:", json.dumps(described, indent=2), sep="\n")


class Clerk:
    """Gives the script an answer that is made of what the tools really returned."""

    cost = ""

    def go_on(self, view: str) -> Any:
        self.cost = re.findall(r"cost (\$[\d.]+)", view)[0]
        return {"tool": "click", "on": "Notice board"}

    def answer(self, view: str) -> Any:
        code = re.findall(r"code\W*(\d+)", view)[0]
        return {"tool": "done", "answer": f"They cost {self.cost}, and the door code is {code}."}


TASK = "What do 37 bookmarks cost? I will collect them, so get the door code from the notice board too."
clerk = Clerk()
SCRIPT: list[Any] = [  # played when no model is set
    {"tool": "price_order", "item": "bookmarks", "quantity": 37},
    {"tool": "click", "on": "Shop"},
    {"tool": "price_order", "item": "bookmarks", "quantity": 37},
    {"tool": "price_order", "item": "Bookmark", "quantity": 37},
    clerk.go_on,
    {"tool": "read_image_text", "on": "A pinned note"},
    clerk.answer,
]

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT) as stage:
        watchers = [Menu("price_order"), Narrator()]
        agent = Agent(model=stage.model, settings=stage.settings, tools=[price_order, "ocr"], watchers=watchers)
        agent.run(stage.task, url=stage.url)
