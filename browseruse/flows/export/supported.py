"""The steps and keys that an exported test can carry out. Any other is refused, so that none is ever ignored."""

from __future__ import annotations

from browseruse.core.errors import SetupError
from browseruse.flows.format import Flow, SecretUse
from browseruse.flows.parts import Column, Condition, Expectation, Likeness, Part, Selector
from browseruse.flows.steps import Call, Step

FLOW_KEYS = "version task url variables secrets unsure unsent steps"
# `repeatable` tells a batch what it may send again, and a test sends nothing again.
KEYS_OF_EVERY_STEP = "then optional timeout repeatable read_back save_as"
STEP_KEYS = {
    "click": "button count keys x y",
    "hover": "x y",
    "drag": "to dx dy via x y",
    "select_text": "",
    "type_text": "text submit if_empty several whole",
    "select_option": "options several",
    "set_checked": "checked",
    "choose": "options",
    "pick_date": "field in_shown_month",
    "upload_file": "path several",
    "run_flow": "",
    "read_list": "columns items section next limit empty",
    "for_each": "where steps",
    "press_key": "",
    "goto": "",
    "go_back": "",
    "switch_tab": "",
    "scroll": "within times until",
    "wait": "",
    "expect": "",
    "answer_dialog": "text",
    "hand_over": "",
    "extract_text": "query",
    "read": "text row column field heading url changes",
    "if": "condition steps otherwise",
}
PART_KEYS: dict[type[Part], str] = {
    Selector: (
        "role tag label label_has label_part frame row row_has row_part section name href nth of "
        "row_column group column position any_number selector kind widget shadow"
    ),
    Expectation: (
        "tab url numbered status text exact gone checked dialog download changed sends refused alert login_page"
    ),
    Condition: "has missing text value equals",
    Column: "header selector label nth of take pattern like optional",
    Likeness: "kind tag nth of",
    SecretUse: "origins totp",
}


def check_flow(flow: Flow) -> None:
    """Raise SetupError if the flow itself has a key that cannot be exported."""
    _check_keys(flow, FLOW_KEYS, "the flow")
    for name, use in flow.secrets.items():
        _check_keys(use, PART_KEYS[SecretUse], f"the secret {name}")


def check_step(step: Step) -> None:
    """Raise SetupError if a step, or any key in it, cannot be exported."""
    if isinstance(step, Call):
        raise SetupError(f"the step `{step}` calls a tool of your own, which a plain test cannot: take it out")
    if step.tool not in STEP_KEYS:
        raise SetupError(f"the step `{step}` cannot be exported: replay the flow from a test instead")
    _check_keys(step, f"{step.tool} {STEP_KEYS[step.tool]} {KEYS_OF_EVERY_STEP}", f"the step `{step}`")


def _check_keys(part: Part, supported: str, where: str) -> None:
    for key in part.model_dump(exclude_defaults=True, by_alias=False):
        if key not in supported.split():
            raise SetupError(f"`{key}` in {where} cannot be exported: replay the flow from a test instead")
        value = getattr(part, key)
        for inner in value.values() if isinstance(value, dict) else [value]:
            if isinstance(inner, Part):
                _check_keys(inner, PART_KEYS.get(type(inner), ""), where)
