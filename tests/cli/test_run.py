import errno
import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from browseruse import ScriptedModel
from browseruse.cli import COMMANDS, main
from tests.support.django_admin import DjangoAdmin
from tests.support.provider import Provider

LOGIN = [
    {"tool": "click", "on": "Login"},
    [
        {"tool": "type_text", "on": "Username", "text": "alice"},
        {"tool": "type_text", "on": "Password", "text": "1234", "submit": True},
    ],
    {"tool": "done", "answer": "Logged in."},
]


def test_progress_goes_to_stderr_and_the_answer_to_stdout(cli, site):
    with Provider(ScriptedModel(LOGIN)) as provider:
        run = cli("run", "Log in", "--url", site.url, "--expect", "Signed in as alice", env=provider.env)
    assert (run.returncode, run.stdout, site.logged_in) == (0, "Logged in.\n", {"alice"})
    assert "clicked [1] <a> Login; now at" in run.stderr
    assert "3 steps" in run.stderr.splitlines()[-1] and "tokens" in run.stderr.splitlines()[-1]
    assert {request["tool_choice"] for request in provider.requests} == {"required"}


def test_a_person_can_be_the_model(cli, site):
    run = cli("run", "Open the login", "--url", site.url, "--model", "manual", "--json", stdin="click 1\ndone There\n")
    result = json.loads(run.stdout)
    assert (result["status"], result["answer"], result["url"]) == ("done", "There", f"{site.url.rstrip('/')}/login")
    assert "[1] <a> Login → /login" in run.stderr


def test_it_adds_a_user_in_a_real_django_admin(cli_in_process):
    with DjangoAdmin() as admin:
        script = [
            {"tool": "type_text", "on": "Username", "text": admin.username},
            {"tool": "type_text", "on": "Password", "text": "{{ADMIN_PASSWORD}}", "submit": True},
            {"tool": "click", "on": "Add", "after": "Users"},
            {"tool": "type_text", "on": "Username", "text": "ada"},
            {"tool": "type_text", "on": 'type="password"', "text": "analytical-engine"},
            {"tool": "type_text", "on": "Password confirmation", "text": "analytical-engine"},
            {"tool": "click", "on": "> Save$"},
            {"tool": "done", "answer": "Added."},
        ]
        with Provider(ScriptedModel(script)) as provider:
            env = provider.env | {"ADMIN_PASSWORD": admin.password}
            flags = ["--url", admin.url, "--secret", "ADMIN_PASSWORD", "--expect", "added successfully"]
            run = cli_in_process("run", "Add the user ada", *flags, env=env)
        assert run.returncode == 0, run.stderr
        assert admin.query("select username from auth_user where not is_superuser") == [("ada",)]
        assert admin.password not in json.dumps(provider.requests) + run.stderr


def test_snapshot_prints_the_page(cli, site):
    lines = cli("snapshot", site.url).stdout.splitlines()
    assert [line for line in lines if line.startswith("[")][:2] == ["[0] <a> Sayings → /", "[1] <a> Login → /login"]


def test_doctor_tries_the_browser_and_the_model(cli):
    with Provider(ScriptedModel([{"tool": "done"}])) as provider:
        run = cli("doctor", "--json", env=provider.env | {"BROWSERUSE_BROWSER": "no-such-browser"})
    checks = json.loads(run.stdout)["checks"]
    assert (run.returncode, checks["browser"]["ok"], checks["model"]["ok"]) == (2, False, True)
    assert "BROWSERUSE_BROWSER" in checks["browser"]["detail"]


def test_a_set_up_error_is_one_line(cli_in_process):
    run = cli_in_process("run", "Look", "--model", "manual", "--var", "name", "--json")
    assert (run.returncode, json.loads(run.stdout)["status"]) == (2, "error")
    assert run.stderr == "error: --var name has no value: write --var NAME=VALUE\n"


@pytest.mark.parametrize(
    "words",
    [
        ["run", "Look", "--model", "manual", "--save-login"],
        ["run", "Look", "--model", "manual", "--report"],
        ["replay", "flow.yaml", "--save-login"],
        ["export", "flow.yaml", "-o"],
    ],
    ids=" ".join,
)
def test_an_output_that_cannot_be_written_is_refused_before_anything_is_done(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("flow.yaml").write_text("url: http://127.0.0.1:1/\nsteps:\n  - click: Login\n")
    assert main([*words, "flow.yaml/out.py"]) == 2
    assert capsys.readouterr().err == "error: cannot write flow.yaml/out.py: Not a directory\n"


def test_a_full_disk_is_one_line(monkeypatch, capsys):
    def write(text):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", write)
        assert main(["tools"]) == 2
    assert capsys.readouterr().err == f"error: [Errno {errno.ENOSPC}] No space left on device\n"


def test_the_version_is_printed(cli_in_process):
    assert cli_in_process("--version").stdout == f"browseruse {version('browseruse')}\n"


PRINT_EVERY_HELP = """
import contextlib, sys
from browseruse.cli import COMMANDS, main

for words in [[], *([name] for name in COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
print(*sys.modules, file=sys.stderr)
"""


def test_help_loads_nothing_heavy():
    run = subprocess.run([sys.executable, "-c", PRINT_EVERY_HELP], capture_output=True, text=True, check=True)
    loaded = set(run.stderr.split())
    assert run.stdout.count("usage: browseruse") == 1 + len(COMMANDS)
    assert "browseruse.cli.run" in loaded
    assert not loaded & {"playwright", "openai", "pydantic", "rich"}
