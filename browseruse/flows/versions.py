"""The versions of the flow format. A flow is written in the lowest version that can hold it."""

from __future__ import annotations

from browseruse.core.messages import Json
from browseruse.flows.variables import is_computed

LATEST_VERSION = 2

_STEP_KEYS = """
    click hover drag select_text type_text select_option upload_file press_key goto go_back switch_tab scroll wait
    expect answer_dialog hand_over extract_text read call then optional timeout x y button count keys to dx dy via
    text submit options path within times until query row column field heading arguments into
"""
_PART_KEYS = """
    role tag label label_has frame row row_has section name href nth of selector kind widget shadow
    tab url status text gone checked dialog download changed
"""
VERSION_1_STEP_KEYS = frozenset(_STEP_KEYS.split())
VERSION_1_PART_KEYS = frozenset(_PART_KEYS.split())  # of a selector or an expectation


def lowest_version(written_steps: list[Json]) -> int:
    """Return 1 if these steps use only the keys of version 1, so that earlier releases can still play them."""
    for step in written_steps:
        if _has_computed_text(step):
            return LATEST_VERSION
        for key, value in step.items():
            inner_keys = value.keys() if isinstance(value, dict) and key != "arguments" else set()
            if key not in VERSION_1_STEP_KEYS or not inner_keys <= VERSION_1_PART_KEYS:
                return LATEST_VERSION
    return 1


def _has_computed_text(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(_has_computed_text(each) for each in value)
    return isinstance(value, str) and is_computed(value)
