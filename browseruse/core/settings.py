"""Settings: arguments and flags, over the environment, over .env, over browseruse.toml."""

from __future__ import annotations

import difflib
import os
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from io import StringIO
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, field_validator

from browseruse.core.errors import SetupError

PREFIX = "BROWSERUSE_"
BORROWED_NAMES = {"api_key": "OPENAI_API_KEY", "base_url": "OPENAI_BASE_URL"}
PROXY_SCHEMES = ("http", "https", "socks4", "socks5")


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
        return _environment(self._dotenv)

    @field_validator("allow", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
            return value
        # An empty entry stays, to be refused: dropped, it would allow every host.
        return [host for text in texts for host in text.replace(",", " ").split() or [""]]

    @field_validator("browser", "profile", "login", "downloads", "records")
    @classmethod
    def _place(cls, value: Path | str | None) -> Path | str | None:
        if re.search(r"[\x00-\x1f]", str(value)):  # "C:\temp" holds a tab
            raise ValueError("in double quotes a backslash is an escape; put Windows paths in 'single quotes'")
        return value and type(value)(os.path.expanduser(value))

    @field_validator("proxy")
    @classmethod
    def _proxy(cls, value: str | None) -> str | None:
        if not value:
            return None
        value = value if "://" in value else f"http://{value}"
        try:
            url = urlsplit(value)
            sound = url.scheme in PROXY_SCHEMES and url.hostname and url.port != 0 and "@" not in url.path
        except ValueError:  # its message could quote the password
            sound = False
        if not sound:
            raise ValueError("write http://host:port or socks5://host:port, with any user:password@ URL-encoded")
        if url.username and url.scheme.startswith("socks"):
            raise ValueError("Chromium cannot log in to a SOCKS proxy; use an HTTP one")
        return value

    @classmethod
    def load(cls, folder: Path | str = ".", **given: Any) -> Settings:
        """Read the settings that apply in `folder`. Those `given` win, unless they are None."""
        dotenv = _read_dotenv(Path(folder, ".env"))
        env = _environment(dotenv)
        values = _read_toml(Path(folder, "browseruse.toml"), env)
        _refuse_unknown(values, cls.model_fields, "browseruse.toml")
        names = {variable_of(key): key for key in cls.model_fields}
        unset = [name for name in names if name not in env]
        _refuse_unknown([name for name in dotenv if name.startswith(PREFIX)], names, ".env")
        _refuse_unknown([name for name in dotenv if name not in names], unset, ".env", only_near=True)
        _refuse_unknown([name for name in env if name.startswith(PREFIX)], names, "the environment", only_near=True)
        values |= {key: env[name] for name, key in names.items() if name in env}
        settings = _checked(values, given)
        settings._dotenv = dotenv
        return settings


def settings_with(settings: Settings | None, given: Mapping[str, Any]) -> Settings:
    """The settings that a caller passed, or else those of the working folder, with keyword arguments on top."""
    if settings is None or not given:
        return settings or Settings.load(**given)
    checked = _checked({}, given)
    return settings.model_copy(update={key: getattr(checked, key) for key, value in given.items() if value is not None})


def variable_of(key: str) -> str:
    """The environment variable that holds a setting."""
    return BORROWED_NAMES.get(key, PREFIX + key.upper())


def _checked(values: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    _refuse_unknown(given, Settings.model_fields, "the arguments")
    try:
        return Settings(**{**values, **{key: value for key, value in given.items() if value is not None}})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        key, why = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        raise SetupError(f"the setting {key} ({variable_of(str(fault['loc'][0]))}): {why}") from None


def _environment(dotenv: Mapping[str, str]) -> dict[str, str]:
    return {**dotenv, **{name: value for name, value in os.environ.items() if value}}


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig") if file.is_file() else ""
    except UnicodeDecodeError:
        raise SetupError(f"{file} is not UTF-8 text: save it again as UTF-8") from None
    except OSError as failure:
        raise SetupError(f"cannot read {file}: {failure.strerror}") from None


def _read_dotenv(file: Path) -> dict[str, str]:
    """A line of ours that cannot be read is an error: skipped, it could leave a guard off."""
    text = _read(file)
    for binding in parse_stream(StringIO(text)):
        broken = binding.error or (binding.key and binding.value is None)
        if broken and (name := re.search(rf"(?:{PREFIX}|OPENAI_)\w+", binding.original.string)):
            raise SetupError(f"{file} has a line that cannot be read: write {name[0]}=value, and close any quotes")
    return {name: value for name, value in dotenv_values(stream=StringIO(text)).items() if value}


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


def _refuse_unknown(names: Iterable[str], known: Collection[str], place: str, only_near: bool = False) -> None:
    """Name a misspelt key. With `only_near`, names far from every setting are someone else's, and pass."""
    for name in names:
        if name in known:
            continue
        near = _nearest(name, known, cutoff=0.85 if only_near else 0.55)
        if near or not only_near:
            advice = f"did you mean {near[0]}?" if near else "docs/settings.md lists them all"
            raise SetupError(f"unknown setting {name} in {place}: {advice}")


def _nearest(name: str, known: Collection[str], cutoff: float) -> list[str]:
    """The prefix that all variables share says nothing about which one is meant."""
    ours = re.compile(r"^BROWSER_?USE_")
    if not ours.match(name := name.upper()) and any(each.isupper() for each in known):
        known, cutoff = [each for each in known if not ours.match(each)], 0.9
    stems = {ours.sub("", each.upper()): each for each in known}
    return [stems[stem] for stem in difflib.get_close_matches(ours.sub("", name), stems, n=1, cutoff=cutoff)]
