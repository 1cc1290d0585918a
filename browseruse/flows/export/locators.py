"""A flow's texts and targets as Python expressions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from browseruse.flows.export.code import literal
from browseruse.flows.steps import FIELDS, Selector
from browseruse.flows.variables import names_in, pieces


@dataclass
class Expressions:
    names: Mapping[str, str]  # the expression for each variable, secret and value that is read

    def text(self, template: str) -> str:
        terms = [term for plain, name in pieces(template) for term in (plain and literal(plain), self.names.get(name))]
        return " + ".join(filter(None, terms)) or '""'

    def url(self, template: str) -> str:
        """A value cannot change the shape of an address, unless it is its start."""
        terms, written = ["site"] * template.startswith("/"), ""
        for plain, name in pieces(template):
            written += plain
            terms += [literal(plain)] * bool(plain)
            if name:
                safe = literal("" if "?" in written else "/:")
                terms.append(f"quote({self.names[name]}, safe={safe})" if terms else self.names[name])
        return " + ".join(terms)

    def locator(self, place: Selector, tool: str = "") -> str:
        """All its twins, if it has `nth` and no selector."""
        found = self._within_a_document(place, tool)
        if not place.frame:
            return found
        frames = "page.frame_locator()"
        if all(place.frame) and not any(map(names_in, place.frame)):
            frames = "page" + "".join(f".frame_locator({literal(_frame(name))})" for name in place.frame)
        return frames + found[4:] if found.rfind("page.") == 0 else f"{frames}.locator({found})"

    def _within_a_document(self, place: Selector, tool: str) -> str:
        if place.selector:
            return f"page.locator({literal(place.selector)}).visible"
        label = place.label and f"named({self.text(place.label)})"
        label = label or (place.label_has and f"mentioning({self.text(place.label_has)})")
        context = [self.text(text) for text in [*place.row, place.section] if text]
        context += [f"mentioning({self.text(place.row_has)})"] if place.row_has else []
        if place.kind:
            found = f"page.locator({literal(place.kind)}).visible"
            if label and (place.label_has or names_in(place.label or "")):
                named_by_neighbour = place.role in {*FIELDS, "checkbox", "radio", "switch"}
                context += [label] * named_by_neighbour
                found = found if named_by_neighbour else f"showing({found}, {label})"
        elif place.role:
            found = f"page.get_by_role({literal(place.role)}{f', name={label}' if label else ''})"
        elif label and place.tag:
            found = f"showing(page.locator({literal(_css_name(place.tag))}).visible, {label})"
        elif label:
            found = _by_label(label, tool)
        else:
            found = f"page.locator({literal(_css_name(place.tag) if place.tag else '*')}).visible"
        if place.name and not place.kind:
            found += f".and_(page.locator({literal(f'[name={_css_text(place.name)}]')}))"
        if place.href and not label and not names_in(place.href):
            found += f".and_(page.locator({literal(f'[href$={_css_text(place.href)}]')}))"
        context += ["row=False"] * bool(place.section and len(context) == 1)
        found = f"beside({found}, {', '.join(context)})" if context else found
        return found + ".first" * bool(place.href and not place.nth)  # links to one address are as good as each other


def _by_label(label: str, tool: str) -> str:
    if tool in ("type_text", "select_option", "upload_file", "read"):
        return f"page.get_by_label({label}).or_(page.get_by_placeholder({label})).visible"
    return f"labelled(page, {label})"


def _frame(name: str) -> str:
    ways = ", ".join(f"[{key}={_css_text(name)}]" for key in ("title", "name", "aria-label"))
    return f":is(iframe, frame):is({ways})"


def _css_text(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text) + '"'


def _css_name(text: str) -> str:
    return re.sub(r"[^\w-]", lambda found: f"\\{ord(found[0]):x} ", text)
