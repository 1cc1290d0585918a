"""Exercise 1: a list that breaks off is no list."""

from pathlib import Path

from main import open_stage, play

with open_stage(path="/orders") as stage:
    stage.site.broken_page = 3
    result = play(stage, Path(__file__).with_name("ship.yaml"))
    print("Output:", result.output)
    print("Shipped:", stage.site.shipped)
