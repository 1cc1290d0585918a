"""Playing one step: find its target, act once, and see that the right thing follows."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from browseruse.actions.session import Session
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.core.messages import ToolCall
from browseruse.core.result import Act
from browseruse.core.tool import Outcome
from browseruse.core.toolbox import Toolbox
from browseruse.flows import steps
from browseruse.flows.addresses import rebased
from browseruse.flows.locate.finder import Finder
from browseruse.flows.locate.page_text import PageText
from browseruse.flows.play.expectations import alarms, merge, refusal, texts_of, unmet
from browseruse.flows.steps import Expectation, Selector, Step
from browseruse.flows.variables import fill, fill_url, names_in
from browseruse.snapshots.lines import Element

PASSING = ("nothing was done", "is disabled", "is covered", "no longer on the page", "is hidden now", "no element")
BRIEFLY = 1.0  # seconds to wait for an optional target, or on a page that has just shown an error
MOST_SCROLLS = 500


class StepFailed(Exception):
    """A step did not work. `effect` is what came of its action, if that was made."""

    def __init__(self, why: str, effect: Effect | None = None, final: bool = False) -> None:
        super().__init__(why)
        self.effect = effect
        self.final = final  # the fault is not the flow's, so no change to the flow would mend it


@dataclass
class Interpreter:
    session: Session
    toolbox: Toolbox
    values: dict[str, str]
    origins: tuple[str | None, str | None]  # where the flow started when it was recorded, and this time
    timeout: float
    tell: Callable[[Act], None]
    locate_file: Callable[[str], Path]
    output: dict[str, str] = field(default_factory=dict)
    performed: int = 0
    last: Effect = field(default_factory=Effect)

    def filled(self, step: Step) -> Step:
        values = self.values | self.output
        for name in (name for text in step.texts() for name in names_in(text)):
            if self.session.secrets.named_in(values.get(name, "")):
                raise StepFailed(f"the value of {name} names a secret, which only the flow itself may do", final=True)
        if isinstance(step, steps.Read):
            return step.model_copy(update={"field": step.field and step.field.rewritten(lambda _, t: fill(t, values))})
        return step.rewritten(lambda key, text: (fill_url if key in ("goto", "href") else fill)(text, values))

    def play(self, step: Step) -> None:
        """Raises Broken."""
        step = self.filled(step)
        seconds = step.timeout or self.timeout
        match step:
            case steps.Expect():
                self.check(step.expect, self.last, seconds)
                self._say(step, f"saw {str(step).removeprefix('expect ') or 'what was expected'}")
            case steps.Read():
                self.output[step.read] = value = self._read(step, seconds)
                self._say(step, f'read {step.read}: "{value}"')
            case steps.ExtractText():
                self.output[step.extract_text] = self._extract(step)
            case steps.Scroll():
                self._scroll(step, seconds)
            case _ if effect := self._act(step, seconds):
                self.last = effect
                if why := refusal(step.then, effect, self.values.values()):
                    raise StepFailed(why, effect, final=True)
            case _:
                return
        self.check(step.then, self.last, seconds)

    def find(self, place: Selector, tool: str = "") -> tuple[Element | None, Finder]:
        """A twin may lie beyond the part of a large page that is in view, but a link is known by its address."""
        finder = Finder(self.session, self.session.read())
        if finder.snapshot.partial and not (place.href and finder.find(place, tool)):
            finder = Finder(self.session, self.session.read(whole=True))
        return finder.find(place, tool), finder

    def check(self, then: Expectation, effect: Effect, seconds: float) -> None:
        errors = alarms(effect, self.values.values())
        before = None
        for _ in self._tries(min(seconds, BRIEFLY) if errors else seconds):
            if not (why := unmet(then, effect, self.session)):
                return
            if then.dialog is not None or then.tab or then.download:
                late = self.session.perform("wait", seconds=0.1)
                merge(effect, late.effect or Effect())
            elif then.changed:
                now = texts_of(self.session.peek())
                effect.changed, before = effect.changed or before not in (None, now), now
        said = errors or [*effect.dialogs, *effect.failures, *effect.toasts, *effect.appeared]
        instead = ", ".join(f'"{text[:200]}"' for text in said[:3])
        raise StepFailed(f"{why}. The page says {instead}" if said else why, effect, final=bool(errors))

    def _act(self, step: Step, seconds: float) -> Effect | None:
        """The action is made at most once. Until then, a target that is late or not ready is waited for."""
        why = ""
        for last_try in self._tries(min(seconds, BRIEFLY) if step.optional and not step.timeout else seconds):
            arguments = self._arguments(step)
            wanted = {"index": step.place, "to_index": getattr(step, "to", None)}
            found = {key: self.find(place, step.tool) for key, place in wanted.items() if place}
            if lost := next((key for key, (element, _) in found.items() if not element), None):
                why = self._why_not(wanted[lost], found[lost][1], step.tool) if last_try else ""
                continue
            target = found["index"][0] if found else None
            if target and target.role != "radio" and step.then.checked == ("checked" in target.states):
                self._say(step, f"{step.place} is {'checked' if step.then.checked else 'clear'} already")
                return None
            arguments |= {key: element.index for key, (element, _) in found.items() if element}
            act = self.toolbox.call(ToolCall(step.call if isinstance(step, steps.Call) else step.tool, arguments))
            outcome, why = act.outcome, act.outcome.text.removeprefix("error: ")
            unready = (
                not (outcome.effect and outcome.effect.performed) and target and any(words in why for words in PASSING)
            )
            unready = unready or (target and target.tag == "select" and "has no option" in why)
            if outcome.effect and outcome.effect.status == step.then.status and step.then.status:
                outcome.ok = True
            if not outcome.ok and (unready or (isinstance(step, steps.AnswerDialog) and "not apply" in why)):
                why = why if target else "no dialog is open"
                continue
            self.performed += bool(outcome.effect and outcome.effect.performed) or isinstance(step, steps.Call)
            self.tell(act)
            if not outcome.ok:
                raise StepFailed(why, outcome.effect, final=True)
            if step.gives:
                self.output[step.gives] = outcome.text.strip()
            return outcome.effect or Effect(changed=True)
        if not step.optional:
            raise StepFailed(why)
        self._say(step, f"skipped {step}: it is not there")
        return None

    def _arguments(self, step: Step) -> dict[str, Any]:
        main = getattr(step, step.tool)
        given = step.model_dump(exclude={step.tool, "to", "into", *Step.model_fields}, exclude_defaults=True)
        match step:
            case steps.Goto():
                return {"url": rebased(main, *self.origins)}
            case steps.UploadFile():
                return {"path": str(self.locate_file(step.path))}
            case steps.AnswerDialog():
                return given | {"accept": main == "accept"}
            case steps.Call():
                return step.arguments
        key = {
            "press_key": "key",
            "select_text": "text",
            "switch_tab": "tab",
            "wait": "seconds",
            "hand_over": "why",
        }.get(step.tool)
        return {key: main} if key else given

    def _scroll(self, step: steps.Scroll, seconds: float) -> None:
        """With `until`, it stops at the target or at the end, and the next step says what is missing."""
        for _ in range(MOST_SCROLLS if step.until else step.times):
            if step.until and self.find(step.until)[1].matches(step.until):
                return
            within = {"index": self._wait_for(step.within, seconds).index} if step.within else {}
            act = self.toolbox.call(ToolCall("scroll", {"direction": step.scroll, **within}))
            if not act.outcome.ok or not act.outcome.text.startswith("scrolled"):
                return
            self.last = act.outcome.effect or self.last
            self.tell(act)

    def _wait_for(self, place: Selector, seconds: float) -> Element:
        for _ in self._tries(seconds):
            element, finder = self.find(place)
            if element:
                return element
        raise StepFailed(self._why_not(place, finder))

    def _why_not(self, place: Selector | None, finder: Finder, tool: str = "") -> str:
        assert place
        if not finder.snapshot.places and self.last.dialogs:
            return f"the page waits: {self.last.dialogs[-1]}"
        errors = alarms(self.last, self.values.values())
        return finder.why_not(place, tool) + (f'. The page says "{errors[0][:200]}"' if errors else "")

    def _read(self, step: steps.Read, seconds: float) -> str:
        if step.field:
            return self._wait_for(step.field, seconds).value
        values, redactor = self.values | self.output, self.session.secrets.redact

        def redact(text: PageText) -> PageText:
            return redactor(redactor.to_match(" ".join(step.texts()), text))

        for _ in self._tries(seconds):
            page = self.session.peek()
            found = redact(PageText.of(page)).read(step, values)
            if not found and page.partial:
                found = redact(PageText.of(self.session.peek(whole=True))).read(step, values)
            if len(found) == 1:
                return found[0]
        values.pop(step.read, None)
        where = f'the row "{step.row}" and the column "{step.column}"' if step.row else f'"{step.text}"'
        where = f"heading {step.heading}" if step.heading else where
        several = f"{len(found)} values fit {where}: {', '.join(found[:5])}"
        raise StepFailed(fill(several if found else f"nothing on the page fits {where}", values))

    def _extract(self, step: steps.ExtractText) -> str:
        if not step.query:
            text = self.session.secrets.redact(self.session.text())
            self._say(step, f"read {len(text)} characters")
            return text
        self.tell(act := self.toolbox.call(ToolCall("extract_text", {"query": step.query})))
        if not act.outcome.ok:
            raise ActionError(act.outcome.text.removeprefix("error: "))
        return act.outcome.text.partition("\n\n")[2]

    def _say(self, step: Step, text: str) -> None:
        self.tell(self.session.secrets.redact(Act(ToolCall(step.tool), Outcome(text))))

    def _tries(self, seconds: float) -> Iterator[bool]:
        """Goes round until the time is up, and says when it is the last time."""
        deadline, pause = time.monotonic() + seconds, 0.02
        while time.monotonic() < deadline:
            yield False
            self.session.sleep(pause)
            pause = min(2 * pause, 0.2)
        yield True
