"""Makes record.gif beside this file: `browseruse record` on the practice site, with a script in the person's place."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from browseruse_practice import PracticeSite
from PIL import Image
from playwright.sync_api import Locator, Page

from browseruse import Settings
from browseruse.actions.session import Session
from browseruse.flows.record.hand.recording import HandRecording
from browseruse.reporting.video import Point, Video

HERE = Path(__file__).parent
POLL_MS = 50
KEYS_A_PICTURE = 3


class Demonstrator:
    """Makes real mouse and key events, and adds a picture to the video after each."""

    def __init__(self, page: Page, video: Video) -> None:
        self._page = page
        self._video = video
        self._pointer: Point = (480, 120)

    def show(self, seconds: float, move_to: Point | None = None) -> None:
        """Show the page as it is now, while the pointer moves."""
        end = move_to or self._pointer
        self._video.add(Image.open(BytesIO(self._page.screenshot())), seconds, self._pointer, end)
        self._pointer = end

    def click(self, target: Locator | str) -> None:
        """Click an element of the page, or the button of the bar with this label."""
        point = self.read_on_bar(target) if isinstance(target, str) else _middle_of(target)
        self.show(0.6, point)
        self._page.mouse.move(*point)
        self._page.wait_for_timeout(POLL_MS)
        self.show(0.3)
        self._page.mouse.click(*point)

    def type(self, field: Locator, text: str) -> None:
        """Click a field, and type into it."""
        self.click(field)
        for start in range(0, len(text), KEYS_A_PICTURE):
            self._page.keyboard.type(text[start : start + KEYS_A_PICTURE], delay=POLL_MS)
            self.show(0.2)

    def read_on_bar(self, start: str) -> Point:
        """Wait for a part of the bar whose text starts so, and return its middle."""
        while True:
            for point in self._find_on_bar(start):
                return point
            self._page.wait_for_timeout(POLL_MS)

    def _find_on_bar(self, start: str) -> Iterator[Point]:
        session = self._page.context.new_cdp_session(self._page)
        snapshot = session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
        session.detach()
        document = snapshot["documents"][0]
        for node, (x, y, width, height) in zip(
            document["layout"]["nodeIndex"], document["layout"]["bounds"], strict=True
        ):
            words = [snapshot["strings"][each] for each in document["nodes"]["attributes"][node] if each >= 0]
            if "data-text" in words[:-1] and words[words.index("data-text") + 1].startswith(start):
                yield x + width / 2 - document["scrollOffsetX"], y + height / 2 - document["scrollOffsetY"]


def _middle_of(element: Locator) -> Point:
    element.wait_for()
    box = element.bounding_box()
    assert box
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def demonstrate(page: Page, person: Demonstrator) -> None:
    """Log in, point at the text that proves it, and make a variable of the user's name."""
    person.read_on_bar("Do the job")
    person.show(1)
    person.type(page.get_by_label("Username"), "alice")
    person.type(page.get_by_label("Password"), "1234")
    person.click(page.get_by_role("button", name="Sign in"))
    person.read_on_bar("3. Click")
    person.show(1)
    person.click("Expect")
    person.read_on_bar("Click a text")
    person.click(page.get_by_text("Signed in as").first)
    person.read_on_bar("4. Expect")
    person.show(1)
    person.click("Variable")
    person.click("Username: alice")
    person.click("OK")
    person.read_on_bar("4. Expect “Signed in as {{")
    person.show(1.5)
    person.show(1.5, person.read_on_bar("Finish"))


def main() -> None:
    video = Video(HERE / "record.gif")
    with PracticeSite() as site, Session(settings=Settings.load(viewport="960x560")) as session:
        recording = HandRecording(session, f"{site.url.rstrip('/')}/login")
        page = session.page
        demonstration = session.tabs.current.runner.start(lambda: demonstrate(page, Demonstrator(page, video)))
        demonstration.add_done_callback(lambda _: recording.stop())
        recording.run()
        demonstration.result(0)
    video.save()


if __name__ == "__main__":
    main()
