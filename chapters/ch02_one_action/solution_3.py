"""Exercise 3: have the model give its reasoning with each call."""

from main import TASK, TOOLS, choose, execute, open_stage, snapshot

REASONING = {"type": "string", "description": "One sentence: why this is the next step."}
SCRIPT = [{"tool": "click", "reasoning": "The Login link leads to the login page.", "on": "Login"}]

for each in TOOLS:
    parameters = each["function"]["parameters"]
    # First, so that a model which writes from left to right gives the reason before it commits to an element.
    parameters["properties"] = {"reasoning": REASONING, **parameters["properties"]}
    parameters["required"].insert(0, "reasoning")

with open_stage(TASK, SCRIPT, keyless="built-in") as stage:
    name, arguments = choose(stage.client, stage.model.name, stage.task, snapshot(stage.page))
    print("Reasoning:", arguments.pop("reasoning", "(none given)"))  # it is for us, and the browser has no use for it
    print(f"{name} {arguments} -> {execute(stage.page, name, arguments)}, and now we are on {stage.page.title()}")
