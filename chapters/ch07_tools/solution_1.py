"""Exercise 1: mend a tool that the model can only guess at."""

from typing import Annotated, Any, Literal

from main import Menu, Narrator, open_stage
from pydantic import Field

from browseruse import Agent, tool

CENTS_PER_100_GRAMS = {"home": 40, "abroad": 95}


@tool
def postage(
    grams: Annotated[int, Field(ge=1, le=2000), "The parcel's weight in grams"], zone: Literal["home", "abroad"]
) -> str:
    """Give the price of posting one parcel from the shop. Use it for any question about delivery costs."""
    return f"${CENTS_PER_100_GRAMS[zone] * -(-grams // 100) / 100:.2f}"


SCRIPT: list[Any] = [
    {"tool": "postage", "grams": 0.25, "zone": "Kenya"},
    {"tool": "postage", "grams": 250, "zone": "abroad"},
    lambda view: {"tool": "done", "answer": view.splitlines()[0]},
]

with open_stage(
    "What does it cost to post a quarter of a kilo abroad, to Kenya?", SCRIPT, keyless="script only"
) as stage:
    watchers = [Menu("postage"), Narrator()]
    Agent(model=stage.model, settings=stage.settings, tools=[postage], without=["browser"], watchers=watchers).run(
        stage.task
    )
