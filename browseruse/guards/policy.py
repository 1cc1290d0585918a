"""What an action has to pass before the page is touched: checks of its URL, keys and file, and a person's approval."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from browseruse.core.errors import ActionError, ErrorCode, SetupError
from browseruse.guards.hosts import HostPolicy, SeenUrls
from browseruse.guards.secrets import Secrets, refuse_hidden_text

Approve = Callable[[str], bool]

RISKY_LABEL = re.compile(
    r"\b(pay|payment|buy|purchase|order|check ?out|subscribe|donate|book|reserve|transfer|withdraw|bid|upgrade"
    r"|delete|remove|erase|destroy|discard|trash|bin|empty|wipe|purge|drop|revoke|deactivate|terminate|unsubscribe"
    r"|(cancel|close) (\w+ )?(account|order|booking|subscription|plan)"
    r"|send|submit|post|publish|share|reply|forward|invite|confirm|approve|i['’]m sure"
    r"|kaufen|bezahlen|bestellen|löschen|senden|acheter|payer|supprimer|envoyer|comprar|pagar|eliminar|borrar|enviar)\b"
    r"|支付|付款|购买|下单|结算|转账|订阅|删除|移除|清空|注销|发送|提交|发布|确认|購入|支払|削除|送信",
    re.IGNORECASE,
)
RISKY_PATH = re.compile(r"(?i)(?<![a-z])(pay|buy|delete|remove|destroy|cancel|unsubscribe|send|transfer)(?![a-z])")
COPY_KEYS = {"c", "x", "C", "X", "KeyC", "KeyX", "Insert"}
COPY_MODIFIERS = {"Control", "Meta", "ControlOrMeta"}


def given_files(paths: Iterable[Path | str]) -> list[Path]:
    """Return the absolute paths of the files that may be uploaded. Raise SetupError if one is missing."""
    if isinstance(paths, str | Path):
        paths = [paths]
    files = [Path(path).expanduser().resolve() for path in paths]
    for file in files:
        if not file.is_file():
            raise SetupError(f"there is no file {file} to upload")
    return files


def is_risky_url(url: str) -> bool:
    """Return whether merely opening `url` seems to pay, delete or send."""
    without_scheme = url.split("//", 1)[-1]
    path_and_query = without_scheme.partition("/")[2]
    return bool(RISKY_PATH.search(path_and_query))


@dataclass
class ActionPolicy:
    """The rules for one run's actions. Each check raises ActionError if the action is refused."""

    hosts: HostPolicy
    secrets: Secrets
    seen: SeenUrls | None = None  # if given, the only URLs that may be opened
    files: list[Path] = field(default_factory=list)  # the only files that may be uploaded
    asks: Approve | None = None  # if given, it is asked before a risky action
    typed_secret: bool = False

    @property
    def file_names(self) -> list[str]:
        """The files as the model is told of them: by name, or by path where two have one name."""
        names = [file.name for file in self.files]
        return [file.name if names.count(file.name) == 1 else str(file) for file in self.files]

    def check_url(self, url: str) -> None:
        """Check a URL that is about to be opened."""
        refuse_hidden_text(url)
        if self.secrets.named_in(url):
            raise _refusal("a secret never goes into a URL")
        reason = self.hosts.refusal(url)
        if reason:
            raise _refusal(f"that address is refused: {reason}")
        if self.seen is not None and url not in self.seen:
            raise _refusal("that address is refused: neither the user nor a page gave it")

    def check_keys(self, chords: list[list[str]]) -> None:
        """Refuse to copy once a secret has been typed, since the clipboard would carry it to any site."""
        if self.typed_secret and any(_copies(chord) for chord in chords):
            raise _refusal("copying is refused once a secret has been typed")

    def file(self, path: str) -> Path:
        """Return the given file that a model means, by its path or by its name alone."""
        matches = [file for file in self.files if path in (file.name, str(file))]
        if len(matches) != 1 and "\0" not in path:
            matches = [file for file in self.files if file == Path(path).resolve()]
        if len(matches) != 1:
            raise _refusal(f"only these files may be uploaded: {', '.join(self.file_names)}")
        return matches[0]

    def approve(
        self,
        verb: str,
        label: str,
        *,
        page: str,
        wait: Callable[[Callable[[], bool]], bool],
        row: Iterable[str] = (),
        always: bool = False,
    ) -> None:
        """Ask for approval if `label` seems to pay, delete or send, or `always`.

        `page` and `row` tell the person where the element is. `wait` runs the question while the page goes on.
        """
        ask = self.asks
        if ask is None or not (always or RISKY_LABEL.search(label)):
            return
        where = f" in the row “{' | '.join(row)}”" if row else ""
        question = self.secrets.redact(f"{verb} “{label}”{where} on {page}?")
        answer = wait(lambda: ask(question))
        if answer is not True:  # the text "no" and a coroutine would count as true
            raise _refusal("the user did not approve this, so it was not done. Do not try another way to do it")


def _copies(chord: list[str]) -> bool:
    key = chord[-1]
    if key == "Delete":
        return "Shift" in chord
    return key in COPY_KEYS and not COPY_MODIFIERS.isdisjoint(chord)


def _refusal(message: str) -> ActionError:
    return ActionError(message, ErrorCode.REFUSED)
