"""Time-based one-time codes (TOTP). A site accepts each code only once, so none is given out twice."""

from __future__ import annotations

import hashlib
import re
import threading
import time
import warnings
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import pyotp

LINK_PREFIX = "otpauth://"
ALGORITHMS = {"sha1": hashlib.sha1, "sha256": hashlib.sha256, "sha512": hashlib.sha512}
DEFAULT_DIGITS = 6
DEFAULT_PERIOD_SECONDS = 30

# For each key, by its hash, the last period whose code was reserved. The workers of a batch are threads that share it.
_last_reserved: dict[bytes, int] = {}
_lock = threading.Lock()


@dataclass
class Code:
    """A code, and when its period starts and ends, in seconds since the epoch."""

    text: str
    starts: float
    ends: float


class CodeGenerator:
    """Makes codes from a base32 key or an `otpauth://totp` link. Raises ValueError if the text is neither."""

    def __init__(self, key_or_link: str) -> None:
        parameters = _parameters_of(key_or_link)
        self.written_key = parameters.get("secret", "")
        self.key = re.sub(r"[\s-]", "", self.written_key)
        self._period = int(parameters.get("period", DEFAULT_PERIOD_SECONDS))
        digits = int(parameters.get("digits", DEFAULT_DIGITS))
        algorithm = ALGORITHMS.get(parameters.get("algorithm", "sha1").lower())
        if not self.key or not algorithm or self._period <= 0 or digits <= 0:
            raise ValueError("not a TOTP key")
        with warnings.catch_warnings(action="ignore"):  # that the key is short, which is the site's choice
            self._totp = pyotp.TOTP(self.key, digits=digits, digest=algorithm, interval=self._period)
            self._key_hash = hashlib.sha256(self._totp.byte_secret()).digest()

    def current(self) -> Code:
        """Return the code of this moment, whether or not it has been used."""
        return self._code_of(self._current_period())

    def made_recently(self, text: str) -> bool:
        """Return whether `text` is the code of this period or of the one before."""
        period = self._current_period()
        return text in (self._code_of(period).text, self._code_of(period - 1).text)

    def reserve(self) -> Code:
        """Return the earliest code that this process has not reserved before. It may not be valid yet."""
        with _lock:
            period = max(self._current_period(), _last_reserved.get(self._key_hash, 0) + 1)
            _last_reserved[self._key_hash] = period
        return self._code_of(period)

    def _current_period(self) -> int:
        return int(time.time() // self._period)

    def _code_of(self, period: int) -> Code:
        with warnings.catch_warnings(action="ignore"):
            text = self._totp.generate_otp(period)
        return Code(text, starts=period * self._period, ends=(period + 1) * self._period)


def _parameters_of(key_or_link: str) -> dict[str, str]:
    """Return the link's parameters. Its label and issuer are not checked, since some sites make them differ."""
    if not key_or_link.startswith(LINK_PREFIX):
        return {"secret": key_or_link}
    link = urlsplit(key_or_link)
    if link.netloc.lower() != "totp":
        raise ValueError("not a TOTP link")
    return {name.lower(): value for name, value in parse_qsl(link.query)}
