"""The environment's proxy. The proxy is a loopback server, and the remote model's name is never looked up."""

import os

import pytest

from browseruse.core.errors import ModelError, SetupError
from tests.models.kit import TASK, TOOLS, clicks, in_turn, model_at
from tests.support.provider import Server

REMOTE_MODEL = "http://model.invalid/v1"


@pytest.fixture
def proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with Server(in_turn(clicks())) as server:
        server.address = server.url.removeprefix("http://").removesuffix("/v1")
        yield server


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks")])
def test_a_model_on_this_machine_is_reached_directly(proxy, monkeypatch, host, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}://{proxy.address}")
    with Server(in_turn(clicks())) as server:
        model_at(server, base_url=server.url.replace("127.0.0.1", host)).complete(TASK, TOOLS)
    assert (len(server.requests), proxy.requests) == (1, [])


def test_a_remote_model_is_reached_through_the_proxy(proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://{proxy.address}")
    monkeypatch.setenv("HTTPS_PROXY", f"socks5://{proxy.address}")  # the client sets this one up too
    model_at(proxy, base_url=REMOTE_MODEL).complete(TASK, TOOLS)
    assert proxy.paths == [f"{REMOTE_MODEL}/chat/completions"]


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("ALL_PROXY", f"socks://ada:hunter2@{proxy.address}")
    with pytest.raises(SetupError, match=r"the proxy in ALL_PROXY cannot be used: .*socks5://") as raised:
        model_at(proxy, base_url=REMOTE_MODEL).complete(TASK, TOOLS)
    assert "hunter2" not in str(raised.value)


def test_a_proxy_that_does_not_answer_is_named(proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    proxy.respond = in_turn(None)
    with pytest.raises(ModelError, match="through the proxy in HTTP_PROXY"):
        model_at(proxy, base_url=REMOTE_MODEL).complete(TASK, TOOLS)
