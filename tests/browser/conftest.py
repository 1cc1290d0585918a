import pytest

from browseruse.actions.session import Session
from browseruse.browser.launch import close_context, new_page
from browseruse.core.settings import Settings


@pytest.fixture
def own_session(browser):
    """own_session(url, **settings) gives a Session on a page of its own in the shared browser, as a batch row has."""
    opened = []

    def own_session(url, **given):
        settings = Settings(**given)
        page = new_page(browser, settings)
        session = Session(page, settings=settings)
        session.owns_page = True
        opened.append((session, page))
        session.open(url)
        return session

    yield own_session
    for session, page in opened:
        session.close()
        close_context(page.context, session.settings)
