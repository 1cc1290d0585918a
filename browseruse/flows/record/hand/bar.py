"""What the bar in the page shows, and what its buttons do."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from browseruse.core.errors import ActionError
from browseruse.core.messages import Json
from browseruse.core.text import contains_words
from browseruse.flows import steps
from browseruse.flows.parts import Expectation
from browseruse.flows.record.hand.channel import Input
from browseruse.flows.record.hand.draft import value_of
from browseruse.flows.record.hand.follower import Follower
from browseruse.flows.record.hand.summaries import summary_of
from browseruse.flows.record.reads import name_for
from browseruse.flows.record.sources import unused_name
from browseruse.flows.steps import Step
from browseruse.flows.variables import TODAY, fill
from browseruse.flows.wording import stable_part

MAX_LINES = 3
MAX_CHOICES = 8
MAX_EXPECTED_LENGTH = 200
MAX_NAME_LENGTH = 30


@dataclass
class Question:
    """What the bar asks of the person. It takes a button, and perhaps a pick in the page or a typed name."""

    prompt: str
    buttons: dict[str, Callable[[], None]] = field(default_factory=dict)
    picks: str = ""  # "text" or "value"
    on_pick: Callable[[Input], None] | None = None
    suggestion: str | None = None
    on_name: Callable[[str], None] | None = None


class Bar:
    """Handles the inputs "command" and "pick". An ActionError of a handler becomes the bar's notice."""

    def __init__(self, follower: Follower) -> None:
        self.question: Question | None = None
        self.tools: dict[str, Callable[[], None]] = {
            "Undo": self._undo,
            "Expect": self._ask_for_text,
            "Read": self._ask_for_value,
            "Variable": self._ask_for_step,
        }
        self._follower = follower
        self._session = follower.session
        self._draft = follower.draft
        self._corner = 0

    def view(self, typing_in: str | None = None) -> Json:
        """Return what the page's script is to show."""
        kept = self._draft.steps
        lines = [f"{number}. {summary_of(step)}" for number, step in enumerate(kept, 1)]
        if typing_in is not None:
            lines.append(f"{len(kept) + 1}. Typing in “{typing_in}” …" if typing_in else f"{len(kept) + 1}. Typing …")
        question = self.question or Question("")
        view = {
            "title": "Recording",
            "corner": self._corner,
            "headButtons": [_button("Move", "move", "quiet"), _button("Finish", "finish", "main")],
            "lines": lines[-MAX_LINES:] or ["Do the job as you always do."],
            "notice": self._draft.notice,
            "prompt": question.prompt,
            "picks": question.picks,
            "suggestion": question.suggestion,
            "buttons": self._buttons(),
        }
        for key in ("lines", "notice", "prompt"):
            view[key] = self._session.secrets.redact(view[key])
        return view

    def on_command(self, given: Input) -> None:
        """Do what a button stands for."""
        command = given.data["command"]
        question = self.question
        if command == "move":
            self._corner += 1
        elif command == "finish":
            self._follower.is_stopping = True
        elif command == "cancel":
            self.question = None
        elif command == "answer" and question and question.on_name:
            question.on_name(given.data["value"])
        elif command == "press":
            handler = (question.buttons if question else self.tools).get(given.data["value"])
            if handler:
                handler()

    def on_pick(self, picked: Input) -> None:
        """Take what the person has pointed at."""
        if self.question and self.question.on_pick:
            self.question.on_pick(picked)

    def ask_for_name(self, what: str, words: str, on_name: Callable[[str], None]) -> None:
        """Ask for a name that is not taken yet. The suggestion is made of `words`."""
        taken = [*self._draft.recorder.values, *self._session.secrets.names, TODAY]
        taken += [step.gives for step in self._draft.steps if step.gives]

        def check(name: str) -> None:
            if not re.fullmatch(r"\w+", name):
                raise ActionError("a name has only letters, digits and underscores")
            if name in taken:
                raise ActionError(f"the name {name} is taken")
            on_name(name)

        prompt = f"Type a name for {what}, and press Enter."
        self.question = Question(prompt, suggestion=unused_name(as_name(words), taken), on_name=check)

    def _buttons(self) -> list[Json]:
        question = self.question
        if question is None:
            return [_button(label, "press") for label in self.tools]
        buttons = [_button(label, "press") for label in question.buttons]
        if question.on_name:
            buttons.append(_button("OK", "answer", "main"))
        return [*buttons, _button("Cancel", "cancel", "quiet")]

    def _undo(self) -> None:
        last = self._draft.last
        if last is None:
            raise ActionError("there is no step to undo")
        self._draft.remove(last)
        self._draft.notice = f"Removed: {summary_of(last)}."
        if not (last.gives or isinstance(last, steps.Expect)):
            self._draft.notice += " The page itself stays as it is."

    def _ask_for_text(self) -> None:
        self.question = Question("Click a text that shows that the job has worked.", picks="text", on_pick=self._expect)

    def _expect(self, picked: Input) -> None:
        text = picked.data["text"]
        if not text or len(text) > MAX_EXPECTED_LENGTH:
            raise ActionError("click on a short text, such as a message or a heading")
        recorder = self._draft.recorder
        template = stable_part(recorder.step_recorder.templater.shown(self._session.secrets.redact(text)))
        if not template:
            raise ActionError("that text will differ next time: choose one with words that stay")
        if not contains_words(self._session.secrets.redact(self._session.text()), fill(template, recorder.values)):
            raise ActionError("a replay would not find that text: choose another")
        recorder.add(steps.Expect(expect=Expectation(text=[template])))
        self.question = None

    def _ask_for_value(self) -> None:
        self.question = Question("Click the value that a replay should read.", picks="value", on_pick=self._read)

    def _read(self, picked: Input) -> None:
        value = picked.data["text"]
        recorder = self._draft.recorder
        unnamed = recorder.way_to(value, "_")
        if unnamed is None:
            raise ActionError("that value has no label, column or words around it by which a replay could find it")

        def add(name: str) -> None:
            step = recorder.way_to(value, name)
            self.question = None
            if step is None:
                raise ActionError("the value is no longer on the page")
            recorder.add(step)
            recorder.values[name] = value  # if it is typed later, a replay types what it has read
            recorder.step_recorder.templater.made.append(name)

        self.ask_for_name(f"“{value}”", name_for(unnamed), add)

    def _ask_for_step(self) -> None:
        with_values = [step for step in self._draft.steps if value_of(step)][-MAX_CHOICES:]
        if not with_values:
            raise ActionError("first type or choose the value in the page")
        question = Question("Which value changes from one replay to the next?")
        for step in with_values:
            label = f"{step.target.label}: " if step.target and step.target.label != value_of(step) else ""
            question.buttons[label + value_of(step)] = self._namer_of(step)
        self.question = question

    def _namer_of(self, step: Step) -> Callable[[], None]:
        def name_it(name: str) -> None:
            self._draft.name_variable(step, name)
            self.question = None

        label = step.target.label_words if step.target else ""
        return lambda: self.ask_for_name(f"“{value_of(step)}”", label, name_it)


def as_name(words: str) -> str:
    """Return a name for a variable or a column: "E-mail address" gives e_mail_address."""
    return "_".join(re.findall(r"\w+", words.lower()))[:MAX_NAME_LENGTH].strip("_") or "value"


def _button(label: str, command: str, style: str = "") -> Json:
    return {"label": label, "command": command, "value": label, "style": style}
