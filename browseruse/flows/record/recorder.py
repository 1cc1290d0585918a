"""Writing down a run as a flow, while it happens."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from browseruse.actions.onlooker import Onlooker
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect, Target
from browseruse.core.errors import ActionError
from browseruse.core.events import Watcher
from browseruse.core.result import Act, Result
from browseruse.core.tool import Outcome
from browseruse.flows.addresses import path_of
from browseruse.flows.format import Flow, SecretUse
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.play.expectations import shows, texts_of
from browseruse.flows.record.expectations import Change
from browseruse.flows.record.sources import Sources
from browseruse.flows.record.targets import TargetDescriber
from browseruse.flows.steps import (
    KINDS,
    Call,
    Expect,
    Expectation,
    ExtractText,
    Goto,
    Read,
    Scroll,
    Selector,
    Step,
    Wait,
)
from browseruse.flows.variables import Templater, as_text, fill, names_in
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.snapshots.page import Snapshot

if TYPE_CHECKING:
    from browseruse.actions.session import Session


class FlowRecorder(Watcher):
    """Make one before the first action, and give it the run's events. `flow()` may be asked for at any time."""

    def __init__(
        self,
        session: Session,
        task: str = "",
        variables: Mapping[str, object] | None = None,
        expect: str | Iterable[str] | None = None,
        url: str | None = None,
    ) -> None:
        self._session, self._task, self._variables = session, task, as_text(variables)
        self._expected = [text for text in ([expect] if isinstance(expect, str) else expect or ()) if text.strip()]
        self._url = url and complete_url(url)  # as the user wrote it, variables and all
        self._scribe = StepRecorder(session, task, self._variables, opening=bool(url))
        self._extracted: ExtractText | None = None  # if that was the last thing done
        self._answer, self._output = "", None
        for text in [task, url or "", *self._variables.values(), *self._expected]:
            session.secrets.redact.add_known_text(text)
        session.onlookers.append(self._scribe)

    def acted(self, step: int, act: Act) -> None:
        call, scribe = act.call, self._scribe
        if not act.outcome.ok:
            return
        if ending := act.outcome.ending:
            self._answer, self._output = ending.answer, ending.output
            return
        self._extracted = None
        if call.name == actions.ExtractText.tool and not act.recorded:
            query = scribe.templater.typed(str(call.arguments.get("query") or ""))
            self._extracted = ExtractText(extract_text="text", query=query or None)
            with suppress(ActionError):
                scribe.looked(self._session.peek(whole=True))
        elif act.recorded:
            for value in call.arguments.values():
                scribe.trace(str(value))
            made = Call(call=call.name, arguments=call.arguments)
            scribe.steps.append(
                made.rewritten(lambda key, text: text if key == "call" else scribe.templater.typed(text))
            )
            scribe.results[act.outcome.text.strip()] = scribe.steps[-1]

    def ended(self, result: Result) -> None:
        self.stop()

    def stop(self) -> None:
        """Record no more."""
        if self._scribe in self._session.onlookers:
            self._session.onlookers.remove(self._scribe)

    def actions(self) -> list[Step]:
        """The steps so far, with the values that they typed read first."""
        return self._scribe.sources.woven(self._scribe.steps, [])

    def way_to(self, value: str, name: str) -> Read | None:
        """A step that reads `value` from the current page."""
        sheet = self._session.secrets.redact(PageText.of(self._session.peek(whole=True)))
        return next(sheet.ways_to(value, name, self._scribe.templater, loosely=True), None) if value else None

    def outcome_of(self, step: Step, effect: Effect) -> Expectation:
        """What should follow a step that was made just before the recording began."""
        before = [text for text in texts_of(self._session.peek()) if text not in effect.appeared]
        self._scribe.templater.used = list(self._variables)
        return self._scribe.change(effect, [*before, *effect.vanished]).expectation(step)

    def flow(self) -> Flow:
        scribe, secrets = self._scribe, self._session.secrets
        reads = scribe.sources.of_result(self._answer, self._output)
        steps = scribe.sources.woven(scribe.steps, reads)
        if self._extracted and not reads and self._answer and "text" not in self._variables:
            steps.append(self._extracted)
        if self._expected:
            known = {*self._variables, *secrets.names}
            texts = [
                t if known & set(names_in(t)) else scribe.templater.shown(secrets.redact(t)) for t in self._expected
            ]
            steps.append(Expect(expect=Expectation(text=texts)))
        in_address = names_in(" ".join(re.findall(r"[/=]\{\{.*?\}\}", self._task)))
        of_address = {n: value for n, value in self._variables.items() if n in in_address or origin_of(value)}
        url = secrets.redact(self._url or (scribe.url and Templater(of_address).url(scribe.url)))
        named = {name for step in steps for text in step.texts() for name in names_in(text)}
        uses = {s.name: SecretUse(origins=list(s.origins), totp=s.totp) for s in secrets.described() if s.name in named}
        defaults: dict[str, Any] = {n: v if secrets.redact(v) == v else None for n, v in self._variables.items()}
        return Flow(task=secrets.redact(self._task), url=url, variables=defaults, secrets=uses, steps=steps)


class StepRecorder(Onlooker):
    """Describes each target while it is still there, and keeps the step if the action works."""

    def __init__(self, session: Session, task: str, values: dict[str, str], opening: bool) -> None:
        self._opening = opening  # the first action opens the start address, wherever the page is now
        self.steps: list[Step] = []
        self.url: str | None = None  # where the run started
        self.templater = Templater(values, session.secrets.names)
        self.sources = Sources(self.templater, task)
        self._session, self._describer = session, TargetDescriber(session, self.templater, task)
        self.results: dict[str, Step] = {}  # of the user's own tools
        self._places: dict[int, Selector | None] = {}
        self._before: list[str] = []
        self._unscrolled: list[str] = []  # the page before the latest run of scrolls

    def looked(self, snapshot: Snapshot) -> None:
        if not self.steps and origin_of(snapshot.url):
            self._start_at(snapshot.url)
        self.sources.saw(len(self.steps), snapshot, self._session.secrets.redact)

    def trace(self, text: str, field: str = "") -> None:
        """A text that came from a tool or a page will come from there on replay too."""
        values, call = self.templater.values, self.results.pop(text, None)
        if isinstance(call, Call) and text and text not in values.values():
            stem = re.sub(r"\W", "_", call.call)
            call.into = next(name for n in count(1) if (name := stem + f"_{n}" * (n > 1)) not in values)
            values[call.into] = text
        else:
            self.sources.before_typing(text, field)

    def aiming(self, action: Action, target: Target | None) -> None:
        self._places = {}
        if isinstance(action, actions.Goto | actions.GoBack | actions.SwitchTab | actions.AnswerDialog):
            return
        with suppress(ActionError):  # the action will say so too
            page = self._session.peek()
            self._before = texts_of(page)
            for key in ("index", "to_index"):
                if (index := getattr(action, key, None)) is not None:
                    meant = _scroller(page, index) if isinstance(action, actions.Scroll) else index
                    self._places[index] = self._describer.place(meant, page, action.tool)
        if target and not self._places.get(target.index):
            label = self.templater.shown(self._session.secrets.redact(target.label))
            self._places[target.index] = Selector(role=target.role or None, tag=target.tag, label=label)

    def acted(self, action: Action, outcome: Outcome) -> None:
        redact = self._session.secrets.redact
        effect: Effect | None = redact(outcome.effect)
        if (effect and effect.error) or not effect or (effect.complaints and not isinstance(action, actions.TypeText)):
            return
        if origin_of(effect.url_before) and not self._opening:
            self._start_at(effect.url_before)
        if isinstance(action, actions.Goto) and not self.steps and not self.url:
            self._start_at(complete_url(action.url))
            self._opening = False
            return
        if isinstance(action, actions.TypeText) and effect.target and effect.target.tag == "select":
            action = actions.SelectOption(index=action.index, options=[action.text])
        step = self._step(redact.keep_as_written(action), effect)
        with suppress(ActionError):
            change = self.change(effect, self._before)
            step.then = change.expectation(step)
            if isinstance(step, Wait) and (sign := change.message()):
                step = Expect(expect=Expectation(text=[sign]), timeout=self._patience(step.wait))
        self._add(step)

    def _start_at(self, url: str) -> None:
        self.url = self.templater.start = self.url or url

    def _step(self, action: Action, effect: Effect) -> Step:
        given = action.model_dump(exclude={"note", "reason"}, exclude_defaults=True)
        place, typed = self._places.get(given.pop("index", -1)), self.templater.typed
        main: Any = place
        field = effect.target.label if effect.target else ""
        match action:
            case actions.TypeText():
                self.trace(action.text, field)
                given["text"] = typed(action.text, field)
                given["submit"] = action.submit and not effect.complaints
            case actions.SelectOption():
                labels = [effect.value] if effect.value and len(action.options) == 1 else action.options
                asked = [typed(option, field) for option in action.options]
                given["options"] = [a if names_in(a) else typed(b, field) for a, b in zip(asked, labels, strict=True)]
            case actions.UploadFile():
                file = self._session.policy.file(action.path).resolve()
                path = file.relative_to(Path.cwd()).as_posix() if file.is_relative_to(Path.cwd()) else str(file)
                named = (n for n, value in self.templater.values.items() if value and Path(value).name == file.name)
                given["path"] = next((f"{{{{{name}}}}}" for name in named), Templater({}).typed(path))
            case actions.Drag():
                given["to"] = self._places.get(given.pop("to_index", -1))
                points = (map(float, point.split(",")) for point in action.via.split())
                given["via"] = " ".join(f"{round(x, 2):g},{round(y, 2):g}" for x, y in points)
            case actions.Scroll():
                main, given = action.direction, {"within": place}
            case actions.Goto():
                url = action.url.strip()
                url = urljoin(effect.url_before, url) if url.startswith(("/", "?", "#", ".")) else complete_url(url)
                url = self.templater.url(url)
                return Goto(
                    goto=path_of(url, query=True) if self.url and origin_of(url) == origin_of(self.url) else url
                )
            case actions.Wait() if action.text.strip():
                return Expect(
                    expect=Expectation(text=[self.templater.shown(action.text)]), timeout=self._patience(action.seconds)
                )
            case actions.Wait():
                return Wait(wait=1 if action.seconds is None else action.seconds)
            case actions.AnswerDialog():
                main, given = "accept" if action.accept else "dismiss", {"text": action.text and typed(action.text)}
            case actions.SelectText():
                main = self.templater.shown(given.pop("text"))
            case actions.PressKey():
                main = typed(given.pop("key")) if action.key in self.templater.values.values() else given.pop("key")
            case actions.SwitchTab() | actions.HandOver():
                main = given.popitem()[1]
        return KINDS[action.tool].model_validate({action.tool: main, **given})

    def change(self, effect: Effect, before: list[str]) -> Change:
        session, redact = self._session, self._session.secrets.redact
        page = session.peek()
        if redact:  # only the lines that are new can reach the flow
            old = set(before)
            new = [redact(x) if not hasattr(x, "label") and x.words not in old else x for x in page.lines]
            page = Snapshot(page.url, lines=new, places=page.places, partial=page.partial)
        return Change(effect, before, page, self.templater, lambda: texts_of(session.peek(whole=True)))

    def _add(self, step: Step) -> None:
        last = self.steps[-1] if self.steps else None
        if isinstance(step, Scroll):
            if isinstance(last, Scroll) and (last.scroll, last.within) == (step.scroll, step.within):
                last.times += 1
                return
            self._unscrolled = self._before
        elif isinstance(last, Scroll) and step.place and last.scroll not in ("top", "bottom"):
            words = [step.place.label or step.place.label_has, *step.place.row, step.place.row_has]
            if not all(shows(fill(text, self.templater.values), self._unscrolled) for text in words if text):
                last.times, last.until = 1, step.place  # with other values, it lies elsewhere in the list
        self.steps.append(step)

    def _patience(self, seconds: float | None) -> float | None:
        return 2 * seconds if seconds and 2 * seconds > self._session.settings.action_timeout else None


def _scroller(page: Snapshot, index: int) -> int:
    """The box that scrolls, since the row by which a model names it may not last."""
    if not (element := page.elements.get(index)) or "scrollable" in element.states:
        return index
    middle = element.box[0] + element.box[2] / 2
    boxes = [e for e in page.elements.values() if "scrollable" in e.states and e.frame == element.frame]
    earlier = page.lines[: next(at for at, line in enumerate(page.lines) if line is element)]
    around = [e for e in boxes if e.box[0] <= middle <= e.box[0] + e.box[2] and any(e is line for line in earlier)]
    return around[-1].index if around else index
