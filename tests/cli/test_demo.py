import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browseruse.cli.demo import DESCRIPTIONS
from browseruse.cli.scenarios import SCENARIOS
from browseruse.models.scripted import ScriptedModel
from browseruse.snapshots.drawing import TARGET_INK
from tests.support.pictures import picture_of, where
from tests.support.provider import Provider


def test_the_help_names_every_scenario():
    assert list(DESCRIPTIONS) == list(SCENARIOS)


@pytest.mark.long
@pytest.mark.timeout(900)
def test_with_no_key_the_built_in_model_logs_in(cli):
    run = cli("demo", timeout=880)
    assert run.returncode == 0, run.stderr
    assert "Using the built-in model" in run.stderr and "Confirmed by the site: alice is signed in." in run.stderr
    assert run.stdout == "The page says: Signed in as alice\n"


def test_form_runs_on_a_script_that_is_named_as_one(cli_in_process):
    run = cli_in_process("demo", "form", "--slow", "0.01")
    assert run.returncode == 0, run.stderr
    assert "Using a scripted model" in run.stderr
    assert f"it holds the saying of Ada Quill, as {run.stdout.split()[-1]}." in run.stderr


def test_find_uses_the_model_that_is_set(cli_in_process):
    with Provider(ScriptedModel(SCENARIOS["find"].script)) as provider:
        run = cli_in_process("demo", "find", "--json", env=provider.env)
    assert json.loads(run.stdout)["output"] == {"text": "Lend the good umbrella.", "tags": ["friendship"]}
    assert run.returncode == 0 and len(provider.requests) == 2


def test_a_model_that_only_claims_the_login_fails(cli_in_process):
    with Provider(ScriptedModel([{"tool": "done", "answer": "Signed in as alice"}] * 3)) as provider:
        run = cli_in_process("demo", env=provider.env)
    assert run.returncode == 1 and "Confirmed" not in run.stderr


def test_replay_logs_another_user_in_and_has_a_report(cli, open_report):
    run = cli("demo", "replay", "--scripted", "--report", "replay.html")
    assert run.returncode == 0, run.stderr
    assert "alice is signed in" in run.stderr and "bob is signed in" in run.stderr
    page = open_report(Path("replay.html"))
    expect(page.locator(".about")).to_contain_text("replay")
    expect(page.locator(".target")).to_contain_text(["Login", "Username", "Password", "Sign in"])
    expect(page.locator("details")).to_have_count(0)  # no model was sent anything
    shots = page.locator(".act:has(.target) img").all()
    assert len(shots) == 4 and all(where(picture_of(each.get_attribute("src")), TARGET_INK, 30) for each in shots)
