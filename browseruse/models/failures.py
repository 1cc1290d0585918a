"""Reading a provider's refusal: will it pass, is the prompt too long, or must a setting change?"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from browseruse.core.errors import ModelError

_OVERFLOW = (
    r"context_length_exceeded|maximum context length|exceeds the context window|prompt is too long|input token count"
    r"|range of input length|exceeded model token limit|exceeds the available context size|than the context length"
    r"|maximum model length|request too large|^1261 "
)
_NO_CREDIT = r"insufficient_quota|exceeded_current_quota|insufficient balance|credit balance|arrearage|^1113 "
_BAD_KEY = r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _]key"
_UNKNOWN_MODEL = r"model_not_found|model not exist|not a valid model|(invalid|unknown) model|supported api model names"


class Misconfigured(ModelError):
    """A bad key, an unknown model or no credit. Neither a retry nor a fallback should hide it."""


class Failure(Exception):
    """One request that brought no reply. `status` is None when the server did not answer."""

    def __init__(self, status: int | None, body: Any, headers: Mapping[str, str] | None = None) -> None:
        error = body[0] if isinstance(body, list) and body else body  # Gemini sends a list
        if isinstance(error, dict):
            error = error.get("error") or error
        fields = error if isinstance(error, dict) else {"message": error}
        said = str(fields.get("message") or fields.get("detail") or json.dumps(error))
        if isinstance(extra := fields.get("metadata"), dict) and "raw" in extra:  # OpenRouter's upstream error
            said += f": {extra['raw']}"
        super().__init__(" ".join(said.split()))
        code = fields.get("code")
        self.status = code if status == 200 and isinstance(code, int) and 400 <= code < 600 else status
        self.text = f"{code or ''} {fields.get('type') or ''} {fields.get('param') or ''} {self}"
        self._headers = headers or {}

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    @property
    def overflow(self) -> bool:
        return self.status == 413 or self.says(_OVERFLOW)

    @property
    def no_credit(self) -> bool:
        return self.says(_NO_CREDIT) or (self.status == 402 and self.pause is None)

    @property
    def bad_key(self) -> bool:
        return self.status == 401 or self.says(_BAD_KEY)

    @property
    def unknown_model(self) -> bool:
        return self.status == 404 or self.says(_UNKNOWN_MODEL)

    @property
    def passes(self) -> bool:
        """Whether the same request may work later. llama.cpp reports a missing start-up flag as a 500."""
        passing = self.status is None or self.status in (200, 402, 408, 409, 429) or self.status >= 500
        return passing and not self.says("--jinja")

    @property
    def pause(self) -> float | None:
        """The seconds that the server asked us to wait."""
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
            if re.fullmatch(r"\d+(\.\d+)?", value := self._headers.get(header, "")):
                return float(value) * unit
        asked = re.search(r"(?:retry|try again) in (\d+(?:\.\d+)?)s", self.text)
        return float(asked[1]) if asked else None


class TimedOut(Failure):
    def __init__(self, seconds: float) -> None:
        super().__init__(None, f"no answer in {seconds:.3g} s")
