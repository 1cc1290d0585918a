"""Record adding a user in a real Django admin once, run it for many rows, and check the database."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from browseruse import Agent, Batch, ScriptedModel, Settings
from browseruse.batch.summary import Summary
from tests.support.django_admin import DjangoAdmin

SECRETS = {"NEW_PASSWORD": "walnut-Lantern-58"}
NAME_PATTERNS = ("user{}", "李明{}", "00{}", "o.neil+{}@example.com")
LOG_IN = [
    {"tool": "type_text", "on": "Username", "text": DjangoAdmin.username},
    {"tool": "type_text", "on": "Password", "text": "{{PASSWORD}}", "submit": True},
    {"tool": "done", "answer": "Logged in."},
]
ADD_USER = [
    {"tool": "type_text", "on": "Username", "text": "ada"},
    {"tool": "type_text", "on": "password1", "text": "{{NEW_PASSWORD}}"},
    {"tool": "type_text", "on": "password2", "text": "{{NEW_PASSWORD}}", "submit": True},
    {"tool": "done", "answer": "Added."},
]


def user_names(count: int) -> list[str]:
    """Return names of the kinds that spreadsheets spoil."""
    return [NAME_PATTERNS[number % len(NAME_PATTERNS)].format(number) for number in range(count)]


def record(admin: DjangoAdmin, folder: Path, page: Page | None = None) -> None:
    """Save a login and the flow that adds a user into `folder`, and leave the admin without that user."""
    login = folder / "admin.json"
    agent = Agent(page, model=ScriptedModel(LOG_IN), secrets={"PASSWORD": admin.password})
    agent.run("Log in", admin.url, save_login=login)
    if page:
        page.goto("about:blank")
    settings = Settings.load(login=None if page else login)
    agent = Agent(page, model=ScriptedModel(ADD_USER), secrets=SECRETS, settings=settings)
    result = agent.run("Add the user {{username}}", f"{admin.url}auth/user/add/", variables={"username": "ada"})
    result.save(folder / "add-user.yaml")
    admin.reset()


def add_users(names: list[str], folder: Path, workers: int) -> Summary:
    """Run the recorded flow on a file as European Excel saves it, with a title above the header."""
    lines = ["New staff;", ";", "Team;User Name", *(f"Sales;{name}" for name in names)]
    (folder / "staff.csv").write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
    batch = Batch(
        folder / "add-user.yaml",
        folder / "staff.csv",
        folder / "out.csv",
        secrets=SECRETS,
        settings=Settings.load(login=folder / "admin.json"),
        workers=workers,
        max_failures=1,
    )
    return batch.run()


def main() -> int:
    """Run the command, and return its exit code."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apps.django_batch", description=__doc__)
    parser.add_argument("--rows", type=int, default=200)
    names = user_names(parser.parse_args().rows)
    with DjangoAdmin() as admin, tempfile.TemporaryDirectory() as folder:
        record(admin, Path(folder))
        summary = add_users(names, Path(folder), workers=2)
        users = admin.users()
    is_right = summary.status == "done" and sorted(users) == sorted(names)
    print(f"{'ok' if is_right else '--'} django      batch: {summary}; the database holds {len(users)} users")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
