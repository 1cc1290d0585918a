"""Chapter 11: a model reads one item of a list and does the job for one, and code does the rest."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from browseruse import Agent, Result, replay

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import Narrator, Stage, open_stage

PATIENCE = 5  # seconds to wait for a target or a page; the practice site is quick


def record(stage: Stage, flow: Path) -> Result:
    agent = Agent(model=stage.model, settings=stage.settings, watchers=[Narrator()])
    result = agent.run(stage.task, url=stage.url)
    if result.status != "done":
        sys.exit("Only a run that got done is worth repeating.")
    result.save(flow)
    return result


def play(stage: Stage, flow: Path) -> Result:
    result = replay(flow, url=stage.url, settings=stage.settings, timeout=PATIENCE)
    reason, _, _ = result.reason.partition(" (see ")  # the rest is the path of a screenshot
    print(f"{result.status}: {reason}".rstrip(": "))
    return result


def show_items(result: Result) -> None:
    for each in result.items:
        print(f"  {each.item['number']}: {each.status}")


TASK = "Ship every open order"
COLUMNS = ["number", "customer", "state"]
SCRIPT: list[Any] = [  # played when no model is set
    {"tool": "read_list", "name": "orders", "columns": COLUMNS, "first": ["S-101", "Ada", "Open"], "on": "Next"},
    {"tool": "click", "on": "S-101"},
    {"tool": "click", "on": "<button.*Ship"},
    {"tool": "for_each", "name": "orders", "column": "state", "equals": "Open"},
    {"tool": "done", "answer": "All open orders are shipped."},
]

if __name__ == "__main__":
    with open_stage(TASK, SCRIPT, path="/orders", keyless="script only") as stage, TemporaryDirectory() as folder:
        flow = Path(folder, "ship.yaml")
        result = record(stage, flow)
        print("\n--- The flow ---", flow.read_text(encoding="utf-8"), sep="\n")
        if not stage.own:
            print("--- What became of each order ---")
            show_items(result)
            print("\n--- Replay, with nothing left to ship ---")
            result = play(stage, flow)
            print(f"{len(result.output['orders'])} orders were read, and {len(result.items)} were open.")
