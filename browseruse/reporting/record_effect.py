"""An `Effect` as a run record holds it."""

from __future__ import annotations

from dataclasses import asdict

from browseruse.core.effect import Effect
from browseruse.core.judge import judge
from browseruse.core.messages import Json


def effect_entry(effect: Effect | None) -> Json | None:
    """Return the record's `effect`, which is None for a call that did not reach the page."""
    if effect is None or not effect.performed:
        return None
    return {
        "target": effect.target and asdict(effect.target),
        "to": effect.to and asdict(effect.to),
        "url_before": effect.url_before,
        "url": effect.url,
        "title": effect.title,
        "navigated": effect.navigated,
        "status": effect.status,
        "tab": effect.tab,
        "value": effect.value,
        "states": effect.states,
        "appeared": effect.appeared,
        "vanished": effect.vanished,
        "toasts": effect.toasts,
        "complaints": effect.complaints,
        "failures": effect.failures,
        "dialogs": effect.dialogs,
        "downloads": [str(path) for path in effect.downloads],
        "changed": effect.changed,
        "verdict": judge(effect).verdict,
        "writes": [{"method": each.method, "url": each.address, "status": each.status} for each in effect.writes],
    }
