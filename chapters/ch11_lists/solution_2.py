"""Exercise 2: one order is refused, and the flow is run again the next day."""

from pathlib import Path

from main import open_stage, play, show_items

FLOW = Path(__file__).with_name("ship.yaml")

with open_stage(path="/orders") as stage:
    stage.site.out_of_stock.append("S-103")
    show_items(play(stage, FLOW))
    print("\nThe next day:")
    stage.site.out_of_stock.clear()
    show_items(play(stage, FLOW))
