"""The settings that shape the browser: emulation, headers, HTTP authentication, certificates and proxies."""

import base64
import hashlib
import shutil
import ssl
import subprocess
import threading
from argparse import ArgumentParser
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from browseruse import Agent
from browseruse.browser.certificates import public_key_hashes
from browseruse.browser.options import load_device
from browseruse.cli import flags
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.guards.secrets import Secrets
from browseruse.models.scripted import ScriptedModel
from tests.support.web import Web, do

needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")


class EchoHeaders(BaseHTTPRequestHandler):
    """Shows the request's headers. /locked asks for a login first."""

    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        locked = self.path == "/locked" and not self.headers["Authorization"]
        redirect = self.path.partition("/?to=")[2]
        if redirect:
            self.send_response(302)
            self.send_header("Location", redirect)
        else:
            self.send_response(401 if locked else 200)
        self.send_header("WWW-Authenticate", "Basic realm=shop")
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(str(self.headers).encode())

    def log_message(self, *_):
        pass


@contextmanager
def echo_server(certificate=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), EchoHeaders) as server:
        server.logins = []
        server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def openssl(arguments):
    return subprocess.run(["openssl", *arguments.split()], check=True, capture_output=True).stdout


def make_certificate(name, key="ec -pkeyopt ec_paramgen_curve:prime256v1"):
    names = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
    openssl(f"req -x509 -nodes {names} -newkey {key} -keyout {name}.key -out {name}.pem")
    return Path(f"{name}.pem")


def test_flags_reach_the_page(own_session):
    words = ["--viewport", "900x500", "--locale", "de-DE", "--timezone", "Asia/Tokyo", "--user-agent", "Clerk/1"]
    words += ["--header", "X-Team: a: b", "--permission", "geolocation"]
    parser = ArgumentParser()
    flags.add_browser_flags(parser)
    settings = flags.settings_of(parser.parse_args(words))
    with echo_server() as server:
        session = own_session(server.url, **settings.model_dump())
    assert "X-Team: a: b" in session.text()
    assert session.page.evaluate("""async () => [
        innerWidth, innerHeight, navigator.language, new Date(0).getHours(), navigator.userAgent,
        (await navigator.permissions.query({name: "geolocation"})).state,
    ]""") == [900, 500, "de-DE", 9, "Clerk/1", "granted"]


def test_a_device_is_emulated_and_other_settings_win_over_it(own_session, playwright, web):
    load_device(playwright, "pixel 7")
    url = web.add("/", "<meta name=viewport content='width=device-width'>")
    page = own_session(url, device="pixel 7", viewport={"width": 300, "height": 600}).page
    facts = page.evaluate("[innerWidth, navigator.maxTouchPoints > 0, /Android/.test(navigator.userAgent)]")
    assert facts == [300, True, True]
    with pytest.raises(SetupError, match="such as Pixel 7"):
        load_device(playwright, "Pixle 7")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"viewport": "wide"}, "WIDTHxHEIGHT"),
        ({"viewport": "0x500"}, "from 1 to 10000"),
        ({"headers": ["hunter2"]}, "'Name: value'"),
        ({"headers": {"A": "hunter2\nB: c"}}, "must be one line"),
        ({"http_auth": "ann:hunter2!"}, "USER:SECRET_NAME"),
        ({"http_auth": "ann:hunter2"}, "is not set"),
    ],
)
def test_a_bad_setting_is_explained_and_not_shown(given, message):
    with pytest.raises(SetupError, match=message) as failure:
        Secrets((), Settings.load(**given))
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("given", [{"timezone": "Mars/Base"}, {"permissions": ["Mars/Base"]}])
def test_a_value_that_the_browser_refuses_is_named(own_session, web, given):
    with pytest.raises(SetupError, match="Mars/Base"):
        own_session(web.url, **given)


def test_http_auth_goes_only_to_the_start_origin_and_is_hidden(own_session, monkeypatch):
    monkeypatch.setenv("GATE", "quince-7-lantern")
    token = base64.b64encode(b"ines:quince-7-lantern").decode()
    with echo_server() as site, echo_server() as stranger:
        session = own_session(f"{site.url}/locked", http_auth="ines:GATE", allow=["127.0.0.1"])
        assert f"Basic {token}" in site.logins
        assert "Basic {{hidden-GATE}}" in do(session, "extract_text")
        do(session, "goto", url=f"{stranger.url}/locked")
    assert set(stranger.logins) == {None}


def test_a_header_that_holds_a_credential_goes_only_to_the_start_site(own_session):
    with echo_server() as site, echo_server() as stranger:
        elsewhere = stranger.url.replace("127.0.0.1", "localhost")
        session = own_session(site.url, headers={"Authorization": "Bearer 9f8e7d6c5b4a", "X-Team": "warehouse"})
        session.page.evaluate("url => fetch(url, {mode: 'no-cors'}).then(() => fetch('/api'))", elsewhere)
        do(session, "goto", url=f"{site.url}/?to={elsewhere}")
        assert "X-Team: warehouse" in session.text()
    assert set(site.logins) == {"Bearer 9f8e7d6c5b4a"}
    assert set(stranger.logins) == {None}


def test_a_header_that_holds_a_credential_is_hidden():
    settings = Settings(headers={"Authorization": "Bearer 9f8e7d6c5b4a", "X-Team": "warehouse"})
    assert Secrets((), settings).redact("Bearer 9f8e7d6c5b4a warehouse") == "Bearer {{hidden-HEADER}} warehouse"


@needs_openssl
def test_one_certificate_is_trusted_and_no_other():
    trusted = make_certificate("ours")
    bundle = make_certificate("bundle")  # another certificate, with ours after it in the chain
    bundle.write_text(bundle.read_text() + trusted.read_text())
    with echo_server(trusted) as ours, echo_server(make_certificate("theirs")) as theirs, echo_server(bundle) as mixed:
        urls = [theirs.url, mixed.url, ours.url.replace("127.0.0.1", "localhost")]
        model = ScriptedModel([*({"tool": "goto", "url": url} for url in urls), {"tool": "done"}])
        result = Agent(model=model, trust_cert="ours.pem").run("Look", ours.url)
    unknown, appended, misnamed = [step.acts[0].outcome.text for step in result.steps[:3]]
    assert "ERR_CERT_AUTHORITY_INVALID" in unknown
    assert "ours.pem does not vouch for 127.0.0.1" in appended
    assert "not valid for 'localhost'" in misnamed
    assert ours.logins and not theirs.logins and not mixed.logins


@needs_openssl
@pytest.mark.parametrize("key", ["rsa:2048", "ed25519"])
def test_the_key_is_found_in_pem_and_der_files(key):
    pem = make_certificate("site", key)
    public_key = openssl("pkey -in site.key -pubout -outform der")
    expected = base64.b64encode(hashlib.sha256(public_key).digest()).decode()
    Path("site.der").write_bytes(openssl("x509 -in site.pem -outform der"))
    Path("windows.pem").write_text(f"Café\n{pem.read_text()}", encoding="utf-8-sig", newline="\r\n")
    for file in ("site.pem", "site.der", "windows.pem"):
        assert public_key_hashes(Path(file)) == [expected]
    Path("empty.pem").touch()
    for file in ("site.key", "empty.pem"):
        with pytest.raises(SetupError, match="holds no certificate"):
            public_key_hashes(Path(file))


def test_hosts_in_no_proxy_are_reached_directly(own_session, web, monkeypatch):
    monkeypatch.setenv("no_proxy", "intranet.test, .localhost,::1")
    web.add("/", "Direct")
    with Web() as proxy:
        proxy.add("/", "By proxy")
        session = own_session(web.other, proxy=proxy.url)
        assert session.text() == "Direct"
        do(session, "goto", url=f"http://shop.localhost:{web.port}/")
        assert session.text() == "Direct"
        do(session, "goto", url=web.url)
        assert session.text() == "By proxy"
