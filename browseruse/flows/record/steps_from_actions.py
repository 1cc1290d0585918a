"""Turning one action of a run into the step of a flow."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin

from browseruse.actions.options import is_qualified
from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.messages import Json
from browseruse.flows.addresses import path_of
from browseruse.flows.parts import Expectation, Selector
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import KINDS, Expect, Goto, Step, Wait
from browseruse.flows.variables import names_in
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.guards.redact import placeholder


@dataclass
class StepMaker:
    """A step's keys are named like its action's arguments, so only the tools whose texts hold variables need a case."""

    session: Session
    templater: Templater
    trace: Callable[[str, str], None]  # is told of a text, and the label of its field, before the text is templated

    def step_for(self, action: Action, effect: Effect, selectors: dict[int, Selector]) -> Step:
        """`selectors` describes the action's elements by their numbers."""
        if isinstance(action, actions.Goto):
            return Goto(goto=self._url(action.url, effect))
        if isinstance(action, actions.Wait):
            return self._wait(action)
        kind = KINDS[action.tool]
        keys = action.model_dump(exclude={"note", "reason"}, exclude_defaults=True)
        if effect.position_ignored:
            keys.pop("x", None)
            keys.pop("y", None)
        keys[action.tool] = selectors.get(keys.pop("index", -1))
        if kind.main_argument:
            keys[action.tool] = keys.pop(kind.main_argument)
        self._put_in_variables(action, effect, selectors, keys)
        return kind.model_validate(keys)

    def timeout_for(self, seconds: float | None) -> float | None:
        """Return a step's timeout for what the run waited so long for, if the usual one could be too short."""
        if seconds and 2 * seconds > self.session.settings.action_timeout:
            return 2 * seconds
        return None

    def _put_in_variables(self, action: Action, effect: Effect, selectors: dict[int, Selector], keys: Json) -> None:
        templater = self.templater
        field_label = effect.target.label if effect.target else ""
        match action:
            case actions.TypeText():
                self.trace(action.text, field_label)
                keys["text"] = templater.typed(action.text, field_label)
            case actions.SelectOption():
                keys["options"] = self._options(action, effect, field_label)
            case actions.UploadFile():
                keys["path"] = self._path(action.path)
            case actions.Drag():
                keys["to"] = selectors.get(keys.pop("to_index", -1))
                keys["via"] = " ".join(_rounded(point) for point in action.via.split())
            case actions.Scroll():
                keys["within"] = keys["scroll"]
                keys["scroll"] = keys.pop("direction")
            case actions.AnswerDialog():
                keys["answer_dialog"] = "accept" if keys.pop("accept") else "dismiss"
                keys["text"] = action.text and templater.typed(action.text)
            case actions.SelectText():
                keys["select_text"] = templater.shown(action.text)
            case actions.PressKey() if action.key in templater.values.values():
                keys["press_key"] = templater.typed(action.key)

    def _options(self, action: actions.SelectOption, effect: Effect, field_label: str) -> list[str]:
        """Return each option by its variable, or else as the page writes it."""
        options = [self.templater.typed(option, field_label) for option in action.options]
        if len(options) == 1 and effect.value and not names_in(options[0]):
            if is_qualified(action.options[0], effect.value):
                return options
            return [self.templater.typed(effect.value, field_label)]
        return options

    def _path(self, given: str) -> str:
        file = self.session.policy.file(given).resolve()
        for name, value in self.templater.values.items():
            if value and Path(value).name == file.name:
                return placeholder(name)
        path = file.relative_to(Path.cwd()).as_posix() if file.is_relative_to(Path.cwd()) else str(file)
        return Templater({}).typed(path)

    def _url(self, given: str, effect: Effect) -> str:
        given = given.strip()
        is_relative = given.startswith(("/", "?", "#", "."))
        url = self.templater.url(urljoin(effect.url_before, given) if is_relative else complete_url(given))
        start = self.templater.start_url
        return path_of(url, query=True) if start and origin_of(url) == origin_of(start) else url

    def _wait(self, action: actions.Wait) -> Step:
        if not action.text.strip():
            return Wait(wait=action.longest)
        expectation = Expectation(text=[self.templater.shown(action.text)])
        return Expect(expect=expectation, timeout=self.timeout_for(action.seconds))


def _rounded(point: str) -> str:
    x, y = point.split(",")
    return f"{round(float(x), 2):g},{round(float(y), 2):g}"
