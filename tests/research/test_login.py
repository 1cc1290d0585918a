"""`extract` with a saved login."""

import json
from pathlib import Path

import pytest

from browseruse.models.scripted import ScriptedModel
from browseruse.research.extraction import extract
from browseruse.research.login import SavedLogin
from tests.research.servers import article, redirect
from tests.research.test_fetch import pdf
from tests.support.provider import Provider

SCHEMA = {"properties": {"balance": {"type": "number"}}}
RECORD = {"tool": "record", "balance": 12}
LOGIN_FORM = "<form>Welcome <input name=user> <input type=password></form>"


def save_login(origins=(), **cookie):
    cookies = [{"name": "id", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": -1} | cookie]
    Path("login.json").write_text(json.dumps({"version": 1, "cookies": cookies, "origins": list(origins)}))
    return Path("login.json")


def members_only(page, otherwise):
    return lambda request: page if request.headers.get("Cookie") == "id=ada" else otherwise


def run(url, **options):
    model = ScriptedModel([RECORD])
    return extract(url, SCHEMA, model=model, allow=["127.0.0.1"], **options), model


@pytest.mark.parametrize("page", [article("Your balance is 12."), pdf("Your balance is 12.")], ids=["html", "pdf"])
def test_a_page_behind_a_login_is_read_and_never_cached(serve, page, tmp_path):
    site = serve({"/account": members_only(page, (403, "No"))})
    result, model = run(f"{site.url}/account", login=save_login())
    assert result.output == {"balance": 12}
    assert "Your balance is 12." in model.views[0]
    assert not list(tmp_path.glob("cache/**/v1-*"))
    assert "HTTP 403" in run(f"{site.url}/account")[0].reason


def test_a_login_in_local_storage_is_used_in_a_browser(serve, cli_in_process):
    filler = article("We look after your money with the greatest of care. " * 50)
    site = serve({"/": f"{filler}<script>document.body.append('Hello, ' + localStorage.user)</script>"})
    save_login([{"origin": site.url, "localStorage": [{"name": "user", "value": "Ada"}]}])
    Path("schema.json").write_text(json.dumps(SCHEMA))
    model = ScriptedModel([RECORD])
    with Provider(model) as provider:
        flags = ["--schema", "schema.json", "--login", "login.json", "--allow", "127.0.0.1"]
        ran = cli_in_process("extract", site.url, *flags, env=provider.env)
    assert ran.returncode == 0, ran.stderr
    assert "Hello, Ada" in model.views[0]
    assert json.loads(ran.stdout) == {"balance": 12}


@pytest.mark.parametrize("refusal", [LOGIN_FORM, redirect("/enter"), redirect("/users/sign_in?next=/account")])
def test_a_login_page_in_place_of_the_page_is_a_failure(serve, refusal):
    routes = {"/enter": LOGIN_FORM, "/users/sign_in": "<label>Email <input></label>"}
    site = serve(routes | {"/account": members_only(article("Your balance is 12."), refusal)})
    result, model = run(f"{site.url}/account", login=save_login(value="expired"))
    assert (result.status, model.requests) == ("failed", [])
    assert "login.json has expired" in result.reason


@pytest.mark.parametrize(
    ("cookie", "url", "sent"),
    [
        ({"domain": "site.test"}, "http://site.test", True),
        ({"domain": "site.test"}, "http://www.site.test/", False),
        ({"domain": ".site.test"}, "http://www.site.test/", True),
        ({"domain": ".site.test"}, "http://mysite.test/", False),
        ({"domain": "site.test", "path": "/app"}, "http://site.test/app/a", True),
        ({"domain": "site.test", "path": "/app"}, "http://site.test/apple", False),
        ({"domain": "site.test", "secure": True}, "https://site.test/", True),
        ({"domain": "site.test", "secure": True}, "http://site.test/", False),
        ({"domain": "site.test", "expires": 1}, "http://site.test/", False),
    ],
)
def test_a_cookie_goes_only_where_a_browser_would_send_it(cookie, url, sent):
    assert bool(SavedLogin(save_login(**cookie)).headers_for(url)) == sent
