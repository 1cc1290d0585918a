"""Exercise 1: ask a follow-up question."""

from main import QUESTION, SEARCH, open_stage, practice_chat, reader

SCRIPT = [
    SEARCH,
    reader.fetch(),
    reader.answer("480 kilograms [1].", "The press weighs 480 kilograms"),
    reader.answer("In 1927 [1].", "a treadle press built in 1927"),
]

with open_stage(QUESTION, SCRIPT, keyless="script only") as stage, practice_chat(stage) as chat:
    chat.ask(stage.task)
    answer = chat.ask("And when was it built?")
    print(f"Steps: {len(answer.steps)}. Verified: {[each.verified for each in answer.citations]}")
