"""Tools in a whole run: named sets, files of tools, MCP servers, and what `browseruse tools` prints."""

import json
import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import Page

from browseruse import Agent, ScriptedModel, tool
from browseruse.core.errors import SetupError
from tests.support.provider import Provider
from tests.tools.test_ocr import picture

DONE = {"tool": "done", "answer": "ok"}
MINE = 'from browseruse import tool\n\n@tool\ndef double(n: int) -> int:\n    """Doublé."""\n    return 2 * n\n'


def offered(**options):
    model = ScriptedModel([DONE])
    Agent(model=model, **options).run("Look")
    return {each["function"]["name"] for each in model.requests[0]["tools"]}


def test_sets_and_single_tools_are_added_and_taken_away(tmp_path, caplog):
    usual = offered()
    assert {"click", "drag", "done"} <= usual and not caplog.text
    assert offered(tools="research", without="drag, search") == usual - {"drag"} | {"fetch_url"}
    assert offered(without="browser", folder=tmp_path) == {"list_files", "write_file", "done", "read_more"}
    assert not caplog.text
    offered(tools=["research,sight", "ocr"])
    assert "about a dozen" in caplog.text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"tools": "reserch"}, "no set of tools 'reserch'.*research"),
        ({"without": "clik"}, "no set or tool 'clik'.*click"),
        ({"tools": "files"}, "--folder"),
        ({"folder": "nowhere"}, "no folder"),
        ({"tools": "missing.py"}, "no file missing.py"),
        ({"tools": "broken.py"}, "cannot be loaded: SyntaxError"),
        ({"tools": "empty.py"}, "has no tools"),
        ({"tools": "mine.py,again.py"}, "two tools are named double"),
    ],
)
def test_a_bad_choice_is_named(options, said):
    for name, text in {"broken": "def", "empty": "", "mine": MINE, "again": MINE}.items():
        Path(f"{name}.py").write_text(text, encoding="utf-8")
    with pytest.raises(SetupError, match=said):
        offered(**options)


def test_a_tool_gets_the_page_and_ocr_reads_an_element(page, web, tmp_path):
    @tool
    def count(page: Page, selector: str) -> int:
        """Count elements."""
        return page.locator(selector).count()

    picture("Gate 12").save("sign.png")
    web.add("/sign.png", Path("sign.png").read_bytes(), {"Content-Type": "image/png"})
    model = ScriptedModel([{"tool": "count", "selector": "p"}, {"tool": "read_image_text", "on": "Sign"}, DONE])
    url = web.add("/", "<p>One<p>Two<p><img alt=Sign src=sign.png>")
    counted, read, _ = (
        step.acts[0].outcome.text for step in Agent(page, model=model, tools=[count, "ocr"]).run("Read", url).steps
    )
    assert counted == "3" and "Gate 12" in read and "Two" not in read


def test_a_report_on_the_images_of_a_folder_starts_no_browser(cli_in_process, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    picture("Platform 9").save(folder / "station.png")
    picture("Fresh bread").save(folder / "shop front.jpg")
    picture(ground="skyblue").save(folder / "sky.png")

    def read_each(view):
        return [{"tool": "read_image_text", "path": name} for name in re.findall(r"(?m)^(.+) \([\d,]+ bytes", view)]

    def report(view):
        found = re.findall(r"The text in (.+):\n<page>\n(.+)", view)
        return {"tool": "write_file", "path": "report.md", "content": "".join(f"- {n}: {t}\n" for n, t in found)}

    task = "Find the images in this folder that contain text and write a Markdown report"
    with Provider(ScriptedModel([{"tool": "list_files"}, read_each, report, DONE])) as provider:
        env = provider.env | {"BROWSERUSE_BROWSER": "/no/such/browser"}  # starting it would end the run
        ran = cli_in_process("run", task, "--folder", folder, "--tools", "ocr", env=env)
    assert ran.returncode == 0, ran.stderr
    assert (folder / "report.md").read_text() == "- shop front.jpg: Fresh bread\n- station.png: Platform 9\n"


def test_a_run_outlives_an_mcp_server_that_dies():
    other = Path(__file__).with_name("other_server.py")
    Path("browseruse.toml").write_text(f"[mcp_servers.other]\ncommand = '{sys.executable}'\nargs = ['{other}']")
    result = Agent(model=ScriptedModel([{"tool": "crash"}, {"tool": "add", "a": 20, "b": 22}, DONE])).run("Add")
    died, added, _ = (step.acts[0].outcome.text for step in result.steps)
    assert re.fullmatch("error: the MCP server other died.*out of memory", died)
    assert (added, result.status) == ("42", "done")
    assert "add" not in offered(without="other")


@pytest.mark.parametrize(("command", "words"), [("run", []), ("ask", ["--ask", "--json"])])
def test_the_tools_command_prints_what_the_provider_gets(cli_in_process, command, words):
    Path("mine.py").write_text(MINE, encoding="utf-8-sig", newline="\r\n")
    with Provider(ScriptedModel([])) as provider:
        cli_in_process(command, "Look", "--tools", "mine.py", "--max-steps", 1, env=provider.env)
    sent = provider.requests[0]
    printed = cli_in_process("tools", *words, "--tools", "mine.py")
    system = sent["messages"][0]["content"]
    if command == "ask":
        assert json.loads(printed.stdout) == {"system": system, "tools": sent["tools"]}
    else:
        lines = printed.stdout.removeprefix(system).strip().split("\n\n")
        assert list(map(json.loads, lines)) == [each["function"] for each in sent["tools"]]
    assert "Doublé." in printed.stdout


def test_a_flow_records_a_tool_by_what_it_is_and_not_by_its_name(tmp_path):
    @tool
    def search(query: str) -> str:
        """Look in our own catalogue."""
        return "found"

    calls = [
        {"tool": "list_files"},
        {"tool": "search", "query": "nails"},
        {"tool": "write_file", "path": "a.txt", "content": "x"},
    ]
    result = Agent(model=ScriptedModel([*calls, DONE]), tools=[search], folder=tmp_path).run("Look")
    assert [step.call for step in result.flow.steps] == ["search", "write_file"]


def test_the_list_of_tools_stays_the_same_through_a_run(page, web):
    url = web.add("/", "<button onclick=\"confirm('Sure?')\">Ask</button> <a href=/ target=_blank>Again</a>")
    steps = [
        {"tool": "answer_dialog", "accept": True},
        {"tool": "click", "on": "Ask"},
        {"tool": "answer_dialog", "accept": False},
        {"tool": "click", "on": "Again"},
        {"tool": "switch_tab", "tab": 0},
        DONE,
    ]
    model = ScriptedModel(steps)
    result = Agent(page, model=model).run("Look", url)
    assert [step.acts[0].outcome.ok for step in result.steps] == [False, True, True, True, True, True]
    assert all(request["tools"] == model.requests[0]["tools"] for request in model.requests)
    names = {each["function"]["name"] for each in model.requests[0]["tools"]}
    assert names >= {"answer_dialog", "switch_tab", "read_more"}
    assert not names & {"upload_file", "hand_over"}
