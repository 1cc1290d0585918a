"""Adding a user in a real Django admin: recorded once, then run for 200 rows."""

import pytest

from browseruse import Agent, ScriptedModel
from tests.batch.kit import results
from tests.support.django_admin import DjangoAdmin

NEW_PASSWORD = "walnut-Lantern-58"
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


@pytest.mark.timeout(1800)
def test_the_database_holds_exactly_the_users_of_200_rows(page, cli, tmp_path):
    names = [("user{}", "李明{}", "00{}", "o.neil+{}@example.com")[n % 4].format(n) for n in range(200)]
    lines = ["New staff;", ";", "Team;User Name", *(f"{n // 10};{name}" for n, name in enumerate(names))]
    (tmp_path / "staff.csv").write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")
    with DjangoAdmin() as admin:
        agent = Agent(page, model=ScriptedModel(LOG_IN), secrets={"PASSWORD": admin.password})
        assert agent.run("Log in", admin.url, save_login="admin.json").status == "done"
        page.goto("about:blank")
        agent = Agent(page, model=ScriptedModel(ADD_USER), secrets={"NEW_PASSWORD": NEW_PASSWORD})
        recorded = agent.run("Add the user {{username}}", f"{admin.url}auth/user/add/", variables={"username": "ada"})
        assert admin.users() == ["ada"], recorded.answer
        recorded.save("add-user.yaml")
        admin.reset()

        command = ("batch", "add-user.yaml", "staff.csv", "--out", "out.csv", "--workers", 2, "--login", "admin.json")
        batch = cli(*command, "--max-failures", 1, env={"NEW_PASSWORD": NEW_PASSWORD}, timeout=1700)

        assert (batch.returncode, batch.stdout) == (0, "200 done: out.csv\n"), batch.stderr
        assert sorted(admin.users()) == sorted(names)
    ended = results(tmp_path / "out.csv", ";")
    assert [(row["User Name"], row["status"]) for row in ended] == [(name, "done") for name in names]
