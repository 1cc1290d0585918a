"""Makes demo.gif and report.png beside this file, from runs on the practice site. Run it by `make media`.

The model is the login demo's script, so that the pictures come out the same each time.
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from browseruse_practice import PracticeSite
from PIL import Image

from browseruse import Agent, ScriptedModel, Settings
from browseruse.browser.launch import open_page
from browseruse.cli.scenarios import SCENARIOS

HERE = Path(__file__).parent


def main() -> None:
    login = SCENARIOS["login"]
    settings = Settings.load(headed=True)
    with TemporaryDirectory() as folder, PracticeSite() as site, open_page(settings) as page:

        def log_in(headed: bool, video: Path | None = None, report: Path | None = None) -> None:
            page.context.clear_cookies()
            agent = Agent(page, model=ScriptedModel(login.script), headed=headed)
            result = agent.run(login.task, site.url, expect="Signed in as alice", video=video, report=report)
            if result.status != "done":
                raise SystemExit(f"the run did not log in: {result.reason}")

        page.set_viewport_size({"width": 960, "height": 690})
        log_in(headed=True, video=HERE / "demo.gif")
        page.set_viewport_size({"width": 960, "height": 640})
        report = Path(folder, "report.html")
        log_in(headed=False, report=report)  # without the overlay's pauses

        browser = page.context.browser
        assert browser
        reader = browser.new_page(viewport={"width": 1040, "height": 600}, device_scale_factor=1.5)
        reader.goto(report.as_uri())
        reader.add_style_tag(content="html { scrollbar-width: none }")
        first = reader.locator(".steps > li").first.bounding_box()
        assert first
        top = {"x": 0.0, "y": 0.0, "width": 1040.0, "height": first["y"] + first["height"] + 15}
        picture = Image.open(BytesIO(reader.screenshot(full_page=True, clip=top)))
        picture.save(HERE / "report.png", optimize=True)


if __name__ == "__main__":
    main()
