"""browser-use, run by the Python of its own environment: `peer.py snapshot|task ORDER_AS_JSON`."""

import asyncio
import json
import os
import sys
import time
from typing import Any

from browser_use import BrowserSession

# Its blank tab shows a logo from its makers' site, so its browser may resolve no name.
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
NO_WAITS = {
    "minimum_wait_page_load_time": 0,
    "wait_for_network_idle_page_load_time": 0,
    "wait_between_actions": 0,
    "highlight_elements": False,
}
MAX_CHARACTERS = 40_000  # where its Agent cuts a snapshot


def new_session(tuned: bool) -> BrowserSession:
    """Return a headless browser session. If `tuned`, its waits and highlights are off."""
    return BrowserSession(
        executable_path=os.environ["BROWSERUSE_BROWSER"],
        headless=True,
        chromium_sandbox=False,
        enable_default_extensions=False,
        viewport={"width": 1280, "height": 720},
        args=LOOPBACK_ONLY,
        **(NO_WAITS if tuned else {}),
    )


async def snapshot(url: str, cookies: list[Any], loads: int, rest: float, repeats: int) -> None:
    """Print, as JSON, the seconds and the text of each snapshot of each load."""

    async def timed() -> tuple[float, str]:
        began = time.perf_counter()
        state = await session.get_browser_state_summary(include_screenshot=False)
        text = state.dom_state.llm_representation()
        return time.perf_counter() - began, text[:MAX_CHARACTERS]

    session = new_session(tuned=True)
    taken = []
    await session.start()
    try:
        await session.cdp_client.send.Storage.setCookies({"cookies": cookies})
        for _ in range(loads):
            await session.navigate_to(url)
            await asyncio.sleep(rest)
            taken.append([await timed() for _ in range(1 + repeats)])
    finally:
        await session.kill()
    print(json.dumps(taken))


async def task(text: str, url: str, tuned: bool) -> None:
    """Do a task with browser-use's Agent, and exit with an error if it does not succeed."""
    from browser_use import Agent, ChatOpenAI

    agent = Agent(
        text,
        llm=ChatOpenAI(model="scripted", base_url=os.environ["OPENAI_BASE_URL"]),
        browser_session=new_session(tuned),
        initial_actions=[{"navigate": {"url": url, "new_tab": False}}],
        use_vision=False,
        use_judge=False,
        flash_mode=tuned,
    )
    history = await agent.run()
    if not history.is_successful():
        sys.exit("the agent did not succeed")


if __name__ == "__main__":
    command = {"snapshot": snapshot, "task": task}[sys.argv[1]]
    arguments = json.loads(sys.argv[2])
    asyncio.run(command(**arguments))
