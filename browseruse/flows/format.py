"""A flow: a job written down, to be done again with no model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from browseruse.core.errors import SetupError
from browseruse.core.files import write_text
from browseruse.flows import files
from browseruse.flows.nesting import check_lists, check_size, included_file
from browseruse.flows.parsing import explain, parse_steps
from browseruse.flows.parts import Name, Part, Several
from browseruse.flows.steps import RunFlow, Step, walk
from browseruse.flows.variables import (
    DAYS_FROM_TODAY,
    TODAY,
    as_text,
    fill_days,
    is_computed,
    is_item_name,
    names_in,
    relative_days,
)
from browseruse.flows.versions import LATEST_VERSION, lowest_version
from browseruse.guards.redact import placeholder


class SecretUse(Part):
    """Where a secret may be typed. Its value is never in a flow."""

    origins: Several[str] = Field(default=[])
    totp: bool = False


class Flow(Part):
    """The steps of a job, with the variables and secrets that they use.

    Attributes:
        version: The version of the file's format.
        task: What the flow does, in words.
        url: The page that it starts on.
        variables: The default of each `{{name}}`, or None for one that must be given.
        secrets: The name of each secret, with the origins where it may be typed.
        unsure: Groups of variables whose places the recording could not tell. Other values for them are refused.
        unsent: Variables that the recording typed, and that the site was not seen to get. Other values are refused.
        steps: What to do.
    """

    version: int = 1
    task: str = ""
    url: str | None = None
    variables: dict[Name, str | None] = Field(default={})
    secrets: dict[Name, SecretUse] = Field(default={})
    unsure: list[list[Name]] = Field(default=[])
    unsent: list[Name] = Field(default=[])
    steps: list[Step]

    @classmethod
    def load(cls, path: Path | str) -> Flow:
        """Read a flow from a YAML file. Raises SetupError, with the cause, if it is not one."""
        return cls._load(Path(path), including=())

    @classmethod
    def _load(cls, path: Path, including: tuple[Path, ...]) -> Flow:
        """`including` holds the files whose `run_flow` steps have led to this one."""
        written = files.read(path)
        if not isinstance(written, dict) or "steps" not in written:
            raise SetupError(f"{path} is not a flow: it has no list of steps")
        version = str(written.get("version", 1))
        if version.isdecimal() and int(version) > LATEST_VERSION:
            raise SetupError(
                f"{path} is a flow of version {version}, and this browseruse reads up to {LATEST_VERSION}: upgrade it"
            )
        try:
            keys = {key: value for key, value in written.items() if value is not None}
            return cls.model_validate(keys, context=(*including, path))
        except ValidationError as invalid:
            raise SetupError(f"{path}: {explain(invalid, cls, {'secrets': SecretUse})}") from None

    def save(self, path: Path | str) -> None:
        """Write the flow to a YAML file, which is replaced whole or not at all."""
        write_text(Path(path), self.to_yaml())

    def to_yaml(self) -> str:
        """Return the text of its file."""
        steps = [step.written() for step in self.steps]
        version = max(self.version, lowest_version(steps))
        has_computed_text = any(is_computed(text or "") for text in [self.url, *self.variables.values()])
        if self.unsure or self.unsent or has_computed_text:
            version = LATEST_VERSION
        head = self.model_dump(exclude_defaults=True, exclude={"version", "steps"})
        return files.dump({"version": version, **head}, steps)

    def with_included(self) -> str:
        """Return the text of its file, followed by the steps of each file that it runs."""
        texts = [self.to_yaml()]
        for step in self.walk():
            if isinstance(step, RunFlow):
                texts += [files.dump({}, [each.written() for each in body]) for body in step.bodies]
        return "".join(texts)

    def walk(self) -> Iterator[Step]:
        """Yield every step, those within `if` and `for_each` too."""
        return walk(self.steps)

    @property
    def reads(self) -> list[str]:
        """The names of the values that it reads from pages, in order."""
        return list(dict.fromkeys(step.gives for step in self.walk() if step.gives))

    @property
    def unused(self) -> list[str]:
        """The variables on which no step depends."""
        used = self._names()
        return [name for name in self.variables if name not in used]

    def values(self, given: Mapping[str, object] | None = None) -> dict[str, str]:
        """Return the value of each variable, given or by default. Raises SetupError if they do not suit the flow."""
        given_values = as_text(given)
        days = relative_days(given_values)
        given_values.pop(TODAY, None)
        defaults = self.defaults(days)
        unused = self.unused
        for name, value in given_values.items():
            if name in self.secrets:
                raise SetupError(f"{name} is a secret: set it in the environment or in .env")
            if name not in self.variables:
                raise SetupError(f"the flow has no variable {name}; it has {', '.join(self.variables) or 'none'}")
            if value != defaults[name] and name in unused:
                advice = f"put {placeholder(name)} in a step"
                raise SetupError(f"no step uses {name}, so a new value would be ignored: {advice}")
        values = as_text(defaults) | given_values
        missing = [name for name in self.variables if name not in values and name not in unused]
        if missing:
            raise SetupError(f"the flow needs a value for {', '.join(missing)}: give --var {missing[0]}=VALUE")
        used = self._names()
        return values | {name: day for name, day in days.items() if name in used}

    def defaults(self, days: Mapping[str, str]) -> dict[str, str | None]:
        """Return each variable's default, with these values for `@today` and its like."""
        return {name: default and fill_days(default, days) for name, default in self.variables.items()}

    def _names(self) -> list[str]:
        names = names_in(self.url or "")
        for step in self.walk():
            names += names_used_by(step)
        return names

    @field_validator("variables", mode="before")
    @classmethod
    def _parse_variables(cls, value: Any) -> Any:
        return _names_as_keys(value)

    @field_validator("secrets", mode="before")
    @classmethod
    def _parse_secrets(cls, value: Any) -> Any:
        secrets = _names_as_keys(value)
        if not isinstance(secrets, dict):
            return secrets
        if any(isinstance(use, str) for use in secrets.values()):
            raise ValueError("a flow holds only the name of a secret; its value goes in the environment")
        return {name: use or {} for name, use in secrets.items()}

    @field_validator("steps", mode="before")
    @classmethod
    def _parse_steps(cls, steps: Any) -> Any:
        return parse_steps(steps)

    @model_validator(mode="after")
    def _include_flows(self, info: ValidationInfo) -> Self:
        """Read the file of each `run_flow` step, and share its variables and secrets."""
        chain: tuple[Path, ...] = info.context or ()
        others = []
        for step in list(self.walk()):
            if not isinstance(step, RunFlow) or step.file:
                continue
            file = included_file(step, chain)
            other = Flow._load(file, chain)
            gives_the_start = step is self.steps[0] and self.url in (None, other.url)
            step.include(file, None if gives_the_start else other.url, other.steps)
            others.append(other)
            self.secrets = other.secrets | self.secrets
            self.unsent = list(dict.fromkeys([*self.unsent, *other.unsent]))
            if gives_the_start:
                self.url = other.url
            check_size(self.steps)
        for other in others:
            for name, default in other.variables.items():
                if default is not None and name not in self.secrets and name not in self.reads:
                    self.variables = {name: default} | self.variables
        if len(chain) <= 1:  # an included flow may use the lists of the one that runs it
            check_lists(self.steps)
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        """Check the names of the values, and take any that is not declared for a variable without a default."""
        unread = set(self.reads)
        for name in self.variables:
            if name in self.secrets or name in unread:
                raise ValueError(f"{name} names a variable, and also a secret or a value that is read")
        for number, outer_step in enumerate(self.steps, 1):
            for step in walk([outer_step]):
                unread.discard(step.gives or "")
                early = [name for name in names_used_by(step) if name in unread]
                if early:
                    raise ValueError(f"step {number} uses {early[0]} before it is read")
        declared = {*DAYS_FROM_TODAY, *self.variables, *self.secrets, *self.reads}
        undeclared = [name for name in self._names() if name not in declared and not is_item_name(name)]
        self.variables = self.variables | dict.fromkeys(undeclared)
        return self


def names_used_by(step: Step) -> list[str]:
    """Return the names of the placeholders in a step, apart from those of the steps within it."""
    return [name for text in step.own_texts() for name in names_in(text)]


def _names_as_keys(value: Any) -> Any:
    """Names alone may be written as a list."""
    if isinstance(value, list):
        return dict.fromkeys(str(name) for name in value)
    return value
