"""The steps of an MCP client, kept as a flow: the tools `start_flow` and `save_flow`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from browseruse.actions.session import Session
from browseruse.core.errors import ActionError
from browseruse.core.events import Watcher
from browseruse.core.result import Act
from browseruse.core.tool import Arguments, Tool
from browseruse.flows.record.recorder import FlowRecorder
from browseruse.flows.tools.lists import ListTools
from browseruse.flows.variables import fill_task

FLOW_NAME = re.compile(r"\w[\w -]{0,59}")


class StartFlow(Arguments):
    task: str = Field(default="", description="What the flow does, in a sentence")
    variables: dict[str, str] = Field(default={}, description="Values that you will use and a replay may change")


class SaveFlow(Arguments):
    name: str = Field(description="Such as monthly-report")


class Recording(Watcher):
    """Records across calls and whole tasks. Named flows go into `folder`, and `file` is kept up to date."""

    def __init__(self, session: Session, folder: Path, file: Path | None, variables: Mapping[str, str]) -> None:
        self._session = session
        self._folder = folder.resolve()
        self._file = file
        self._variables = dict(variables)
        self._written_files: set[Path] = set()
        fill_task("", variables, session.secrets.names)  # refuses names that a flow cannot have
        self._recorder = FlowRecorder(session, variables=variables)
        self.lists = ListTools(session, lambda: self._recorder, variables=variables)

    def tools(self) -> list[Tool]:
        """Return `start_flow` and `save_flow`."""
        about_start = "Forget the steps so far, and record afresh from the current page."
        about_save = "Save the steps so far as a flow, which `browseruse replay` repeats with no model."
        return [
            Tool("start_flow", about_start, StartFlow, self._start, recorded=False, needs_page=False),
            Tool("save_flow", about_save, SaveFlow, self._save, recorded=False, needs_page=False),
        ]

    def acted(self, step: int, act: Act) -> None:
        """Record one call, and save the file at once, since a client may end the server without notice."""
        self._recorder.acted(step, act)
        self.lists.acted(step, act)
        if self._file:
            flow = self._recorder.flow()
            if flow.steps:
                flow.save(self._file)

    def _start(self, call: StartFlow) -> str:
        variables = self._variables | call.variables
        fill_task(call.task, variables, self._session.secrets.names)  # refuses names that a flow cannot have
        self._recorder.stop()
        self._recorder = FlowRecorder(self._session, call.task, variables)
        self.lists.begin_task()
        self.lists.task = call.task
        self.lists.variables = variables
        return "Recording afresh."

    def _save(self, call: SaveFlow) -> str:
        name = re.sub(r"\.ya?ml$", "", call.name)
        if not FLOW_NAME.fullmatch(name):
            raise ActionError("a flow's name has up to 60 letters, digits, spaces, _ and -")
        flow = self._recorder.flow()
        if not flow.steps:
            raise ActionError("no step has been taken yet")
        path = self._folder / f"{name}.yaml"
        is_taken = path.exists() or path.is_symlink()
        if is_taken and path not in self._written_files:
            raise ActionError(f"{path} exists: choose another name")
        review = self._recorder.review(flow)
        if review.objection:
            raise ActionError(f"{path} was not written: {review.objection}")
        flow.save(path)
        self._written_files.add(path)
        steps = "1 step" if len(flow.steps) == 1 else f"{len(flow.steps)} steps"
        return "\n".join([f"Saved {steps} as {path}", *(f"Warning: {warning}" for warning in review.warnings)])
