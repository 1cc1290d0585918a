"""Exercise 2: a tool that acts on the world must be safe to call twice."""

from typing import Any

from main import Narrator, open_stage

from browseruse import Agent, tool

reserved: dict[str, int] = {}  # stands for your database


@tool
def reserve(item: str, total: int) -> str:
    """Set how many of an item are put aside for the user. `total` replaces any earlier number; 0 cancels."""
    before = reserved.get(item, 0)
    reserved[item] = total
    return f"{item}: {total} reserved" + (" already, so nothing changed" if before == total else f", was {before}")


SCRIPT: list[Any] = [
    *[{"tool": "reserve", "item": "Poster", "total": 2}] * 2,  # the second time, "to be sure"
    {"tool": "done", "answer": "Two posters are reserved."},
]

with open_stage("Reserve two posters", SCRIPT, keyless="script only") as stage:
    agent = Agent(
        model=stage.model, settings=stage.settings, tools=[reserve], without=["browser"], watchers=[Narrator()]
    )
    agent.run(stage.task)
    print("In the database:", reserved)
