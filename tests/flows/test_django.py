"""Adding a user in a real Django admin, from the command line: recorded once, replayed, and exported."""

import json
import subprocess
import sys

import pytest
from PIL import Image

from browseruse import ScriptedModel, replay
from tests.flows.kit import call, lint, suite_beside
from tests.support.provider import Provider

SCRIPT = [
    [call("type_text", "Username", text="admin"), call("type_text", "Password", text="{{PASSWORD}}")],
    call("click", "Log in"),
    call("click", "user/add"),
    [call("type_text", "Username", text="ada"), *(call("type_text", f"password{n}", text="{{NEW}}") for n in (1, 2))],
    call("click", "> Save$"),
    call("done", answer="Added the user ada."),
]


@pytest.mark.long
def test_record_replay_export(admin, cli, page, tmp_path, monkeypatch, browser_type_launch_args):
    monkeypatch.setenv("PASSWORD", admin.password)
    monkeypatch.setenv("NEW", "walnut-Lantern-58")
    with Provider(ScriptedModel(SCRIPT)) as provider:
        flags = ["--url", admin.url, "--var", "name=ada", "--secret", "PASSWORD", "--secret", "NEW"]
        run = cli("run", "Log in as admin and add the user {{name}}", *flags, "--save", "add.yaml", env=provider.env)
    assert (run.returncode, admin.users()) == (0, ["ada"]), run.stderr

    shows = ["--report", "report.html", "--video", "run.gif", "--slow", "0"]
    again = cli("replay", "add.yaml", "--var", "name=李明", "--json", *shows)
    assert (again.returncode, admin.users()) == (0, ["ada", "李明"]), again.stderr
    assert json.loads(again.stdout)["status"] == "done"
    assert "Password confirmation" in (tmp_path / "report.html").read_text()
    assert Image.open("run.gif").n_frames >= 8

    refused = replay("add.yaml", page=page)
    assert (refused.exit_code, refused.failed_step) == (1, 8)
    assert "A user with that username already exists." in refused.reason

    assert cli("export", "add.yaml", "-o", "test_add.py", "--var", "name=grace").returncode == 0
    lint("test_add.py")
    assert "browseruse" not in (source := (tmp_path / "test_add.py").read_text())
    assert admin.password not in source + (tmp_path / "add.yaml").read_text()
    suite_beside(tmp_path, browser_type_launch_args)
    command = [sys.executable, "-m", "pytest", "-p", "no:browseruse", "test_add.py"]
    test = subprocess.run(command, capture_output=True, text=True)
    assert (test.returncode, admin.users()) == (0, ["ada", "李明", "grace"]), test.stdout
