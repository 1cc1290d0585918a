"""Pages given as strings, served on loopback under two origins."""

import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Web:
    """`url` and `other` serve the same pages, in which {url} and {other} stand for them.

    Any address takes ?delay=MS, ?status=N and ?redirect=URL. `visits` has each URL asked for, and `posts` each body.
    """

    def __enter__(self):
        self.pages, self.visits, self.posts = {}, [], []
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.web = self
        self.port = self._http.server_port
        self.url, self.other = f"http://127.0.0.1:{self.port}", f"http://localhost:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def add(self, path, body, headers=None):
        """Serve text as HTML, or bytes as they are. Gives the URL."""
        if isinstance(body, str):
            body = body.replace("{url}", self.url).replace("{other}", self.other)
            body = (body if headers and "Content-Type" in headers else f"<!doctype html>{body}").encode()
        self.pages[path] = (body, {"Content-Type": "text/html; charset=utf-8", **(headers or {})})
        return self.url + path


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.web.posts.append(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        self.do_GET(missing=200)

    def do_GET(self, missing=404):
        web, url = self.server.web, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        web.visits.append(self.path if "://" in self.path else f"http://{self.headers['Host']}{self.path}")
        web.closing.wait(int(query.get("delay", 0)) / 1000)
        body, headers = web.pages.get(url.path, (b"Nothing here", {"Content-Type": "text/plain"}))
        status = int(query.get("status", 200 if url.path in web.pages else missing))
        if "redirect" in query:
            status, headers = 302, {"Location": query["redirect"]}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def index_of(session, pattern):
    """The number of the first element whose line in the snapshot matches, as a model would find it."""
    view = session.look()
    for line in view.splitlines():
        if (element := re.match(r"\[(\d+)\] ", line)) and re.search(pattern, line):
            return int(element[1])
    raise AssertionError(f"no element matches {pattern!r} in:\n{view}")


def do(session, tool, on=None, to=None, **arguments):
    """Perform a call on the elements that match, and give what the model is told."""
    picked = {name: index_of(session, each) for name, each in (("index", on), ("to_index", to)) if each}
    return session.perform(tool, **picked, **arguments).text


def lines_of(session):
    """The snapshot below its address, without the elements' numbers."""
    return [re.sub(r"^\[\d+\] ", "", line) for line in session.look().splitlines()[1:]]
