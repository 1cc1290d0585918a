"""Each guide in docs/guides/ is carried out as written, in an empty folder, against the practice site.

A comment above each fenced block says what a reader does with it:

    <!-- server -->         starts the practice site; here the `site` fixture stands in, on a free port
    <!-- file: NAME -->     saves it as that file
    <!-- run -->            runs it, and it succeeds; or `run: exit 1`
    <!-- type -->           types it into the command before
    <!-- prints -->         finds these lines in that command's output; `...` stands for any text
    <!-- in: NAME -->       finds these lines in that file
"""

import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

GUIDES = Path(__file__).parents[1] / "docs/guides"
GUIDE_URL = "http://127.0.0.1:8000"
BLOCK = re.compile(r"^(?:<!-- (\w+):? ?(.*) -->\n)?```\w*\n((?s:.*?))^```$", re.MULTILINE)
PROGRAMS = {
    "python": [sys.executable],
    "browseruse": [sys.executable, "-m", "browseruse"],
    "pytest": [sys.executable, "-m", "pytest"],
}
# Stands in for the reader's `playwright install chromium`, with the browser that this suite uses.
CONFTEST = """
import pytest

@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {!r}
"""
# For each guide: who has logged in to the site afterwards, and the sayings that it has received.
SITE_AFTERWARDS = {
    "login-and-form.md": ({"alice"}, ["Measure twice, click once.", "A second pair of eyes is cheap."]),
    "spreadsheet.md": (
        set(),
        ["Measure twice, click once.", "Every shortcut has a queue.", "A short list is a finished list."],
    ),
    "testing.md": ({"alice"}, []),
    "from-browser-use.md": (set(), []),
    "python.md": (set(), []),  # its programs serve sites of their own
}


@dataclass
class Block:
    kind: str
    argument: str
    text: str


def run(command, later_blocks):
    """Run a command with what the reader types into it, and return its output."""
    typed = ""
    for block in later_blocks:
        if block.kind == "run":
            break
        if block.kind == "type":
            typed += block.text
    program, *arguments = shlex.split(command.text)
    ran = subprocess.run([*PROGRAMS[program], *arguments], input=typed, capture_output=True, encoding="utf-8")
    output = ran.stdout + ran.stderr
    assert ran.returncode == int(command.argument.removeprefix("exit") or 0), command.text + output
    return output


def assert_has_lines(text, lines):
    for line in lines.splitlines():
        pattern = ".*".join(re.escape(part) for part in line.split("..."))
        assert re.search(pattern, text), f"{line!r} is not in:\n{text}"


@pytest.mark.long
@pytest.mark.parametrize("name", sorted(guide.name for guide in GUIDES.glob("*.md")))
def test_a_guide_works_as_written(name, site, browser_type_launch_args):
    Path("conftest.py").write_text(CONFTEST.format(browser_type_launch_args), encoding="utf-8")
    guide = (GUIDES / name).read_text(encoding="utf-8").replace(GUIDE_URL, site.url)
    blocks = [Block(*found) for found in BLOCK.findall(guide)]
    output = ""
    for position, block in enumerate(blocks):
        if block.kind == "file":
            Path(block.argument).parent.mkdir(parents=True, exist_ok=True)
            Path(block.argument).write_text(block.text, encoding="utf-8")
        elif block.kind == "run":
            output = run(block, blocks[position + 1 :])
        elif block.kind == "prints":
            assert_has_lines(output, block.text)
        elif block.kind == "in":
            assert_has_lines(Path(block.argument).read_text(encoding="utf-8"), block.text)
        else:
            assert block.kind in ("server", "type"), f"no comment says what to do with:\n{block.text}"
    sayings = [submission["saying"] for submission in site.submissions]
    assert (site.logged_in, sayings) == SITE_AFTERWARDS[name]
