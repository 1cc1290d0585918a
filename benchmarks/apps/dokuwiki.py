"""Debian's DokuWiki on PHP's built-in server, with its settings and pages in a folder of its own."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.apps.serving import free_port, installed, running

DATA = ("attic", "cache", "index", "locks", "log", "media", "media_attic", "media_meta", "meta", "pages", "tmp")
SETTINGS = """<?php
$conf['title'] = 'Team wiki';
$conf['savedir'] = getenv('WIKI') . '/data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['autopasswd'] = 0;
"""


@contextmanager
def serve(folder: Path, password: str) -> Iterator[str]:
    """Serve the application with its data in `folder`, and yield its origin."""
    code = installed(Path("/usr/share/dokuwiki"))
    for name in DATA:
        (folder / "data" / name).mkdir(parents=True)
    conf = folder / "conf"
    conf.mkdir()
    (conf / "local.php").write_text(SETTINGS)
    (conf / "acl.auth.php").write_text("* @ALL 1\n* @user 8\n")  # anyone reads, and users write and upload
    digest = hashlib.sha1(password.encode()).hexdigest()
    (conf / "users.auth.php").write_text(f"admin:{digest}:Admin:admin@example.com:admin,user\n")
    (folder / "data/pages/start.txt").write_text("====== Team wiki ======\n\nEach member has a page here.\n")
    # Run before each request, this keeps DokuWiki from the machine's own settings and pages.
    first = folder / "first.php"
    first.write_text("<?php define('DOKU_CONF', getenv('WIKI') . '/conf/');")
    port = free_port()
    options = ["-d", f"auto_prepend_file={first}", "-d", f"session.save_path={folder / 'data/tmp'}"]
    with running(["php", *options, "-S", f"127.0.0.1:{port}", "-t", code], port, folder, WIKI=str(folder)) as origin:
        yield origin


OTHER_VALUES = [
    {"login": "grace", "name": "Grace Hopper", "email": "g@example.org", "page": "compilers", "about": "Finds moths."},
    {"login": "zoe", "name": "Zoë O'Neil", "email": "z@example.org", "page": "maps", "about": "Draws <b> & 地图."},
]


def state(folder: Path) -> object:
    """Return the users, pages and edits that were added to the wiki."""
    users = []
    _, *added_users = (folder / "conf/users.auth.php").read_text("utf-8").splitlines()
    for line in added_users:
        login, _, name, email, _ = line.split(":")
        users.append([login, name, email])
    pages = {}
    for file in (folder / "data/pages").glob("*.txt"):
        if file.stem != "start":
            pages[file.stem] = file.read_text("utf-8")
    edits = []
    for log in (folder / "data/meta").glob("_*.changes"):
        for line in log.read_text().splitlines():
            page, user, summary = line.split("\t")[3:6]
            if user:
                edits.append([page, user, summary])
    return {"users": users, "pages": pages, "edits": edits}


def wanted(values: dict[str, str]) -> object:
    """Return what `state` must be after the job was done with these values."""
    return {
        "users": [[values["login"], values["name"], values["email"]]],
        "pages": {values["page"]: f"====== {values['name']} ======\n\n{values['about']}"},
        "edits": [[values["page"], "admin", "Welcome"]],
    }
