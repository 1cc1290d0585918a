"""What a call has to pass before the page is touched: its URL, its file, and a person's yes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from browseruse.core.errors import ActionError, SetupError
from browseruse.guards.hosts import HostPolicy, SeenUrls
from browseruse.guards.secrets import Secrets, refuse_hidden_text

Approve = Callable[[str], bool]
RISKY = re.compile(
    r"\b(pay|payment|buy|purchase|order|check ?out|subscribe|donate|book|reserve|transfer|withdraw|bid|upgrade"
    r"|delete|remove|erase|destroy|discard|trash|bin|empty|wipe|purge|drop|revoke|deactivate|terminate|unsubscribe"
    r"|(cancel|close) (\w+ )?(account|order|booking|subscription|plan)"
    r"|send|submit|post|publish|share|reply|forward|invite|confirm|approve|i['’]m sure"
    r"|kaufen|bezahlen|bestellen|löschen|senden|acheter|payer|supprimer|envoyer|comprar|pagar|eliminar|borrar|enviar)\b"
    r"|支付|付款|购买|下单|结算|转账|订阅|删除|移除|清空|注销|发送|提交|发布|确认|購入|支払|削除|送信",
    re.IGNORECASE,
)
RISKY_ADDRESS = re.compile(r"(?i)(?<![a-z])(pay|buy|delete|remove|destroy|cancel|unsubscribe|send|transfer)(?![a-z])")
COPYING = ({"c", "x", "KeyC", "KeyX", "C", "X", "Insert"}, {"Control", "Meta", "ControlOrMeta"})


def given_files(paths: Iterable[Path | str]) -> list[Path]:
    files = [Path(path).expanduser().resolve() for path in ([paths] if isinstance(paths, str | Path) else paths)]
    if missing := [file for file in files if not file.is_file()]:
        raise SetupError(f"there is no file {missing[0]} to upload")
    return files


@dataclass
class ActionPolicy:
    hosts: HostPolicy
    secrets: Secrets
    seen: SeenUrls | None = None  # if given, the only URLs that may be opened
    files: list[Path] = field(default_factory=list)
    asks: Approve | None = None
    typed_secret: bool = False

    def check_url(self, url: str) -> None:
        refuse_hidden_text(url)
        if self.secrets.named_in(url):
            raise ActionError("a secret never goes into a URL")
        if why := self.hosts.refusal(url):
            raise ActionError(f"that address is refused: {why}")
        if self.seen is not None and url not in self.seen:
            raise ActionError("that address is refused: neither the user nor a page gave it")

    @staticmethod
    def acts(url: str) -> bool:
        """Whether merely opening this address seems to pay, delete or send."""
        return bool(RISKY_ADDRESS.search(url.split("//", 1)[-1].partition("/")[2]))

    def check_keys(self, chords: list[list[str]]) -> None:
        """The clipboard would carry a secret to any site."""
        keys, held = COPYING
        copies = any((c[-1] in keys and held & set(c)) or (c[-1] == "Delete" and "Shift" in c) for c in chords)
        if copies and self.typed_secret:
            raise ActionError("copying is refused once a secret has been typed")

    def file(self, path: str) -> Path:
        """The given file that a model means, by its path or by its name alone."""
        named = [file for file in self.files if path in (file.name, str(file))]
        if len(named) != 1 and "\0" not in path:
            named = [file for file in self.files if file == Path(path).resolve()]
        if len(named) != 1:
            raise ActionError(f"only these files may be uploaded: {', '.join(self.file_names)}")
        return named[0]

    @property
    def file_names(self) -> list[str]:
        names = [file.name for file in self.files]
        return [file.name if names.count(file.name) == 1 else str(file) for file in self.files]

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
        """Ask before what seems to pay, delete or send. `wait` keeps the page alive meanwhile."""
        if (ask := self.asks) and (always or RISKY.search(label)):
            where = f" in the row “{' | '.join(row)}”" if row else ""
            question = self.secrets.redact(f"{verb} “{label}”{where} on {page}?")
            if wait(lambda: ask(question)) is not True:  # "no" and a coroutine are true too
                raise ActionError("the user did not approve this, so it was not done. Do not try another way to do it")
