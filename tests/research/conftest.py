import os
from contextlib import ExitStack

import pytest
from browseruse_practice import PracticeSite

from browseruse.core.messages import ToolCall
from browseruse.core.settings import Settings
from browseruse.core.toolbox import Toolbox
from browseruse.research import download, services
from browseruse.research.web import Web
from tests.research.servers import Server


@pytest.fixture(autouse=True)
def sealed(monkeypatch, tmp_path):
    """No key, cache or name server of the developer's is used, and nothing waits out of politeness."""
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_URL", "_PROXY")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda name: str(tmp_path / "cache" / name))
    monkeypatch.setattr(download, "resolve", lambda host: [] if host == "unknown.test" else ["127.0.0.1"])
    monkeypatch.setattr(download, "PACE", 0)
    monkeypatch.setattr(services, "PAUSE", 0)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    def serve(routes):
        server = Server(routes)
        stack.callback(server.close)
        return server

    return serve


@pytest.fixture
def web(stack):
    """Makes a Web that may reach loopback."""

    def web(seen=None, resolver=None, **settings):
        settings = Settings(**{"allow": ["127.0.0.1"]} | settings)
        return stack.enter_context(Web(settings, seen=seen, resolver=resolver))

    return web


@pytest.fixture
def told():
    """What the model is told when it calls one of a Web's tools."""
    return lambda web, tool, **arguments: Toolbox(web.tools()).call(ToolCall(tool, arguments)).outcome.text


@pytest.fixture
def practice(monkeypatch):
    with PracticeSite() as site:
        monkeypatch.setenv("SEARXNG_URL", site.url)
        yield site
