"""A flow: a run written down, to be done again with no model."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from browseruse.core.errors import SetupError
from browseruse.core.files import write_text
from browseruse.core.messages import Json
from browseruse.flows import files
from browseruse.flows.steps import KINDS, Expectation, Name, Part, Selector, Several, Step
from browseruse.flows.variables import as_text, names_in

VERSION = 1


class SecretUse(Part):
    """Where a secret may be typed. Its value is never in a flow."""

    origins: Several[str] = Field(default=[])
    totp: bool = False


class Flow(Part):
    version: int = VERSION
    task: str = ""
    url: str | None = None
    variables: dict[Name, str | None] = Field(default={})  # with their defaults
    secrets: dict[Name, SecretUse] = Field(default={})
    steps: list[Step]

    @classmethod
    def load(cls, path: Path | str) -> Flow:
        written = files.read(Path(path))
        if not isinstance(written, dict) or "steps" not in written:
            raise SetupError(f"{path} is not a flow: it has no list of steps")
        version = str(written.get("version", VERSION))
        if version.isdecimal() and int(version) > VERSION:
            raise SetupError(f"{path} is a flow of version {version}, and this browseruse reads {VERSION}: upgrade it")
        try:
            return cls.model_validate({key: value for key, value in written.items() if value is not None})
        except ValidationError as invalid:
            raise SetupError(f"{path}: {_explain(invalid, cls.model_fields)}") from None

    def save(self, path: Path | str) -> None:
        """The file is replaced whole or not at all."""
        write_text(Path(path), self.to_yaml())

    def to_yaml(self) -> str:
        head = self.model_dump(exclude_defaults=True, exclude={"steps"})
        return files.dump({"version": self.version, **head}, [step.written() for step in self.steps])

    @property
    def reads(self) -> list[str]:
        """The names of the values that it reads from pages, in order."""
        return list(dict.fromkeys(step.gives for step in self.steps if step.gives))

    @property
    def unused(self) -> list[str]:
        """The variables on which no step depends."""
        used = self._names()
        return [name for name in self.variables if name not in used]

    def values(self, given: Mapping[str, object] | None = None) -> dict[str, str]:
        """The value of each variable, given or by default. Raises SetupError if they do not suit the flow."""
        values = as_text(given)
        for name, value in values.items():
            if name in self.secrets:
                raise SetupError(f"{name} is a secret: set it in the environment or in .env")
            if name not in self.variables:
                raise SetupError(f"the flow has no variable {name}; it has {', '.join(self.variables) or 'none'}")
            if value != self.variables[name] and name in self.unused:
                raise SetupError(f"no step uses {name}, so a new value would be ignored: put {{{{{name}}}}} in a step")
        values = as_text(self.variables) | values
        if missing := [name for name in self.variables if name not in values and name not in self.unused]:
            raise SetupError(f"the flow needs a value for {', '.join(missing)}: give --var {missing[0]}=VALUE")
        return values

    def _names(self) -> list[str]:
        texts = [self.url or "", *(text for step in self.steps for text in step.texts())]
        return [name for text in texts for name in names_in(text)]

    @field_validator("secrets", "variables", mode="before")
    @classmethod
    def _listed(cls, value: Any, info: Any) -> Any:
        """Names alone may be written as a list."""
        value = dict.fromkeys(map(str, value)) if isinstance(value, list) else value
        if info.field_name == "secrets" and isinstance(value, dict):
            if any(isinstance(use, str) for use in value.values()):
                raise ValueError("a flow holds only the name of a secret; its value goes in the environment")
            return {name: use or {} for name, use in value.items()}
        return value

    @field_validator("steps", mode="before")
    @classmethod
    def _parse(cls, steps: Any) -> Any:
        return [_step(number, each) for number, each in enumerate(steps, 1)] if isinstance(steps, list) else steps

    @model_validator(mode="after")
    def _declare(self) -> Self:
        """A name that is not declared is a variable without a default."""
        unread = set(self.reads)
        if twice := [name for name in self.variables if name in self.secrets or name in unread]:
            raise ValueError(f"{twice[0]} names a variable, and also a secret or a value that is read")
        for number, step in enumerate(self.steps, 1):
            unread.discard(step.gives or "")
            if early := [name for text in step.texts() for name in names_in(text) if name in unread]:
                raise ValueError(f"step {number} uses {early[0]} before it is read")
        known = {*self.variables, *self.secrets, *self.reads}
        self.variables = self.variables | {name: None for name in self._names() if name not in known}
        return self


def _step(number: int, written: Any) -> Step:
    if isinstance(written, Step):
        return written
    keys: Json = written if isinstance(written, dict) else {str(written): None}
    tools = [key for key in keys if key in KINDS]
    if len(tools) > 1:
        raise ValueError(f"step {number} has both {tools[0]} and {tools[1]}: start each step with a dash")
    if not tools:
        raise ValueError(f"step {number}: {_unknown(next(iter(keys), ''), KINDS, 'action')}")
    kind = KINDS[tools[0]]
    try:
        return kind.model_validate(keys)
    except ValidationError as invalid:
        raise ValueError(f"step {number} ({kind.tool}): {_explain(invalid, kind.model_fields)}") from None


def _explain(invalid: ValidationError, keys: Iterable[str]) -> str:
    fault = min(invalid.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [str(part) for part in fault["loc"] if not isinstance(part, int)]
    if fault["type"] == "extra_forbidden":
        holder: type[Part] = (
            Expectation if path[0] in ("then", "expect") else SecretUse if path[0] == "secrets" else Selector
        )
        return _unknown(path[-1], holder.model_fields if len(path) > 1 else keys, "key")
    if fault["type"] == "value_error":
        return fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing" or fault["input"] is None:
        return f"{'.'.join(path)} needs a value"
    return f"{'.'.join(path)}: {fault['msg']}"


def _unknown(word: str, known: Iterable[str], kind: str) -> str:
    choices = list(known)
    near = difflib.get_close_matches(word, choices, n=1)
    return f"unknown {kind} {word!r}: " + (f"did you mean {near[0]}?" if near else f"choose from {', '.join(choices)}")
