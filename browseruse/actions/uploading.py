"""Giving a file to a file field, an upload button or a drop zone."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from playwright.sync_api import Error, FileChooser

from browseruse.actions.context import ActionContext
from browseruse.core.errors import ActionError, ErrorCode
from browseruse.snapshots.extract import page_text

FILE_CHOOSER_SECONDS = 2
DROP_MS = 2000


def upload(context: ActionContext, file: Path) -> None:
    """Click the target and give the file to the chooser that opens. If none opens, drop the file on the target."""
    tabs = context.tabs
    pointer = context.pointer
    tabs.events.chooser = None
    pointer.click(context.target)
    context.tab.runner.wait(lambda: tabs.events.chooser, FILE_CHOOSER_SECONDS)
    chooser = tabs.take_chooser()
    if chooser:
        _give_to_chooser(context, chooser, file)
        return
    try:
        aim = pointer.aim(context.target)
        pointer.call(partial(aim.locator.drop, {"files": file}, position=aim.position, timeout=DROP_MS))
    except (ActionError, Error):
        raise ActionError(f"{context.target.name} was clicked, but neither asks for a file nor takes one") from None


def _give_to_chooser(context: ActionContext, chooser: FileChooser, file: Path) -> None:
    """Choose the file, together with those that a field for several files holds, which it would otherwise lose."""
    earlier = [each for each in _unsent_files(context, chooser) if each != file]
    mentions = _mentions(context, earlier)

    def verify() -> None:
        if context.effect.writes:
            context.tabs.sent_files.add(file)
        else:
            context.tabs.sent_files.discard(file)
        for name, count in _mentions(context, earlier).items():
            if count > max(mentions[name], 1):  # the page keeps a list of its own, and has added the file again
                raise ActionError(f"the page now lists {name} twice: remove one of them", ErrorCode.NOT_KEPT)

    context.pointer.call(partial(chooser.set_files, [*earlier, file]))
    context.verify = verify


def _unsent_files(context: ActionContext, chooser: FileChooser) -> list[Path]:
    """Return the files in the chooser's field, but for those that the page sent off as soon as it got them."""
    if not chooser.is_multiple():
        return []
    names = context.pointer.call(partial(chooser.element.evaluate, "input => Array.from(input.files, f => f.name)"))
    by_name = {file.name: file for file in context.policy.files if file not in context.tabs.sent_files}
    return [by_name[name] for name in names if name in by_name]


def _mentions(context: ActionContext, files: list[Path]) -> dict[str, int]:
    """Return how often the page shows each file's name."""
    if not files:
        return {}
    text = page_text(context.reader.read(context.settler.left, whole=True), typed=False)
    return {file.name: text.count(file.name) for file in files}
