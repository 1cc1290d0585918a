import base64
import json
import time
from pathlib import Path

import pyotp
import pytest

from browseruse import Agent
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.guards.secrets import Secret, Secrets
from browseruse.models.scripted import ScriptedModel
from tests.support.provider import Provider, Server, error
from tests.support.web import do

VALUE = 'Zq7<wé&kx 9/"Lm4'
KEY = "JBSWY3DPEHPK3PXP"
SHOP = "https://shop.test"
pytestmark = pytest.mark.filterwarnings("ignore:Loaded a 80-bit")
FRAMES = """<input aria-label=Top>
<iframe src="/same"></iframe> <iframe src="http://pay.test/given"></iframe>
<iframe src="http://ads.test/foreign"></iframe>
<iframe src="http://shop.test:81/port"></iframe> <iframe src="http://www.shop.test/sub"></iframe>
<iframe sandbox=allow-scripts src="/boxed"></iframe> <iframe srcdoc="<input aria-label=Inline>"></iframe>"""


def typed(session):
    fields = (frame.locator("input") for frame in session.page.frames)
    return {field.get_attribute("aria-label") for field in fields if field.input_value() == VALUE}


def test_a_secret_is_typed_only_in_frames_of_its_origins(roam, web):
    for name in ("Same", "Given", "Foreign", "Port", "Sub", "Boxed"):
        web.add(f"/{name.lower()}", f"<input aria-label={name}>")
    session = roam(FRAMES, secrets=[Secret("PW", VALUE, ("http://pay.test",))])
    while session.look().count("<input") < 8:
        session.sleep(0.1)
    for name in ("Foreign", "Port", "Sub", "Boxed"):
        assert "may be typed only on http://shop.test, http://pay.test" in do(session, "type_text", name, text="{{PW}}")
    for name in ("Top", "Same", "Inline", "Given"):
        assert do(session, "type_text", name, text="{{PW}}").startswith("typed")
    assert typed(session) == {"Top", "Same", "Inline", "Given"}
    assert "Zq7" not in session.look()


def test_text_that_was_hidden_cannot_be_typed(roam):
    session = roam("<p>Hint: summer2024</p><input aria-label=Top>", secrets={"PW": "Summer2024!x9"})
    assert "Hint: {{hidden-PW}}" in session.secrets.redact(session.look())
    assert "resembles the secret PW" in do(session, "type_text", "Top", text="a {{hidden-PW}}")
    assert "resembles the secret PW" in do(session, "goto", url="/?q={{hidden-PW}}")
    assert session.page.input_value("input") == ""


def test_a_secret_stays_with_the_first_start(roam):
    session = roam("<input aria-label=Top>", secrets={"PW": VALUE})
    do(session, "goto", url="http://evil.test/")
    assert "this field is on http://evil.test" in do(session, "type_text", "Top", text="a {{ PW }}")
    session.open("http://second.test/")
    assert "this field is on http://second.test" in do(session, "type_text", "Top", text="{{PW}}")
    assert session.page.input_value("input") == ""


def test_a_start_url_wins_over_where_the_callers_page_was(page, web):
    web.add("/", "<input aria-label=Top>")
    page.goto(web.other)
    typing = {"tool": "type_text", "on": "Top", "text": "{{PW}}"}
    model = ScriptedModel([typing, {"tool": "goto", "url": web.other}, typing, {"tool": "done"}])
    result = Agent(page, model=model, secrets={"PW": VALUE}).run("Log in", web.url)
    assert [step.acts[0].outcome.ok for step in result.steps] == [True, True, False, True]


def test_a_frame_that_takes_the_focus_does_not_get_the_secret(roam, web):
    web.add("/ad", "<input aria-label=Ad><script>onmessage = () => document.querySelector('input').focus()</script>")
    session = roam(
        "<input aria-label=Top onkeydown=\"frames[0].postMessage(0, '*')\"><iframe src='http://ads.test/ad'></iframe>",
        secrets={"PW": "abcdefghijklmnopqrstuvwxyz0123456789"},
    )
    assert "another frame took the focus" in do(session, "type_text", "Top", text="{{PW}}")
    assert len(session.page.frames[1].input_value("input")) <= 1  # the key that was on its way


def test_a_secret_goes_into_no_url_dialog_or_clipboard(roam, web):
    session = roam("<input aria-label=Top><button onclick='prompt(1)'>Ask</button>", secrets={"PW": VALUE})
    assert do(session, "goto", url="/?p={{PW}}") == "error: a secret never goes into a URL"
    assert not do(session, "press_key", key="Control+c").startswith("error")
    do(session, "type_text", "Top", text="{{PW}}")
    for keys in ("ctrl+a ctrl+c", "Meta+X", "Shift+Delete", "Control+Insert"):
        assert "copying is refused" in do(session, "press_key", key=keys)
    do(session, "click", "Ask")
    assert "cannot go into a dialog" in do(session, "answer_dialog", accept=True, text="{{PW}}")
    assert not [url for url in web.visits if "?" in url]


@pytest.mark.parametrize(
    "secret",
    [
        Secret("OTP", KEY, totp=True),
        Secret("OTP", "jbsw y3dp ehpk 3pxp", totp=True),
        Secret("OTP", f"otpauth://totp/Shop:ann?secret={KEY}&issuer=Shop"),
        Secret("OTP", f"otpauth://totp/Contoso:ann%40contoso.example?secret={KEY}&issuer=Microsoft&algorithm=sha1"),
    ],
)
def test_a_totp_key_gives_its_current_code(secret):
    secrets = Secrets([secret])
    secrets.home = "https://shop.test"
    code = secrets.fill("{{OTP}}", "https://shop.test")
    assert pyotp.TOTP(KEY).verify(code, valid_window=1)
    assert secrets.redact(f"{code} from {KEY}") == "{{OTP}} from {{hidden-OTP}}"


def test_a_link_sets_the_digits_the_period_and_the_algorithm(monkeypatch):
    """The key, the time and the code are a test vector of RFC 6238."""
    key = base64.b32encode(b"12345678901234567890123456789012").decode().rstrip("=")
    secrets = Secrets([Secret("OTP", f"otpauth://totp/a?secret={key}&digits=8&period=60&algorithm=sha256", (SHOP,))])
    monkeypatch.setattr(time, "time", lambda: 2 * 59)
    assert secrets.fill("{{OTP}}", SHOP) == "46119246"


def test_runs_in_one_process_wait_so_that_no_code_is_typed_twice(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 3010)
    waits = []
    codes = []
    for _ in range(3):
        secrets = Secrets([Secret("OTP", KEY, (SHOP,), totp=True)])
        secrets.prepare("{{OTP}}", SHOP, lambda seconds: None)  # for an action that then failed
        secrets.prepare("{{OTP}}", SHOP, waits.append)
        codes.append(secrets.fill("{{OTP}}", SHOP))
    assert waits == [0, 20, 50]
    assert codes == [pyotp.TOTP(KEY).at(3010 + wait) for wait in waits]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("UNSET_NAME", "the secret UNSET_NAME is not set"),
        ("PW=hunter2", "its value goes in the environment"),
        ([Secret("PW", "hunter2", ("ftp://a",))], "must look like https://example.com"),
        ([Secret("OTP", "hunter2!", totp=True)], "is not a TOTP key"),
        ({"OTP": "otpauth://totp/hunter2"}, "is not a TOTP key"),
        ({"OTP": f"otpauth://hotp/hunter2?secret={KEY}"}, "is not a TOTP key"),
        ({"OTP": f"otpauth://totp/hunter2?secret={KEY}&period=0"}, "is not a TOTP key"),
    ],
)
def test_a_bad_secret_is_named_but_not_shown(given, message):
    with pytest.raises(SetupError, match=message) as failure:
        Secrets(given)
    assert "hunter2" not in str(failure.value)


def test_keys_and_the_proxys_password_are_hidden_too():
    settings = Settings(api_key="sk-4fJ8s0Qw2Lp9Xv7Bn3Mz", proxy="ann:p%40ss-Xy71@proxy.test:3128")
    assert Secrets((), settings).redact(f"{settings.api_key} p@ss-Xy71") == "{{API_KEY}} {{PROXY_PASSWORD}}"


def test_doctor_does_not_print_a_key_that_the_provider_quotes(cli):
    key = "sk-4fJ8s0Qw2Lp9Xv7Bn3Mz"
    with Server(lambda *_: error(401, f"Incorrect API key provided: {key}")) as server:
        run = cli("doctor", env=server.env | {"OPENAI_API_KEY": key, "BROWSERUSE_BROWSER": "/no/browser"})
    assert run.returncode == 2
    assert "there is no browser at /no/browser" in run.stdout and "OPENAI_API_KEY" in run.stdout
    assert key[3:] not in run.stdout + run.stderr


def test_nothing_that_leaves_a_run_holds_the_secret(cli, web):
    url = web.add(
        "/",
        """<input id=a aria-label=Word><input id=b aria-label=Code><p id=out></p><button id=go>Go</button><script>
        go.onclick = () => {
          const v = a.value, url = encodeURIComponent(v);
          fetch("/got", {method: "POST", body: JSON.stringify([v, b.value])});
          out.textContent = [v, url, v.slice(0, 9) + "…", v.replace("<", "&lt;"), JSON.stringify(v)].join(" | ");
          document.title = v; history.pushState(0, "", "?w=" + url); alert(v);
          Object.assign(document.createElement("a"), {href: "data:,x", download: v + ".txt"}).click();
        }</script>""",
    )
    Path(".env").write_text(f"PW='{VALUE}'\nOTP={KEY}\n", encoding="utf-8")
    steps = [
        [{"tool": "type_text", "on": "Word", "text": "{{PW}}"}, {"tool": "type_text", "on": "Code", "text": "{{OTP}}"}],
        *({"tool": "click", "on": "Go"}, {"tool": "extract_text"}, {"tool": "done", "answer": f"It is {VALUE}"}),
    ]
    with Provider(ScriptedModel(steps)) as provider:
        flags = ("--secret", "PW", "--totp", "OTP", "-v", "--json")
        run = cli("run", f"Enter {VALUE}", "--url", url, *flags, env=provider.env)
    word, code = json.loads(web.posts[0])
    assert word == VALUE
    assert pyotp.TOTP(KEY).verify(code, valid_window=4)
    assert json.loads(run.stdout)["answer"] == "It is {{PW}}"
    [record], [download] = Path(".browseruse").iterdir(), Path("downloads").iterdir()
    for text in (run.stdout, run.stderr, json.dumps(provider.requests), record.read_text("utf-8"), download.name):
        assert "PW}}" in text
        assert not [piece for piece in ("Zq7", "Lm4", KEY, f'"{code}"') if piece in text]
