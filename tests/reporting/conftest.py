import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def display():
    """The name of an X display of our own."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server, open(reading) as told:
        os.close(writing)
        yield f":{told.readline().strip()}"
        server.terminate()


@pytest.fixture
def open_report(context):
    """open_report(file, width) gives a Page that shows it, with all that is folded unfolded."""

    def open_report(file, width=1280):
        page = context.new_page()
        page.asked_for = []
        page.on("request", lambda request: page.asked_for.append(request.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.resolve().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return page

    return open_report
