"""Secrets: the model writes {{NAME}}, and the value is filled in only where it belongs."""

from __future__ import annotations

import binascii
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, unquote, urlsplit

import pyotp

from browseruse.core.errors import ActionError, SetupError
from browseruse.core.settings import Settings
from browseruse.guards.hosts import origin_of
from browseruse.guards.redact import HIDDEN_MARK, Redactor

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


@dataclass(frozen=True)
class Secret:
    """With no `value`, it is read from the environment. A `totp` secret is a key, and its current code is typed."""

    name: str
    value: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()  # where it may be typed, besides the origin of the start URL
    totp: bool = False

    @classmethod
    def parse(cls, text: str, totp: bool = False) -> Secret:
        """From `NAME` or `NAME@ORIGIN,ORIGIN`."""
        name, _, origins = text.partition("@")
        return cls(name, origins=tuple(filter(None, origins.split(","))), totp=totp)


SecretsLike = Iterable[str | Secret] | Mapping[str, str]


def wanted_secrets(given: SecretsLike) -> list[Secret]:
    if isinstance(given, Mapping):
        return [Secret(name, value) for name, value in given.items()]
    return [Secret.parse(s) if isinstance(s, str) else s for s in ([given] if isinstance(given, str) else given)]


def refuse_hidden_text(text: str) -> None:
    """Raise ActionError if `text` holds a mark for hidden text, which would reach the site in place of that text."""
    mark = HIDDEN_MARK.search(text)
    if mark:
        raise ActionError(
            f"{mark[0]} stands for text that was hidden because it resembles the secret {mark[1]}, so it cannot be used"
        )


class Secrets:
    def __init__(self, given: SecretsLike = (), settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self.redact = Redactor()
        self.home: str | None = None  # the origin of the start URL
        self._secrets = {secret.name: self._load(secret, settings.env) for secret in wanted_secrets(given)}
        for name, key in (("API_KEY", settings.api_key), ("FALLBACK_API_KEY", settings.fallback_api_key)):
            if key and len(key) >= 20:  # local servers take any word as a key
                self.redact.hide(key, name)
        if password := urlsplit(settings.proxy or "").password:
            self.redact.hide(unquote(password), "PROXY_PASSWORD")

    @property
    def names(self) -> list[str]:
        return list(self._secrets)

    def add(self, secret: Secret, settings: Settings) -> None:
        self._secrets[secret.name] = self._load(secret, settings.env)

    def described(self) -> list[Secret]:
        """Each secret without its value, with every origin where it may be typed."""
        return [replace(secret, value=None, origins=self._origins(secret)) for secret in self._secrets.values()]

    def named_in(self, text: str) -> list[str]:
        return [name for name in PLACEHOLDER.findall(text) if name in self._secrets]

    def fill(self, text: str, origin: str) -> str:
        """Put in the values of the secrets that `text` names, for a frame of `origin`."""

        def value_of(placeholder: re.Match[str]) -> str:
            secret = self._secrets.get(placeholder[1])
            if secret is None:
                return placeholder[0]
            if origin not in self._origins(secret):
                where = ", ".join(self._origins(secret)) or f"an origin given as --secret {secret.name}@ORIGIN"
                raise ActionError(f"{placeholder[0]} may be typed only on {where}, and this field is on {origin}")
            value = _code(secret) if secret.totp else secret.value or ""
            self.redact.hide(value, secret.name, used=True)
            return value

        refuse_hidden_text(text)
        self.redact.add_known_text(text)
        return PLACEHOLDER.sub(value_of, text)

    def _origins(self, secret: Secret) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*filter(None, [self.home]), *secret.origins]))

    def _load(self, secret: Secret, env: Mapping[str, str]) -> Secret:
        if not re.fullmatch(r"\w+", secret.name):
            raise SetupError("a secret is given by its name, as NAME or NAME@ORIGIN; its value goes in the environment")
        value = secret.value or env.get(secret.name)
        if not value:
            raise SetupError(f"the secret {secret.name} is not set: set it in the environment or in .env")
        origins = [origin_of(each if "://" in each else f"https://{each}") for each in secret.origins]
        if None in origins:
            raise SetupError(f"the origins of the secret {secret.name} must look like https://example.com")
        link = value.startswith("otpauth://")
        secret = Secret(secret.name, value, tuple(filter(None, origins)), secret.totp or link)
        if secret.totp:
            _code(secret)
            value = parse_qs(urlsplit(value).query)["secret"][0] if link else value
            self.redact.hide(re.sub(r"[\s-]", "", value), secret.name, typable=False)
        self.redact.hide(value, secret.name, typable=not secret.totp)
        return secret


def _code(secret: Secret) -> str:
    key = secret.value or ""
    try:
        with warnings.catch_warnings(action="ignore"):  # that the key is short, which is the site's choice
            generator = pyotp.parse_uri(key) if key.startswith("otpauth://") else pyotp.TOTP(re.sub(r"[\s-]", "", key))
        if isinstance(generator, pyotp.TOTP):
            return generator.now()
    except (binascii.Error, ValueError):
        pass
    raise SetupError(f"the secret {secret.name} is not a TOTP key: give the base32 key or the otpauth://totp link")
