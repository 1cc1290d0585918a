"""The form job as a plain Playwright script: `script.py URL`. Prints the seconds of its ten actions."""

import os
import sys
import time

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSERUSE_BROWSER"])
    page = browser.new_page()
    page.goto(sys.argv[1])
    began = time.perf_counter()
    page.get_by_label("Username").fill("alice")
    page.get_by_label("Password").fill("wonderland")
    page.get_by_role("button", name="Log in").click()
    page.get_by_label("Full name").fill("Ada Lovelace")
    page.get_by_label("Email").fill("ada@example.com")
    page.get_by_label("Phone").fill("5550100")
    page.get_by_label("Country").select_option(label="Norway")
    page.get_by_label("Message").fill("Please call me back")
    page.get_by_label("Subscribe").check()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Thank you")).to_be_visible()
    print(time.perf_counter() - began)
    browser.close()
