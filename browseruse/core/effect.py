"""What a browser action did, as typed data.

Code decides from these fields. `judge` says whether the site accepted the action, and `describe` writes the sentence
for the model and the terminal. Nothing reads that sentence back.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from browseruse.core.errors import ErrorCode
from browseruse.core.quoting import defused
from browseruse.core.requests import SentRequest

Box = tuple[float, float, float, float]  # x, y, width and height, in the top viewport


@dataclass
class Target:
    """An element as a person would describe it."""

    index: int
    role: str
    tag: str
    label: str
    attributes: dict[str, str] = field(default_factory=dict)
    href: str = ""
    box: Box = (0, 0, 0, 0)
    frame: tuple[str, ...] = ()
    row: list[str] = field(default_factory=list)  # the other texts of its row or card
    section: str = ""
    twins: list[Target] = field(default_factory=list)  # others of the same role and label, in reading order
    ordinal: int = 0  # its place among itself and its twins
    partial: bool = False  # there may be more twins, in what was not read

    @property
    def name(self) -> str:
        """Its number, tag and label, as in `[3] <button> Save`."""
        return f"[{self.index}] <{self.tag}> {defused(self.label)}".rstrip()


@dataclass
class Failure:
    """Why an action could not be carried out. `detail` is for people and models, and `code` is for code."""

    code: ErrorCode
    detail: str


@dataclass
class Navigation:
    """Where the tab was before the action, and where it is now."""

    url_before: str = ""
    url: str = ""
    title: str = ""
    status: int | None = None  # the HTTP status of a page that the action loaded
    new_document: bool = False


class MessageSource(StrEnum):
    ALERT_ROLE = "alert_role"  # an element with role=alert, or an assertive live region
    STATUS_ROLE = "status_role"  # an element with role=status, or a polite live region
    ERROR_STYLE = "error_style"  # an element that only its class marks as an error
    TOAST = "toast"  # any other text that came and went
    VALIDATION = "validation"  # the browser's own refusal to send a form
    DIALOG = "dialog"  # alert(), confirm(), prompt() or beforeunload


@dataclass
class Message:
    """Something that the page said in answer to the action."""

    text: str
    source: MessageSource
    is_error: bool = False  # it is styled as an error, by its class or its colour
    faded: bool = False  # it is no longer on the page
    dialog_type: str = ""
    replaced_by: str = ""  # the new text that has taken a faded message's place


@dataclass
class InvalidField:
    """A field that the page marks as invalid, by `aria-invalid` or by the browser's validation."""

    label: str


@dataclass
class Alteration:
    """How one element that stayed on the page has changed."""

    name: str  # its number, tag and earlier label
    label: str | None = None  # if it has a new one
    gained_states: list[str] = field(default_factory=list)
    lost_states: list[str] = field(default_factory=list)
    value: str | None = None
    position: str | None = None
    size: str | None = None
    has_other_options: bool = False


@dataclass
class PageChanges:
    """The difference between the snapshots before and after an action on one page."""

    alterations: list[Alteration] = field(default_factory=list)
    overlay_gone: bool = False
    new_elements: list[int] = field(default_factory=list)
    new_lines: int = 0  # of text
    new_texts: list[str] = field(default_factory=list)  # those of the new lines that are no part of a list
    lost_lines: int = 0
    reordered: bool = False
    view_moved: bool = False
    # These only complete the account, and are no change in themselves.
    quotable_texts: list[str] = field(default_factory=list, compare=False)  # the new lines that make sense alone
    more_alterations: int = field(default=0, compare=False)  # elements that changed, beyond `alterations`
    renumbered: list[int] = field(default_factory=list, compare=False)  # drawn again, and not certainly the same
    more_unread: bool = field(default=False, compare=False)  # what is new may go on beyond what was read

    def __bool__(self) -> bool:
        return self != PageChanges()


@dataclass
class Movement:
    """Where a drag left the thing that it took hold of."""

    dx: int
    dy: int
    position: int | None = None  # its place in a list, from 1, if it has a new one
    count: int = 0  # of that list's items
    into: str | None = None  # the list's name, if it is another list. "" if that has none.
    after: str = ""  # its neighbours there
    before: str = ""

    def __bool__(self) -> bool:
        return bool(self.dx or self.dy or self.position)


@dataclass
class Scrolled:
    percent: int
    moved: bool  # False if it was at the end already


@dataclass
class FailedDownload:
    name: str
    cause: str


@dataclass
class Effect:
    """What one browser action did."""

    tool: str = ""
    target: Target | None = None
    to: Target | None = None  # where a drag ended
    performed: bool = False  # whether any input reached the page
    position_ignored: bool = False  # x and y missed an ordinary control, so its middle was used
    error: Failure | None = None

    navigation: Navigation = field(default_factory=Navigation)
    tab: str = ""  # "opened", "closed" or "switched"
    requests: list[SentRequest] = field(default_factory=list)

    submitted: bool = False  # it sent a write, or pressed what looks like a form's submit button
    form_remains: bool = False  # what was pressed to submit is still there, or is there again
    messages: list[Message] = field(default_factory=list)
    invalid_fields: list[InvalidField] = field(default_factory=list)

    appeared: list[str] = field(default_factory=list)  # texts and labels
    vanished: list[str] = field(default_factory=list)
    changes: PageChanges = field(default_factory=PageChanges)
    value: str | None = None  # what was typed, chosen, selected or uploaded, as the page now holds it
    value_as_typed: bool = False  # the field holds exactly the text that was typed
    lost_chips: list[str] = field(default_factory=list)  # earlier choices that the typing removed from its field
    states: list[str] = field(default_factory=list)  # the target's, afterwards
    scrolled: Scrolled | None = None
    movement: Movement | None = None  # after a drag, unless the dragged element has gone
    awaited_line: str = ""  # the line in which a wait found its text
    downloads: list[Path] = field(default_factory=list)
    failed_downloads: list[FailedDownload] = field(default_factory=list)
    opened_pdf: bool = False  # a PDF is shown in the tab or was downloaded, and extract_text reads it
    copied: str = ""  # the text that was put on the clipboard
    asks_for_file: bool = False  # a file chooser opened, and nothing was given to it
    has_files: bool = False  # the user gave files that could be uploaded

    page_scrolled: bool = False
    restyled: bool = False  # some attributes changed
    focus_moved_to: Target | None = None

    changed: bool = False  # whether anything changed
    settled: bool = True  # whether the page came to rest in time

    @property
    def writes(self) -> list[SentRequest]:
        """The requests that may have changed something on the site."""
        return [request for request in self.requests if request.is_write]

    @property
    def url_before(self) -> str:
        return self.navigation.url_before

    @property
    def url(self) -> str:
        return self.navigation.url

    @property
    def title(self) -> str:
        return self.navigation.title

    @property
    def navigated(self) -> bool:
        """Whether the tab is on another document or another address, apart from the fragment."""
        return self.navigation.new_document or self.url_before.partition("#")[0] != self.url.partition("#")[0]

    @property
    def status(self) -> int | None:
        """The HTTP status of the page that loaded, if it is an error."""
        status = self.navigation.status
        return status if status and status >= 400 else None

    @property
    def toasts(self) -> list[str]:
        """The texts that came and went."""
        return [message.text for message in self.messages if message.faded]

    @property
    def complaints(self) -> list[str]:
        """The browser's validation messages."""
        return [message.text for message in self.messages_from(MessageSource.VALIDATION)]

    @property
    def dialogs(self) -> list[str]:
        """A sentence on each dialog. For its text and type, see `messages`."""
        from browseruse.core.describe import describe_dialog

        return [describe_dialog(message) for message in self.messages_from(MessageSource.DIALOG)]

    @property
    def failures(self) -> list[str]:
        """A sentence on each request or download that failed. For the facts, see `requests`."""
        from browseruse.core.describe import describe_failures

        return describe_failures(self)

    def messages_from(self, source: MessageSource) -> list[Message]:
        return [message for message in self.messages if message.source == source]
