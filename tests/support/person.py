"""Someone who works in a page with real mouse and key events, while it is being recorded."""

import time

from browseruse.browser.connection import connection_to

PATIENCE_SECONDS = 30


class Person:
    """Never waits for the recorder, except where a real person would have to read the bar."""

    def __init__(self, page):
        self.page = page

    def click(self, selector, within=None, **options):
        """Click where the element is now, with none of Playwright's checks."""
        element = (within or self.page).locator(selector)
        element.wait_for()
        box = element.bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, **options)

    def type(self, text):
        self.page.keyboard.type(text)

    def type_without_pause(self, text, between_keys=lambda: None):
        """Playwright waits for the page after each key, and a select takes a long wait for the end of a word."""
        session = self.page.context.new_cdp_session(self.page)
        began = time.time()
        for letter in text:
            key = {"key": letter, "timestamp": began}
            session.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": letter, **key})
            session.send("Input.dispatchKeyEvent", {"type": "keyUp", **key})
            between_keys()
        session.detach()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def wait_until(self, condition):
        assert connection_to(self.page).runner.wait(condition, PATIENCE_SECONDS)

    def read_on_bar(self, start):
        """Wait for a part of the bar whose text starts so, and return its middle."""
        found = []
        self.wait_until(lambda: found or found.extend(self._find_on_bar(start)) or found)
        return found[0]

    def use_bar(self, label):
        self.page.mouse.click(*self.read_on_bar(label))

    def _find_on_bar(self, start):
        """Only the browser's protocol can see into the bar."""
        session = self.page.context.new_cdp_session(self.page)
        nodes = session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
        session.detach()
        document = nodes["documents"][0]
        for index, (x, y, width, height) in zip(
            document["layout"]["nodeIndex"], document["layout"]["bounds"], strict=True
        ):
            words = [nodes["strings"][each] for each in document["nodes"]["attributes"][index] if each >= 0]
            if "data-text" in words[:-1] and words[words.index("data-text") + 1].startswith(start):
                yield x + width / 2 - document["scrollOffsetX"], y + height / 2 - document["scrollOffsetY"]
