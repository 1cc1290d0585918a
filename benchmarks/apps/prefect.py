"""Prefect's server, a workflow scheduler with a Vue interface, with its database in a folder of its own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2

from benchmarks.apps.serving import INSTALLED, Record, Site, State, copy_database, free_port, installed, running

WORDS = ("region", "bucket", "owner", "retries", "channel")
VALUES = ("eu-west", "Zoë", "北京", "a & b", "north")
TEAMS = ("sales", "billing", "support", "legacy")
VARIABLE_COUNT = 58
DEPLOYMENT_COUNT = 14
LIMITS = {"database": True, "mail": False, "printer": True, "reports": False, "search": False}  # whether each is active
# With no addresses for its catalogues, the server reads the copies that it came with, and not those on the internet.
START = """
import sys, uvicorn
from prefect.server.api import collections, server
collections.KNOWN_VIEWS.update(dict.fromkeys(collections.KNOWN_VIEWS, ""))
uvicorn.run(server.create_app(), host="127.0.0.1", port=int(sys.argv[1]))
"""


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    """Serve the application with its data in `folder`, and yield its origin. It has no login."""
    python = installed(INSTALLED / "prefect/bin/python")
    port = free_port()
    env = {
        "PREFECT_HOME": str(folder),
        "PREFECT_SERVER_MEMO_STORE_PATH": str(folder / "memo.toml"),
        "PREFECT_UI_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_UI_STATIC_DIRECTORY": str(folder / "ui"),
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT__SERVER_WEBSERVER_ONLY": "1",  # no scheduler, so that only a job changes the data
    }
    command = [python, "-c", START, port]
    with running(command, port, folder, **env) as origin:
        _seed(Site(origin, folder, password))
        copy_database(folder / "prefect.db", folder / "seed.db")
        yield origin


def reset(site: Site) -> None:
    """Put the seeded data back."""
    copy_database(site.folder / "seed.db", site.folder / "prefect.db")


def state(site: Site) -> State:
    """Return the variables, limits, work pools, queues, deployments and runs, as the API gives them."""
    with _client(site) as api:
        queues = _get_all(api, "work_pools/office/queues", "name", "description", "concurrency_limit")
        return {
            "queues": [queue | {"description": queue["description"] or ""} for queue in queues],
            "variables": _get_all(api, "variables", "name", "value", "tags"),
            "limits": _get_all(api, "v2/concurrency_limits", "name", "limit", "active", "slot_decay_per_second"),
            "pools": _get_all(api, "work_pools", "name", "type", "description", "concurrency_limit", "is_paused"),
            "deployments": _get_all(api, "deployments", "name", "paused", "tags"),
            "runs": _get_all(api, "flow_runs", "name", "parameters"),
        }


def _seed(site: Site) -> None:
    with _client(site) as api:
        for number in range(VARIABLE_COUNT):
            name = f"{WORDS[number % len(WORDS)]}_{number + 101}"
            variable = {"name": name, "value": VALUES[number % len(VALUES)], "tags": [TEAMS[number % len(TEAMS)]]}
            api.post("variables/", json=variable).raise_for_status()
        for name, is_active in LIMITS.items():
            api.post("v2/concurrency_limits/", json={"name": name, "limit": 3, "active": is_active}).raise_for_status()
        api.post("work_pools/", json={"name": "office", "type": "process"}).raise_for_status()
        flow = api.post("flows/", json={"name": "send-report"}).raise_for_status().json()
        parameters = {
            "customer": {"type": "string", "title": "Customer", "position": 0},
            "copies": {"type": "integer", "title": "Copies", "position": 1},
            "urgent": {"type": "boolean", "title": "Urgent", "position": 2, "default": False},
            "paper": {"type": "string", "title": "Paper", "position": 3, "enum": ["A4", "A3", "Letter"]},
        }
        schema = {"type": "object", "title": "Parameters", "properties": parameters, "required": ["customer"]}
        for number in range(DEPLOYMENT_COUNT):
            team = TEAMS[number % len(TEAMS)]
            deployment = {"name": f"{team}-{number + 11}", "flow_id": flow["id"], "tags": [team]}
            api.post("deployments/", json=deployment | {"parameter_openapi_schema": schema}).raise_for_status()


def _get_all(api: httpx2.Client, kind: str, *fields: str) -> list[Record]:
    found = []
    for record in api.post(f"{kind}/filter", json={}).raise_for_status().json():
        found.append({field: record[field] for field in fields})
    return found


def _client(site: Site) -> httpx2.Client:
    return httpx2.Client(base_url=f"{site.origin}/api/", trust_env=False, timeout=60)
