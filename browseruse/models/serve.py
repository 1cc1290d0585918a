"""Serving any model as a Chat Completions endpoint on loopback, for code that uses the `openai` client."""

from __future__ import annotations

import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from browseruse.core.errors import BrowserUseError
from browseruse.core.messages import Json
from browseruse.models.base import Model

SHUTDOWN_POLL_SECONDS = 0.02


@contextmanager
def serve_model(model: Model) -> Iterator[str]:
    """Serve `model` until the `with` block ends, and yield the base URL for `OpenAI(base_url=url, api_key="none")`.

    The URL holds a random part in place of a key. Replies are not streamed.
    """
    with _Server(model) as server:
        threading.Thread(target=server.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}{server.base_path}"
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model
        self.model_lock = threading.Lock()
        self.base_path = f"/{secrets.token_urlsafe(16)}/v1"


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != f"{self.server.base_path}/chat/completions":
            self._send_error(HTTPStatus.NOT_FOUND, "only chat completions are served, under the base URL")
            return
        try:
            with self.server.model_lock:
                completion = _complete(self.server.model, json.loads(body))
        except (BrowserUseError, json.JSONDecodeError) as error:
            self._send_error(HTTPStatus.BAD_REQUEST, str(error))
            return
        self._send_json(HTTPStatus.OK, completion)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _send_error(self, status: HTTPStatus, message: str) -> None:
        self._send_json(status, {"error": {"message": message}})

    def _send_json(self, status: HTTPStatus, value: Json) -> None:
        body = json.dumps(value).encode()
        with suppress(ConnectionError):  # the client gave up waiting
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)


def _complete(model: Model, request: Json) -> Json:
    if request.get("stream") or not request.get("messages"):
        raise BrowserUseError("send a list of `messages`, and leave `stream` off")
    reply = model.complete(request["messages"], request.get("tools") or [])
    return {
        "id": f"chatcmpl-{secrets.token_hex(8)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model.name,
        "choices": [{"index": 0, "message": reply.message, "finish_reason": "tool_calls" if reply.calls else "stop"}],
        "usage": {
            "prompt_tokens": reply.usage.input_tokens,
            "completion_tokens": reply.usage.output_tokens,
            "total_tokens": reply.usage.tokens,
            "prompt_tokens_details": {"cached_tokens": reply.usage.cached_tokens},
        },
    }
