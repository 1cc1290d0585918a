"""The conversation. It only grows at its end, so prefix caches hit, until it is compacted in one go."""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass

from browseruse.core.messages import Json
from browseruse.core.result import Act
from browseruse.core.tokens import count_tokens, split_tokens
from browseruse.loop import prompts
from browseruse.models.replies import portable

RECAP_LINES = 20
NOTE_TOKENS = 1000  # the most of one note that outlives its turn, and the least room for them all


@dataclass
class _Turn:
    messages: list[Json]
    tokens: int
    recap: list[str]
    notes: list[str]


class History:
    def __init__(self, system: str, budget: int = 8000) -> None:
        self.budget = budget
        self._head: list[Json] = [{"role": "system", "content": system}]
        self._turns: list[_Turn] = []
        self._recap: list[str] = []
        self._notes: list[str] = []
        self._images: list[bytes] = []
        self._task: _Turn | None = None

    def add_task(self, text: str) -> None:
        """The newest task is never compacted away. In a chat, earlier ones may be."""
        self._task = _Turn([{"role": "user", "content": text}], count_tokens(text), [f"The user: {text[:300]}"], [])
        self._turns.append(self._task)

    def add_turn(self, message: Json, acts: list[Act]) -> None:
        answers = [{"role": "tool", "tool_call_id": act.call.id, "content": act.outcome.text} for act in acts]
        messages = [message, *(answers or [{"role": "user", "content": prompts.NO_CALL}])]
        recap = [f"{act.call.name}: {' '.join(act.outcome.text.split())[:140]}" for act in acts]
        notes = [split_tokens(str(note), NOTE_TOKENS)[0] for act in acts if (note := act.call.arguments.get("note"))]
        # Signatures are long, but providers do not count them.
        read = json.dumps([portable(message), message.get("reasoning_content"), *messages[1:]], ensure_ascii=False)
        self._turns.append(_Turn(messages, count_tokens(read), recap, notes))
        self._images = [image for act in acts for image in act.outcome.images]
        if self._size() > self.budget:
            self._compact(self.budget // 2)

    def messages(self, newest: str) -> list[Json]:
        """The prompt. `newest` and the last turn's images are shown this once, and never enter the history."""
        messages = [*self._head]
        recap = self._recap_message()
        for turn in self._turns:
            messages += turn.messages
            if turn is self._turns[0] and recap:
                messages.insert(len(messages) if turn is self._task else 1, {"role": "user", "content": recap})
        if self._images:
            parts: list[Json] = [{"type": "text", "text": newest or "The image that you asked for."}]
            messages.append({"role": "user", "content": parts + [image_part(image) for image in self._images]})
        elif newest:
            messages.append({"role": "user", "content": newest})
        return messages

    def shrink(self) -> bool:
        """Halve the history after an overflow. False when there was nothing left to give up."""
        before = self._size() + len(self._images)
        self.budget = max(250, min(self.budget, self._size()) // 2)
        self._images = []
        self._compact(self.budget)
        for turn in self._turns[-1:]:
            for message in turn.messages:
                if message["role"] == "tool" and len(parts := split_tokens(message["content"], self.budget)) > 1:
                    turn.tokens -= count_tokens("".join(parts[1:]))
                    message["content"] = f"{parts[0]}\n(cut short to fit the model's context)"
        return self._size() < before

    def _size(self) -> int:
        return sum(turn.tokens for turn in self._turns) + count_tokens(self._recap_message())

    def _compact(self, target: int) -> None:
        for turn in [turn for turn in self._turns[:-1] if turn is not self._task]:
            if self._size() <= target:
                break
            self._turns = [other for other in self._turns if other is not turn]
            self._recap = _newest([*self._recap, *turn.recap][-RECAP_LINES:], self.budget // 8)
            self._notes = _newest(list(dict.fromkeys([*self._notes, *turn.notes])), max(NOTE_TOKENS, self.budget // 2))

    def _recap_message(self) -> str:
        sections = ((prompts.EARLIER, self._recap), (prompts.NOTES, self._notes))
        return "\n".join(line for title, lines in sections if lines for line in (title, *(f"- {x}" for x in lines)))


def image_part(image: bytes) -> Json:
    """A PNG or JPEG as a part of a user message."""
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{base64.b64encode(image).decode()}"}}


def _newest(lines: list[str], budget: int) -> list[str]:
    spent = 0
    for kept, line in enumerate(reversed(lines)):
        spent += count_tokens(line)
        if spent > budget:
            return lines[len(lines) - kept :]
    return lines
