"""One OpenAI-compatible server: JSON in, JSON or a Failure out, within a time."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from browseruse.core.errors import SetupError
from browseruse.core.messages import Json
from browseruse.core.settings import variable_of
from browseruse.models.failures import Failure, TimedOut
from browseruse.models.providers import needs_key

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start work on a thread that, unlike an executor's, does not hold up the program's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in whoever waits for the result
            future.set_exception(error)

    threading.Thread(target=run, daemon=True, name="browseruse-model").start()
    return future


class Endpoint:
    """`url_setting` and `key_setting` say where the two came from, for error messages."""

    def __init__(self, url: str, key: str | None, url_setting: str = "base_url", key_setting: str = "api_key") -> None:
        self.url_variable, self.key_variable = variable_of(url_setting), variable_of(key_setting)
        self.url = tidy_url(url)
        self._key = (key or "").strip()
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and self.url.isprintable()
        except ValueError:
            valid = False
        if not valid:
            raise SetupError(f"{self.url_variable} is not a web address: write it like http://localhost:11434/v1")
        self.host = parts.netloc.rpartition("@")[2]
        if not self._key and needs_key(self.url):
            raise SetupError(f"{self.host} needs a key: set {self.key_variable} in the environment or in .env")
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"{self.key_variable} holds a character that no key has: paste the key again")
        self.client = in_background(self._connect)  # the import takes a second, which the browser's start hides

    def _connect(self) -> OpenAI:
        from openai import OpenAI

        # Given no key, the client would take OPENAI_API_KEY, which may be meant for another server.
        return OpenAI(base_url=self.url, api_key=self._key or "none", max_retries=0)

    def post(self, path: str, body: Json, seconds: float) -> Json:
        # The client's time-out is for each read, and busy providers send blank lines to keep a connection alive.
        answer = in_background(lambda: self._post(path, body, seconds))
        try:
            return answer.result(seconds)
        except TimeoutError:
            raise TimedOut(seconds) from None

    def _post(self, path: str, body: Json, seconds: float) -> Json:
        client = self.client.result()
        import openai

        # Plain bytes both ways: the client's typed methods take longer over a long history than the rest of a step.
        content = json.dumps(body, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
        timeout = openai.Timeout(seconds, connect=min(seconds, 10))
        try:
            answer = _parse(client.post(path, content=content, cast_to=bytes, options={"timeout": timeout}))
        except openai.APIStatusError as refusal:
            raise Failure(refusal.status_code, _parse(refusal.response.content), refusal.response.headers) from None
        except openai.APITimeoutError:
            raise TimedOut(seconds) from None
        except openai.APIConnectionError as broken:
            raise Failure(None, str(broken.__cause__ or "") or broken.message) from None
        if not isinstance(answer, dict) or answer.get("error"):
            raise Failure(200, answer)
        return answer

    def quote(self, failure: Failure) -> str:
        """The provider's words on one short line, without the key."""
        key = re.escape(self._key) if len(self._key) >= 8 else rf"\b{re.escape(self._key)}\b"
        said = re.sub(key, "[key]", str(failure)) if self._key else str(failure)
        said = "".join(filter(str.isprintable, said if len(said) <= 300 else said[:300] + "…"))
        return said if failure.status is None else f'HTTP {failure.status}: "{said}"'


def tidy_url(url: str) -> str:
    """The base address, also when the whole address of a request was pasted."""
    return url.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return content.decode(errors="replace").strip() or "an empty body"
