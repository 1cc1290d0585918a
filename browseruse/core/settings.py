"""Every setting, and the order in which their sources apply: arguments, the environment, .env, browseruse.toml."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import SplitResult, urlsplit

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, field_validator, model_validator

from browseruse.core.errors import SetupError
from browseruse.core.settings_files import PREFIX, read_dotenv, read_toml, refuse_misspelt, refuse_unknown

STANDARD_VARIABLES = {"api_key": "OPENAI_API_KEY", "base_url": "OPENAI_BASE_URL"}
PROXY_SCHEMES = ("http", "https", "socks4", "socks5")
MAX_VIEWPORT_PIXELS = 10_000
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class McpServer(BaseModel):
    """An MCP server whose tools the model may call: a `command` to start, or the `url` of one that is running."""

    model_config = ConfigDict(extra="forbid")

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    url: str | None = Field(default=None, pattern=r"^https?://[^\s/]\S*$")
    headers: dict[str, str] = {}
    timeout: float = Field(default=120, gt=0)  # seconds to start, and for one call

    @model_validator(mode="after")
    def _check_transport(self) -> McpServer:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if self.url and (self.args or self.env):
            raise ValueError("`args` and `env` go with `command`; a `url` takes `headers`")
        if self.command and self.headers:
            raise ValueError("`headers` go with `url`; a `command` takes `env`")
        if not all(value.isascii() and value.isprintable() for value in self.headers.values()):
            raise ValueError("a header's value must be one line of ASCII")
        return self


class Settings(BaseModel):
    """Every setting. `Settings.load()` reads them from the environment and the files; `Settings()` has the defaults."""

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
    device: str | None = Field(default=None, description="A device for Playwright to emulate, such as `iPhone 15`")
    viewport: str | None = Field(default=None, description="Width and height of the page, such as `1440x900`")
    locale: str | None = Field(default=None, description="The browser's language and formats, such as `de-DE`")
    timezone: str | None = Field(default=None, description="The browser's time zone, such as `Europe/Berlin`")
    user_agent: str | None = Field(default=None, description="The browser's User-Agent")
    headers: dict[str, str] = Field(default={}, repr=False, description="Headers for every request (a TOML table)")
    permissions: list[str] = Field(
        default=[], description="What pages may use, such as `clipboard-read`; comma-separated in a variable"
    )
    http_auth: str | None = Field(
        default=None, repr=False, description="`USER:SECRET_NAME` for HTTP authentication on the start origin"
    )
    trust_cert: Path | None = Field(default=None, description="A self-signed certificate to trust (PEM or DER)")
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
    mcp_token: str | None = Field(default=None, repr=False, description="The token that `mcp --http` asks for")
    mcp_servers: dict[str, McpServer] = Field(
        default={}, repr=False, description="MCP servers to take tools from (tables)"
    )

    _dotenv: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def env(self) -> Mapping[str, str]:
        """The variables of the environment and of .env. Secrets and the keys of services are looked up here."""
        return _with_environment(self._dotenv)

    @classmethod
    def load(cls, folder: Path | str = ".", **given: Any) -> Settings:
        """Read the settings that apply in `folder`. Keyword arguments win, unless they are None.

        Raises SetupError for a file that cannot be read, an unknown name or an invalid value.
        """
        dotenv = read_dotenv(Path(folder, ".env"))
        env = _with_environment(dotenv)
        values = read_toml(Path(folder, "browseruse.toml"), env)
        refuse_unknown(values, cls.model_fields, "browseruse.toml")
        _check_variable_names(dotenv, env)
        for key in cls.model_fields:
            variable = variable_of(key)
            if variable in env:
                values[key] = env[variable]
        settings = _validate(values, given)
        settings._dotenv = dotenv
        return settings

    @field_validator("allow", mode="before")
    @classmethod
    def _split_hosts(cls, value: object) -> object:
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
            return value  # pydantic reports the wrong type
        hosts: list[str] = []
        for text in texts:
            names = text.replace(",", " ").split()
            # An empty entry stays, to be refused later. If it were dropped, every host would be allowed.
            hosts.extend(names if names else [""])
        return hosts

    @field_validator("permissions", mode="before")
    @classmethod
    def _split_permissions(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("viewport", mode="before")
    @classmethod
    def _check_viewport(cls, value: object) -> object:
        if value is None:
            return None
        if isinstance(value, Mapping):  # as Playwright takes it
            value = f"{value.get('width')}x{value.get('height')}"
        size = re.fullmatch(r"([0-9]{1,9}) *[xX×] *([0-9]{1,9})", str(value).strip())
        if not size or not all(0 < int(pixels) <= MAX_VIEWPORT_PIXELS for pixels in size.groups()):
            raise ValueError(f"write WIDTHxHEIGHT, such as 1440x900, with each from 1 to {MAX_VIEWPORT_PIXELS}")
        return f"{size[1]}x{size[2]}"

    @field_validator("headers", mode="before")
    @classmethod
    def _parse_headers(cls, value: object) -> object:
        """Accept lines of the form `Name: value`, as `--header` gives them."""
        lines = value.splitlines() if isinstance(value, str) else value
        if not isinstance(lines, list | tuple):
            return value
        headers = {}
        for line in lines:
            name, colon, text = str(line).partition(":")
            if not colon:
                raise ValueError("write each header as 'Name: value'")
            headers[name.strip()] = text.strip()
        return headers

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not HEADER_NAME.fullmatch(name):
                raise ValueError("a header's name may have only letters, digits and signs such as '-'")
            if re.search(r"[\r\n\0]", value):
                raise ValueError(f"the header {name} must be one line")
        return headers

    @field_validator("http_auth")
    @classmethod
    def _check_http_auth(cls, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(r"[^:]*:\w+", value):
            raise ValueError("write USER:SECRET_NAME, and put the password in the variable SECRET_NAME")
        return value

    @field_validator("browser", "profile", "login", "trust_cert", "downloads", "records")
    @classmethod
    def _expand_path(cls, value: Path | str | None) -> Path | str | None:
        if value is None:
            return None
        if re.search(r"[\x00-\x1f]", str(value)):  # "C:\temp" holds a tab
            raise ValueError("in double quotes a backslash is an escape; put Windows paths in 'single quotes'")
        expanded = os.path.expanduser(value)
        return Path(expanded) if isinstance(value, Path) else expanded

    @field_validator("proxy")
    @classmethod
    def _complete_proxy(cls, value: str | None) -> str | None:
        if not value:
            return None
        if "://" not in value:
            value = f"http://{value}"
        url = _parse_proxy(value)
        if url is None:
            raise ValueError("write http://host:port or socks5://host:port, with any user:password@ URL-encoded")
        if url.username and url.scheme.startswith("socks"):
            raise ValueError("Chromium cannot log in to a SOCKS proxy; use an HTTP one")
        return value


def settings_with(settings: Settings | None, given: Mapping[str, Any]) -> Settings:
    """Return the caller's settings, or else those of the working folder, with the keyword arguments applied."""
    if settings is None:
        return Settings.load(**given)
    if not given:
        return settings
    validated = _validate({}, given)
    changes = {key: getattr(validated, key) for key in _without_none(given)}
    return settings.model_copy(update=changes)


def variable_of(key: str) -> str:
    """Return the name of the environment variable that holds a setting."""
    return STANDARD_VARIABLES.get(key, PREFIX + key.upper())


def _check_variable_names(dotenv: Mapping[str, str], env: Mapping[str, str]) -> None:
    """Raise SetupError for a variable that was meant as a setting. Other programs' variables pass."""
    known = [variable_of(key) for key in Settings.model_fields]
    unset = [name for name in known if name not in env]
    refuse_unknown([name for name in dotenv if name.startswith(PREFIX)], known, ".env")
    refuse_misspelt([name for name in dotenv if name not in known], unset, ".env")
    refuse_misspelt([name for name in env if name.startswith(PREFIX)], known, "the environment")


def _validate(values: Mapping[str, Any], given: Mapping[str, Any]) -> Settings:
    refuse_unknown(given, Settings.model_fields, "the arguments")
    merged = {**values, **_without_none(given)}
    try:
        return Settings(**merged)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        location = [str(part) for part in error["loc"]]
        problem = error["msg"].removeprefix("Value error, ")
        raise SetupError(f"the setting {'.'.join(location)} ({variable_of(location[0])}): {problem}") from None


def _without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _with_environment(dotenv: Mapping[str, str]) -> dict[str, str]:
    """Return the variables of .env, overridden by those of the environment. An empty variable counts as unset."""
    environment = {name: value for name, value in os.environ.items() if value}
    return {**dotenv, **environment}


def _parse_proxy(address: str) -> SplitResult | None:
    """Return the parts of a proxy's URL, or None if it is not valid."""
    try:
        url = urlsplit(address)
        port = url.port
    except ValueError:  # its message could quote the password
        return None
    if url.scheme not in PROXY_SCHEMES or not url.hostname or port == 0 or "@" in url.path:
        return None
    return url
