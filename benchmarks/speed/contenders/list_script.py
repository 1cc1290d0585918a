"""The list job as a plain Playwright script: `list_script.py URL`. Prints the seconds of its reading, and the items."""

import json
import os
import sys
import time

from playwright.sync_api import sync_playwright

CELLS = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSERUSE_BROWSER"])
    page = browser.new_page()
    page.goto(sys.argv[1])
    began = time.perf_counter()
    rows = page.locator("tbody tr").evaluate_all(CELLS)
    next_link = page.get_by_role("link", name="Next")
    while next_link.count():
        next_link.click()
        page.wait_for_load_state()
        rows += page.locator("tbody tr").evaluate_all(CELLS)
    print(json.dumps({"seconds": time.perf_counter() - began, "rows": rows}))
    browser.close()
