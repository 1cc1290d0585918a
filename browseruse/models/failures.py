"""Classifying a provider's error: may a retry work, is the prompt too long, or must a setting change?

Providers agree on few status codes, so most kinds of error are known by their wording.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from browseruse.core.errors import ModelError

_OVERFLOW = (
    r"context_length_exceeded|maximum context length|exceeds the context window|prompt is too long|input token count"
    r"|range of input length|exceeded model token limit|exceeds the available context size|than the context length"
    r"|maximum model length|maximum prompt length|request too large|^1261 "
)
_NO_CREDIT = r"insufficient_quota|exceeded_current_quota|insufficient balance|credit balance|arrearage|^1113 "
_BAD_KEY = r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _]key"
_UNKNOWN_MODEL = r"model_not_found|model not exist|not a valid model|(invalid|unknown) model|supported api model names"
_RETRY_DELAY = re.compile(r"(?:retry|try again) in (\d+(?:\.\d+)?)s")
_SECONDS_PER_UNIT = {"retry-after-ms": 0.001, "retry-after": 1.0}

# Besides any 5xx. None is no answer at all, and 200 is an answer with no reply in it.
RETRYABLE_STATUSES = (None, 200, 402, 408, 409, 429)
MINUTE_LIMIT_PAUSE_SECONDS = 15.0  # so that the retries outlast a limit on tokens a minute


class Misconfigured(ModelError):
    """A bad key, an unknown model or no credit. Neither a retry nor a fallback should hide it."""


class Failure(Exception):
    """One request that brought no reply. `status` is None if the server did not answer."""

    def __init__(self, status: int | None, body: Any, headers: Mapping[str, str] | None = None) -> None:
        error = _error_in(body)
        fields = error if isinstance(error, dict) else {"message": error}
        message = str(fields.get("message") or fields.get("detail") or json.dumps(error))
        metadata = fields.get("metadata")
        if isinstance(metadata, dict) and "raw" in metadata:  # where OpenRouter puts the upstream provider's error
            message += f": {metadata['raw']}"
        super().__init__(" ".join(message.split()))

        code = fields.get("code")
        code_is_status = status == HTTPStatus.OK and isinstance(code, int) and 400 <= code < 600
        self.status: int | None = code if code_is_status else status
        self.text = f"{code or ''} {fields.get('type') or ''} {fields.get('param') or ''} {self}"
        self._headers = headers or {}

    def matches(self, pattern: str) -> bool:
        """Return whether the error's code, type, parameter and message, in that order, match a regular expression."""
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    @property
    def is_overflow(self) -> bool:
        """Whether the prompt was too long."""
        return self.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or self.matches(_OVERFLOW)

    @property
    def is_out_of_credit(self) -> bool:
        """Whether the account must be topped up."""
        if self._is_minute_limit:
            return False
        return self.matches(_NO_CREDIT) or (self.status == HTTPStatus.PAYMENT_REQUIRED and self.retry_after is None)

    @property
    def is_bad_key(self) -> bool:
        """Whether the key was refused."""
        return self.status == HTTPStatus.UNAUTHORIZED or self.matches(_BAD_KEY)

    @property
    def is_unknown_model(self) -> bool:
        """Whether the server has no such model, or no such path."""
        return self.status == HTTPStatus.NOT_FOUND or self.matches(_UNKNOWN_MODEL)

    @property
    def is_malformed_call(self) -> bool:
        """Whether the server could not parse its own model's tool call. Groq reports that as a 400."""
        return self.matches("tool_use_failed")

    @property
    def is_retryable(self) -> bool:
        """Whether the same request may work later."""
        if self.matches("--jinja"):  # llama.cpp reports a missing start-up flag as a 500
            return False
        is_server_error = self.status is not None and self.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        return is_server_error or self.status in RETRYABLE_STATUSES or self.is_malformed_call

    @property
    def retry_after(self) -> float | None:
        """The seconds to wait before a retry, if the server's answer tells."""
        for header, unit in _SECONDS_PER_UNIT.items():
            value = self._headers.get(header, "")
            if re.fullmatch(r"\d+(\.\d+)?", value):
                return float(value) * unit
        delay = _RETRY_DELAY.search(self.text)
        if delay:
            return float(delay[1])
        return MINUTE_LIMIT_PAUSE_SECONDS if self._is_minute_limit else None

    @property
    def _is_minute_limit(self) -> bool:
        # Qwen gives its limit on tokens a minute the code insufficient_quota, like a free quota that is used up.
        return self.matches("#token-limit") and not self.matches(r"\bfree\b")


class TimedOut(Failure):
    """The server did not answer in time."""

    def __init__(self, seconds: float) -> None:
        super().__init__(None, f"no answer in {seconds:.3g} s")


def _error_in(body: Any) -> Any:
    if isinstance(body, list) and body:  # Gemini sends a list
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        return body["error"]
    return body
