"""`arun`, `areplay` and `asnapshot` on the caller's async Page."""

import asyncio
import contextvars
import threading
from pathlib import Path

import pytest
from playwright.async_api import Page, expect

from browseruse import Agent, BrowserUseError, ScriptedModel, Watcher, areplay, asnapshot, replay, snapshot

FORM = """<label>Name <input id=who></label><button onclick="save()">Save</button><p id=out></p>
<button onclick="out.textContent = 'Deleted'">Delete</button><script>const original = {fetch, setTimeout};
async function save() { await fetch('/save' + location.search, {method: 'POST', body: who.value});
out.textContent = 'Saved ' + who.value }</script>"""
DONE = {"tool": "done", "answer": "All set"}


def click(label):
    return {"tool": "click", "on": label}


def save(name):
    return [{"tool": "type_text", "on": "Name", "text": name}, click("Save")]


def told(result):
    return "\n".join(act.outcome.text for step in result.steps for act in step.acts)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


def test_a_run_is_saved_and_replayed_and_leaves_the_page_as_it_was(async_browser, web):
    url = web.add("/", FORM)

    async def scenario(page):
        await page.goto(url)
        result = await Agent(page, model=ScriptedModel([*save("Ada"), DONE])).arun("Save Ada", expect="Saved Ada")
        result.save("flow.yaml")
        assert await page.evaluate("fetch === original.fetch && setTimeout === original.setTimeout")
        assert "[1] <button> Save" in await asnapshot(page)
        assert (await areplay("flow.yaml", page=page, url=url)).status == "done"
        web.add("/", FORM.replace("location.search", "'?status=500'"))
        refused = await areplay("flow.yaml", page=page, url=url)
        assert refused.status == "failed" and "500" in refused.reason

    async_browser.with_page(scenario)
    assert web.posts == ["Ada"] * 3


def test_frames_dialogs_files_and_popups_work_under_a_host_policy(async_browser, web):
    web.add("/frame", "<button onclick=\"this.textContent = 'Framed'\">Inner</button>")
    web.add("/popup", "<h1>Second tab</h1><button onclick='window.close()'>Leave</button>")
    web.add("/file", b"a,b", {"Content-Disposition": "attachment; filename=list.csv"})
    url = web.add(
        "/",
        """<iframe src="/frame"></iframe><button onclick="alert('Hello there')">Greet</button>
        <button onclick="this.textContent = prompt('Who?')">Ask</button><a href=/file>Export</a>
        <label>Photo <input type=file onchange="out.textContent = 'Got ' + this.files[0].name"></label><p id=out></p>
        <label>Size <select><option>S<option>L</select></label><a href=/popup target=_blank>More</a>
        <a href="{other}/away">Away</a><a href="{other}/away" target=_blank>Elsewhere</a>""",
    )
    Path("me.txt").write_text("me")
    turns = [click("Inner"), click("Greet"), click("Ask"), {"tool": "answer_dialog", "accept": True, "text": "Bo"}]
    turns += [click("Export"), {"tool": "upload_file", "on": "Photo", "path": "me.txt"}]
    turns += [{"tool": "select_option", "on": "Size", "options": ["L"]}, click("Away"), click("Elsewhere")]
    turns += [click("More"), click("Leave"), DONE]
    model = ScriptedModel(turns)

    async def scenario(page):
        agent = Agent(page, model=model, files=["me.txt"], allow=["127.0.0.1"])
        result = await agent.arun("Try all", url, report="report.html")
        assert not [visit for visit in web.visits if "away" in visit]
        assert await page.input_value("select") == "L" and await page.get_by_role("button", name="Bo").count() == 1
        await page.goto(f"{web.other}/frame")  # the host policy has been lifted
        return result

    result = async_browser.with_page(scenario)
    assert result.status == "done" and result.downloads[0].read_text() == "a,b" and Path("report.html").exists()
    for text in ("Framed", "Hello there", "Got me.txt", "localhost"):
        assert text in told(result)
    assert "Second tab" in model.views[-2] and "Greet" in model.views[-1]


def test_a_login_flow_and_a_frame_of_another_site(async_browser, web):
    web.add("/frame", "<button onclick=\"this.textContent = 'Framed'\">Inner</button>")
    url = web.add(
        "/",
        """<script>if (!document.cookie) location = '/login'</script><iframe src="{other}/frame"></iframe>""",
    )
    web.add(
        "/login",
        """<form onsubmit="document.cookie = 'in=1'; location = '/'; return false"><label>User <input></label>
        <label>Password <input type=password></label><button>Log in</button></form>""",
    )
    steps = "[{type_text: User, text: ada}, {type_text: Password, text: '{{PASSWORD}}'}, {click: Log in}]"
    Path("login.yaml").write_text(f"url: {web.url}/login\nsecrets: [PASSWORD]\nsteps: {steps}\n")

    async def scenario(page):
        agent = Agent(page, model=ScriptedModel([click("Inner"), DONE]), secrets={"PASSWORD": "opensesame"})
        return await agent.arun("Press it", url, expect="Framed", login_flow="login.yaml")

    assert async_browser.with_page(scenario).status == "done"


def test_async_functions_are_awaited_on_the_callers_loop_with_its_page(async_browser, web):
    request_id = contextvars.ContextVar("request_id")
    calls = []

    async def scenario(own_page):
        loop = asyncio.get_running_loop()
        request_id.set(7)

        async def note(what):
            assert asyncio.get_running_loop() is loop and request_id.get() == 7
            await asyncio.sleep(0)
            calls.append(what)
            return True

        async def read_output(page: Page) -> str:
            """Read the page."""
            assert page is own_page
            return await page.inner_text("#out")

        async def look_up(name: str) -> bool:
            """Look a name up."""
            return await note(name)

        def plain() -> bool:
            """Tell whether this blocks the loop."""
            return threading.current_thread() is loop_thread

        async def check(page, answer):
            await expect(page.locator("#out")).to_have_text("Deleted")
            return page is own_page and await note(answer)

        class Ending(Watcher):
            async def ended(self, result):
                await note(result.status)

        loop_thread = threading.current_thread()
        turns = [click("Delete"), {"tool": "read_output"}, {"tool": "look_up", "name": "Ada"}, {"tool": "plain"}, DONE]
        agent = Agent(
            own_page,
            model=ScriptedModel(turns),
            tools=[read_output, look_up, plain],
            approve=lambda question: note("asked"),
            on_step=lambda step: note(step.number),
            watchers=[Ending()],
        )
        return await agent.arun("Delete it", web.add("/", FORM), check=check)

    result = async_browser.with_page(scenario)
    assert calls == ["asked", 1, 2, "Ada", 3, 4, "All set", 5, "done"]
    assert told(result).splitlines()[1:4] == ["Deleted", "true", "false"]


async def returns_false(page):
    return False


async def returns_a_locator(page):
    return page.locator("nothing")


@pytest.mark.parametrize(
    "check",
    [
        returns_false,
        returns_a_locator,
        lambda page: returns_false(page),
        lambda page: page.inner_text("#out") != "",  # with the async Page itself, this would compare a coroutine
    ],
)
def test_no_kind_of_failing_check_passes(async_browser, web, check):
    async def scenario(page):
        return await Agent(page, model=ScriptedModel([DONE] * 3)).arun("Look", web.add("/", FORM), check=check)

    result = async_browser.with_page(scenario)
    assert result.status == "failed" and "raised" not in result.reason


def test_agents_share_a_browser_each_under_its_own_guards(async_browser, web):
    url = web.add("/", FORM.replace("'/save'", "'{other}/save'"))
    all_thinking = threading.Barrier(3, timeout=60)

    async def run(name, allow):
        def think(_view):
            all_thinking.wait()  # it breaks if the runs take turns, or if a model blocks the loop
            return save(name)

        async with await async_browser.browser.new_context() as context:
            agent = Agent(await context.new_page(), model=ScriptedModel([think, DONE, DONE, DONE]), allow=allow)
            await agent.arun("Save", url)

    async def scenario():
        await asyncio.gather(run("Ada", ["127.0.0.1"]), run("Bo", ["127.0.0.1", "localhost"]), run("Cy", []))

    async_browser.run(scenario())
    assert sorted(web.posts) == ["Bo", "Cy"]


@pytest.mark.parametrize("moment", ["model", "tool", "approval", "hook", "wait", "answer"])
def test_cancelling_stops_before_the_next_input_and_frees_the_page(async_browser, web, moment):
    reached, released = threading.Event(), threading.Event()
    endings = []

    def think(_view):
        reached.set()
        released.wait(60)
        return click("Delete")

    async def hang() -> bool:
        """Never return."""
        reached.set()
        return await asyncio.Event().wait()

    class Follower(Watcher):
        def replied(self, step, reply):
            if moment == "wait":
                reached.set()

        def ended(self, result):
            endings.append(result.status)

    first = {"model": think, "tool": {"tool": "hang"}, "approval": click("Delete"), "hook": save("Bo")[0]}
    first |= {"wait": {"tool": "wait", "text": "Never"}, "answer": click("Save")}
    url = web.add("/", FORM.replace("location.search", "'?delay=60000'"))

    async def scenario(page):
        agent = Agent(
            page,
            model=ScriptedModel([first[moment], click("Delete"), DONE]),
            tools=[hang],
            approve=(lambda question: hang()) if moment == "approval" else None,
            on_step=(lambda step: hang()) if moment == "hook" else None,
            watchers=[Follower()],
            allow=["127.0.0.1"],
        )
        await page.goto(url)
        running = asyncio.create_task(agent.arun("Delete it"))
        await until(lambda: reached.is_set() or web.posts)
        with pytest.raises(BrowserUseError, match="another run is using this Page"):
            await Agent(page, model=ScriptedModel([DONE])).arun("Look")
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        released.set()
        assert await page.evaluate("fetch === original.fetch && out.textContent === ''")
        await page.click("text=Delete")
        return await Agent(page, model=ScriptedModel([DONE])).arun("Look", expect="Deleted")

    assert async_browser.with_page(scenario).status == "done"
    assert endings == ["stopped"]


def test_a_cancelled_replay_reports_the_submission_that_was_under_way(async_browser, web):
    url = web.add("/", FORM.replace("location.search", "'?delay=60000'"))
    Path("flow.yaml").write_text(f"url: {url}\nsteps: [{{click: Save}}, {{click: Delete}}]\n")
    results = []
    watcher = Watcher()
    watcher.ended = results.append

    async def scenario(page):
        running = asyncio.create_task(areplay("flow.yaml", page=page, watchers=[watcher]))
        await until(lambda: web.posts)
        running.cancel()
        await asyncio.wait([running])
        return running.cancelled(), await page.inner_text("#out")

    assert async_browser.with_page(scenario) == (True, "")
    assert results[0].status == "stopped" and results[0].doubts


def test_async_with_keeps_a_browser_for_a_follow_up(async_browser, web):
    model = ScriptedModel([*save("Ada"), DONE, click("Save"), DONE])

    async def shows_saved(page):
        return await page.inner_text("#out") == "Saved Ada"

    async def scenario():
        async with Agent(model=model) as agent:
            await agent.arun("Save Ada", web.add("/", FORM))
            return await agent.arun("Once more", follow_up=True, check=shows_saved)

    assert async_browser.run(scenario()).status == "done"
    assert web.posts == ["Ada", "Ada"] and "Task: Save Ada" in str(model.requests[-1]["messages"])


def test_replay_works_in_an_event_loop(async_browser, web):
    Path("flow.yaml").write_text(f"url: {web.add('/', FORM)}\nsteps: [{{click: Save, then: {{text: Saved}}}}]\n")

    async def notebook_cell():
        return replay("flow.yaml")

    assert async_browser.run(notebook_cell()).status == "done"


def test_a_page_of_the_other_api_is_refused_with_advice(async_browser, page):
    async def scenario(async_page):
        with pytest.raises(BrowserUseError, match="await arun"):
            Agent(async_page, model=ScriptedModel([])).run("Look")
        with pytest.raises(BrowserUseError, match="await asnapshot"):
            snapshot(async_page)
        with pytest.raises(BrowserUseError, match="use run or replay"):
            await Agent(page, model=ScriptedModel([])).arun("Look")

    async_browser.with_page(scenario)
