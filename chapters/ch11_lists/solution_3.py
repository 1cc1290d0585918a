"""Exercise 3: a condition within a loop."""

from pathlib import Path
from tempfile import TemporaryDirectory

from main import open_stage, play, show_items

FLOW = """
steps:
  - read_list: orders
    columns: {number: Order, customer: Customer}
    next: Next
  - for_each: orders
    where: {customer: Ada}
    steps:
      - click: {role: link, label: '{{orders.number}}'}
      - if: {has: {role: button, label: Ship}}
        steps:
          - click: Ship
            then: This order is on its way
"""

with open_stage(path="/orders") as stage, TemporaryDirectory() as folder:
    flow = Path(folder, "ada.yaml")
    flow.write_text(FLOW, encoding="utf-8")
    show_items(play(stage, flow))
