"""Exercise 2: see an exported test pass, and then see it fail."""

import os
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory

from main import PATIENCE, export, open_stage
from playwright.sync_api import Error

from browseruse.flows.format import Flow

os.environ["PASSWORD"] = "1234"

with open_stage(path="/login") as stage, TemporaryDirectory() as folder:
    flow = Flow.load(Path(__file__).with_name("login.yaml")).model_copy(update={"url": stage.url})
    file = Path(folder, "test_login.py")
    file.write_text(export(flow, file, timeout=PATIENCE), encoding="utf-8")
    test = next(each for name, each in runpy.run_path(str(file)).items() if name.startswith("test_"))
    for when, redesign in {"Today": False, "After the redesign": True}.items():
        stage.site.redesign = redesign
        stage.page.context.clear_cookies()
        try:
            test(stage.page, base_url=None)  # as pytest would call it
            print(f"{when}: passed")
        except (AssertionError, Error) as failure:
            print(f"{when}: failed: {str(failure).splitlines()[0]}")
