import json
import re
import subprocess
import sys
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.request import urlopen
from urllib.robotparser import RobotFileParser

import pytest
from browseruse_practice import PracticeSite
from playwright.sync_api import expect


@pytest.fixture
def site():
    with PracticeSite() as site:
        yield site


def get_json(url):
    with urlopen(url) as response:
        return json.load(response)


def sign_in(page, user, password, button="Sign in"):
    page.get_by_label("Username").fill(user)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name=button).click()


def test_a_session_lasts_from_login_to_logout(page, site):
    page.goto(site.url)
    assert page.locator("a").all_inner_texts()[:2] == ["Sayings", "Login"]
    page.get_by_role("link", name="Members").click()
    sign_in(page, "alice", "5678")
    expect(page.get_by_role("alert")).to_have_text("Wrong username or password.")
    assert site.logged_in == set()
    sign_in(page, "alice", "1234")
    expect(page.get_by_text("INKWELL-42")).to_be_visible()
    assert site.logged_in == {"alice"}
    assert get_json(site.url + "/state")["logged_in"] == ["alice"]
    page.get_by_role("link", name="Logout").click()
    page.goto(site.url + "/members")
    expect(page).to_have_title("Sign in · Sayings")
    assert site.logged_in == set()


def test_the_form_checks_each_step_and_keeps_text_as_text(page, site):
    page.goto(site.url + "/submit/review")
    expect(page).to_have_url(site.url + "/submit")
    page.get_by_label("Name").fill("<b>Zoë</b>")
    page.get_by_label("Email").fill("zoe")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text(["email address", "Choose a country"])
    page.get_by_label("Email").fill("zoe@example.com")
    page.get_by_label("Country").select_option("Kenya")
    page.get_by_role("button", name="Next").click()
    page.get_by_label("Saying").fill("Slow ink lasts.")
    page.get_by_label("Tag").select_option("work")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick the box")
    page.get_by_label("I wrote this myself").check()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("cell", name="<b>Zoë</b>")).to_be_visible()
    assert site.submissions == []
    page.get_by_role("button", name="Submit").click()
    reference = page.locator("#reference").inner_text()
    page.reload()
    assert site.submissions == [
        {"name": "<b>Zoë</b>", "email": "zoe@example.com", "country": "Kenya", "saying": "Slow ink lasts."}
        | {"tag": "work", "own_work": "yes", "reference": reference, "date": page.locator("time").inner_text()}
    ]


def test_paging_search_tags_and_the_download(page, site):
    page.goto(site.url)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 4")).to_be_visible()
    page.get_by_label("Search sayings").fill("River")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading")).to_have_text("2 results for “River”")
    page.get_by_role("link", name="travel").click()
    expect(page.locator("blockquote")).to_have_count(5)
    page.get_by_role("link", name="Shop").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the price list").click()
    assert "Poster,A2,$14.00,12" in download.value.path().read_text(encoding="utf-8")
    assert (site.searches, site.downloads) == (["River"], ["prices.csv"])


def test_browse_replaces_its_nodes(page, site):
    page.goto(site.url + "/browse")
    first = page.get_by_role("button", name="Like").first.element_handle()
    expect(page.get_by_text("Load more")).not_to_be_in_viewport()
    page.get_by_text("Load more").click()
    expect(page.get_by_text("Showing 20 of 24")).to_be_visible()
    assert not first.evaluate("node => node.isConnected")
    page.get_by_label("Filter").fill("umbrella")
    expect(page.get_by_text("Showing 1 of 1")).to_be_visible()
    page.get_by_role("button", name="Like").click()
    expect(page.get_by_role("button", name="Liked")).to_be_disabled()
    assert site.likes == [24]


def test_a_redesign_keeps_no_id_or_class_and_still_works(page, site):
    def hooks():
        page.goto(site.url + "/login")
        return set(" ".join(re.findall(r' (?:id|class)="(.*?)"', page.content())).split())

    before = hooks()
    site.redesign = True
    assert "sign-in" in before and not before & hooks()
    sign_in(page, "bob", "5678", button="Continue")
    expect(page.get_by_text("Signed in as bob")).to_be_visible()


def test_json_search_leads_to_pages_that_robots_may_read(site):
    best = get_json(site.url + "/search?format=json&q=when+was+the+press+built")["results"][0]
    assert (best["title"], best["url"]) == ("How the cards are printed", site.url + "/articles/printing")
    with urlopen(best["url"]) as article:
        assert "1927" in best["content"] and best["content"] in article.read().decode()
    assert get_json(site.url + "/search?format=json&q=zebra")["results"] == []
    robots = RobotFileParser(site.url + "/robots.txt")
    robots.read()
    assert robots.can_fetch("*", best["url"]) and not robots.can_fetch("*", site.url + "/members")


@pytest.mark.parametrize("path", ["/nowhere", "/?page=0", "/?page=x", "/tag/none", "/submit/thanks"])
def test_a_wrong_address_is_not_found(site, path):
    with pytest.raises(HTTPError, match="404"):
        urlopen(site.url + path)


def test_a_connection_is_kept_alive_until_the_site_closes():
    with PracticeSite() as site:
        connection = HTTPConnection(site.url.removeprefix("http://"))
        connection.request("GET", "/notice.png")
        assert connection.getresponse().read().startswith(b"\x89PNG")
        assert connection.sock is not None
    assert connection.sock.recv(1) == b""
    connection.close()


def test_the_command_serves_and_names_a_port_in_use():
    command = [sys.executable, "-m", "browseruse_practice"]
    with subprocess.Popen([*command, "--redesign"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert get_json(url + "/state")["redesign"] is True
            second = subprocess.run([*command, "--port", url.rpartition(":")[2]], capture_output=True, text=True)
        finally:
            server.terminate()
    assert second.returncode == 2 and "choose another with --port" in second.stderr
