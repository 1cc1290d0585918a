"""What is the same for every row of a batch. It may be sent to another machine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from browseruse.actions.session import Session
from browseruse.browser.logins import read_login
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.flows.format import Flow
from browseruse.flows.login import LoginFlow
from browseruse.flows.replay_run import Replay, open_call_tools
from browseruse.flows.steps import UploadFile
from browseruse.flows.value_checks import paths_of
from browseruse.flows.variables import relative_days
from browseruse.guards.secrets import Secret, Secrets


@dataclass
class Job:
    """A flow, and all that a worker needs to play it but a row's values."""

    flow: Flow
    variables: dict[str, str]  # those that all rows share
    url: str | None
    secrets: list[Secret]  # besides the flow's, or in their place
    files: list[Path]
    folders: list[Path]  # the flow's and the table's
    tools: list[str | Callable[..., Any]]
    folder: Path | str | None  # of the file tools
    path: Path | None = None  # of the flow
    login: LoginFlow | None = None

    def prepare(self, stack: ExitStack, session: Session, values: Mapping[str, str], log_in_first: bool) -> Replay:
        """Return the replay of one row, with its tools opened on `stack`. Raises SetupError, with nothing done."""
        tools = open_call_tools(stack, self.flow, session, self.tools, self.folder)
        all_values = self.flow.values({**self.variables, **values})
        replay = Replay(self.flow, self.path, session, all_values, tools, job_variables=values.keys())
        if self.login:
            replay.log_in_with(self.login, first=log_in_first)
        return replay

    def check(self, settings: Settings) -> None:
        """Raise SetupError if this machine lacks a secret or the saved login."""
        uses = self.flow.secrets | (self.login.flow.secrets if self.login else {})
        secrets = {name: Secret(name, totp=use.totp) for name, use in uses.items()}
        for secret in self.secrets:
            secrets[secret.name] = secret
        Secrets(secrets.values(), settings)
        if settings.login:
            read_login(settings.login)

    def uploads(self, values: Mapping[str, str]) -> list[Path]:
        """Return the files that a row uploads. Raises SetupError if one is not there."""
        found: list[Path] = []
        all_values = {**relative_days(self.variables), **self.variables, **values}
        upload_steps = [step for step in self.flow.walk() if isinstance(step, UploadFile)]
        for path in [path for step in upload_steps for path in paths_of(step, all_values)]:
            wanted = Path(path).expanduser()
            file = self._find_file(wanted)
            has_namesake = any(other.name == file.name and other != file for other in found)
            if has_namesake and file != wanted.resolve():  # a replay would find this one by its name alone
                raise SetupError(f"two files to upload are called {file.name}: give their full paths")
            found.append(file)
        return found

    def _find_file(self, wanted: Path) -> Path:
        """Look among the files of `--file`, then in the working folder, then beside the flow and the table."""
        places = [file for file in self.files if file.name == wanted.name]
        places.append(wanted)
        places += [folder / wanted for folder in self.folders]
        for place in places:
            if place.is_file():
                return place.resolve()
        raise SetupError(f"there is no file {wanted} to upload, here or beside the flow or the table")
