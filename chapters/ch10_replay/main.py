"""Chapter 10: pay a model once, then replay the run, repair it, export it as a test and batch it."""

import re
import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from browseruse import Agent, Batch, Result, export, replay

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from stage import Stage, open_stage

PATIENCE = 2  # seconds to wait for a target; the practice site is quick


def secrets(stage: Stage) -> dict[str, str]:
    return {"PASSWORD": stage.settings.env.get("PASSWORD", "1234") if stage.own else "1234"}


def tell(result: Result) -> None:
    cost = "a model was asked" if result.usage.input_tokens else "no tokens"
    print(f"{result.status} ({cost}): {result.reason or result.answer}")


def record(stage: Stage, flow: Path) -> None:
    agent = Agent(model=stage.model, settings=stage.settings, secrets=secrets(stage))
    result = agent.run(stage.task, url=stage.url, variables={} if stage.own else {"item": "Poster"})
    tell(result)
    if result.status != "done":
        sys.exit("Only a run that got done is worth repeating.")
    result.save(flow)


def play(stage: Stage, flow: Path, **variables: str) -> None:
    tell(replay(flow, variables=variables, settings=stage.settings, secrets=secrets(stage), timeout=PATIENCE))


def repair(stage: Stage, flow: Path) -> None:
    result = replay(
        flow, heal=True, model=stage.model, settings=stage.settings, secrets=secrets(stage), timeout=PATIENCE
    )
    tell(result)
    print(*result.diff.splitlines()[2:], sep="\n")


def show_test(flow: Path) -> None:
    parts = export(flow, "test_price.py").split("\n\n\n")  # the imports, the test, and its helpers
    print(next(part for part in parts if part.startswith("def test_")).rstrip())


def load_test(flow: Path, file: Path) -> Any:
    """Export the flow to `file`, and return the test function that is in it."""
    file.write_text(export(flow, file, timeout=PATIENCE), encoding="utf-8")
    defined = runpy.run_path(str(file))
    return next(value for name, value in defined.items() if name.startswith("test_"))


def batch(stage: Stage, flow: Path, *items: str) -> None:
    rows = flow.with_name("items.csv")
    results = flow.with_name("results.csv")
    rows.write_text("\n".join(["item", *items]), encoding="utf-8")
    Batch(flow, rows, results, settings=stage.settings, secrets=secrets(stage)).run()
    print(results.read_text(encoding="utf-8-sig"), end="")


TASK = "Log in as alice with password {{PASSWORD}}, and get the price of the {{item}} from the shop"
RECORDING: list[Any] = [  # played when no model is set
    [
        {"tool": "type_text", "on": "Username", "text": "alice"},
        {"tool": "type_text", "on": "Password", "text": "{{PASSWORD}}"},
        {"tool": "click", "on": "<button.*Sign in"},
    ],
    {"tool": "click", "on": "Shop"},
    lambda view: {"tool": "done", "answer": re.findall(r"Poster[^$]*(\$[\d.]+)", view)[-1]},
]
REPAIR = {"tool": "click", "on": "Continue"}

if __name__ == "__main__":
    with open_stage(TASK, [*RECORDING, REPAIR], path="/login") as stage, TemporaryDirectory() as folder:
        flow = Path(folder, "price.yaml")
        record(stage, flow)
        print("\n--- The flow ---", flow.read_text(encoding="utf-8"), sep="\n")
        if not stage.own:
            print("--- Replay, with another item ---")
            play(stage, flow, item="Bookmark")
            stage.site.redesign = True
            print("\n--- Replay, after a redesign ---")
            play(stage, flow)
            print("\n--- Repair ---")
            repair(stage, flow)
            print("\n--- As a test ---")
            show_test(flow)
            print("\n--- A batch ---")
            batch(stage, flow, "Postcard", "Boxed set")
