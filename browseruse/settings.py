"""Settings: arguments and flags, over the environment, over .env, over browseruse.toml."""

from __future__ import annotations

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any, Literal

from dotenv import dotenv_values
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, field_validator

from browseruse.errors import SetupError

PREFIX = "BROWSERUSE_"
BORROWED_NAMES = {"api_key": "OPENAI_API_KEY", "base_url": "OPENAI_BASE_URL"}


class McpServer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    command: str
    args: list[str] = []
    env: dict[str, str] = {}
    timeout: float = Field(default=120, gt=0)  # seconds to start, and for one call


class Settings(BaseModel):
    """Every setting. `Settings.load()` reads them from where users keep them; `Settings()` is the defaults."""

    model_config = ConfigDict(extra="forbid")

    model: str | None = Field(default=None, description="A model's name, `manual`, `local` or `local:FILE_OR_REPO`")
    api_key: str | None = Field(default=None, repr=False, description="The provider's key")
    base_url: str | None = Field(default=None, description="An OpenAI-compatible endpoint")
    model_timeout: float = Field(default=120, gt=0, description="Seconds for one request to the model")
    model_options: dict[str, Any] = Field(default={}, description="Further fields for each request (a TOML table)")
    fallback_model: str | None = Field(default=None, description="Takes over when the first model is down or stuck")
    fallback_api_key: str | None = Field(default=None, repr=False, description="The fallback's key")
    fallback_base_url: str | None = Field(default=None, description="The fallback's endpoint")
    input_price: float | None = Field(default=None, ge=0, description="US dollars for a million input tokens")
    output_price: float | None = Field(default=None, ge=0, description="US dollars for a million output tokens")

    max_steps: int | None = Field(
        default=None, ge=1, description="Model turns in a run: 30 for a task, 8 for a question"
    )
    max_seconds: float | None = Field(default=None, gt=0, description="Wall time of a run")
    max_tokens: int | None = Field(default=None, ge=1, description="Tokens of a run, input and output")
    max_cost: float | None = Field(default=None, gt=0, description="US dollars of a run")
    snapshot_tokens: int = Field(default=2400, ge=200, description="Budget of one snapshot")
    result_tokens: int = Field(default=2000, ge=100, description="Budget of one tool result")
    history_tokens: int = Field(default=8000, ge=500, description="Size at which the history is compacted")
    action_timeout: float = Field(default=15, gt=0, description="Seconds for one action")

    browser: str | None = Field(default=None, description="Path of the Chrome, Chromium or Edge to start")
    sandbox: bool = Field(default=True, description="Chromium's sandbox; always off as root")
    headed: bool = Field(default=False, description="Show the browser")
    proxy: str | None = Field(default=None, repr=False, description="Such as `http://user:password@host:8080`")
    profile: Path | None = Field(default=None, description="Folder of a persistent browser profile")
    login: Path | None = Field(default=None, description="A saved login to start from")
    cdp: str | None = Field(default=None, repr=False, description="Attach to a running Chromium at this CDP address")
    connect: str | None = Field(default=None, repr=False, description="Attach to a Playwright server at this address")
    downloads: Path = Field(default=Path("downloads"), description="Where downloads go")
    records: Path = Field(default=Path(".browseruse"), description="Where run records go")
    screenshots: bool = Field(default=False, description="Keep screenshots in every record, for a report made later")
    allow: list[str] = Field(
        default=[], description="The only hosts to reach, with wildcards; comma-separated in a variable"
    )

    search: Literal["ddgs", "searxng", "tavily", "brave", "serper", "serpapi"] | None = Field(
        default=None, description="Search back end; by default the first whose key or URL is set, else ddgs"
    )
    reader: Literal["local", "jina"] = Field(default="local", description="What turns a fetched page into text")
    redis_url: str | None = Field(default=None, repr=False, description="Cache searches and pages in this Redis")
    mcp_servers: dict[str, McpServer] = Field(
        default={}, repr=False, description="MCP servers to take tools from (tables)"
    )

    _dotenv: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def env(self) -> Mapping[str, str]:
        """The environment over .env: where secrets and the keys of services are looked up."""
        return {**self._dotenv, **os.environ}

    @field_validator("allow", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @classmethod
    def load(cls, folder: Path | str = ".", **given: Any) -> Settings:
        """Read the settings that apply in `folder`. Those `given` win, unless they are None."""
        dotenv = {k: v for k, v in dotenv_values(stream=StringIO(_read(Path(folder, ".env")))).items() if v}
        env = {**dotenv, **{name: value for name, value in os.environ.items() if value}}
        values = _read_toml(Path(folder, "browseruse.toml"), env)
        _refuse_unknown(values, cls.model_fields, "browseruse.toml")
        _refuse_unknown(given, cls.model_fields, "the arguments")
        names = {variable_of(key): key for key in cls.model_fields}
        _refuse_unknown([name for name in dotenv if name.startswith(PREFIX)], names, ".env", only_near=True)
        _refuse_unknown([name for name in env if name.startswith(PREFIX)], names, "the environment", only_near=True)
        values |= {key: env[name] for name, key in names.items() if name in env}
        values |= {key: value for key, value in given.items() if value is not None}
        try:
            settings = cls(**values)
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            raise SetupError(f"the setting {key} ({variable_of(str(fault['loc'][0]))}): {fault['msg']}") from None
        settings._dotenv = dotenv
        return settings


def settings_with(settings: Settings | None, given: Mapping[str, Any]) -> Settings:
    """The settings that a caller passed, or else those of the working folder, with keyword arguments on top."""
    if settings is None or not given:
        return settings or Settings.load(**given)
    checked = Settings.load(**given)
    return settings.model_copy(update={key: getattr(checked, key) for key, value in given.items() if value is not None})


def variable_of(key: str) -> str:
    """The environment variable that holds a setting."""
    return BORROWED_NAMES.get(key, PREFIX + key.upper())


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig") if file.is_file() else ""
    except UnicodeDecodeError:
        raise SetupError(f"{file} is not UTF-8 text: save it again as UTF-8") from None


def _read_toml(file: Path, env: Mapping[str, str]) -> dict[str, Any]:
    def lookup(reference: re.Match[str]) -> str:
        if reference[1] not in env:
            raise SetupError(f"{file} uses {reference[0]}, which is not set: set it in the environment or in .env")
        return env[reference[1]]

    def expand(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: expand(each) for key, each in value.items()}
        if isinstance(value, list):
            return [expand(each) for each in value]
        return re.sub(r"\$\{(\w+)\}", lookup, value) if isinstance(value, str) else value

    try:
        return dict(expand(tomllib.loads(_read(file))))
    except tomllib.TOMLDecodeError as broken:
        hint = "; put Windows paths in 'single quotes'" if re.search(r"\\|hex value", str(broken)) else ""
        raise SetupError(f"{file} is not valid TOML: {broken}{hint}") from None


def _refuse_unknown(names: Iterable[str], known: Mapping[str, object], place: str, only_near: bool = False) -> None:
    """Name a misspelt key. Variables far from every setting may be the user's own secrets, and pass."""
    for name in names:
        if name in known:
            continue
        near = difflib.get_close_matches(name, known, n=1, cutoff=0.9 if only_near else 0.6)
        if near or not only_near:
            advice = f"did you mean {near[0]}?" if near else "docs/settings.md lists them all"
            raise SetupError(f"unknown setting {name} in {place}: {advice}")
