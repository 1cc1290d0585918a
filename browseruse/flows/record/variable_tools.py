"""Letting a model say where a variable goes: `{{name}}` in a call, and `variable` on a click."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.errors import ActionError
from browseruse.core.tool import Outcome, Tool
from browseruse.flows.filters import UnsuitableValue, parse_yes_or_no, split_items
from browseruse.flows.locate.controls import facts_of
from browseruse.flows.record.step_recorder import StepRecorder
from browseruse.flows.variables import PLACEHOLDER, fill, names_in

TEXT_ARGUMENTS = ("text", "options", "path", "url")
MAX_VALUE_SHOWN = 30


class ClickForVariable(actions.Click):
    variable: str = ""


@dataclass
class VariableTools:
    """The browser tools of a run that has variables. `recorder` is told which ones each call names."""

    session: Session
    values: Mapping[str, str]
    recorder: StepRecorder | None

    def adapted(self, tool: Tool) -> Tool:
        """Return the tool as such a run offers it. With no variables, it is the same tool."""
        if not self.values or not issubclass(tool.arguments, Action):
            return tool
        changed = replace(tool, run=lambda action: self._run(tool, action))
        if tool.arguments is actions.TypeText and self.recorder:
            changed.description += f" For a variable's value, here or in any tool, write its name: {self._listed()}."
        elif tool.arguments is actions.Click and self.recorder and tool.parameters:
            changed.description += " variable: the one that this box, option or day stands for, even if it is set."
            changed.arguments = ClickForVariable
            changed.parameters = copy.deepcopy(tool.parameters)
            changed.parameters["properties"]["variable"] = {"type": "string"}
        return changed

    def _listed(self) -> str:
        redact = self.session.secrets.redact
        return ", ".join(f"{{{{{name}}}}} ({redact(value)[:MAX_VALUE_SHOWN]})" for name, value in self.values.items())

    def _run(self, tool: Tool, written: Action) -> Outcome | str:
        named: list[str] = []
        if isinstance(written, ClickForVariable):
            name = written.variable.strip("{} ")
            written = actions.Click(**written.model_dump(exclude={"variable"}))
            if name and name not in self.values:
                raise ActionError(f"there is no variable {name}: choose from {', '.join(self.values)}")
            if name and self._keeps_box(written.index, name):
                return f"[{written.index}] is as {name} wants it, so it was not clicked"
            named = [name] if name else []
        action = self._filled(written, named)
        if not self.recorder or not named:
            return tool.run(action)
        with self.recorder.naming(named, written):
            return tool.run(action)

    def _keeps_box(self, index: int, name: str) -> bool:
        """If the element is a box in the state that the variable wants, record that, and return True."""
        element = self.session.peek(whole=True).elements.get(index)
        wanted = parse_yes_or_no(self.values[name])
        if not element or wanted is None or not facts_of(self.session, [element])[0].is_toggle:
            return False
        if "mixed" in element.states or wanted != ("checked" in element.states or "pressed" in element.states):
            return False
        if self.recorder:
            self.recorder.add_kept_box(index, name)
        return True

    def _filled(self, action: Action, named: list[str]) -> Action:
        """Return the action with the values put in, and add the names that it holds to `named`."""
        update: dict[str, object] = {}
        for argument in TEXT_ARGUMENTS:
            given = getattr(action, argument, None)
            if isinstance(given, str):
                update[argument] = self._fill(given, named)
            elif isinstance(given, list):
                update[argument] = [item for option in given for item in self._options(action, option, named)]
        return action.model_copy(update=update)

    def _options(self, action: Action, option: str, named: list[str]) -> list[str]:
        """A variable that lists several options stands for them all, unless it is itself an option."""
        text = self._fill(option, named)
        element = self.session.peek().elements.get(getattr(action, "index", -1)) if text != option else None
        if not element or text in element.options:
            return [text]
        takes_several = "multiple" in element.states or facts_of(self.session, [element])[0].is_multiple
        return (split_items(text) or [text]) if takes_several or ";" in text else [text]

    def _fill(self, text: str, named: list[str]) -> str:
        for name in names_in(text):
            if name not in self.values:
                continue
            if self.session.secrets.named_in(self.values[name]):
                raise ActionError(f"the value of {name} names a secret, so it is not filled in")
            named.append(name)
        try:
            return PLACEHOLDER.sub(lambda match: fill(match[0], self.values) if match[1] else match[0], text)
        except UnsuitableValue as unsuitable:
            raise ActionError(str(unsuitable)) from None
