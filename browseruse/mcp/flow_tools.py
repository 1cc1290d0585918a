"""Each saved flow in a folder as a tool, whose arguments are the flow's variables: `browseruse mcp --flows`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from browseruse.actions.session import Session
from browseruse.core.errors import ActionError, SetupError
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.flows import steps
from browseruse.flows.format import Flow
from browseruse.flows.replay import Replayed
from browseruse.flows.variables import names_in
from browseruse.loop import prompts
from browseruse.tools.mcp_client import MAX_NAME_LENGTH, MAX_TOOLS, valid_tool_name

Replay = Callable[..., Replayed]  # `replay`, with the server's settings and guards already given
SITE_OF_URL = re.compile(r"(?:[^/]*//)?[^/?#]*")


class FlowArguments(Arguments):
    """A misspelt variable is refused. Ignored, it would submit the recorded value."""

    model_config = ConfigDict(extra="forbid")


class FlowTools:
    """The flows of a folder. Each call replays one in a browser of its own, as `browseruse replay` would.

    `fixed_values`, from `--var`, are the user's word for the variables that the client may not choose.
    Raises SetupError if the folder has no flows, or one that cannot be read.
    """

    def __init__(self, folder: Path, session: Session, replay: Replay, fixed_values: Mapping[str, str]) -> None:
        self._flows = [_SavedFlow(path, session, replay, fixed_values) for path in _flow_files(folder)]

    def tools(self, taken_names: Iterable[str]) -> list[Tool]:
        """Return a tool for each flow, named after its file, and unlike any of `taken_names`."""
        taken = set(taken_names)
        tools = []
        for flow in self._flows:
            name = _free_name(flow.path.stem, taken)
            taken.add(name)
            tools.append(flow.tool(name))
        return tools


class _SavedFlow:
    def __init__(self, path: Path, session: Session, replay: Replay, fixed_values: Mapping[str, str]) -> None:
        self.path = path
        self._session = session
        self._replay = replay
        self._flow = Flow.load(path)
        self._site_variables = _site_variables(self._flow)
        self._file_variables = _file_variables(self._flow)

        self._defaults = self._flow.variables.copy()
        self._fixed_values = {}
        self._arguments = []
        for name in self._flow.variables:
            if name in self._flow.unused:
                continue
            if self._client_may_choose(name):
                self._arguments.append(name)
            elif name in fixed_values:
                self._fixed_values[name] = fixed_values[name]
            elif self._defaults[name] is None:
                raise SetupError(
                    f"{path}: {name} chooses a site or a file to upload, which a client may not do: "
                    f"give --var {name}=VALUE"
                )

    def tool(self, name: str) -> Tool:
        description = f"Replay the saved flow {self.path.stem}, with no model. {self._flow.task}".strip()
        if self._flow.reads:
            description += f" Answers with: {', '.join(self._flow.reads)}."
        # A variable may have a name that pydantic reserves, so each field has its name as an alias.
        fields: dict[str, Any] = {}
        for number, variable in enumerate(self._arguments):
            fields[f"variable_{number}"] = (str, self._field_for(variable))
        arguments = create_model("Flow", __base__=FlowArguments, **fields)
        return Tool(name, description, arguments, self._run, recorded=False, needs_page=False, paged=False)

    def _client_may_choose(self, variable: str) -> bool:
        """The site gets the flow's secrets, and an upload could be any file, so only the user chooses those."""
        if variable in self._site_variables:
            return False
        return variable not in self._file_variables or self._is_choice_of_file(variable)

    def _is_choice_of_file(self, variable: str) -> bool:
        """Whether the variable is the whole path of an upload, and the user gave files to choose from."""
        return bool(self._session.files) and self._file_variables.get(variable, False)

    def _field_for(self, variable: str) -> Any:
        if self._is_choice_of_file(variable):
            return Field(alias=variable, description=f"One of: {', '.join(self._session.policy.file_names)}")
        if self._defaults[variable] is None:
            return Field(alias=variable)
        return Field(alias=variable, default=self._defaults[variable])

    def _run(self, call: BaseModel) -> Outcome:
        values = call.model_dump(by_alias=True, exclude_unset=True)
        for name, value in values.items():
            if names_in(str(value)):
                raise ActionError(f"{name} cannot hold a {{{{placeholder}}}}: the flow types its own secrets")
            if self._is_choice_of_file(name):
                values[name] = str(self._session.policy.file(value))
        if Flow.load(self.path) != self._flow:
            raise ActionError(f"{self.path.name} has changed since the server started: restart the server")

        result = self._session.meanwhile(lambda: self._replay(self.path, variables=values | self._fixed_values))
        return _outcome_of(result)


def _outcome_of(result: Replayed) -> Outcome:
    lines = ["done" if result.status == "done" else f"{result.status}: {result.reason}"]
    if result.status != "done" and result.doubts:
        lines.append("The site may have accepted part of it, so check the site before you call this again.")
    if result.output:
        lines.append(prompts.untrusted(json.dumps(result.output, ensure_ascii=False)))
    lines += [f"Downloaded {path}" for path in result.downloads]
    text = "\n".join(lines)
    return Outcome(text) if result.status == "done" else Outcome.error(text)


def _flow_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise SetupError(f"there is no folder {folder}")
    files = []
    for path in sorted(folder.resolve().iterdir()):
        if path.suffix.lower() in (".yaml", ".yml") and not path.name.startswith("."):
            files.append(path)
    if not files:
        raise SetupError(f"{folder} has no flows: save one there with `browseruse run TASK --save FILE.yaml`")
    if len(files) > MAX_TOOLS:
        raise SetupError(f"{folder} has {len(files)} flows, and the limit is {MAX_TOOLS}")
    return files


def _free_name(stem: str, taken: set[str]) -> str:
    base = valid_tool_name(stem).strip("_")
    if not base or base in taken:
        base = valid_tool_name(f"flow_{base}").strip("_")
    name = base
    number = 1
    while name in taken:
        number += 1
        suffix = f"_{number}"
        name = base[: MAX_NAME_LENGTH - len(suffix)] + suffix
    return name


def _site_variables(flow: Flow) -> set[str]:
    """Return the variables in the scheme, host or port of any address that the flow opens."""
    urls = [flow.url or ""]
    urls += [step.goto for step in flow.walk() if isinstance(step, steps.Goto)]
    names: set[str] = set()
    for url in urls:
        site = SITE_OF_URL.match(url)
        names.update(names_in(site[0] if site else url))
    return names


def _file_variables(flow: Flow) -> dict[str, bool]:
    """Return the variables in the path of an upload, each with whether it is always the whole path."""
    variables: dict[str, bool] = {}
    for step in flow.walk():
        if isinstance(step, steps.UploadFile):
            for name in names_in(step.path):
                is_whole_path = step.path == "{{" + name + "}}"
                variables[name] = is_whole_path and variables.get(name, True)
    return variables
