"""Writing down a run as a flow, while it happens."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from browseruse.actions.session import Session
from browseruse.core import actions
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.events import Watcher
from browseruse.core.result import Act, Result
from browseruse.flows.format import Flow, SecretUse, names_used_by
from browseruse.flows.locate.login_page import is_login_page
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.locate.texts import texts_of
from browseruse.flows.parts import Expectation
from browseruse.flows.record.loops import with_loops_folded
from browseruse.flows.record.reads import ReadFinder
from browseruse.flows.record.review import Review, review
from browseruse.flows.record.step_recorder import StepRecorder
from browseruse.flows.record.templater import Templater
from browseruse.flows.steps import Call, Expect, ExtractText, ForEach, Read, ReadList, Step, walk
from browseruse.flows.variables import TODAY, as_text, names_in, with_days_filled
from browseruse.guards.hosts import complete_url, origin_of

EXTRACTED_NAME = "text"


class FlowRecorder(Watcher):
    """Make one before the first action, and let it watch the run. `flow()` may be asked for at any time."""

    def __init__(
        self,
        session: Session,
        task: str = "",
        variables: Mapping[str, object] | None = None,
        expect: str | Iterable[str] | None = None,
        url: str | None = None,
    ) -> None:
        self._session = session
        self._task = task
        self._defaults = as_text(variables)  # as they were written, so a relative date stays one
        self._defaults.pop(TODAY, None)
        self._variables = {name: value for name, value in with_days_filled(variables).items() if name != TODAY}
        expected = [expect] if isinstance(expect, str) else expect or ()
        self._expected = [text for text in expected if text.strip()]
        self._url = complete_url(url) if url else None  # as the user wrote it, variables and all
        for text in [task, url or "", *self._variables.values(), *self._expected]:
            session.secrets.redact.add_known_text(text)
        self._steps = StepRecorder(session, task, self._variables, opens_start_url=bool(url))
        self._subscriptions = self._steps.subscribe()
        self._extraction: ExtractText | None = None  # if that was the last thing done
        self._answer = ""
        self._output: object = None

    def acted(self, step: int, act: Act) -> None:
        if not act.outcome.ok:
            return
        if act.outcome.ending:
            self._answer = act.outcome.ending.answer
            self._output = act.outcome.ending.output
            return
        self._extraction = None
        if act.recorded:
            self._steps.add_call(Call(call=act.call.name, arguments=act.arguments), act.outcome.text)
        elif act.call.name == actions.ExtractText.tool:
            self._note_extraction(str(act.call.arguments.get("query") or ""))

    def ended(self, result: Result) -> None:
        self.stop()

    def stop(self) -> None:
        """Record no more."""
        for subscription in self._subscriptions:
            subscription.cancel()

    @property
    def step_recorder(self) -> StepRecorder:
        """The part of it that follows the actions."""
        return self._steps

    def actions(self) -> list[Step]:
        """Return the steps so far, with the values that they typed read first."""
        return self._steps.sources.with_reads(self._steps.steps, [])

    def placed_actions(self) -> list[tuple[int | None, Step]]:
        """Return the steps so far, each with the `position` at which it was made, or None for a read."""
        positions = iter([position for position, step in enumerate(self._steps.steps) if step])
        steps = self.actions()
        placed = {id(step): None if isinstance(step, Read) else next(positions) for step in steps}
        return [(placed[id(step)], step) for step in with_loops_folded(steps)]

    @property
    def position(self) -> int:
        """How many steps have been made."""
        return len(self._steps.steps)

    @property
    def values(self) -> dict[str, str]:
        """The values of the variables, and of what has been read."""
        return self._steps.templater.values

    def add_variable(self, name: str, value: str) -> None:
        """Add a variable, for the steps from now on."""
        self._defaults[name] = value
        self._variables[name] = value
        self.values[name] = value

    def add(self, step: Step) -> None:
        """Add a step that is no browser action. A `for_each` takes the place of the steps since its list was read."""
        self._extraction = None
        self._steps.saw(self._session.peek())
        self._steps.steps.append(step.model_copy(deep=True))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Record no action until the block ends."""
        self._steps.is_paused = True
        try:
            yield
        finally:
            self._steps.is_paused = False

    def way_to(self, value: str, name: str) -> Read | None:
        """Return a step that reads `value` from the current page."""
        if not value:
            return None
        page = self._session.secrets.redact(PageText.of(self._session.peek(whole=True)))
        return ReadFinder(page, self._steps.templater, value, name, loosely=True).first()

    def expectation_for(self, step: Step, effect: Effect) -> Expectation:
        """Return what should follow a step that was made just before the recording began."""
        unchanged = [text for text in texts_of(self._session.peek()) if text not in effect.appeared]
        self._steps.templater.used = list(self._variables)
        redacted = self._session.secrets.redact(effect)
        return self._steps.change(redacted, [*unchanged, *effect.vanished]).expectation(step)

    def flow(self) -> Flow:
        """Return the flow of all that has been done so far."""
        redact = self._session.secrets.redact
        steps = self._all_steps()
        defaults = {name: value if redact(value) == value else None for name, value in self._defaults.items()}
        return Flow(
            task=redact(self._task),
            url=redact(self._start_url()),
            variables=defaults,
            secrets=self._secrets_of(steps),
            unsure=self._unsure(),
            unsent=[name for name in self._steps.unsent_variables(steps) if name in self._variables],
            steps=steps,
        )

    def review(self, flow: Flow) -> Review:
        """Return what the user should know before relying on this recorder's flow."""
        found = review(flow, self._steps.sources)
        found.warnings += self._steps.warnings
        found.objection = found.objection or self._steps.objection
        return self._session.secrets.redact(found)

    def finish(self, result: Result) -> None:
        """Put the flow, and what speaks against it, into the result of its run."""
        flow = self.flow()
        found = self.review(flow)
        result.flow = flow
        result.flow_warnings = found.warnings
        result.flow_objection = found.objection

    def _unsure(self) -> list[list[str]]:
        groups = [[name for name in names if name in self._variables] for names in self._steps.settled().unsure]
        return [names for names in groups if names]

    def _note_extraction(self, query: str) -> None:
        template = self._steps.templater.typed(query)
        self._extraction = ExtractText(extract_text=EXTRACTED_NAME, query=template or None)
        with suppress(ActionError):
            page = self._session.peek(whole=True)
            self._steps.saw(page)
            if is_login_page(page):
                self._extraction.then = Expectation(login_page=True)

    def _all_steps(self) -> list[Step]:
        sources = self._steps.sources
        # What is said about a list, such as its count, is no value of the page.
        has_list = any(isinstance(step, ReadList) for step in self._steps.steps)
        reads = [] if has_list and self._output is None else sources.of_result(self._answer, self._output)
        steps = with_loops_folded(sources.with_reads(self._steps.settled().steps, reads))
        if any(isinstance(step, ForEach) for step in steps):
            steps = sources.without_idle_reads(steps)
        if self._extraction and self._answer and not reads and EXTRACTED_NAME not in self._variables:
            steps.append(self._extraction)
        if self._expected:
            texts = [self._expected_template(text) for text in self._expected]
            steps.append(Expect(expect=Expectation(text=texts)))
        return steps

    def _expected_template(self, text: str) -> str:
        secrets = self._session.secrets
        if any(name in self._variables or name in secrets.names for name in names_in(text)):
            return text
        return self._steps.templater.shown(secrets.redact(text))

    def _start_url(self) -> str | None:
        """Return the start URL. It holds a variable only where the user put one, or gave a whole URL as a value."""
        if self._url or not self._steps.url:
            return self._url
        in_a_url = names_in(" ".join(re.findall(r"[/=]\{\{.*?\}\}", self._task)))
        values = {name: value for name, value in self._variables.items() if name in in_a_url or origin_of(value)}
        return Templater(values).url(self._steps.url)

    def _secrets_of(self, steps: list[Step]) -> dict[str, SecretUse]:
        used = {name for step in walk(steps) for name in names_used_by(step)}
        secrets = [secret for secret in self._session.secrets.described() if secret.name in used]
        return {secret.name: SecretUse(origins=list(secret.origins), totp=secret.totp) for secret in secrets}
