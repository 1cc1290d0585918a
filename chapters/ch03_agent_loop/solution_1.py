"""Exercise 1: what would it cost to keep every snapshot in the history?"""

import json

import main

usual_prompt = main.prompt
views: list[str] = []
sizes: list[tuple[int, int]] = []


def measured_prompt(history: list[main.Json], view: str) -> list[main.Json]:
    messages = usual_prompt(history, view)
    size = len(json.dumps(messages, ensure_ascii=False))
    sizes.append((size, size + sum(map(len, views))))
    views.append(view)
    return messages


main.prompt = measured_prompt

with main.open_stage(main.TASK, main.SCRIPT) as stage:
    main.run(stage.client, stage.model.name, stage.page, stage.task)
    print("\nCharacters sent\nstep  newest page only  every page")
    for step, (newest, every) in enumerate(sizes, 1):
        print(f"{step:4}  {newest:16}  {every:10}")
