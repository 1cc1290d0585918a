"""Reading a page with a saved login, for `extract --login`."""

from __future__ import annotations

import re
import time
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import StorageStateCookie

from browseruse.browser.logins import read_login
from browseruse.core.errors import ActionError
from browseruse.guards.hosts import address_of

LOGIN_ADDRESS = re.compile(r"(?i)(?<![a-z])(?:log[-_]?[io]n|sign[-_]?in|sso|o?auth2?|authorize)(?![a-z])")
SESSION_COOKIE = -1  # Playwright's `expires` for a cookie that has no end date
TRUSTED_WITHOUT_HTTPS = ("localhost", "127.0.0.1", "::1")  # browsers send Secure cookies to these


class SavedLogin:
    """A login that `--save-login` wrote. Raises SetupError if the file cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        login = read_login(path)
        state = login.storage_state
        self._cookies = state.get("cookies", [])
        # Such as a token in localStorage, which only a browser can use.
        self.uses_storage = bool(state.get("origins") or login.session_storage)

    def headers_for(self, url: str) -> dict[str, str]:
        """Return the Cookie header that a browser with this login would send to the URL."""
        pairs = [f"{cookie['name']}={cookie['value']}" for cookie in self._cookies if _is_sent_to(cookie, url)]
        return {"Cookie": "; ".join(pairs)} if pairs else {}

    def check_still_valid(self, wanted_url: str, shown_url: str, shows_login_form: bool) -> None:
        """Raise ActionError if the site showed its login page in place of the page that was asked for."""
        was_sent_to_log_in = _is_login_address(shown_url) and not _is_login_address(wanted_url)
        if was_sent_to_log_in or shows_login_form:
            raise ActionError(
                f"the site shows a login page, so the login in {self.path} has expired or is for another site: "
                "make a new one with --save-login"
            )


def _is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return LOGIN_ADDRESS.search(f"{parts.netloc}{parts.path}#{parts.fragment}") is not None


def _is_sent_to(cookie: StorageStateCookie, url: str) -> bool:
    """Apply the rules of RFC 6265, section 5.4. A domain with a dot in front takes in its subdomains."""
    address = address_of(url)
    if address is None:
        return False
    scheme, host, _ = address
    domain = cookie.get("domain", "").lower()
    domain_matches = f".{host}".endswith(domain) if domain.startswith(".") else host == domain

    cookie_folder = cookie.get("path", "/").removesuffix("/") + "/"
    path_matches = f"{urlsplit(url).path}/".startswith(cookie_folder)

    is_safe = not cookie.get("secure") or scheme == "https" or host in TRUSTED_WITHOUT_HTTPS
    expires = cookie.get("expires", SESSION_COOKIE)
    is_current = expires == SESSION_COOKIE or expires > time.time()
    return domain_matches and path_matches and is_safe and is_current
