"""Secrets: the model writes {{NAME}}, and the value is filled in only where it belongs."""

from __future__ import annotations

import base64
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from browseruse.core.errors import ActionError, ErrorCode, SetupError
from browseruse.core.settings import Settings
from browseruse.guards.hosts import origin_of
from browseruse.guards.one_time_codes import LINK_PREFIX, Code, CodeGenerator
from browseruse.guards.redact import HIDDEN_MARK, Redactor, placeholder

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
MIN_API_KEY_LENGTH = 20  # local servers take any word as a key, and hiding that word would garble pages
CREDENTIAL_HEADER = re.compile(r"auth|token|key|secret|cookie", re.IGNORECASE)
MIN_HEADER_SECRET_LENGTH = 8


@dataclass(frozen=True)
class Secret:
    """A value that is typed for `{{name}}`, and that the model never sees.

    With no `value`, it is read from the environment variable `name`. It may be typed on the origin of the start URL,
    and on `origins`. With `totp`, the value is a base32 key or an `otpauth://` link, and a one-time code is typed.
    """

    name: str
    value: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    totp: bool = False

    @classmethod
    def parse(cls, text: str, totp: bool = False) -> Secret:
        """Return the secret that `NAME` or `NAME@ORIGIN,ORIGIN` stands for."""
        name, _, origins = text.partition("@")
        return cls(name, origins=tuple(origin for origin in origins.split(",") if origin), totp=totp)


SecretsLike = Iterable[str | Secret] | Mapping[str, str]


def wanted_secrets(given: SecretsLike) -> list[Secret]:
    """Return the `secrets=` argument as a list, in whichever of its forms it was given."""
    if isinstance(given, Mapping):
        return [Secret(name, value) for name, value in given.items()]
    if isinstance(given, str):
        return [Secret.parse(given)]
    return [Secret.parse(each) if isinstance(each, str) else each for each in given]


def refuse_hidden_text(text: str) -> None:
    """Raise ActionError if `text` holds a mark for hidden text, which would reach the site in place of that text."""
    mark = HIDDEN_MARK.search(text)
    if mark:
        why = f"{mark[0]} stands for text that was hidden because it resembles the secret {mark[1]}"
        raise ActionError(f"{why}, so it cannot be used", ErrorCode.REFUSED)


@dataclass(frozen=True)
class HttpLogin:
    """The user name and the password of `--http-auth`."""

    user: str
    password: str = field(repr=False)


class Secrets:
    """The secrets of one run. `redact` hides them, and the keys and passwords among the settings."""

    def __init__(self, given: SecretsLike = (), settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self.redact = Redactor()
        self.home: str | None = None  # the origin of the start URL
        self._secrets: dict[str, Secret] = {}
        self._withheld: dict[str, Secret] = {}
        self._generators: dict[str, CodeGenerator] = {}
        self._reserved_codes: dict[str, Code] = {}
        for secret in wanted_secrets(given):
            self.add(secret, settings)
        self._hide_settings(settings)
        self.http_login = self._load_http_login(settings)

    @property
    def names(self) -> list[str]:
        """The names of the secrets that may be typed."""
        return list(self._secrets)

    def add(self, secret: Secret, settings: Settings) -> None:
        """Add a secret. Raise SetupError if its name, its value or one of its origins is missing or wrong."""
        if not re.fullmatch(r"\w+", secret.name):
            raise SetupError("a secret is given by its name, as NAME or NAME@ORIGIN; its value goes in the environment")
        value = secret.value or _from_environment(secret.name, settings)
        totp = secret.totp or value.startswith(LINK_PREFIX)
        self._secrets[secret.name] = Secret(secret.name, value, _normal_origins(secret), totp)
        if totp:
            self._add_generator(secret.name, value)
        else:
            self.redact.hide(value, secret.name)

    def withhold(self, names: Iterable[str]) -> None:
        """Keep these secrets hidden, but neither offer them nor let them be typed, except within `released`."""
        for name in names:
            self._withheld[name] = self._secrets.pop(name)

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let the withheld secrets be typed within this block."""
        names = [name for name in self._withheld if name not in self._secrets]
        for name in names:
            self._secrets[name] = self._withheld[name]
        try:
            yield
        finally:
            self.withhold(names)

    def described(self) -> list[Secret]:
        """Return each secret without its value, and with every origin where it may be typed."""
        return [replace(secret, value=None, origins=self._origins(secret)) for secret in self._secrets.values()]

    def name_of(self, typed: str) -> str | None:
        """Return the name of the secret that a person has typed: its value, or a recent one-time code."""
        for name, secret in self._secrets.items():
            generator = self._generators.get(name)
            if generator.made_recently(typed) if generator else secret.value == typed:
                return name
        return None

    def allow(self, name: str, origin: str) -> None:
        """Let the secret be typed on this origin too."""
        secret = self._secrets[name]
        if origin not in self._origins(secret):
            self._secrets[name] = replace(secret, origins=(*secret.origins, origin))

    def named_in(self, text: str) -> list[str]:
        """Return the names of the secrets whose placeholders are in `text`."""
        return [name for name in PLACEHOLDER.findall(text) if name in self._secrets]

    def prepare(self, text: str, origin: str, sleep: Callable[[float], object]) -> None:
        """Check that `text` may be typed in a frame of `origin`, and wait for an unused one-time code if it needs one.

        Call it before `fill`, outside the action's time limit. Raise ActionError if the text is refused.
        """
        self._check(text, origin)
        for name in self.named_in(text):
            if name in self._generators:
                code = self._unexpired_code(name) or self._generators[name].reserve()
                self._reserved_codes[name] = code
                sleep(max(0.0, code.starts - time.time()))

    def fill(self, text: str, origin: str) -> str:
        """Return `text` with the values of the secrets that it names. Raise ActionError as `prepare` does."""
        self._check(text, origin)
        self.redact.add_known_text(text)
        values = {name: self._take_value(name) for name in set(self.named_in(text))}
        return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)

    def _check(self, text: str, origin: str) -> None:
        refuse_hidden_text(text)
        for name in PLACEHOLDER.findall(text):
            if name in self._withheld and name not in self._secrets:
                raise ActionError(f"{placeholder(name)} is only for the login flow", ErrorCode.REFUSED)
        for name in self.named_in(text):
            origins = self._origins(self._secrets[name])
            if origin not in origins:
                where = ", ".join(origins) or f"an origin given as --secret {name}@ORIGIN"
                message = f"{placeholder(name)} may be typed only on {where}, and this field is on {origin}"
                raise ActionError(message, ErrorCode.REFUSED)

    def _take_value(self, name: str) -> str:
        if name in self._generators:
            code = self._reserved_codes.pop(name, None) or self._generators[name].current()
            value = code.text
        else:
            value = self._secrets[name].value or ""
        self.redact.hide(value, name, used=True)
        return value

    def _unexpired_code(self, name: str) -> Code | None:
        """Return the code that was reserved for an action which then did not type it, if it is still valid."""
        code = self._reserved_codes.get(name)
        if code and time.time() < code.ends:
            return code
        return None

    def _origins(self, secret: Secret) -> tuple[str, ...]:
        if self.home is None:
            return secret.origins
        others = [origin for origin in secret.origins if origin != self.home]
        return (self.home, *others)

    def _add_generator(self, name: str, key_or_link: str) -> None:
        try:
            generator = CodeGenerator(key_or_link)
        except ValueError:
            advice = "give the base32 key or the otpauth://totp link"
            raise SetupError(f"the secret {name} is not a TOTP key: {advice}") from None
        self._generators[name] = generator
        self.redact.hide(generator.key, name, typable=False)
        self.redact.hide(generator.written_key, name, typable=False)

    def _hide_settings(self, settings: Settings) -> None:
        for name, key in (("API_KEY", settings.api_key), ("FALLBACK_API_KEY", settings.fallback_api_key)):
            if key and len(key) >= MIN_API_KEY_LENGTH:
                self.redact.hide(key, name)
        proxy_password = urlsplit(settings.proxy or "").password
        if proxy_password:
            self.redact.hide(unquote(proxy_password), "PROXY_PASSWORD")
        for header, value in settings.headers.items():
            token = value.rpartition(" ")[2]  # without a scheme such as "Bearer"
            if CREDENTIAL_HEADER.search(header) and len(token) >= MIN_HEADER_SECRET_LENGTH:
                self.redact.hide(token, "HEADER", typable=False)

    def _load_http_login(self, settings: Settings) -> HttpLogin | None:
        if not settings.http_auth:
            return None
        user, _, name = settings.http_auth.partition(":")
        password = settings.env.get(name)
        if not password:  # the name is not quoted, for it may be a password that was given by mistake
            raise SetupError(
                "the variable that --http-auth USER:SECRET_NAME names is not set in the environment or .env"
            )
        self.redact.hide(password, name, typable=name in self._secrets)
        # As a page would echo the Authorization header.
        self.redact.hide(base64.b64encode(f"{user}:{password}".encode()).decode(), name, typable=False)
        return HttpLogin(user, password)


def _from_environment(name: str, settings: Settings) -> str:
    value = settings.env.get(name)
    if not value:
        raise SetupError(f"the secret {name} is not set: set it in the environment or in .env")
    return value


def _normal_origins(secret: Secret) -> tuple[str, ...]:
    origins = []
    for written in secret.origins:
        origin = origin_of(written if "://" in written else f"https://{written}")
        if origin is None:
            raise SetupError(f"the origins of the secret {secret.name} must look like https://example.com")
        if origin not in origins:
            origins.append(origin)
    return tuple(origins)
