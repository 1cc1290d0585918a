"""Saving a login, and starting from one."""

import json
import os
import stat
import sys
from pathlib import Path

import pytest

from browseruse.browser.logins import read_login
from browseruse.core.errors import SetupError

FILE = Path("login.json")
DATABASE = """
const finished = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
async function store() {
  const opening = indexedDB.open("app");
  opening.onupgradeneeded = () => opening.result.createObjectStore("tokens");
  return (await finished(opening)).transaction("tokens", "readwrite").objectStore("tokens");
}"""
SIGN_IN = """async () => {
  document.cookie = "who=ann; max-age=999";
  localStorage.theme = "dark";
  sessionStorage.token = "t-Ånn";
  await finished((await store()).put("key-7", "api"));
}"""
WHO = """async () => [document.cookie, localStorage.theme, sessionStorage.token,
                      await finished((await store()).get("api"))]"""


@pytest.fixture
def url(web):
    return web.add("/", f"Shop<script>{DATABASE}</script>")


def test_a_login_holds_every_kind_of_storage_and_is_private(own_session, web, url):
    first = own_session(url)
    first.page.evaluate(SIGN_IN)
    FILE.touch(mode=0o644)
    first.save_login(FILE)
    assert sys.platform == "win32" or stat.S_IMODE(FILE.stat().st_mode) == 0o600
    assert json.loads(FILE.read_text())["version"] == 2
    FILE.write_text(FILE.read_text(), encoding="utf-8-sig", newline="\r\n")

    web.visits.clear()
    page = own_session(url, login=FILE).page
    assert page.evaluate(WHO) == ["who=ann", "dark", "t-Ånn", "key-7"]
    assert web.visits.count(url) == 1
    page.evaluate("sessionStorage.clear()")  # as logging out does
    page.reload()
    assert page.evaluate("sessionStorage.length") == 0
    page.goto(web.other)
    assert page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize("version", [{"version": 1}, {}], ids=["version 1", "saved by Playwright"])
def test_older_files_open(own_session, web, url, version):
    origins = [{"origin": web.url, "localStorage": [{"name": "theme", "value": "dark"}]}]
    FILE.write_text(json.dumps({**version, "cookies": [], "origins": origins}))
    assert own_session(url, login=FILE).page.evaluate("localStorage.theme") == "dark"


def test_a_login_that_cannot_be_saved_leaves_no_copy(visit):
    Path("folder").mkdir()
    with pytest.raises(SetupError, match="cannot write folder"):
        visit("Shop").save_login("folder")
    assert os.listdir() == ["folder"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "make it with --save-login"),
        ("{", "not JSON"),
        ("[]", "no cookies"),
        ('{"version": 3, "cookies": []}', "upgrade"),
        ('{"cookies": [], "sessionStorage": ["hunter2"]}', "is damaged"),
        ('{"cookies": [], "sessionStorage": {"file:///": {}}}', "is damaged"),
    ],
)
def test_a_bad_login_is_explained(text, message):
    if text:
        FILE.write_text(text)
    with pytest.raises(SetupError, match=message):
        read_login(FILE)
