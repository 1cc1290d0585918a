"""The built-in model. It picks one of the moves that the rules allow, by continuing a transcript of the run."""

from __future__ import annotations

import json
from dataclasses import replace

from browseruse.core.errors import ModelError
from browseruse.core.messages import Json, Reply, ToolCall, Usage
from browseruse.models.local.moves import GIVE_UP, Move, Step
from browseruse.models.local.reading import Page, read_page, read_task
from browseruse.models.local.rules import MAX_ELEMENTS, Rules
from browseruse.models.local.runtime import Runtime
from browseruse.models.local.wording import keywords
from browseruse.models.replies import functions_of, reply_of, text_of

MAX_TASK_CHARS = 1000
MAX_PAGE_TEXT_CHARS = 3000
MAX_TITLE_CHARS = 60
MAX_TRANSCRIPT_STEPS = 12
BROWSER_TOOLS = {"click", "type_text", "goto", "done"}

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
    """A small model that fills in forms and follows links, with whichever of the browser's tools it is offered."""

    name = "SmolLM2-360M"

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._steps_by_call_id: dict[str, Step] = {}  # kept here, because old snapshots are not in the messages

    def complete(self, messages: list[Json], tools: list[Json], *, seconds: float | None = None) -> Reply:
        """Return one call. A turn is short, so it is not cut off after `seconds`."""
        task = read_task(messages)
        functions = functions_of(tools)
        if not functions.keys() & BROWSER_TOOLS:
            raise ModelError("the built-in model can only operate pages: choose another model with BROWSERUSE_MODEL")
        if len(task) > MAX_TASK_CHARS:
            raise ModelError(f"the built-in model takes tasks of up to {MAX_TASK_CHARS} characters: choose another")

        page = read_page(messages)
        steps = self._steps_so_far(messages)
        rules = Rules(task, page, steps, functions)
        move, choice_usage = self._choose(rules.moves(), _transcript(task, page, steps))
        if move.tool not in functions:
            raise ModelError("the built-in model found nothing to do on this page: reword the task or choose another")

        arguments, argument_usage = self._arguments(move, functions[move.tool].get("parameters", {}), rules)
        reply = reply_of([ToolCall(move.tool, arguments)], choice_usage + argument_usage)
        self._steps_by_call_id[reply.calls[0].id] = Step(move, page)
        return reply

    def _steps_so_far(self, messages: list[Json]) -> list[Step]:
        steps = []
        for message in messages:
            step = self._steps_by_call_id.get(message.get("tool_call_id", ""))
            if step:
                # Like any model, it learns of a failure only from the text of the tool's result.
                steps.append(replace(step, failed=text_of(message).startswith("error:")))
        return steps

    def _choose(self, moves: list[Move], transcript: str) -> tuple[Move, Usage]:
        """Let the model continue the transcript, under a grammar that allows only the lines of these moves."""
        moves_by_line = {move.line: move for move in moves}
        if len(moves_by_line) == 1:
            return moves[-1], Usage()
        choices = [json.dumps(f" {line}\n", ensure_ascii=False) for line in moves_by_line]
        line, usage = self._runtime.generate(transcript, grammar="root ::= " + " | ".join(choices))
        return moves_by_line.get(line.strip(), GIVE_UP), usage

    def _arguments(self, move: Move, schema: Json, rules: Rules) -> tuple[Json, Usage]:
        """Return the move's arguments, fitted to the schema with which its tool was offered."""
        properties = schema.get("properties", {})
        required = schema.get("required", [])
        defaults = {"submit": False, "success": True, "reason": move.line, "reasoning": move.line}
        arguments = {name: defaults[name] for name in required if name in defaults}
        for name, value in move.arguments.items():
            if name in properties:
                arguments[name] = value
        if move.tool == "done" and properties.get("answer", {}).get("type") == "string":
            arguments["answer"] = _answer(move, rules)

        missing = {name: properties[name] for name in required if name not in arguments}
        if not missing:
            return arguments, Usage()
        generated, usage = self._generate_arguments(missing, rules)
        return arguments | generated, usage

    def _generate_arguments(self, properties: Json, rules: Rules) -> tuple[Json, Usage]:
        """Let the model read from the page the arguments that the rules do not know, such as a structured output."""
        page_text = "\n".join(rules.page.text)[:MAX_PAGE_TEXT_CHARS]
        prompt = f"{page_text}\n\nTask: {rules.task}\nThe result as JSON:\n"
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        text, usage = self._runtime.generate(prompt, json_schema=schema)
        try:
            return json.loads(text), usage
        except json.JSONDecodeError:
            raise ModelError("the result is too long for the built-in model: choose another model") from None


def _answer(move: Move, rules: Rules) -> str:
    """Return the answer of `done`. It only quotes the page, because this model's own words cannot be trusted."""
    where = f'"{rules.page.title}"' if rules.page.title else "this page"
    if move is GIVE_UP:
        return f"The built-in model could not finish the task, and stopped on {where}."
    quote = rules.evidence().strip(" ·|")  # these separated it from the links beside it
    return f"The page says: {quote}" if quote else f"Ended on {where}."


def _transcript(task: str, page: Page, steps: list[Step]) -> str:
    """Return the prompt. It grows only at its end, so llama.cpp has to read only what is new."""
    entries = [(step.page, f"> {step.move.line}") for step in steps[-MAX_TRANSCRIPT_STEPS:] if not step.failed]
    entries.append((page, ">"))

    lines = [EXAMPLES, f"Task: {task}"]
    previous_summary = ""
    for entry_page, line in entries:
        summary = _page_summary(entry_page, task)
        if summary != previous_summary:
            lines.append(summary)
        lines.append(line)
        previous_summary = summary
    return "\n".join(lines).replace("<|", "<")  # page text must not pass for the model's control tokens


def _page_summary(page: Page, task: str) -> str:
    """Return one line that names the page's elements, without the links that have nothing to do with the task."""
    task_words = keywords(task)
    relevant = [element for element in page.elements if element.role != "link" or task_words & keywords(element.label)]
    distinct_names = list(dict.fromkeys(element.name for element in relevant or page.elements))
    return f'Page "{page.title[:MAX_TITLE_CHARS]}": {", ".join(distinct_names[:MAX_ELEMENTS])}'
