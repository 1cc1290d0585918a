"""Turning what a person types in a password field into a secret, so that only its name is written."""

from __future__ import annotations

from browseruse.actions.session import Session
from browseruse.flows.record.hand.draft import Draft
from browseruse.flows.record.sources import unused_name
from browseruse.guards.hosts import origin_of
from browseruse.guards.redact import placeholder
from browseruse.guards.secrets import Secret

DEFAULT_NAME = "PASSWORD"


class Passwords:
    """The secrets of one recording."""

    def __init__(self, session: Session, draft: Draft) -> None:
        self._session = session
        self._secrets = session.secrets
        self._draft = draft
        self._made_names: dict[str, str] = {}  # of the secrets that were not given, by the label of their field

    def text_for(self, typed: str, is_password: bool, label: str, origin: str) -> str:
        """Return the text to record: as it was typed, or the placeholder of the secret that it is."""
        if not typed:
            return typed
        name = self._secrets.name_of(typed)
        if name is None and not is_password:
            return typed
        if name is None:
            name = self._name_for(label)
            self._secrets.add(Secret(name, typed), self._session.settings)
            self._draft.recorder.step_recorder.templater.secrets = self._secrets.names
        if origin_of(origin):
            self._secrets.allow(name, origin)
        self._secrets.redact.hide(typed, name, used=True)
        return placeholder(name)

    def _name_for(self, label: str) -> str:
        """Return a new name, unless the field's earlier password is being corrected."""
        earlier = self._made_names.get(label)
        if earlier and not self._was_accepted(earlier):
            return earlier
        name = unused_name(DEFAULT_NAME, [*self._secrets.names, *self._draft.recorder.values])
        self._made_names[label] = name
        return name

    def _was_accepted(self, name: str) -> bool:
        """Whether the secret was typed and sent, and the site did not refuse it."""
        is_typed = False
        for step in self._draft.steps:
            is_typed = is_typed or placeholder(name) in step.own_texts()
            if is_typed and (step.then.sends is not None or step.then.url):
                return True
        return False
