"""The browser settings that Playwright cannot apply to a whole context, and that are applied to each request."""

from __future__ import annotations

from functools import partial

from browseruse.browser.call_runner import CallRunner
from browseruse.browser.certificates import CertificateCheck
from browseruse.browser.sites import same_site
from browseruse.core.settings import Settings
from browseruse.guards.hosts import Address, address_of
from browseruse.guards.secrets import CREDENTIAL_HEADER, Secrets


class RequestRules:
    """Says which requests get the headers that hold credentials, and which servers `trust_cert` does not vouch for."""

    def __init__(self, settings: Settings, secrets: Secrets) -> None:
        self._secrets = secrets
        self._credentials = {name: value for name, value in settings.headers.items() if CREDENTIAL_HEADER.search(name)}
        self._check: CertificateCheck | None = None
        if settings.trust_cert and not settings.proxy:  # a connection of our own would go around the proxy
            self._check = CertificateCheck(settings.trust_cert)
        self._refusals: dict[Address, str | None] = {}

    @property
    def apply(self) -> bool:
        """Whether there is any rule."""
        return bool(self._credentials or self._check)

    def headers_for(self, url: str) -> dict[str, str]:
        """Return the headers to add. Credentials go to the start URL's site alone, and never from https to http."""
        start = self._secrets.home
        if not (self._credentials and start and same_site(url, start)):
            return {}
        is_downgrade = start.startswith("https:") and not url.startswith("https:")
        return {} if is_downgrade else self._credentials

    def refusal(self, url: str, runner: CallRunner) -> str | None:
        """Return why the server's certificate is refused, or None. Each server is checked once."""
        server = address_of(url)
        if not (self._check and server and server.scheme == "https"):
            return None
        if server not in self._refusals:
            self._refusals[server] = runner.run_in_thread(partial(self._check.refusal, server))
        return self._refusals[server]
