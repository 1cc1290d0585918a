"""The built-in model: it picks one of the moves that the rules allow, by continuing a transcript."""

from __future__ import annotations

import json
from dataclasses import replace

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json, Reply, ToolCall, Usage
from browseruse.models.local.reading import Page, read_page, read_task
from browseruse.models.local.rules import GIVE_UP, MOST_ELEMENTS, Move, Rules, Step
from browseruse.models.local.runtime import Runtime
from browseruse.models.local.wording import words
from browseruse.models.replies import functions_of, reply_of, text_of

LONGEST_TASK = 1000  # characters
EXAMPLES = """\
Each task is done on a website, one action at a time.

Task: Book a table for Omar Diaz, phone 555 0132, for lunch.
Page "Bistro": link "Menu", link "Book a table"
> link "Book a table": click
Page "Booking": textbox "Guest", textbox "Phone", select "Meal", button "Cancel", button "Confirm"
> textbox "Guest": type "Omar Diaz"
> textbox "Phone": type "555 0132"
> select "Meal": choose "Lunch"
> button "Confirm": click
Page "Booked": link "Book another table"
> task: done

Task: Look up red kites in the bird guide.
Page "Birds": link "Guide", textbox "Species", button "Go"
> textbox "Species": type "red kites"
> button "Go": click
Page "Results": link "Birds"
> task: done

Task: Register as kim7 with the PIN 9051 and accept the terms.
Page "Join": textbox "Nickname", textbox "PIN", checkbox "Accept the terms", button "Register"
> textbox "Nickname": type "kim7"
> textbox "PIN": type "9051"
> checkbox "Accept the terms": click
> button "Register": click
Page "Welcome": link "Terms"
> task: done
"""


class StarterModel:
    """It needs no tool in particular, and uses those of the browser's tools that it is offered."""

    name = "SmolLM2-360M"

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._steps: dict[str, Step] = {}  # by the id of the call, since old snapshots leave the messages

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """A turn is short, and is not cut off at `seconds`."""
        task, page, functions = read_task(messages), read_page(messages), functions_of(tools)
        if not functions.keys() & {"click", "type_text", "goto", "done"}:
            raise ModelError("the built-in model can only operate pages: choose another model (see docs/models.md)")
        if len(task) > LONGEST_TASK:
            raise ModelError(f"the built-in model takes tasks of up to {LONGEST_TASK} characters: choose another model")
        steps = [
            replace(self._steps[message["tool_call_id"]], failed=text_of(message).startswith("error:"))
            for message in messages
            if message.get("tool_call_id") in self._steps
        ]
        rules = Rules(task, page, steps, functions)
        moves = {move.line: move for move in rules.moves()}
        line, usage = next(iter(moves)), Usage()
        if len(moves) > 1:
            grammar = "root ::= " + " | ".join(json.dumps(f" {each}\n", ensure_ascii=False) for each in moves)
            line, usage = self._runtime.generate(_transcript(task, page, steps), grammar=grammar)
        move = moves.get(line.strip(), GIVE_UP)
        if move.tool not in functions:
            raise ModelError("the built-in model found nothing to do on this page: reword the task or choose another")
        arguments, more = self._arguments(move, functions[move.tool].get("parameters", {}), rules)
        reply = reply_of([ToolCall(move.tool, arguments)], usage + more)
        self._steps[reply.calls[0].id] = Step(move, page)
        return reply

    def _arguments(self, move: Move, schema: Json, rules: Rules) -> tuple[Json, Usage]:
        """The move's arguments, fitted to the tool as it was offered."""
        properties = schema.get("properties", {})
        known = {"submit": False, "success": True, "reason": move.line, "reasoning": move.line}
        arguments = {name: known[name] for name in schema.get("required", []) if name in known}
        arguments |= {name: value for name, value in move.arguments.items() if name in properties}
        if move.tool == "done" and properties.get("answer", {}).get("type") == "string":
            arguments["answer"] = _answer(move, rules)
        missing = {name: properties[name] for name in schema.get("required", []) if name not in arguments}
        if not missing:
            return arguments, Usage()
        wanted = {"type": "object", "properties": missing, "required": list(missing)}
        prompt = "\n".join(rules.page.text)[:3000] + f"\n\nTask: {rules.task}\nThe result as JSON:\n"
        text, usage = self._runtime.generate(prompt, json_schema=wanted)
        try:
            return arguments | json.loads(text), usage
        except json.JSONDecodeError:
            raise ModelError("the result is too long for the built-in model: choose another model") from None


def _answer(move: Move, rules: Rules) -> str:
    """Only what the page says: the model's own word would be worth nothing."""
    where = f'"{rules.page.title}"' if rules.page.title else "this page"
    if move is GIVE_UP:
        return f"The built-in model could not finish the task, and stopped on {where}."
    quote = rules.evidence().strip(" ·|")  # what parted it from the links beside it
    return f"The page says: {quote}" if quote else f"Ended on {where}."


def _transcript(task: str, page: Page, steps: list[Step]) -> str:
    """It only grows at its end, so the runtime reads only what is new."""
    wanted, lines, shown = words(task), [EXAMPLES, f"Task: {task}"], ""
    for seen, line in [*((step.page, f"> {step.move.line}") for step in steps[-12:] if not step.failed), (page, ">")]:
        notable = [each for each in seen.elements if each.role != "link" or wanted & words(each.label)]
        names = list(dict.fromkeys(each.name for each in notable or seen.elements))[:MOST_ELEMENTS]
        if shown != (summary := f'Page "{seen.title[:60]}": {", ".join(names)}'):
            lines.append(shown := summary)
        lines.append(line)
    return "\n".join(lines).replace("<|", "<")  # page text must not pass for the model's control tokens
