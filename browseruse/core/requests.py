"""A request that an action caused, and what became of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from browseruse.core.payload import Payload


class RequestState(StrEnum):
    PENDING = "pending"
    ANSWERED = "answered"
    DROPPED = "dropped"  # it may have left the browser, and no answer came
    BLOCKED = "blocked"  # it never left the browser


class RequestKind(StrEnum):
    PAGE = "page"  # it loads a tab's page
    FRAME = "frame"
    SCRIPT = "script"  # fetch, XMLHttpRequest or sendBeacon
    SOCKET = "socket"  # a message on a WebSocket


@dataclass(eq=False)
class SentRequest:
    """One request. The tracker keeps it up to date, so an answer that comes after the action is seen too."""

    method: str
    url: str
    kind: RequestKind
    state: RequestState = RequestState.PENDING
    status: int | None = None
    network_error: str = ""  # the browser's name for why it was dropped

    is_write: bool = False  # a POST or the like, to the page's site or carrying a typed value
    may_write: bool = False  # a write, or a request that could be one for all we know
    carries_typed_value: bool = False
    carries_password: bool = False
    is_search: bool = False  # a script's GET, or a GraphQL query, that holds a typed value

    redirect: str = ""  # where its answer pointed
    reports_error: bool = False  # a good status, but JSON with an error, a login page, or a redirect to a 5xx
    reports_success: bool = False  # its answer is JSON that says so outright
    leads_to_login: bool = False  # a script sent it, and it was redirected to a login page
    resent_by_browser: bool = False  # the connection broke, and the browser sent it again by itself

    payload: Payload | None = field(default=None, init=False, repr=False)  # left out of redacted copies and records

    @property
    def address(self) -> str:
        """The URL without its query."""
        return self.url.partition("?")[0]
