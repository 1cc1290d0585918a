"""What is the same for every row of a batch. It may be sent to another machine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from browseruse.browser.logins import read_login
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.flows.format import Flow
from browseruse.flows.steps import UploadFile
from browseruse.flows.variables import fill
from browseruse.guards.secrets import Secret, Secrets


@dataclass
class Job:
    flow: Flow
    variables: dict[str, str]
    url: str | None
    secrets: list[Secret]  # besides the flow's, or in their place
    files: list[Path]
    folders: list[Path]  # the flow's and the table's
    tools: list[str | Callable[..., Any]]
    folder: Path | str | None  # of the file tools

    def check(self, settings: Settings) -> None:
        """Raises SetupError if this machine lacks a secret or the saved login."""
        of_flow = {name: Secret(name, totp=use.totp) for name, use in self.flow.secrets.items()}
        Secrets((of_flow | {secret.name: secret for secret in self.secrets}).values(), settings)
        if settings.login:
            read_login(settings.login)

    def uploads(self, values: Mapping[str, str]) -> list[Path]:
        """The files that a row uploads. Raises SetupError if one is not there."""
        found: list[Path] = []
        for step in self.flow.steps:
            if isinstance(step, UploadFile):
                wanted = Path(fill(step.path, {**self.variables, **values})).expanduser()
                given = [file for file in self.files if file.name == wanted.name]
                places = [*given, wanted, *(folder / wanted for folder in self.folders)]
                if not (file := next((place for place in places if place.is_file()), None)):
                    raise SetupError(f"there is no file {wanted} to upload, here or beside the flow or the table")
                if file.resolve() != wanted.resolve() and any(
                    f.name == file.name and f != file.resolve() for f in found
                ):
                    raise SetupError(f"two files to upload are called {file.name}: give their full paths")
                found.append(file.resolve())
        return found
