"""Taking back what a failed attempt has left in the page's storage, such as a cart, which the next would send too."""

from __future__ import annotations

from browseruse.actions.session import Session

READ = """() => {
  try {
    return {origin: location.origin, local: {...localStorage}, session: {...sessionStorage}};
  } catch {
    return null;  // this document may have no storage
  }
}"""
RESTORE = """(api, earlier) => {
  if (location.origin !== earlier.origin) return;
  for (const [storage, items] of [[localStorage, earlier.local], [sessionStorage, earlier.session]]) {
    storage.clear();
    for (const [key, value] of Object.entries(items)) storage.setItem(key, value);
  }
}"""


class Drafts:
    """The localStorage and sessionStorage of the current page, as they are when this is made."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._earlier = session.evaluate(READ)

    def discard(self) -> None:
        """Put the storage back, if the tab is still on that origin."""
        if self._earlier:
            self._session.evaluate(RESTORE, self._earlier)
