"""The HTTP side of a hosted model: post JSON to a server, and get JSON or a Failure within a time limit."""

from __future__ import annotations

import json
import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from browseruse.core.errors import SetupError, require
from browseruse.core.messages import Json
from browseruse.core.settings import variable_of
from browseruse.core.threads import start_thread
from browseruse.models.failures import Failure, TimedOut
from browseruse.models.providers import is_anthropic, needs_key
from browseruse.models.proxies import http_client

CHAT_PATH = "/chat/completions"
RESPONSES_PATH = "/responses"
MESSAGES_PATH = "/messages"
MAX_CONNECT_SECONDS = 10
MAX_QUOTE_CHARS = 300
SHORT_KEY_CHARS = 8  # a shorter key, such as "none", may also be part of an ordinary word


class Endpoint:
    """A server's address and key. `url_setting` and `key_setting` name the settings they came from, for errors.

    Raise SetupError if the address or the key cannot be right.
    """

    def __init__(self, url: str, key: str | None, url_setting: str = "base_url", key_setting: str = "api_key") -> None:
        self.url_variable = variable_of(url_setting)
        self.key_variable = variable_of(key_setting)
        self.url = base_url(url)
        self._query = dict(parse_qsl(url.strip().partition("?")[2]))
        self._key = (key or "").strip()

        if not _is_web_address(self.url):
            raise SetupError(f"{self.url_variable} is not a web address: write it like http://localhost:11434/v1")
        self.host = urlsplit(self.url).netloc.rpartition("@")[2]
        if not self._key and needs_key(self.url):
            raise SetupError(f"{self.host} needs a key: set {self.key_variable} in the environment or in .env")
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"{self.key_variable} holds a character that no key has: paste the key again")

        self.uses_messages_api = _uses_messages_api(url)
        # Importing an SDK takes a second, which can pass while the browser starts.
        self.client = start_thread(self._connect)

    def post(self, path: str, body: Json, seconds: float) -> Json:
        """Return the server's answer to `body`. Raise Failure if it is an error, or does not come in `seconds`."""
        # The client's timeout is for each read, and busy providers send blank lines to keep a connection alive.
        answer = start_thread(lambda: self._post(path, body, seconds))
        try:
            return answer.result(seconds)
        except TimeoutError:
            raise TimedOut(seconds) from None

    def quote(self, failure: Failure) -> str:
        """Return the provider's message as one short line, with the key hidden."""
        message = str(failure)
        if len(self._key) >= SHORT_KEY_CHARS:
            message = message.replace(self._key, "[key]")
        elif self._key:
            message = re.sub(rf"\b{re.escape(self._key)}\b", "[key]", message)
        if len(message) > MAX_QUOTE_CHARS:
            message = message[:MAX_QUOTE_CHARS] + "…"
        message = "".join(character for character in message if character.isprintable())
        return message if failure.status is None else f'HTTP {failure.status}: "{message}"'

    def _sdk(self) -> Any:
        """Return the provider's package. The two have the same client options and the same errors."""
        if self.uses_messages_api:
            return require("anthropic", "anthropic")
        import openai

        return openai

    def _connect(self) -> Any:
        sdk = self._sdk()
        client_class = sdk.Anthropic if self.uses_messages_api else sdk.OpenAI
        is_azure_deployment = "api-version" in self._query
        return client_class(
            base_url=self.url,
            api_key=self._key or "none",  # else it takes a key from the environment, meant for another server
            default_query=self._query,
            default_headers={"api-key": self._key} if is_azure_deployment and self._key else None,
            max_retries=0,
            http_client=http_client(sdk, self.url),
        )

    def _post(self, path: str, body: Json, seconds: float) -> Json:
        client = self.client.result()
        sdk = self._sdk()
        # Plain bytes both ways: the client's typed methods take longer over a long history than the rest of a step.
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"), default=str)
        options = {"timeout": sdk.Timeout(seconds, connect=min(seconds, MAX_CONNECT_SECONDS))}
        try:
            content = client.post(path, content=text.encode(errors="replace"), cast_to=bytes, options=options)
        except sdk.APIStatusError as error:
            raise Failure(error.status_code, _parse_body(error.response.content), error.response.headers) from None
        except sdk.APITimeoutError:
            raise TimedOut(seconds) from None
        except sdk.APIConnectionError as error:
            raise Failure(None, str(error.__cause__ or "") or error.message) from None

        answer = _parse_body(content)
        if not isinstance(answer, dict) or answer.get("error"):
            raise Failure(200, answer)
        return answer


def base_url(url: str) -> str:
    """Return the API's base address, without the query and the last part of a request's address that was pasted."""
    address = _without_query(url)
    for path in (CHAT_PATH, RESPONSES_PATH, MESSAGES_PATH):
        address = address.removesuffix(path)
    return address


def _without_query(url: str) -> str:
    return url.strip().partition("?")[0].rstrip("/")


def _uses_messages_api(url: str) -> bool:
    """Return whether to use Anthropic's own API. Without its SDK, Anthropic is asked through its OpenAI layer."""
    if _without_query(url).endswith(MESSAGES_PATH):
        return True
    return is_anthropic(base_url(url)) and find_spec("anthropic") is not None


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def _parse_body(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return content.decode(errors="replace").strip() or "an empty body"
