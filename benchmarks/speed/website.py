"""A site on loopback that keeps what it is sent, so that a job is judged by the server."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from benchmarks.speed.rig import Spoiled

Post = dict[str, str]
STYLE = "body { font: 16px sans-serif; margin: 2em } label { display: block; margin-top: .6em }"


@dataclass
class Site:
    url: str
    posts: list[Post]

    def verify(self, name: str, expected: list[Post]) -> None:
        if self.posts != expected:
            raise Spoiled(f"{name} did not do the job: the server got {self.posts}")


@contextmanager
def serve(page: Callable[[int], str]) -> Iterator[Site]:
    """`page` gives the HTML that follows so many posts. Each post is answered with a redirect, as on most sites."""
    posts: list[Post] = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            head = f'<!doctype html><link rel=icon href="data:,"><style>{STYLE}</style>'
            self.answer(200, {"Content-Type": "text/html; charset=utf-8"}, head + page(len(posts)))

        def do_POST(self) -> None:
            posts.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            self.answer(303, {"Location": f"/{len(posts)}"})

        def answer(self, status: int, headers: dict[str, str], body: str = "") -> None:
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(body.encode()))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Site(f"http://127.0.0.1:{server.server_port}/", posts)
        finally:
            server.shutdown()
