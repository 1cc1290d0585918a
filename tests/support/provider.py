"""A model provider on loopback, so that tests go through the real openai client."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from browseruse.core.errors import ModelError


class Server:
    """Answers each POST with `respond(path, body)`: a `(status, body)` or `(status, body, headers)`.

    A body of bytes is sent as it is and any other as JSON. None drops the connection.
    """

    def __init__(self, respond):
        self.respond = respond
        self.requests = []
        self.paths = []
        self.headers = []

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "sk-loopback", "BROWSERUSE_MODEL": "scripted"}
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._http.shutdown()
        self._http.server_close()


class Provider(Server):
    """Serves a ScriptedModel over Chat Completions.

    with Provider(ScriptedModel([...])) as provider:
        subprocess.run(["browseruse", "run", ...], env=os.environ | provider.env)
    """

    def __init__(self, model):
        super().__init__(self._complete)
        self.model = model

    def _complete(self, path, body):
        if not path.endswith("/chat/completions"):
            return error(404, "Not found")
        refusal = unpaired(body["messages"])
        if refusal:
            return refusal
        try:
            reply = self.model.complete(body["messages"], body.get("tools", []))
        except ModelError as failure:
            return error(400, str(failure))
        usage = {"prompt_tokens": reply.usage.input_tokens, "completion_tokens": reply.usage.output_tokens}
        return completion(reply.message, usage=usage)


def completion(message, finish_reason=None, **fields):
    """Return the status and body of a chat completion with this assistant message."""
    if finish_reason is None:
        finish_reason = "tool_calls" if message.get("tool_calls") else "stop"
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return 200, {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice], **fields}


def error(status, message, **fields):
    """Return the status and body of an error in OpenAI's format."""
    return status, {"error": {"message": message, "type": "invalid_request_error", **fields}}


def unpaired(messages):
    """Return the refusal that providers give unless each call is answered, once, before any other message."""
    waiting = []
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool" and message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        elif waiting or message["role"] == "tool":
            return error(400, "An assistant message with 'tool_calls' must be followed by tool messages for each id.")
        else:
            waiting = [call["id"] for call in message.get("tool_calls") or []]
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body)
        server.paths.append(self.path)
        server.headers.append(self.headers)
        answer = server.respond(self.path, body)
        if answer is None:
            self.close_connection = True
            return
        status, content = answer[:2]
        headers = answer[2] if len(answer) > 2 else {}
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(payload), **headers}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):  # the client gave up waiting
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *arguments):
        pass
