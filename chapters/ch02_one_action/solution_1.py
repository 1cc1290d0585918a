"""Exercise 1: other tasks. Which of them can one action finish?"""

from main import choose, execute, open_stage, snapshot

TASKS = ["Open the shop", "Show the next page", "Search for river"]
SCRIPT = [
    {"tool": "click", "on": "Shop"},
    {"tool": "click", "on": "Next"},
    {"tool": "type_text", "on": "Search sayings", "text": "river"},
]

with open_stage(script=SCRIPT, keyless="built-in") as stage:
    client = stage.client
    page = stage.page
    for task in [stage.task] if stage.task else TASKS:
        page.goto(stage.url)
        name, arguments = choose(client, stage.model.name, task, snapshot(page))
        execute(page, name, arguments)
        print(f"{task}: {name} {arguments}, and now we are at {page.url}")
