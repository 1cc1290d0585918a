"""The agent of the pytest plugin: it records each task once, and replays it afterwards."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Page
from pydantic import BaseModel

from browseruse.actions.session import Session
from browseruse.agent import Agent
from browseruse.core.actions import ACTIONS, ExtractText
from browseruse.core.errors import BrowserUseError, SetupError
from browseruse.core.events import StepFinished, watching
from browseruse.core.result import Result
from browseruse.core.settings import Settings, settings_with
from browseruse.flows.format import Flow, SecretUse
from browseruse.flows.parts import Expectation
from browseruse.flows.replay import replay
from browseruse.flows.steps import Expect, ReadList, Step
from browseruse.flows.variables import as_text, fill_url, names_in
from browseruse.pytest_plugin import UncheckedFlowWarning
from browseruse.pytest_plugin.facts import Evidence, Fact
from browseruse.pytest_plugin.flow_files import FlowFiles
from browseruse.pytest_plugin.outputs import output_from, renamed_list, unread_fields
from browseruse.reporting.outputs import attach_outputs
from browseruse.tasks.done import Check, run_check

SESSION_OPTIONS = ("secrets", "files", "approve")
REPLAY_OPTIONS = ("model", "tools", "folder")
ASKS_FOR_A_CHECK = re.compile(r"(?i)\b(verify|assert|ensure|make sure|(check|confirm) (that|if|whether))\b|验证|确保")


@dataclass
class _Job:
    """The arguments of one call."""

    task: str
    url: str | None
    values: dict[str, str]
    options: dict[str, Any]
    report: Path | str | None
    expected: list[str] = field(default_factory=list)
    output: type[BaseModel] | None = None
    check: Check | None = None


class _Failed(Exception):
    """The task was not done, or the fact does not hold."""


@dataclass
class RecordingAgent:
    """What the `agent` fixture gives a test. It works on the test's own `page`."""

    page: Page
    files: FlowFiles
    mode: str
    base_url: str | None
    options: dict[str, Any]
    news: list[str] = field(default_factory=list)  # what was recorded or healed, for the summary

    def run(
        self,
        task: str,
        url: str | None = None,
        *,
        variables: Mapping[str, object] | None = None,
        expect: str | Iterable[str] | None = None,
        check: Check | None = None,
        output: type[BaseModel] | None = None,
        report: Path | str | None = None,
        name: str | None = None,
        shared: bool = False,
        per_case: bool = False,
        **options: Any,
    ) -> Result:
        """Do a task on the test's page, or fail the test.

        Args:
            task: What to do, in plain words.
            url: The page to start on. A path is joined to `--base-url`.
            variables: The value of each `{{name}}` in the task. One flow serves all values.
            expect: Text that the page must show at the end.
            check: Called as `check(page)` or `check(page, output)` at the end. It must return True.
            output: A pydantic model for `result.output`, which a replay reads afresh.
            report: An HTML file to write a report to.
            name: The flow's file name. Tests of one file that give the same name share a flow.
            shared: Share the named flow with the tests of all files.
            per_case: Keep a separate flow for each case of a parametrized test.
            **options: As for `Agent`. They come on top of the `agent_options` fixture.
        """
        __tracebackhide__ = True
        with _FailingTheTest(f"agent.run({task!r})"):
            expected = [expect] if isinstance(expect, str) else list(expect or ())
            values = as_text(variables)
            job = _Job(task, self._start_url(url), values, self.options | options, report, expected, output, check)
            if name is not None:
                path = self.files.named(name, shared, per_case)
            elif shared:
                raise SetupError("a shared flow needs a name, as in name='login'")
            else:
                fields = list(output.model_fields) if output else []
                path = self.files.for_task(task, [sorted(values), expected, fields], per_case)
            if self._must_record(path):
                result = self._record(path, job)
            else:
                result = self._replay(path, job)
                self._check_replay(result, job)
            _warn_if_unchecked(Flow.load(path), job)
        return result

    def expect(
        self,
        fact: str,
        *,
        variables: Mapping[str, object] | None = None,
        report: Path | str | None = None,
        per_case: bool = False,
        **options: Any,
    ) -> None:
        """Fail the test unless a fact, such as "The poster costs $14.00", is true of the page as it is.

        The first time, a model quotes the text that shows it. That text is saved, and asserted from then on.
        The other arguments are those of `run`.
        """
        __tracebackhide__ = True
        with _FailingTheTest(f"agent.expect({fact!r})"):
            job = _Job(fact, self._start_url(None), as_text(variables), self.options | options, report)
            path = self.files.for_task(fact, ["fact", sorted(job.values)], per_case)
            if self._must_record(path):
                self._record_fact(path, job)
            else:
                self._replay(path, job, may_heal=False)  # healing would turn the assertion into one that holds

    def _start_url(self, url: str | None) -> str | None:
        if self.base_url and (url or self.page.url == "about:blank"):
            return urljoin(self.base_url, url or "")
        return url

    def _must_record(self, path: Path) -> bool:
        if self.mode == "replay" and not path.exists():
            raise _Failed(f"there is no flow {path}: record it with --agent-mode=auto, and commit it")
        return self.mode == "record" or not path.exists()

    def _record(self, path: Path, job: _Job) -> Result:
        result = Agent(self.page, **job.options).run(
            job.task,
            job.url,
            variables=job.values,
            expect=job.expected,
            check=job.check,
            output=job.output,
            report=job.report,
        )
        _raise_unless_done(result)
        assert isinstance(result.flow, Flow)
        unread = []
        if job.output:
            lists = [step.read_list for step in result.flow.walk() if isinstance(step, ReadList)]
            unread = unread_fields(result.output, [*result.flow.reads, *renamed_list(job.output, lists)])
        if unread:
            raise _Failed(
                f"a replay could not read {unread[0]}: it must be a text or number that the page shows, "
                "or a list that was read with read_list"
            )
        result.save(path)
        self.news.append(f"recorded {path}")
        return result

    def _record_fact(self, path: Path, job: _Job) -> None:
        secret_names = [name for name in names_in(job.task) if name not in job.values]
        fact = Fact(job.task, job.values, secret_names)
        acting_tools = [action.tool for action in ACTIONS if action is not ExtractText]
        options: dict[str, Any] = job.options | {"without": acting_tools, "tools": (), "folder": None}
        result = Agent(self.page, **options).run(
            fact.task, job.url, variables=job.values, output=Evidence, check=fact.verify, report=job.report
        )
        _raise_unless_done(result)
        assert isinstance(result.flow, Flow)
        step = Expect(expect=fact.expectation(result.output))
        secrets = {name: SecretUse() for name in names_in(" ".join(step.texts())) if name not in job.values}
        recorded = result.flow  # its texts have been redacted
        flow = Flow(task=recorded.task, url=recorded.url, variables=recorded.variables, secrets=secrets, steps=[step])
        trial = self._play(flow, _Job(job.task, None, job.values, job.options, report=None), heal=False)
        _raise_unless_done(trial)
        flow.save(path)
        self.news.append(f"recorded {path}: {step}")

    def _replay(self, path: Path, job: _Job, may_heal: bool = True) -> Result:
        heal = may_heal and self.mode == "heal"
        result = self._play(path, job, heal)
        if result.status != "done":
            lines = [result.reason, f"The flow is {path}"]
            if not heal:
                modes = "heal or record" if may_heal else "record"
                lines.append(f"If the site was meant to change, run with --agent-mode={modes}.")
            if self.files.case:
                lines.append("If the cases of this test are meant to end differently, give per_case=True.")
            raise _Failed("\n".join(lines))
        return result

    def _play(self, flow: Flow | Path, job: _Job, heal: bool) -> Result:
        options = job.options
        Agent(self.page, **options)  # an option that a recording would refuse is refused in a replay too
        given = {key: value for key, value in options.items() if key in Settings.model_fields and key != "model"}
        settings = settings_with(options.get("settings"), given)
        with ExitStack() as stack:
            session = stack.enter_context(Session(self.page, settings=settings, **_only(options, SESSION_OPTIONS)))
            stack.enter_context(attach_outputs(session, record=options.get("record", False), report=job.report))
            stack.enter_context(watching(session.events, options.get("watchers", ())))
            if options.get("on_step"):
                session.events.on(StepFinished, lambda event: options["on_step"](event.step))
            url = job.url and fill_url(job.url, job.values)
            given = _only(options, REPLAY_OPTIONS)
            result = replay(flow, session=session, variables=job.values, url=url, heal=heal, **given)
            if result.diff:
                self.news.append(result.diff)
            if result.status == "done" and job.expected:
                # A flow with a name may have been recorded by a test that expected something else.
                expectation = Flow(variables=dict(job.values), steps=[Expect(expect=Expectation(text=job.expected))])
                _raise_unless_done(replay(expectation, session=session))
        return result

    def _check_replay(self, result: Result, job: _Job) -> None:
        if job.output:
            result.output = output_from(job.output, result.output)
        if job.check:
            objection = run_check(job.check, self.page, result.output if job.output else result.answer)
            if objection:
                raise _Failed(objection)


@dataclass
class _FailingTheTest:
    """Turns our errors into a failure of the test, which pytest shows at the test's own line."""

    call: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        __tracebackhide__ = True
        if isinstance(failure, BrowserUseError | _Failed):
            raise pytest.fail.Exception(f"{self.call}: {failure}") from None


def _raise_unless_done(result: Result) -> None:
    if result.status != "done":
        raise _Failed(": ".join(filter(None, [result.status, result.reason, result.answer])))


def _only(options: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: options[key] for key in keys if key in options}


def _warn_if_unchecked(flow: Flow, job: _Job) -> None:
    """Warn if nothing would make the flow fail, short of a missing element."""
    if job.expected or job.check or job.output or any(isinstance(step, Expect) for step in flow.walk()):
        return
    if ASKS_FOR_A_CHECK.search(job.task):
        problem = "asks for a check, but its flow holds none"
    elif not any(_checks_its_outcome(step) for step in flow.walk()):
        problem = "has a flow that checks nothing"
    else:
        return
    advice = "give expect= or check=, or state the fact with agent.expect(...)"
    warnings.warn(UncheckedFlowWarning(f"{job.task!r} {problem}: {advice}"), stacklevel=3)


def _checks_its_outcome(step: Step) -> bool:
    kinds = step.then.model_dump(exclude_defaults=True).keys() - {"changed", "tab"}
    if step.target and step.target.role == "link":
        kinds -= {"url"}  # that a link leads somewhere says nothing about the page there
    return bool(kinds)
