"""What is checked before a flow is played, so that it does not stop halfway for want of a secret, file or tool."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from browseruse.actions.session import Session
from browseruse.core.errors import SetupError
from browseruse.core.tool import Tool
from browseruse.flows import steps
from browseruse.flows.format import Flow
from browseruse.flows.value_checks import ValueChecker, paths_of
from browseruse.flows.variables import names_in
from browseruse.guards.hosts import origin_of
from browseruse.guards.person import someone_is_there
from browseruse.guards.secrets import Secret


@dataclass
class UploadFinder:
    session: Session
    flow_folder: Path

    def find(self, name: str) -> Path:
        """Return the file that a step means, and allow it to be uploaded.

        One that was given with --file comes first. Otherwise it is looked for from the working folder, and then from
        the flow's.
        """
        wanted = Path(name).expanduser()
        files = self.session.files
        same_path = [file for file in files if file == wanted.resolve()]
        same_name = [file for file in files if file.name == wanted.name]
        for candidate in (*same_path, *same_name, wanted, self.flow_folder / wanted):
            if candidate.is_file():
                if candidate.resolve() not in files:
                    files.append(candidate.resolve())
                return candidate.resolve()
        raise SetupError(f"the flow uploads {name}, which is not there: give it with --file")


def add_secrets(flow: Flow, session: Session, recorded_origin: str | None) -> None:
    """Load the secrets that the flow names. Those of the recorded origin belong wherever the flow starts this time."""
    for name, use in flow.secrets.items():
        if name not in session.secrets.names:
            origins = tuple(each for each in use.origins if origin_of(each) != recorded_origin)
            session.secrets.add(Secret(name, origins=origins, totp=use.totp), session.settings)


def check_steps(flow: Flow, values: dict[str, str], session: Session, tools: list[Tool], uploads: UploadFinder) -> None:
    """Raise SetupError if a step could not be played."""
    ValueChecker(flow, values).check(values)
    tool_names = [tool.name for tool in tools]
    for step in flow.walk():
        if isinstance(step, steps.Call) and step.call not in tool_names:
            raise SetupError(f"the flow calls {step.call}, which is not among the tools given: add it with --tools")
        if isinstance(step, steps.HandOver) and not (session.settings.headed and someone_is_there()):
            raise SetupError("the flow hands over to a person: replay it with --headed, in a terminal")
        if isinstance(step, steps.UploadFile):
            if {name.partition(".")[0] for name in names_in(step.path)} & set(flow.reads):
                raise SetupError("a value read from a page cannot choose a file to upload: use a variable")
            for path in paths_of(step, values):
                uploads.find(path)
