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
from browseruse.flows.variables import fill_task


class StartFlow(Arguments):
    task: str = Field(default="", description="What the flow does, in a sentence")
    variables: dict[str, str] = Field(default={}, description="Values that you will use and a replay may change")


class SaveFlow(Arguments):
    name: str = Field(description="Such as monthly-report")


class Recording(Watcher):
    """It goes on across whole tasks. Named flows go into `folder`, and `file` is kept up to date."""

    def __init__(self, session: Session, folder: Path, file: Path | None, variables: Mapping[str, str]) -> None:
        self._session, self._folder, self._file, self._variables = session, folder.resolve(), file, dict(variables)
        self._written: set[Path] = set()
        fill_task("", variables, session.secrets.names)
        self._recorder = FlowRecorder(session, variables=variables)

    def tools(self) -> list[Tool]:
        starting = "Forget the steps so far, and record afresh from the current page."
        saving = "Save the steps so far as a flow, which `browseruse replay` repeats with no model."
        return [Tool("start_flow", starting, StartFlow, self._start), Tool("save_flow", saving, SaveFlow, self._save)]

    def acted(self, step: int, act: Act) -> None:
        self._recorder.acted(step, act)
        if self._file and (flow := self._recorder.flow()).steps:  # now, since a client may end us without notice
            flow.save(self._file)

    def _start(self, call: StartFlow) -> str:
        variables = self._variables | call.variables
        fill_task(call.task, variables, self._session.secrets.names)  # refuses names that a flow cannot have
        self._recorder.stop()
        self._recorder = FlowRecorder(self._session, call.task, variables)
        return "Recording afresh."

    def _save(self, call: SaveFlow) -> str:
        if not re.fullmatch(r"\w[\w -]{0,59}", name := re.sub(r"\.ya?ml$", "", call.name)):
            raise ActionError("a flow's name has up to 60 letters, digits, spaces, _ and -")
        if not (flow := self._recorder.flow()).steps:
            raise ActionError("no step has been taken yet")
        if (path := self._folder / f"{name}.yaml") not in self._written and (path.exists() or path.is_symlink()):
            raise ActionError(f"{path} exists: choose another name")
        flow.save(path)
        self._written.add(path)
        return f"Saved {len(flow.steps)} step{'s' * (len(flow.steps) != 1)} as {path}"
