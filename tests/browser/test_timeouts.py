"""A browser that does not answer holds nothing up."""

import pytest
from playwright.sync_api import Error

from browseruse.browser.call_runner import call_with_timeout


def test_a_call_that_is_never_answered_times_out(page):
    with pytest.raises(Error, match=r"did not answer in 0\.1 seconds"):
        call_with_timeout(page, lambda: page.evaluate("new Promise(() => {})"), 0.1)
    assert page.evaluate("1 + 1") == 2


def test_a_call_on_a_closed_page_fails_at_once(page):
    page.close()
    with pytest.raises(Error, match="closed or crashed"):
        call_with_timeout(page, page.title, 1000)
