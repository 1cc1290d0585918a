"""Debian's Redmine, a server-rendered issue tracker, with its database in a folder of its own."""

from __future__ import annotations

import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.apps.serving import Site, State, copy_database, free_port, installed, query, running

CODE = Path("/usr/share/redmine")
SEED = Path(__file__).with_name("redmine_seed.rb")
QUERIES = {
    "issues": """
        select i.id, p.name project, t.name tracker, subject, coalesce(i.description, '') description, s.name status,
            e.name priority, coalesce(u.firstname || ' ' || u.lastname, '') assignee, coalesce(due_date, '') due,
            is_private private
        from issues i join projects p on p.id = i.project_id join trackers t on t.id = tracker_id
            join issue_statuses s on s.id = status_id join enumerations e on e.id = priority_id
            left join users u on u.id = assigned_to_id""",
    "users": """
        select login, firstname, lastname, address email, language, admin, status
        from users join email_addresses on users.id = user_id""",
    "time": """
        select issue_id issue, spent_on day, hours, comments comment, name activity
        from time_entries join enumerations on enumerations.id = activity_id""",
    "projects": "select name, identifier, coalesce(description, '') description, is_public public from projects",
    "versions": """
        select p.name project, v.name, v.description, v.status, coalesce(effective_date, '') due, sharing
        from versions v join projects p on p.id = project_id""",
    "categories": """
        select p.name project, c.name, coalesce(u.firstname || ' ' || u.lastname, '') assignee
        from issue_categories c join projects p on p.id = project_id left join users u on u.id = assigned_to_id""",
    "notes": "select journalized_id issue, notes note from journals where notes != ''",
    "subtasks": """
        select id, parent_id parent, start_date start, estimated_hours hours, done_ratio done
        from issues where parent_id is not null""",
    "watchers": """
        select watchable_id issue, login from watchers join users on users.id = user_id where login != 'admin'""",
    "news": """
        select p.name project, title, summary, n.description from news n join projects p on p.id = project_id""",
    "relations": "select issue_from_id issue, relation_type relation, issue_to_id other from issue_relations",
    "activities": "select name, active from enumerations where type = 'TimeEntryActivity'",
    "wiki": """
        select p.name project, title, text, comments comment
        from wiki_contents join wiki_pages g on g.id = page_id join wikis w on w.id = wiki_id
            join projects p on p.id = w.project_id""",
    "roles": """
        select p.name project, login, r.name role
        from member_roles join members m on m.id = member_id join roles r on r.id = role_id
            join users u on u.id = m.user_id join projects p on p.id = m.project_id""",
}


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    """Serve the application with its data in `folder`, and yield its origin."""
    installed(CODE)
    for name in ("config", "log", "tmp", "files", "public/plugin_assets"):
        (folder / name).mkdir(parents=True)
    database = folder / "live.db"
    (folder / "config/database.yml").write_text(
        f"production: {{adapter: sqlite3, database: {database}, timeout: 9000}}"
    )
    (folder / "config/secret_key.txt").write_text(secrets.token_hex(64))
    # Debian's build looks for an instance's settings and files under instances/NAME.
    env = {"RAILS_ENV": "production", "REDMINE_INSTANCE": os.path.relpath(folder, CODE / "instances")}
    seed_env = os.environ | env | {"ADMIN_PASSWORD": password}
    subprocess.run(["ruby", "bin/rails", "runner", SEED], cwd=CODE, env=seed_env, stdout=subprocess.DEVNULL, check=True)
    copy_database(database, folder / "seed.db")
    port = free_port()
    command = ["thin", "start", "--chdir", CODE, "--address", "127.0.0.1", "--port", port]
    with running(command, port, folder, RAILS_SERVE_STATIC_FILES="1", **env) as origin:
        yield origin


def reset(site: Site) -> None:
    """Put the seeded data back. This also ends every login."""
    copy_database(site.folder / "seed.db", site.folder / "live.db")


def state(site: Site) -> State:
    """Return what the database holds."""
    return {kind: query(site.folder / "live.db", sql) for kind, sql in QUERIES.items()}


def end_logins(site: Site) -> None:
    """End every login, as happens when a session has reached its age limit."""
    query(site.folder / "live.db", "delete from tokens where action = 'session'")


def pages_served(site: Site) -> int:
    """Return how many pages the server has finished drawing."""
    return (site.folder / "log/production.log").read_text("utf-8").count("Rendered layout")
