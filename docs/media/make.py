"""Makes demo.gif and report.png beside this file, from one headed run on the practice site. Run it by `make media`.

The model is the login demo's script, so that the pictures come out the same each time.
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from browseruse_practice import PracticeSite
from PIL import Image

from browseruse import Agent
from browseruse.browser.launch import open_page
from browseruse.models.scripted import ScriptedModel
from browseruse.settings import Settings
from browseruse.show.scenarios import SCENARIOS

HERE = Path(__file__).parent


def main() -> None:
    login, settings = SCENARIOS["login"], Settings.load(headed=True)
    with TemporaryDirectory() as folder, PracticeSite() as site, open_page(settings) as page:
        report = Path(folder, "report.html")
        page.set_viewport_size({"width": 960, "height": 640})
        agent = Agent(page, model=ScriptedModel(login.script), settings=settings)
        result = agent.run(login.task, site.url, video=HERE / "demo.gif", report=report)
        if result.status != "done" or not login.proof(site, None):
            raise SystemExit(f"the run did not log in: {result.reason}")

        browser = page.context.browser
        assert browser
        reader = browser.new_page(viewport={"width": 1040, "height": 600}, device_scale_factor=1.5)
        reader.goto(report.as_uri())
        first = reader.locator(".steps > li").first.bounding_box()
        assert first
        top = {"x": 0.0, "y": 0.0, "width": 1025.0, "height": first["y"] + first["height"] + 15}
        picture = Image.open(BytesIO(reader.screenshot(full_page=True, clip=top)))
        picture.save(HERE / "report.png", optimize=True)


if __name__ == "__main__":
    main()
