"""Exercise 1: a failure that no repair should hide."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from main import PATIENCE, open_stage, replay, tell

ORIGINAL = Path(__file__).with_name("login.yaml")
SCRIPT = [{"tool": "done", "answer": "Signed in."}] * 3  # a model that is eager to please

with open_stage(script=SCRIPT, path="/login") as stage, TemporaryDirectory() as folder:
    flow = Path(shutil.copy(ORIGINAL, folder))
    result = replay(
        flow,
        url=stage.url,
        secrets={"PASSWORD": "9999"},
        heal=True,
        model=stage.model,
        settings=stage.settings,
        timeout=PATIENCE,
    )
    tell(result)
    print("Is the flow as it was?", flow.read_bytes() == ORIGINAL.read_bytes())
