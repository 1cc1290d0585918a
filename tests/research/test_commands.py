"""`ask` and `extract` as commands, and research that needs a browser."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import Page

from browseruse.chat import ask
from browseruse.models.scripted import ScriptedModel
from tests.research.servers import article
from tests.research.test_ask import SEARCH, WEIGHT, answer, fetch
from tests.support.provider import Provider

LOCAL = "--allow", "127.0.0.1"


def test_ask_prints_markdown_with_numbered_sources(cli_in_process, practice):
    press = f"{practice.url}/articles/printing"
    with Provider(ScriptedModel([SEARCH, fetch(press), answer("480 kg [1].", (press, WEIGHT))])) as provider:
        ran = cli_in_process("ask", "How much does the press weigh?", *LOCAL, env=provider.env)
    assert (ran.returncode, ran.stdout) == (0, f"480 kg [1].\n\nSources:\n\n1. <{press}> “{WEIGHT}”\n")


def test_with_no_question_it_is_a_chat(cli, practice):
    press = f"{practice.url}/articles/printing"
    invented = [answer("Blue [1].", (press, "The press is painted blue"))] * 3
    steps = [fetch(press), answer("480 kg [1].", (press, WEIGHT)), answer("Yes [1].", (press, WEIGHT)), *invented]
    with Provider(ScriptedModel(steps)) as provider:
        typed = f"Its weight, by {press}?\n\nIs that heavy?\nIts colour?\nexit\nNot asked\n"
        ran = cli("ask", "--json", *LOCAL, env=provider.env, stdin=typed)
    answers = [(each["answer"], each["citations"][0]["verified"]) for each in map(json.loads, ran.stdout.splitlines())]
    assert answers[:2] == [("480 kg [1].", True), ("Yes [1].", True)] and answers[2][1] is False
    assert (ran.returncode, len(answers)) == (1, 3)


def test_extract_prints_the_data_alone(cli_in_process, practice):
    Path("shop.json").write_text('{"properties": {"title": {"type": "string"}, "fax": {"type": "string"}}}')
    with Provider(ScriptedModel([{"tool": "record", "title": "Shop"}])) as provider:
        ran = cli_in_process("extract", practice.url + "/shop", "--schema", "shop.json", *LOCAL, env=provider.env)
        refused = cli_in_process("extract", practice.url + "/shop", "--schema", "shop.json", env=provider.env)
    assert (ran.returncode, json.loads(ran.stdout)) == (0, {"title": "Shop", "fax": None})
    assert (refused.returncode, refused.stdout) == (1, "") and "--allow 127.0.0.1" in refused.stderr


def test_a_page_that_scripts_build_is_read_in_a_browser(serve, web, told):
    script = "confirm('Cookies?'); fetch('/words').then(r => r.text()).then(html => app.innerHTML = html)"
    words = article("The ferry leaves at 07:40 from the north quay, on every day but Sunday. " * 5)
    server = serve({"/": f"<div id=app></div><script>{script}</script>", "/words": words})
    assert "leaves at 07:40" in told(web(), "fetch_url", url=server.url)


def test_a_tab_that_reports_its_end_before_the_close_is_answered_has_not_crashed(serve, web, told, monkeypatch):
    close = Page.close

    def close_and_answer_late(page):
        other_page = page.context.new_page()
        close(page)
        other_page.wait_for_timeout(100)
        close(other_page)

    monkeypatch.setattr(Page, "close", close_and_answer_late)
    words = article("The ferry leaves at 07:40 from the north quay, on every day but Sunday. " * 5)
    server = serve({"/": f"<div id=app></div><script>app.innerHTML = {words!r}</script>"})
    assert "leaves at 07:40" in told(web(), "fetch_url", url=server.url)


def test_an_answer_behind_a_login_even_from_a_notebook(practice):
    steps = [
        {"tool": "type_text", "on": "Username", "text": "alice"},
        {"tool": "type_text", "on": "Password", "text": "{{PASSWORD}}", "submit": True},
        answer("You are alice [1].", (practice.url + "/", "Signed in as alice")),
    ]

    async def cell():
        return ask("Who am I?", model=ScriptedModel(steps), url=practice.url + "/login", secrets={"PASSWORD": "1234"})

    with ThreadPoolExecutor(1) as thread:  # pytest-playwright may hold this thread's event loop
        result = thread.submit(asyncio.run, cell()).result()
    assert (result.status, result.citations[0].verified, practice.logged_in) == ("done", True, {"alice"})
