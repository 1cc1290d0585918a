"""What a row's pages have sent to the site: the difference between a row that failed and one that may have arrived."""

from __future__ import annotations

from urllib.parse import urlsplit

from playwright.sync_api import Page, Request, Response

from browseruse.actions.onlooker import Onlooker
from browseruse.core.actions import Action, Wait
from browseruse.core.effect import Target

NO_ANSWER = (502, 504)  # a proxy gave up on the server, which may have gone on


class Outbox(Onlooker):
    """Follows submissions: requests that may change something, from a form or from a script to its own site."""

    def __init__(self, page: Page) -> None:
        self.accepted = False  # one was, since the latest action began
        self._page = page
        self._open: list[Request] = []
        page.context.on("request", self._sent)
        page.context.on("response", self._answered)

    @property
    def unanswered(self) -> str:
        """The latest that has had no answer, as `POST /path`."""
        return f"{self._open[-1].method} {urlsplit(self._open[-1].url).path}" if self._open else ""

    def aiming(self, action: Action, target: Target | None) -> None:
        self.accepted = self.accepted and isinstance(action, Wait)

    def _sent(self, request: Request) -> None:
        by_script = request.resource_type in ("xhr", "fetch") and _site(request.url) == _site(self._page.url)
        if request.method not in ("GET", "HEAD", "OPTIONS") and (by_script or request.is_navigation_request()):
            self._open.append(request)

    def _answered(self, response: Response) -> None:
        if response.request in self._open and response.status not in NO_ANSWER:
            self._open.remove(response.request)
            self.accepted = self.accepted or response.status < 400


def _site(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]
