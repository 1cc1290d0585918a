"""Swagger UI over a small API for a library's books, which keeps them in books.json."""

from __future__ import annotations

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from benchmarks.apps.serving import INSTALLED, installed

# The flow was recorded with only the first, so a replay has to read its new book's id afresh.
BOOKS = [
    {"id": 1, "title": "Middlemarch", "author": "George Eliot", "status": "available"},
    {"id": 2, "title": "Persuasion", "author": "Jane Austen", "status": "available"},
]
# The package's own page loads this script, and its own version of it opens a public example.
START = """window.onload = () => SwaggerUIBundle({
  url: "/openapi.yaml", dom_id: "#swagger-ui", deepLinking: true, validatorUrl: null,
  presets: [SwaggerUIBundle.presets.apis, SwaggerUIStandalonePreset], layout: "StandaloneLayout",
});"""


class Api(SimpleHTTPRequestHandler):
    """Serves Swagger UI's files, and the API under /api/."""

    def __init__(self, *args: Any, store: Path, key: str) -> None:
        self.store = store
        self.key = key
        super().__init__(*args, directory=str(INSTALLED / "swagger"))

    def do_GET(self) -> None:
        if self.path == "/swagger-initializer.js":
            self.answer(200, START, "text/javascript")
        elif self.path == "/openapi.yaml":
            self.answer(200, Path(__file__).with_name("openapi.yaml").read_text(), "application/yaml")
        elif self.path.startswith("/api/"):
            self.do_POST()
        else:
            super().do_GET()

    def do_POST(self) -> None:
        try:
            status, body = self.call_api()
        except (ValueError, KeyError, TypeError) as failure:
            status = 400
            body = {"problem": repr(failure)}
        self.answer(status, json.dumps(body), "application/json")

    do_PATCH = do_POST

    def call_api(self) -> tuple[int, object]:
        """Carry out the request, and return the status and the data of its response."""
        books = json.loads(self.store.read_text())
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        if self.command == "GET" and url.path == "/api/books":
            return 200, [book for book in books if query.get("author") in (None, book["author"])]
        if self.headers["X-API-Key"] != self.key:
            return 401, {"problem": "wrong key"}
        book_path = re.fullmatch(r"/api/books/(\d+)", url.path)
        if self.command == "POST" and url.path == "/api/books":
            given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            book = {"id": len(books) + 1, "title": given["title"], "author": given["author"], "status": "available"}
            books.append(book)
        elif book_path and 0 < int(book_path[1]) <= len(books):
            book = books[int(book_path[1]) - 1]
            book["status"] = query["status"]
        else:
            return 404, {"problem": "no such book"}
        self.store.write_text(json.dumps(books))
        status = 201 if self.command == "POST" else 200
        return status, book

    def answer(self, status: int, body: str, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args: Any) -> None:
        pass


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    """Serve the application with its data in `folder`, and yield its origin."""
    installed(INSTALLED / "swagger/index.html")
    store = folder / "books.json"
    store.write_text(json.dumps(BOOKS))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Api, store=store, key=password)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


OTHER_VALUES = [
    {"title": "Kindred", "author": "Octavia Butler", "status": "reserved"},
    {"title": "L'Étranger", "author": "Albert Camus", "status": "lost"},
]


def state(folder: Path) -> object:
    """Return the books that the API holds."""
    return json.loads((folder / "books.json").read_text())


def wanted(values: dict[str, str]) -> object:
    """Return what `state` must be after the job was done with these values."""
    return [*BOOKS, {"id": len(BOOKS) + 1, **values}]
