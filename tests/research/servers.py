"""Loopback servers that stand for sites and search services."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    at: float


class Server:
    """`routes` maps a path to a reply, or to a function from the Request to one.

    A reply is a body, or `(status, body)`, or `(status, body, headers)`. A body is HTML, bytes, or a dict for JSON.
    In place of a reply, a generator's bytes go out as they are, status line and all.
    """

    def __init__(self, routes):
        self.routes, self.requests = routes, []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, parts = self.server.owner, urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        request = Request(self.command, parts.path, dict(parse_qsl(parts.query)), self.headers, sent, time.monotonic())
        server.requests.append(request)
        reply = server.routes.get(parts.path, (404, "Not found"))
        reply = reply(request) if callable(reply) else reply
        with suppress(ConnectionError):
            if hasattr(reply, "__next__"):
                return self.wfile.writelines(reply)
            status, body, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
            kind = "application/json" if isinstance(body, dict) else "text/html; charset=utf-8"
            body = json.dumps(body) if isinstance(body, dict) else body
            self.send_response(status)
            for name, value in {"Content-Type": kind, **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def redirect(url):
    return 302, "", {"Location": url}


def article(*paragraphs, title="An article"):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{body}</article></body></html>"
