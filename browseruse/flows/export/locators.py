"""A flow's selectors as Playwright locators."""

from __future__ import annotations

import re

from browseruse.flows.export.expressions import PAGE, Expression, Texts, constant, helper
from browseruse.flows.export.helpers.finding import (
    beside,
    field_named,
    in_column,
    in_group,
    in_list,
    in_row_with,
    innermost,
    labelled,
    linking_to,
    preferring,
    showing,
)
from browseruse.flows.export.helpers.patterns import mentioning, named, with_any_numbers, with_part
from browseruse.flows.parts import Selector
from browseruse.flows.variables import names_in

# What these roles are called may be the text beside them. Other elements show their own name.
FIELD_ROLES = {"textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider", "checkbox", "radio", "switch"}
FIELD_TOOLS = {"type_text", "select_option", "upload_file", "read"}
ROLE_OR_TAG = re.compile(r"\[role=[\w-]+\]|[\w-]+")
ICON_HINT = re.compile(r"\(.*\)")  # the label of an icon, which was made from its class names


def locator_for(selector: Selector, tool: str, texts: Texts) -> Expression:
    """Return the locator of a selector's element. With `nth`, it is that of all the twins, unless `is_pinned`."""
    locator = _within_document(selector, tool, texts)
    if not selector.frame:
        return locator
    if not all(selector.frame) or any(names_in(name) for name in selector.frame):
        return PAGE.method("frame_locator").method("locator", locator)  # any frame
    frames = PAGE
    for name in selector.frame:
        frames = frames.method("frame_locator", constant(_frame_css(name)))
    return frames.method("locator", locator)


def is_pinned(selector: Selector) -> bool:
    """Return whether the selector's recorded `selector` is used. It leads to one element, whatever the variables."""
    return bool(selector.selector) and not (has_variables(selector) or selector.position)


def has_variables(selector: Selector) -> bool:
    """Return whether a variable decides which element is meant."""
    return any(names_in(text) for text in selector.texts())


def _within_document(selector: Selector, tool: str, texts: Texts) -> Expression:
    if selector.selector and is_pinned(selector):
        return _visible(selector.selector)
    locator = _in_context(selector, tool, texts, _label_pattern(selector, texts))
    part = selector.label if selector.any_number else selector.label_has or selector.label_part
    if part and not (selector.nth or selector.position):
        # A label that is just these words wins over one that only has them.
        exact = _in_context(selector, tool, texts, helper(named, texts.expression(part)))
        locator = helper(preferring, exact, locator)
    if selector.position:
        return helper(in_list, locator).attribute(selector.position)
    if selector.href and not selector.nth:
        return locator.attribute("first")  # links to one address are as good as each other
    return locator


def _in_context(selector: Selector, tool: str, texts: Texts, label: Expression | None) -> Expression:
    neighbours = _neighbours(selector, texts)
    if selector.kind:
        locator = _visible(selector.kind)
        if label and _label_applies_to_kind(selector):
            if selector.role in FIELD_ROLES:
                neighbours.append(label)
            else:
                locator = helper(showing, locator, label)
    else:
        locator = _by_role_and_label(selector, tool, label)
    if selector.name and not selector.kind:
        with_name = PAGE.method("locator", constant(f"[name={_css_string(selector.name)}]"))
        locator = locator.method("and_", with_name)
    if selector.href:
        locator = helper(linking_to, locator, texts.url_expression(selector.href))
    if selector.group:
        locator = helper(in_group, locator, texts.expression(selector.group))
    if selector.column:
        if not (selector.role or label or selector.nth):
            locator = helper(innermost, locator)  # a cell's content may have wrappers of the same tag
        locator = helper(in_column, locator, texts.expression(selector.column))
    if selector.row_has:
        locator = helper(in_row_with, locator, texts.expression(selector.row_has))
    if selector.row_part:
        locator = helper(in_row_with, locator, texts.expression(selector.row_part), whole_part=constant(True))
    if selector.section and len(neighbours) == 1:
        return helper(beside, locator, *neighbours, row=constant(False))
    return helper(beside, locator, *neighbours) if neighbours else locator


def _label_pattern(selector: Selector, texts: Texts) -> Expression | None:
    if selector.label:
        return helper(with_any_numbers if selector.any_number else named, texts.expression(selector.label))
    if selector.label_part:
        return helper(with_part, texts.expression(selector.label_part))
    if selector.label_has:
        return helper(mentioning, texts.expression(selector.label_has))
    return None


def _neighbours(selector: Selector, texts: Texts) -> list[Expression]:
    neighbours = [texts.expression(cell) for cell in selector.row]
    if selector.section:
        neighbours.append(texts.expression(selector.section))
    return neighbours


def _label_applies_to_kind(selector: Selector) -> bool:
    """A `kind` with a class or a field's name stands for a fixed label too, which the page may not have as text."""
    if not selector.label or names_in(selector.label):
        return True
    return bool(ROLE_OR_TAG.fullmatch(selector.kind or "")) and not ICON_HINT.fullmatch(selector.label)


def _by_role_and_label(selector: Selector, tool: str, label: Expression | None) -> Expression:
    if selector.role and label:
        return PAGE.method("get_by_role", constant(selector.role), name=label)
    if selector.role:
        return PAGE.method("get_by_role", constant(selector.role))
    elements = _visible(_css_name(selector.tag) if selector.tag else "*")
    if not label:
        return elements
    if selector.tag:
        return helper(showing, elements, label)
    return helper(field_named if tool in FIELD_TOOLS else labelled, PAGE, label)


def _visible(css: str) -> Expression:
    return PAGE.method("locator", constant(css)).attribute("visible")


def _frame_css(name: str) -> str:
    attributes = ", ".join(f"[{key}={_css_string(name)}]" for key in ("title", "name", "aria-label"))
    return f":is(iframe, frame):is({attributes})"


def _css_string(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', _css_escape, text) + '"'


def _css_name(text: str) -> str:
    return re.sub(r"[^\w-]", _css_escape, text)


def _css_escape(found: re.Match[str]) -> str:
    return f"\\{ord(found[0]):x} "
