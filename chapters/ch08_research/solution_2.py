"""Exercise 2: a true quote under a false claim passes. Catch the commonest case: a number that no quote holds."""

import re

from main import QUESTION, SEARCH, open_stage, practice_chat, reader

from browseruse.research.citations import Answer


def unsupported_numbers(answer: Answer) -> set[str]:
    def numbers(text: str) -> set[str]:
        return set(re.findall(r"\d+(?:[.,]\d+)*", text))

    claimed = numbers(re.sub(r"\[\d+\]", "", answer.answer))
    return claimed - numbers(" ".join(each.quote for each in answer.citations if each.verified))


SCRIPT = [SEARCH, reader.fetch(), reader.answer("600 kilograms [1].", "The press weighs 480 kilograms")]

with open_stage(QUESTION, SCRIPT, keyless="script only") as stage, practice_chat(stage) as chat:
    print("Numbers that no quote supports:", sorted(unsupported_numbers(chat.ask(stage.task))))
