"""Any model as a Chat Completions endpoint on loopback, for code that speaks to the `openai` client."""

from __future__ import annotations

import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from browseruse.core.errors import BrowserUseError
from browseruse.core.messages import Json
from browseruse.models.base import Model


@contextmanager
def serve_model(model: Model) -> Iterator[str]:
    """Serve `model` while the block lasts, and yield the base URL: `OpenAI(base_url=url, api_key="none")`.

    The URL holds a random part in place of a key. Replies are not streamed.
    """
    base = f"/{secrets.token_urlsafe(16)}/v1"
    turn = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path != f"{base}/chat/completions":
                return self.answer(404, {"error": {"message": "only chat completions are served, under the base URL"}})
            try:
                with turn:
                    completion = _complete(model, json.loads(body))
            except (BrowserUseError, json.JSONDecodeError) as refusal:
                return self.answer(400, {"error": {"message": str(refusal)}})
            self.answer(200, completion)

        def answer(self, status: int, value: Json) -> None:
            body = json.dumps(value).encode()
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}{base}"
        finally:
            server.shutdown()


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
