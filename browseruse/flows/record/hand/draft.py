"""The steps that a person has made so far, and the corrections that they need before they are a flow."""

from __future__ import annotations

from browseruse.core.effect import Effect
from browseruse.flows import steps
from browseruse.flows.parts import Expectation
from browseruse.flows.record.expectations import values_sent
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Step
from browseruse.flows.variables import PLACEHOLDER, URL_KEYS, names_in
from browseruse.guards.redact import placeholder

FIELD_STEPS = (steps.TypeText, steps.SelectOption)
KEYS_WITH_PAGE_TEXT = ("label", "label_has", "row", "row_has", "section", "text", "gone", "dialog", "options")


class Draft:
    """Edits the recorder's own list of steps, in which None stands for a step that was taken out."""

    def __init__(self, recorder: FlowRecorder) -> None:
        self.recorder = recorder
        self.warnings: list[str] = []
        self.notice = ""  # what the bar tells the person now
        self._slots = recorder.step_recorder.steps
        self._effects: list[tuple[Step, Effect]] = []
        self._focus_moves: list[Step] = []

    @property
    def steps(self) -> list[Step]:
        """The steps that are kept."""
        return [step for step in self._slots if step]

    @property
    def last(self) -> Step | None:
        """The last step that is kept."""
        return next((step for step in reversed(self._slots) if step), None)

    def warn(self, warning: str) -> None:
        """Tell the person now, and again when the flow is saved."""
        self.notice = f"{warning[0].upper()}{warning[1:]}."
        if warning not in self.warnings:
            self.warnings.append(warning)

    def remove(self, step: Step) -> None:
        """Take a step out."""
        self._replace(step, None)

    def set_aside(self, step: Step) -> None:
        """Take out a step that only moved the focus. It comes back if a key is pressed next."""
        self.remove(step)
        self._focus_moves.append(step)

    def keep(self, step: Step, effect: Effect) -> None:
        """Note that the newest step stays."""
        self._effects.append((step, effect))
        if isinstance(step, steps.PressKey):
            self._slots[-1:-1] = self._focus_moves
        self._focus_moves = []
        if isinstance(step, FIELD_STEPS):
            self._remove_corrected(step)

    def name_variable(self, step: Step, name: str) -> None:
        """Make a variable of the value that a step enters, there and wherever a later step holds it."""
        value = value_of(step)
        self.recorder.add_variable(name, value)
        templater = Templater({name: value})
        kept = self.steps
        position = next(number for number, each in enumerate(kept) if each is step)
        is_sent = False
        for each in kept[position:]:
            rewritten = each.rewritten(lambda key, text: _with_variable(key, text, templater))
            for key, new_value in rewritten:
                setattr(each, key, new_value)  # the recorder knows its steps by their identity
            effect = next((effect for made, effect in self._effects if made is each), None)
            if effect and each.then.sends is not None and not is_sent:
                sent = values_sent(effect, {placeholder(name): value}) or []
                each.then.sends = [*each.then.sends, *sent]
                is_sent = bool(sent)

    def move_answer_to_dialog(self, accept: bool, text: str | None) -> None:
        """Add the step for a dialog that was answered at once, so that what followed was put down to its opener."""
        opener = self.last
        answer = steps.AnswerDialog(answer_dialog="accept" if accept else "dismiss")
        answer.text = text and self.recorder.step_recorder.templater.typed(text)
        if opener:
            answer.then = opener.then
            opener.then = Expectation()
        self._slots.append(answer)

    def _remove_corrected(self, step: Step) -> None:
        """A field that is set again before anything else is done needs only its last value."""
        for earlier in reversed(self.steps[:-1]):
            if not isinstance(earlier, FIELD_STEPS) or getattr(earlier, "submit", False):
                return
            if earlier.target == step.target and type(earlier) is type(step):
                self.remove(earlier)

    def _replace(self, step: Step, new_step: Step | None) -> None:
        for position, each in enumerate(self._slots):
            if each is step:
                self._slots[position] = new_step


def value_of(step: Step) -> str:
    """Return the fixed value that a step types or chooses, or nothing if it has none."""
    value = ""
    if isinstance(step, steps.TypeText):
        value = step.text
    elif isinstance(step, steps.SelectOption) and len(step.options) == 1:
        value = step.options[0]
    elif isinstance(step, steps.Click) and step.click.role in ("option", "radio"):
        value = step.click.label or ""
    return "" if names_in(value) else value


def _with_variable(key: str, template: str, templater: Templater) -> str:
    """Put the variable into the parts of a template that are no placeholders yet."""
    if key not in KEYS_WITH_PAGE_TEXT and key not in URL_KEYS:
        return template
    replace = templater.url if key in URL_KEYS else templater.shown
    result = ""
    position = 0
    for match in PLACEHOLDER.finditer(template):
        result += replace(template[position : match.start()]) + match[0]
        position = match.end()
    return result + replace(template[position:])
