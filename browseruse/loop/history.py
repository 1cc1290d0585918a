"""The conversation with the model.

Between compactions it only grows at its end, so that a provider can cache the start of each prompt. When it passes its
budget, the oldest turns are replaced by a short recap, many at once.
"""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass, field

from browseruse.core.events import Redact
from browseruse.core.messages import Json
from browseruse.core.result import Act
from browseruse.core.tokens import count_tokens, split_tokens
from browseruse.guards.redact import Redactor
from browseruse.loop import prompts
from browseruse.loop.shortening import shorten_reply, shorten_text, without_rambling
from browseruse.models.replies import portable

MAX_RECAP_LINES = 20
MAX_RECAP_TASK_CHARS = 300
MAX_RECAP_RESULT_CHARS = 140
MAX_NOTE_TOKENS = 1000  # of one note; all the notes together get at least this much room
MIN_BUDGET = 250
MIN_RESULT_TOKENS = 50
LARGE_TURN_TOKENS = 1000


@dataclass(eq=False)
class _Turn:
    """A task, or a reply with the results of its calls. `recap` and `notes` stay when the messages are dropped."""

    messages: list[Json]
    recap: list[str]
    notes: list[str] = field(default_factory=list)
    tokens: int = 0


class History:
    """The system prompt and the turns so far, kept within `budget` tokens."""

    def __init__(self, system: str, budget: int = 8000) -> None:
        self.budget = budget
        self._system: Json = {"role": "system", "content": system}
        self._turns: list[_Turn] = []
        self._task: _Turn | None = None
        self._recap: list[str] = []
        self._notes: list[str] = []
        self._images: list[bytes] = []

    def add_task(self, text: str) -> None:
        """Add a message from the user. The newest one is never compacted; in a chat, earlier ones may be."""
        message = {"role": "user", "content": text}
        recap = f"The user: {text[:MAX_RECAP_TASK_CHARS]}"
        self._task = _Turn([message], [recap], tokens=count_tokens(text))
        self._turns.append(self._task)

    def add_turn(self, message: Json, acts: list[Act]) -> None:
        """Add the model's reply and the results of its calls, and compact the history if it is over its budget."""
        messages = [without_rambling(message)]
        images = []
        for act in acts:
            messages.append({"role": "tool", "tool_call_id": act.call.id, "content": act.outcome.text})
            images += act.outcome.images
        if not acts:
            messages.append({"role": "user", "content": prompts.NO_CALL})

        recap = [_recap_line(act) for act in acts]
        notes = [split_tokens(note, MAX_NOTE_TOKENS)[0] for note in notes_in(acts)]
        self._turns.append(_Turn(messages, recap, notes, _count_turn_tokens(messages)))
        self._images = images
        if self._size() > self.budget:
            self._compact(self.budget // 2)

    def messages(self, newest: str) -> list[Json]:
        """Return the prompt. `newest` and the last turn's images end it, and are not kept for later prompts."""
        messages = [self._system]
        for turn in self._turns:
            messages += turn.messages

        recap = self._recap_text()
        if recap:
            starts_with_task = self._turns[0] is self._task
            messages.insert(2 if starts_with_task else 1, {"role": "user", "content": recap})

        if self._images:
            parts: list[Json] = [{"type": "text", "text": newest or prompts.IMAGE_FOLLOWS}]
            parts += [image_part(image) for image in self._images]
            messages.append({"role": "user", "content": parts})
        elif newest:
            messages.append({"role": "user", "content": newest})
        return messages

    def shrink(self) -> bool:
        """Halve the history, after the model refused a prompt as too long. Return False if nothing could be removed."""
        length_before = self._prompt_length()
        self.budget = max(MIN_BUDGET, min(self.budget, self._size()) // 2)
        self._images = []
        self._compact(self.budget)

        if self._turns and self._turns[-1] is not self._task:
            last_turn = self._turns[-1]
            self._shorten(last_turn)
            # A reply of hundreds of small calls has no long text to cut.
            is_large = last_turn.tokens > max(self.budget, LARGE_TURN_TOKENS)
            if is_large and self._prompt_length() >= length_before:
                self._move_to_recap(last_turn)
        return self._prompt_length() < length_before

    def _shorten(self, turn: _Turn) -> None:
        reply, *results = turn.messages
        result_tokens = max(MIN_RESULT_TOKENS, self.budget // len(results))
        turn.messages = [shorten_reply(reply, self.budget)]
        for result in results:
            turn.messages.append(result | {"content": shorten_text(result["content"], result_tokens)})
        turn.tokens = _count_turn_tokens(turn.messages)

    def _compact(self, target_tokens: int) -> None:
        """Move the oldest turns to the recap until the history fits. The task and the last turn stay."""
        for turn in self._turns[:-1]:
            if self._size() <= target_tokens:
                break
            if turn is not self._task:
                self._move_to_recap(turn)

    def _move_to_recap(self, turn: _Turn) -> None:
        self._turns.remove(turn)
        recap = [*self._recap, *turn.recap]
        self._recap = _last_lines_within(recap[-MAX_RECAP_LINES:], self.budget // 8)
        distinct_notes = list(dict.fromkeys([*self._notes, *turn.notes]))
        self._notes = _last_lines_within(distinct_notes, max(MAX_NOTE_TOKENS, self.budget // 2))

    def _recap_text(self) -> str:
        lines = []
        for title, items in [(prompts.EARLIER, self._recap), (prompts.NOTES, self._notes)]:
            if items:
                lines.append(title)
                lines += [f"- {item}" for item in items]
        return "\n".join(lines)

    def _size(self) -> int:
        return sum(turn.tokens for turn in self._turns) + count_tokens(self._recap_text())

    def _prompt_length(self) -> int:
        """Return the characters of the whole prompt, with the images and provider fields that `_size` leaves out."""
        return len(json.dumps(self.messages(""), ensure_ascii=False))


def notes_in(acts: list[Act]) -> list[str]:
    """Return the `note` argument of each call that has one."""
    return [str(act.call.arguments["note"]) for act in acts if act.call.arguments.get("note")]


def redact_reply(message: Json, redact: Redact) -> Json:
    """Return an assistant message with no secret in its text or its calls' arguments.

    Ids, signatures and reasoning stay as they are, because providers check that they come back unchanged.
    """
    if isinstance(redact, Redactor):
        redact = redact.keep_as_written  # the model must not find a placeholder that it did not write
    redacted = dict(message)
    if message.get("content"):
        redacted["content"] = redact(message["content"])
    if message.get("tool_calls"):
        redacted["tool_calls"] = []
        for call in message["tool_calls"]:
            function = call["function"] | {"arguments": redact(call["function"]["arguments"])}
            redacted["tool_calls"].append(call | {"function": function})
    return redacted


def image_part(image: bytes) -> Json:
    """Return a PNG or JPEG image as a content part for a user message."""
    image_type = "png" if image.startswith(b"\x89PNG") else "jpeg"
    encoded = base64.b64encode(image).decode()
    return {"type": "image_url", "image_url": {"url": f"data:image/{image_type};base64,{encoded}"}}


def _recap_line(act: Act) -> str:
    result = " ".join(act.outcome.text.split())
    return f"{act.call.name}: {result[:MAX_RECAP_RESULT_CHARS]}"


def _count_turn_tokens(messages: list[Json]) -> int:
    # Signatures are left out: they are long, but providers do not count them.
    reply, *results = messages
    counted = [portable(reply), reply.get("reasoning_content"), *results]
    return count_tokens(json.dumps(counted, ensure_ascii=False))


def _last_lines_within(lines: list[str], max_tokens: int) -> list[str]:
    kept: list[str] = []
    tokens = 0
    for line in reversed(lines):
        tokens += count_tokens(line)
        if tokens > max_tokens:
            break
        kept.insert(0, line)
    return kept
