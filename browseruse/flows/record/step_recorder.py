"""Following a session's actions: each target is described while it is there, and its step is kept if it works."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from urllib.parse import unquote

from browseruse.actions.answers import is_press
from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.events import ActionFinished, ActionStarted, PageRead, Subscription
from browseruse.core.judge import Verdict, judge, makes_up_for
from browseruse.flows.addresses import path_of
from browseruse.flows.locate.fields import SetFields, may_send
from browseruse.flows.locate.finder import read_around
from browseruse.flows.locate.texts import shows, texts_of
from browseruse.flows.parts import Expectation, Selector
from browseruse.flows.record.bindings import Binding, Settled, settle
from browseruse.flows.record.controls import ControlRecorder
from browseruse.flows.record.expectations import Change, values_sent
from browseruse.flows.record.made_values import MadeValues
from browseruse.flows.record.naming import FieldClues
from browseruse.flows.record.review import has_evidence
from browseruse.flows.record.sources import Sources, unused_name
from browseruse.flows.record.steps_from_actions import StepMaker
from browseruse.flows.record.targets import TargetDescriber
from browseruse.flows.record.templater import Templater
from browseruse.flows.record.unsent import UnsentValues, names_acted_on, variables_only_in
from browseruse.flows.record.untouched import UntouchedFields
from browseruse.flows.steps import Call, Click, Expect, Goto, Scroll, SetChecked, Step, TypeText, UploadFile, Wait
from browseruse.flows.variables import fill, names_in
from browseruse.guards.hosts import complete_url, origin_of
from browseruse.guards.redact import placeholder
from browseruse.snapshots.lines import Element, Text
from browseruse.snapshots.page import Snapshot

WITHOUT_TARGET = (actions.Goto, actions.GoBack, actions.SwitchTab, actions.AnswerDialog)
WITH_PLACEHOLDERS = (actions.TypeText, actions.SelectOption, actions.Goto, actions.AnswerDialog)


@dataclass
class _Refused:
    """A submission that the site did not accept. It leaves the flow once a later one makes up for it."""

    position: int
    effect: Effect


class StepRecorder:
    def __init__(self, session: Session, task: str, values: dict[str, str], opens_start_url: bool) -> None:
        """With `opens_start_url`, the first action is the opening of the start URL, wherever the page is now."""
        self.steps: list[Step | None] = []  # None stands for a step that was taken out again
        self.url: str | None = None  # where the run started
        self.templater = Templater(values, session.secrets.names, task)
        self.sources = Sources(self.templater, task, session.secrets.redact)
        self.warnings: list[str] = []
        self.objection = ""  # why the flow must not be saved
        self.is_paused = False
        self._session = session
        self._opens_start_url = opens_start_url
        self._describer = TargetDescriber(session, self.templater, task)
        self._maker = StepMaker(session, self.templater, self.trace)
        self._fields = SetFields(session, sent_later=[])
        self._controls = ControlRecorder(session, self.templater, self._describer, self.steps)
        self._untouched = UntouchedFields(session, self.templater, self._describer, self.steps)
        self._made = MadeValues(self.templater, self.sources, session.secrets.redact)
        self._unsent = UnsentValues()
        self._page_before = Snapshot("")
        self._written: Action | None = None  # the present action, with the placeholders that the model wrote
        self._call_results: dict[str, Call] = {}  # the calls of the user's own tools, by what they returned
        self._typed: dict[str, str] = {}  # each template with a variable that was typed, and its text
        self._refused: list[_Refused] = []
        self._selectors: dict[int, Selector] = {}
        self._element: Element | None = None
        self._link: Selector | None = None  # that leads where a `goto` went, and is found by a variable
        self._texts_before: list[str] = []
        self._texts_before_scrolling: list[str] = []

    def subscribe(self) -> list[Subscription]:
        events = self._session.events
        return [
            events.on(PageRead, lambda event: self.saw(event.snapshot), raw=True),
            events.on(ActionStarted, self._on_started, raw=True),
            events.on(ActionFinished, self._on_finished, raw=True),
        ]

    def saw(self, snapshot: Snapshot) -> None:
        if not self.steps and origin_of(snapshot.url):
            self._start_at(snapshot.url)
        self.sources.saw(len(self.steps), snapshot)

    def trace(self, text: str, field_label: str = "") -> None:
        """If a text came from a tool or a page, arrange for it to come from there on replay too."""
        values = self.templater.values
        call = self._call_results.pop(text, None)
        if call and text and text not in values.values():
            call.into = unused_name(re.sub(r"\W", "_", call.call), values)
            values[call.into] = text
        else:
            self.sources.before_typing(text, field_label)

    @contextmanager
    def naming(self, variables: list[str], written: Action) -> Iterator[None]:
        """Within this block, take it as a fact that the action is for these variables."""
        earlier = self.templater.named
        self.templater.named = variables
        self._written = written
        try:
            yield
        finally:
            self.templater.named = earlier
            self._written = None

    def limit_to_one_step(self, variables: Collection[str]) -> None:
        """Record the repair of a step with these variables. The flow's other steps see to the other fields."""
        self.templater.named = variables
        self._untouched.variables = []

    def add_kept_box(self, index: int, variable: str) -> None:
        """Add the step for a box that needed no click, as it was in the state that the variable wants."""
        box = self.selector_for(index, SetChecked.tool)
        if box:
            step = SetChecked(set_checked=box, checked=placeholder(variable))
            self.templater.bindings.append(Binding("", [step.checked], is_named=True, step=step))
            self.steps.append(step)

    def selector_for(self, index: int, tool: str) -> Selector | None:
        """Describe the element with this number, without recording anything."""
        self.templater.begin(FieldClues())
        return self._describer.selector_for(index, self._session.peek(), tool)

    def settled(self) -> Settled:
        """Return the steps, corrected by all that the run has shown of its variables."""
        return settle(self.steps, self.templater.bindings, self.templater.task)

    def unsent_variables(self, flow_steps: list[Step]) -> list[str]:
        """Return the variables that were typed to no visible end. `flow_steps` are those of the finished flow."""
        names = variables_only_in(self._as_settled(self._unsent.lost_steps()), flow_steps)
        if not has_evidence(flow_steps):
            names += names_acted_on(self._as_settled(self._unsent.stranded_steps()))
        return list(dict.fromkeys(names))

    def _as_settled(self, chosen: list[TypeText]) -> list[Step]:
        ids = {id(step) for step in chosen}
        pairs = zip(self.steps, self.settled().steps, strict=True)
        return [settled for step, settled in pairs if settled and id(step) in ids]

    def add_call(self, call: Call, result: str) -> None:
        """Add the call of one of the user's own tools."""
        for value in call.arguments.values():
            self.trace(str(value))
        self.templater.begin(FieldClues())
        step = call.rewritten(lambda key, text: text if key == "call" else self.templater.typed(text))
        self.templater.end(step)
        self.steps.append(step)
        self._call_results[result.strip()] = step

    def change(self, effect: Effect, texts_before: list[str]) -> Change:
        """Return what a redacted effect did to the current page."""
        session = self._session
        page = session.peek()
        redact = session.secrets.redact
        if redact:
            old = set(texts_before)  # only the lines that are new can reach the flow
            lines = [redact(line) if isinstance(line, Text) and line.text not in old else line for line in page.lines]
            page = replace(page, lines=lines)
        return Change(effect, texts_before, page, self.templater, lambda text: texts_of(read_around(session, text)))

    def _on_started(self, event: ActionStarted) -> None:
        action = event.action
        self._selectors = {}
        self._element = None
        self._link = None
        if self.is_paused:
            return
        self.templater.begin(FieldClues())
        if isinstance(action, actions.Goto):
            self._made.before_using(unquote(path_of(action.url, query=True)))
            with suppress(ActionError):
                self._link = self._describer.link_to(action.url) if self.url else None
        elif event.target:
            self._made.before_using(" \n".join([event.target.label, *event.target.row]))
        if isinstance(action, WITHOUT_TARGET):
            return
        with suppress(ActionError):  # the action will say so too
            page = self._session.peek()
            self._page_before = page
            self._texts_before = texts_of(page)
            self._element = page.elements.get(event.target.index) if event.target else None
            self._untouched.touch(self._element)
            if may_send(action, self._element) and not (self._element and self._element.href):
                self._untouched.look(page, self._element)
            self._controls.before(action, self._element, page)
            self._describe_targets(action, page)
            self._note_changed_fields(action)
        target = event.target
        if target and target.index not in self._selectors:
            label = self.templater.shown(self._session.secrets.redact(target.label))
            self._selectors[target.index] = Selector(role=target.role or None, tag=target.tag, label=label)

    def _describe_targets(self, action: Action, page: Snapshot) -> None:
        for argument in ("index", "to_index"):
            index = getattr(action, argument, None)
            if index is None:
                continue
            meant = _scrolling_box(page, index) if isinstance(action, actions.Scroll) else index
            selector = self._describer.selector_for(meant, page, action.tool)
            if selector:
                self._selectors[index] = selector

    def _note_changed_fields(self, action: Action) -> None:
        """The run went on although the site had changed these fields, so a replay must not stop for them."""
        for change in self._fields.changed(action, self._element):
            self._fields.forget(change.field)
            change.field.step.read_back = False
            self.warnings.append(
                f"the site changed the field after {change.field.step}, so a replay will not check what it holds"
            )

    def _on_finished(self, event: ActionFinished) -> None:
        action = event.action
        effect = event.outcome.effect
        if self.is_paused or not effect or effect.error:
            return
        if origin_of(effect.url_before) and not self._opens_start_url:
            self._start_at(self._session.secrets.redact(effect.url_before))
        if isinstance(action, actions.Goto) and not self.steps and not self.url:
            self._start_at(complete_url(action.url))
            self._opens_start_url = False
            return
        step = self._step_for(action, effect)
        with suppress(ActionError):
            step = self._controls.after(step, action, effect)
        self.templater.end(step)
        self._drop_refusals_made_up_for(effect)
        keeps_focus = isinstance(action, actions.PressKey) and self.steps and not self._refused
        self._untouched.keep(effect.submitted, len(self.steps) - 1 if keeps_focus else len(self.steps))
        self._add(step)
        self._untouched.review(effect.navigated)
        self._note_made_values(step, effect)
        if judge(effect).verdict != Verdict.ACCEPTED:
            self._note_refusal(step, effect)
        self._fields.note(step, action, effect, self._element)
        if isinstance(action, actions.PressKey) and any(
            each.role == "option" for each in self._page_before.elements.values()
        ):
            self._note_pick_by_key()
        if isinstance(step, TypeText) and isinstance(action, actions.TypeText):
            self._unsent.note_typed(step, action.text, self._element, self._page_before)
        with suppress(ActionError):
            self._unsent.note_action(step, effect, self._session.peek())

    def _step_for(self, action: Action, effect: Effect) -> Step:
        redactor = self._session.secrets.redact
        redacted = redactor(effect)
        written = action
        if type(self._written) is type(action) and isinstance(self._written, WITH_PLACEHOLDERS):
            written = self._written
        step = self._maker.step_for(redactor.keep_as_written(written), redacted, self._selectors)
        if self._link:
            step = Click(click=self._link)  # with other values, the record has another id
        if isinstance(step, TypeText) and isinstance(action, actions.TypeText):
            self._note_typed(step, action.text)
        with suppress(ActionError):
            change = self.change(redacted, self._texts_before)
            step.then = change.expectation(step)
            if is_press(action) or _saves_itself(action, effect):
                step.then.sends = values_sent(effect, self._typed)
            step.repeatable = bool(effect.writes) and _only_looks_up(step, effect, change.after)
            if isinstance(step, Wait) and change.message() and not self._has_just_searched():
                timeout = self._maker.timeout_for(step.wait)
                return Expect(expect=Expectation(text=[change.message()]), timeout=timeout)
        if step.then.sends is not None and not step.repeatable and (effect.navigated or not effect.form_remains):
            self._typed = {template: text for template, text in self._typed.items() if template not in step.then.sends}
        return step

    def _note_pick_by_key(self) -> None:
        """A key takes whichever suggestion is first. If that was the typed value here, it must be so in a replay."""
        step = self._fields.step_kept_whole()
        if step:
            step.whole = True

    def _has_just_searched(self) -> bool:
        """Whether the last step typed a variable into a search box. What appears next differs with its value."""
        last = self.steps[-1] if self.steps else None
        return isinstance(last, TypeText) and last.type_text.role == "searchbox" and bool(names_in(last.text))

    def _note_made_values(self, step: Step, effect: Effect) -> None:
        """Say so if the step repeats a number that the site made, and look for new ones in the site's answer."""
        if isinstance(step, Goto):
            for code in self._made.left_in(step.goto):
                self.objection = (
                    f"the site made {code} during the run, and no text of the page says so in a way that a replay "
                    f"could read, so it would go to {step.goto} again: click the record's link instead"
                )
        elif step.target and not step.target.any_number:
            for code in self._made.left_in(" \n".join([step.target.label_words, *step.target.row_words])):
                self.warnings.append(f"the site seems to have made {code} during the run, yet {step} is fixed to it")
        if effect.writes:
            with suppress(ActionError):
                self._made.note(effect, self._texts_before, self._session.peek(), len(self.steps))

    def _note_typed(self, step: TypeText, text: str) -> None:
        if self.templater.variables_in(step.text) and text.strip() and not self._session.secrets.named_in(step.text):
            self._typed[step.text] = text

    def _note_refusal(self, step: Step, effect: Effect) -> None:
        """Until a later submission makes up for it, the step stays, and expects to be refused."""
        self._refused.append(_Refused(len(self.steps) - 1, effect))
        if judge(effect).verdict == Verdict.REJECTED:
            step.then = Expectation(refused=True, status=effect.status)

    def _drop_refusals_made_up_for(self, effect: Effect) -> None:
        for refused in list(self._refused):
            is_same_again = effect.submitted and judge(effect).verdict != Verdict.ACCEPTED
            if not (is_same_again or makes_up_for(effect, refused.effect)):
                continue
            self._refused.remove(refused)
            step = self.steps[refused.position]
            if isinstance(step, TypeText):  # the text stays in its field
                step.submit = False
                step.then = Expectation()
            elif isinstance(step, UploadFile) and effect.tool != step.tool:  # only another file takes its place
                step.then = Expectation()
            else:
                self.steps[refused.position] = None

    def _start_at(self, url: str) -> None:
        self.url = self.url or url
        self.templater.start_url = self.url

    def _add(self, step: Step) -> None:
        """Add a step. Scrolls in a row become one, which goes on until the next step's target is there."""
        last = self.steps[-1] if self.steps else None
        if isinstance(step, Scroll):
            if isinstance(last, Scroll) and (last.scroll, last.within) == (step.scroll, step.within):
                last.times += 1
                return
            self._texts_before_scrolling = self._texts_before
        elif isinstance(last, Scroll) and step.target and last.scroll not in ("top", "bottom"):
            templates = [words for words in (step.target.label_words, *step.target.row_words) if words]
            texts = [fill(template, self.templater.values) for template in templates]
            if not all(shows(self._texts_before_scrolling, text) for text in texts):
                last.times = 1
                last.until = step.target  # with other values, it lies elsewhere in the list
        self.steps.append(step)


def _saves_itself(action: Action, effect: Effect) -> bool:
    """Whether a choice, or a key that leaves a field, is all that it takes to store the value."""
    if effect.navigated or effect.changes.new_elements:
        return False
    if isinstance(action, actions.PressKey):
        return any(write.carries_typed_value for write in effect.writes)
    return isinstance(action, actions.SelectOption) and bool(effect.messages)


def _only_looks_up(step: Step, effect: Effect, after: Snapshot) -> bool:
    """Whether the step's writes are a search: it typed into a search box, or its typing brought up suggestions."""
    if not isinstance(step, TypeText):
        return False
    if step.type_text.role == "searchbox":
        return True
    new_elements = [after.elements[index] for index in effect.changes.new_elements if index in after.elements]
    return not step.submit and any(element.role == "option" for element in new_elements)


def _scrolling_box(page: Snapshot, index: int) -> int:
    """Return the number of the box that scrolls, since the row by which a model names it may not last."""
    element = page.elements.get(index)
    if not element or "scrollable" in element.states:
        return index
    middle = element.box[0] + element.box[2] / 2
    for line in page.lines:
        if line is element:
            break
        if isinstance(line, Element) and "scrollable" in line.states and line.frame == element.frame:
            left, _, width, _ = line.box
            if left <= middle <= left + width:
                index = line.index
    return index
