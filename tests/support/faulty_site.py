"""Generated forms on a server that goes wrong in chosen ways, and that knows what it has really stored."""

import html
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TRANSPORTS = ("redirect", "page", "fetch", "optimistic fetch", "fetch to another domain")
WORDS = {
    "en": {"save": "Save", "saved": "Order saved", "refused": "That name is taken", "next": "Dispatch"},
    "de": {"save": "Speichern", "saved": "Auftrag gespeichert", "refused": "Name vergeben", "next": "Versenden"},
    "ja": {"save": "保存", "saved": "注文を受け付けました", "refused": "その名前は使えません", "next": "発送"},
}
# What the server does with a row's submission.
FAULTS = (
    "none",
    "slow",
    "422",
    "refused with 200",
    "500",
    "stored, then 500",
    "stored, then 504",
    "dropped",
    "stored, then dropped",
    "stored, then dropped once",
    "login ran out",
    "stored, then login ran out",
    "stored, then the next page fails",
)
STORING_FAULTS = ("none", "slow", *(fault for fault in FAULTS if fault.startswith("stored")))
SLOW_SECONDS = 0.7
LOGIN = "<h1>Anmelden</h1><form method=post><label>User <input name=u></label><label>PIN <input type=password></label>"


@dataclass
class Control:
    """A field. The page keeps the `safe` values, at most formatted, and changes or cannot take the `tricky` ones."""

    label: str
    markup: str
    safe: tuple[str, ...]
    tricky: tuple[str, ...]
    tool: str = "type_text"


CONTROLS = {
    "amount": Control(
        "Amount",
        r"""<input name=amount oninput="value = value.replace(/\D/g, '').replace(/\B(?=(\d{3})+$)/g, ',')">""",
        ("480", "73000", "9"),
        ("12.50", "-5"),
    ),
    "quantity": Control(
        "Quantity",
        """<input name=quantity onblur="value = Math.min(99, Math.max(1, value))">""",
        ("3", "41", "7"),
        ("0", "250"),
    ),
    "day": Control(
        "Day",
        """<input name=day onchange="value = new Date(value + 'T12:00Z').toISOString().slice(0, 10)">""",
        ("2031-03-12", "2032-02-29"),
        ("2031-02-30",),
    ),
    "note": Control(
        "Note", "<input name=note maxlength=12>", ("Fragile", "易碎 & <b>", "=A1"), ("Leave at the back door",)
    ),
    "town": Control(
        "Town",
        "<select name=town><option></option><option>Leeds<option>New York<option>Portland"
        "<option value=Maine>Portland<option>Derby</select>",
        ("Leeds", "New York", "Derby"),
        ("York", "Portland"),
        "select_option",
    ),
    "customer": Control(
        "Customer",  # a look-up of this customer overwrites the name, which was typed before
        """<input name=customer
        oninput="if (value == 'Acme') setTimeout(() => form.elements.name.value = 'Wile', 30)">""",
        ("Delta Glass", "O'Neil"),
        ("Acme",),
    ),
}
SUBMIT_BY_FETCH = """<script>
document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target, body = JSON.stringify(Object.fromEntries(new FormData(form)));
  const confirm = () => { out.innerHTML = %(confirmation)s };
  if (%(optimistic)s) confirm();
  const answer = await fetch(%(url)s, {method: "POST", body});
  if (%(optimistic)s) return;
  const data = await answer.json().catch(() => ({}));
  if (data.id) return confirm();
  if (data.taken) form.elements.name.ariaInvalid = true;
  out.innerHTML = `<p role=alert style="color: #b00">${data.taken ?? answer.status}!</p>`;
};
</script>"""
DISPATCH = """<button onclick="fetch('/dispatch', {method: 'POST'})
  .then(() => this.outerHTML = '<p>OK, 1</p>')">%s</button>"""


@dataclass
class Form:
    transport: str
    language: str
    fields: list[str]  # of CONTROLS, after the name
    has_second_step: bool  # a button on the confirmation, which sends one more request

    @property
    def words(self):
        return WORDS[self.language]


class FaultySite:
    """Serves `form`. `faults` says what to do with each name, and `stored` has every record that was accepted."""

    def __init__(self, form):
        self.form = form
        self.faults = {}
        self.stored = []
        self.received = []  # the names of all submissions

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *_: None  # browsers drop connections freely
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def confirmation(self):
        second_step = DISPATCH % self.form.words["next"] if self.form.has_second_step else ""
        return f"<p role=status>{self.form.words['saved']}</p>{second_step}"

    def page(self, taken_name=None):
        name = "<input name=name>"
        if taken_name:
            name = f'<input name=name aria-invalid=true value="{html.escape(taken_name)}"> {self.form.words["refused"]}'
        fields = [("Name", name), *((CONTROLS[each].label, CONTROLS[each].markup) for each in self.form.fields)]
        rows = "".join(f"<p><label>{label} {markup}</label></p>" for label, markup in fields)
        button = f"<button>{self.form.words['save']}</button>"
        page = f"<form method=post action=/orders>{rows}{button}</form><div id=out></div>"
        if "fetch" not in self.form.transport:
            return page
        origin = self.url.replace("127.0.0.1", "localhost") if "domain" in self.form.transport else "/"
        options = {"confirmation": self.confirmation(), "optimistic": "optimistic" in self.form.transport}
        options["url"] = origin + "orders"
        return page + SUBMIT_BY_FETCH % {key: json.dumps(value) for key, value in options.items()}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # connections stay open, as on real sites

    def do_GET(self):
        site = self.server.site
        path = urlsplit(self.path).path
        if path == "/expired":
            self.answer(303, location="/login")
        else:
            pages = {"/": site.page(), "/saved": site.confirmation(), "/login": LOGIN}
            self.answer(200 if path in pages else 503, pages.get(path, "Down"))

    def do_POST(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if self.path == "/dispatch":
            return self.answer(200, "{}", "application/json")
        by_fetch = "fetch" in site.form.transport
        record = json.loads(body) if by_fetch else dict(parse_qsl(body, keep_blank_values=True))
        fault = site.faults.get(record["name"], "none")
        if fault == "stored, then dropped once" and record["name"] in site.received:
            fault = "none"
        site.received.append(record["name"])
        if fault in STORING_FAULTS:
            site.stored.append(record)
        if fault in ("slow", "stored, then dropped once"):
            time.sleep(SLOW_SECONDS)
        self.answer_submission(fault, record["name"], by_fetch)

    def answer_submission(self, fault, name, by_fetch):
        site = self.server.site
        redirects = {
            "login ran out": "/login",
            "stored, then login ran out": "/expired",
            "stored, then the next page fails": "/down",
        }
        if "dropped" in fault:
            self.close_connection = True
        elif fault in redirects:
            self.answer(303, location=redirects[fault])
        elif fault.endswith(("500", "504")):
            self.answer(int(fault[-3:]), "<h1>Oops</h1>")
        elif fault in ("422", "refused with 200"):
            status = 422 if fault == "422" else 200
            refusal = json.dumps({"ok": False, "taken": site.form.words["refused"]})
            if by_fetch:
                self.answer(status, refusal, "application/json")
            else:
                self.answer(status, site.page(name))
        elif by_fetch:
            self.answer(200, json.dumps({"id": len(site.stored)}), "application/json")
        elif site.form.transport == "redirect":
            self.answer(303, location="/saved")
        else:
            self.answer(200, site.confirmation())

    def answer(self, status, body="", content_type="text/html", location=None):
        data = body.encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", f"{content_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Access-Control-Allow-Origin", "*")
            if location:
                self.send_header("Location", location)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
