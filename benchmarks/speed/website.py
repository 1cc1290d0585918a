"""A site on loopback that keeps what it is sent, so that a job is judged by the server."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from benchmarks.speed.rig import BenchmarkError

Post = dict[str, str]
STYLE = "body { font: 16px sans-serif; margin: 2em } label { display: block; margin-top: .6em }"


@dataclass
class Site:
    """A running site, and the forms that it has received."""

    url: str
    posts: list[Post]

    def verify(self, name: str, expected: list[Post]) -> None:
        """Raise BenchmarkError unless the site received exactly these forms."""
        if self.posts != expected:
            raise BenchmarkError(f"{name} did not do the job: the server got {self.posts}")


@contextmanager
def serve(page: Callable[[int], str]) -> Iterator[Site]:
    """Serve `page(number of posts so far)` at every path. A post is answered with a redirect, as on most sites."""
    posts: list[Post] = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            head = f'<!doctype html><link rel=icon href="data:,"><style>{STYLE}</style>'
            self.answer(200, {"Content-Type": "text/html; charset=utf-8"}, head + page(len(posts)))

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            posts.append(dict(parse_qsl(body.decode())))
            self.answer(303, {"Location": f"/{len(posts)}"})

        def answer(self, status: int, headers: dict[str, str], body: str = "") -> None:
            content = body.encode()
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Site(f"http://127.0.0.1:{server.server_port}/", posts)
        finally:
            server.shutdown()
