import pytest

from browseruse.actions.session import Session
from browseruse.core.settings import Settings
from browseruse.guards import hosts


@pytest.fixture(autouse=True)
def fake_resolver(monkeypatch):
    """No name is really looked up. All are public, but for those under .internal."""
    monkeypatch.setattr(hosts, "resolve", lambda host: ["10.1.2.3" if host.endswith(".internal") else "93.184.216.34"])


@pytest.fixture
def roam(browser, web):
    """roam(html, **options) gives a Session at http://shop.test/. Every host is `web`, which acts as the proxy.

    With `owned`, the page counts as the run's own, so requests are blocked in the whole browser.
    """
    context, sessions = browser.new_context(proxy={"server": web.url}), []

    def roam(html, owned=False, **options):
        settings = Settings(**{key: options.pop(key) for key in list(options) if key in Settings.model_fields})
        sessions.append(Session(context.new_page(), settings=settings, **options))
        sessions[-1].owns_page = owned
        web.add("/", html)
        sessions[-1].open("http://shop.test/")
        return sessions[-1]

    yield roam
    for session in sessions:
        session.close()
    context.close()
