"""Putting an action to the guards, before anything is touched."""

from __future__ import annotations

from functools import partial

from browseruse.actions.context import ActionContext
from browseruse.actions.keyboard import chords
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.quoting import quoted
from browseruse.guards.policy import is_risky_url
from browseruse.guards.secrets import refuse_hidden_text

ACTIVATING_KEYS = ("Enter", "Space", "Delete")


def check_permission(action: Action, context: ActionContext) -> None:
    """Raise ActionError if a guard refuses the action, or if the user does not approve it."""
    policy = context.policy
    tab = context.tab
    approve = partial(policy.approve, page=tab.page.url, wait=tab.runner.run_in_thread)
    match action:
        case actions.Goto():
            url = context.absolute_url(action.url)
            policy.check_url(url)
            if is_risky_url(url):
                approve("Open", url, always=True)
        case actions.UploadFile():
            policy.file(action.path)
            approve(f"Upload {action.path} through", context.target.label, always=True)
        case actions.Click() if context.effect.target:
            approve("Click", context.target.label, row=context.effect.target.row)
        case actions.Drag() if context.onto:
            approve(f"Drag {quoted(context.target.label)} onto", context.onto.label)
        case actions.SelectOption():
            approve("Choose", ", ".join(action.options))
        case actions.TypeText():
            policy.secrets.prepare(action.text, context.origin, tab.runner.sleep)
            if action.submit and policy.asks:
                approve("Press Enter for", context.pointer.ask(context.target, "pressedByEnter"))
        case actions.PressKey():
            keys = chords(action.key)
            policy.check_keys(keys)
            if policy.asks and any(chord[-1] in ACTIVATING_KEYS for chord in keys):
                # After other keys, there is no knowing where the focus will be.
                approve(f"Press {action.key} for", _label_pressed_by_enter(context), always=len(keys) > 1)
        case actions.AnswerDialog(accept=True) if tab.dialog:
            refuse_hidden_text(action.text or "")
            approve("Accept the dialog", tab.dialog.message)


def _label_pressed_by_enter(context: ActionContext) -> str:
    page = context.reader.recent(context.settler.left)
    if page.focus is None or page.focus not in page.elements:
        return ""
    return str(context.pointer.ask(page.elements[page.focus], "pressedByEnter"))
