"""A form that counts what it is sent, and ways to watch the processes that fill it in."""

import csv
import html
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import psutil

FLOW = """\
version: 1
url: {url}
variables: {{name: Ada}}
{secrets}steps:
- type_text: Name
  text: "{{{{name}}}}"
{code}- click: Send
  then: Saved
  timeout: 60
- read: ticket
  text: "Ticket {{{{ticket}}}} is yours"
"""
FORM = """<title>Sign up</title><form method=post>
<label>Name <input name=name></label> <label>Code <input name=code type=password></label>
<input type=hidden name=stored><button>Send</button></form>
<script>document.forms[0].stored.value = localStorage.seen || ""; localStorage.seen = "yes"</script>"""


class Counter:
    """A name in `hold` gets no answer until `release` is set; one in `refuse` gets an error page.

    One in `answers` gets that status and page, or with None a closed connection.
    """

    def __enter__(self):
        self.posts, self.hold, self.refuse, self.release = [], set(), set(), threading.Event()
        self.answers, counter = {}, self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.answer(200, FORM)

            def do_POST(self):
                form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
                post = {
                    "name": "",
                    **{key: values[0] for key, values in form.items()},
                    "cookie": self.headers["Cookie"],
                }
                counter.posts.append(post)
                name = post["name"]
                if name in counter.hold:
                    counter.release.wait()
                if name in counter.answers:
                    return counter.answers[name] and self.answer(*counter.answers[name])
                if name in counter.refuse:
                    return self.answer(422, "<h1>Refused</h1>")
                self.answer(200, f"<h1>Saved</h1><p>Ticket T-{html.escape(name)} is yours</p>", "sent=yes")

            def answer(self, status, body, cookie=None):
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Type", "text/html; charset=utf-8")
                    if cookie:
                        self.send_header("Set-Cookie", cookie)
                    self.end_headers()
                    self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def names(self):
        return sorted(post["name"] for post in self.posts)

    def files(self, folder, names, secret=False):
        """Write a flow and its rows, and give their paths and that of the results."""
        secrets = f"secrets: {{CODE: {{origins: '{self.url[:-1]}'}}}}\n" * secret
        code = '- type_text: Code\n  text: "{{CODE}}"\n' * secret
        (folder / "flow.yaml").write_text(FLOW.format(url=self.url, secrets=secrets, code=code))
        (folder / "rows.csv").write_text("\n".join(["Name", *names]), encoding="utf-8")
        return folder / "flow.yaml", folder / "rows.csv", folder / "out.csv"


def results(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def statuses(path):
    return {row["Name"]: row["status"] for row in results(path)}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def offspring(process):
    return [child for child in psutil.Process(process.pid).children(recursive=True) if alive(child)]
