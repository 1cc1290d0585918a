"""Exercise 2: see an exported test pass, and then see it fail."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from main import load_test, open_stage
from playwright.sync_api import Error

os.environ["PASSWORD"] = "1234"

with open_stage() as stage, TemporaryDirectory() as folder:
    test = load_test(Path(__file__).with_name("login.yaml"), Path(folder, "test_login.py"))
    for when, redesign in {"Today": False, "After the redesign": True}.items():
        stage.site.redesign = redesign
        stage.page.context.clear_cookies()
        try:
            test(stage.page, base_url=stage.site.url)
            print(f"{when}: passed")
        except (AssertionError, Error) as failure:
            print(f"{when}: failed: {str(failure).splitlines()[0]}")
