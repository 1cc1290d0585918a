"""The data and the code that a tab is fetching, whatever has caused that.

An action waits only for what it can be seen to have caused. A step that takes data from the page must wait for more:
for the request that follows a lazily loaded script or an animation, and for each link of a long chain of queries.
"""

from __future__ import annotations

import time
from dataclasses import dataclass

from playwright.sync_api import Request

FETCHED_TYPES = ("xhr", "fetch", "script")
MAX_REQUEST_SECONDS = 5.0  # a request that takes longer is taken for a long poll or a stream of events
MAX_REMEMBERED = 1000


@dataclass
class _Fetch:
    address: str
    began: float
    is_repeat: bool  # the very same request was made before, so the page is polling


class Loading:
    """Tell it of each request's start and end."""

    def __init__(self) -> None:
        self.last_end = time.monotonic()  # of a request that was no repeat, or of the page's own
        self._fetches: dict[Request, _Fetch] = {}
        self._seen: set[int] = set()
        self._endless: set[str] = set()  # the addresses that are not waited for any more

    def note_input(self) -> None:
        """After an input, a request is no repeat even if it was made before."""
        self._seen.clear()

    def note_new_page(self) -> None:
        self.last_end = time.monotonic()
        self._fetches.clear()
        self._seen.clear()

    def note_start(self, request: Request) -> None:
        address = request.url.partition("?")[0]
        if request.resource_type not in FETCHED_TYPES or address in self._endless:
            return
        if len(self._seen) > MAX_REMEMBERED:
            self._seen.clear()
        key = hash((request.url, request.post_data_buffer))
        self._fetches[request] = _Fetch(address, time.monotonic(), is_repeat=key in self._seen)
        self._seen.add(key)

    def note_end(self, request: Request) -> None:
        fetch = self._fetches.pop(request, None)
        if fetch and not fetch.is_repeat:
            self.last_end = time.monotonic()

    def is_under_way(self, with_repeats: bool = False) -> bool:
        """Whether a request has yet to end."""
        for request, fetch in list(self._fetches.items()):
            if time.monotonic() > fetch.began + MAX_REQUEST_SECONDS:
                self._endless.add(fetch.address)
                del self._fetches[request]
        return any(with_repeats or not fetch.is_repeat for fetch in self._fetches.values())

    def has_ended_one(self, since: float) -> bool:
        """Whether a request has ended after that time, or none is left."""
        return self.last_end > since or not self.is_under_way()

    def give_up(self) -> None:
        """Wait no more for the addresses that are being fetched from now, since the page never stops asking them."""
        self._endless.update(fetch.address for fetch in self._fetches.values())
        self._fetches.clear()
