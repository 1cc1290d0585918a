"""Exercise 3: add a row to a batch that has run, and count what the site received."""

from pathlib import Path
from tempfile import TemporaryDirectory

from main import open_stage

from browseruse import Batch

FLOW = """
steps:
  - type_text: Search sayings
    text: '{{word}}'
    submit: true
    then: {url: /search}
"""

with open_stage() as stage, TemporaryDirectory() as folder:
    flow, rows, out = (Path(folder, name) for name in ("search.yaml", "words.csv", "results.csv"))
    flow.write_text(FLOW, encoding="utf-8")
    for when, words in {"Monday": ["river", "goose"], "Tuesday": ["kettle", "river", "goose"]}.items():
        rows.write_text("\n".join(["word", *words]), encoding="utf-8")
        batch = Batch(flow, rows, out, url=stage.url, settings=stage.settings, accept_changes=True)
        print(f"{when}: due {batch.plan()}")
        print(f"{when}: {batch.run()}")
