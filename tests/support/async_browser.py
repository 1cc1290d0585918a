"""An async Playwright browser for tests. It has a thread of its own, since the sync fixtures hold this one's loop."""

import asyncio
import threading

from playwright.async_api import async_playwright


class AsyncBrowser:
    def __init__(self, launch_args):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._playwright = self.run(async_playwright().start())
        self.browser = self.run(self._playwright.chromium.launch(**launch_args))

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(timeout=150)

    def with_page(self, scenario):
        """Return the result of `await scenario(page)`, with a page in a new context."""

        async def run():
            async with await self.browser.new_context() as context:
                return await scenario(await context.new_page())

        return self.run(run())

    def close(self):
        self.run(self.browser.close())
        self.run(self._playwright.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
