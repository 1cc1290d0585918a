"""Kinto, a JSON store, with its React administration console and its data in memory."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.apps.serving import INSTALLED, Record, Site, State, free_port, installed, running

SETTINGS = """
[server:main]
use = egg:waitress#main
host = 127.0.0.1
port = %(http_port)s

[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.admin kinto.plugins.accounts kinto.plugins.flush
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = {secret}
kinto.experimental_collection_schema_validation = true
kinto.experimental_permissions_endpoint = true
kinto.account_create_principals = system.Everyone
kinto.bucket_create_principals = account:admin
kinto.paginate_by = 25
multiauth.policies = account
multiauth.policy.account.use = kinto.plugins.accounts.AccountsPolicy
"""
PRODUCT = {
    "type": "object",
    "required": ["name"],
    "properties": {
        "name": {"type": "string", "title": "Name"},
        "category": {"type": "string", "title": "Category", "enum": ["Tea", "Green tea", "Café", "Tools"]},
        "price": {"type": "number", "title": "Price"},
        "stocked": {"type": "boolean", "title": "In stock", "default": False},
        "released": {"type": "string", "format": "date", "title": "Released"},
        "state": {"type": "string", "title": "State", "enum": ["current", "discontinued"]},
    },
}
SUPPLIER = {
    "type": "object",
    "required": ["company"],
    "properties": {
        "company": {"type": "string", "title": "Company"},
        "tier": {"type": "string", "title": "Tier", "enum": ["Gold", "Silver", "Bronze"]},
        "goods": {
            "type": "array",
            "title": "Goods",
            "uniqueItems": True,
            "items": {"type": "string", "enum": ["Tea", "Coffee", "Cups"]},
        },
        "days": {"type": "integer", "title": "Days to deliver"},
        "notes": {"type": "string", "title": "Notes"},
    },
}
SUPPLIER_WIDGETS = {
    "tier": {"ui:widget": "radio"},
    "goods": {"ui:widget": "checkboxes"},
    "notes": {"ui:widget": "textarea"},
}
PRODUCT_COUNTS = {"spring": 30, "autumn": 62}
WORDS = ("Sencha", "Crème", "龙井", "Mug & lid", "Assam", "Whisk", "O'Hara")


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    """Serve the application with its settings in `folder`, and yield its origin."""
    program = installed(INSTALLED / "kinto/bin/kinto")
    (folder / "kinto.ini").write_text(SETTINGS.format(secret=secrets.token_hex(32)))
    port = free_port()
    with running([program, "start", "--ini", "kinto.ini", "--port", port], port, folder) as origin:
        reset(Site(origin, folder, password))
        yield origin


def reset(site: Site) -> None:
    """Put the seeded data back."""
    with _client(site) as api:
        api.post("__flush__", auth=None).raise_for_status()
        api.put("accounts/admin", json={"data": {"password": site.password}}, auth=None).raise_for_status()
        api.put("buckets/shop").raise_for_status()
        for name, count in PRODUCT_COUNTS.items():
            settings = {"schema": PRODUCT, "displayFields": ["name", "category", "price", "state"]}
            _add_collection(api, name, settings, [_product(name, number) for number in range(count)])
        settings = {"schema": SUPPLIER, "uiSchema": SUPPLIER_WIDGETS, "displayFields": ["company", "tier"]}
        _add_collection(api, "suppliers", settings, [{"company": "Leaf Ltd", "tier": "Gold"}])


def state(site: Site) -> State:
    """Return the collections, their records and the groups, as the API gives them."""
    with _client(site) as api:
        names = [collection["id"] for collection in _get_all(api, "buckets/shop/collections")]
        found: State = {"collections": [{"name": name} for name in names], "groups": []}
        for group in _get_all(api, "buckets/shop/groups"):
            found["groups"].append({"name": group["id"], "members": group["members"]})
        for name in (*PRODUCT_COUNTS, "suppliers"):
            records = _get_all(api, f"buckets/shop/collections/{name}/records")
            found[name] = [_own_fields(record) for record in records]
    return found


def _product(collection: str, number: int) -> Record:
    product = {
        "name": f"{WORDS[number % len(WORDS)]} {collection} {number + 101}",
        "price": 2.5 + number,
        "stocked": number % 2 == 0,
        "state": "discontinued" if number % 13 == 3 else "current",
    }
    if number % 5:
        product["category"] = PRODUCT["properties"]["category"]["enum"][number % 4]
    return product


def _own_fields(record: Record) -> Record:
    """Return a record without what the server adds, and without empty lists."""
    added = ("id", "last_modified", "schema")
    return {name: value for name, value in record.items() if name not in added and value != []}


def _add_collection(api: httpx2.Client, name: str, settings: Record, records: list[Record]) -> None:
    path = f"buckets/shop/collections/{name}"
    api.put(path, json={"data": settings}).raise_for_status()
    for record in records:
        api.post(f"{path}/records", json={"data": record}).raise_for_status()


def _get_all(api: httpx2.Client, path: str | None) -> list[Any]:
    found = []
    while path:
        answer = api.get(path).raise_for_status()
        found += answer.json()["data"]
        path = answer.headers.get("Next-Page")
    return found


def _client(site: Site) -> httpx2.Client:
    return httpx2.Client(base_url=f"{site.origin}/v1/", auth=("admin", site.password), trust_env=False, timeout=60)
