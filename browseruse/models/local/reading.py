"""The task and the current page, read back out of the messages."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browseruse.core.messages import Json
from browseruse.models.replies import text_of

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ELEMENT = re.compile(rf"\s*\[(\d+)\] <([\w-]+)((?:{_QUOTED}|[^>\"])*)>(.*)")
_AFTER_LABEL = re.compile(rf"(?: = ({_QUOTED}))?(?: options: (.*))?(?: → (\S*))?$")
_AFTER_TASK = re.compile(r"\n\s*(?:<page>|\[\d+\] <|(?:URL|Secrets|Files you may upload|[\w ]*(?:[Pp]age|napshot)):)")
_ROLES = {
    "link": "a link",
    "button": "button submit reset image",
    "checkbox": "checkbox radio switch",
    "select": "select",
    "textbox": "input textarea textbox searchbox contenteditable",
    "other": "file range color",
}
_ROLE_OF = {kind: role for role, kinds in _ROLES.items() for kind in kinds.split()}


@dataclass(eq=False)
class Element:
    index: int
    role: str  # link, button, checkbox, select, textbox, item (anything else to click) or other
    label: str
    traits: set[str]  # its tag, type and ARIA role, words such as `required`, and `more` if options were left out
    value: str
    options: list[str]
    href: str
    context: str  # the text before it

    @property
    def name(self) -> str:
        return f'{self.role} "{self.label}"'

    @property
    def is_field(self) -> bool:
        return self.role in ("textbox", "select", "checkbox")

    @property
    def is_locked(self) -> bool:
        return bool(self.traits & {"disabled", "readonly"})

    @property
    def is_search(self) -> bool:
        return self.role == "textbox" and bool(self.traits & {"search", "searchbox"} or "search" in self.label.lower())

    @property
    def is_blank(self) -> bool:
        """It waits for a value. A select does so while it shows its first option."""
        if self.role == "checkbox":
            return not self.traits & {"checked", "radio"}
        return self.is_field and not self.is_search and self.value in ("", *self.options[:1])


@dataclass
class Page:
    url: str = ""
    title: str = ""
    elements: list[Element] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


def read_task(messages: list[Json]) -> str:
    said = [text_of(message) for message in messages if message["role"] == "user"] or [""]
    named = re.search(r"(?ms)^Task: *(.*)", said[0])
    return " ".join(_AFTER_TASK.split(named[1] if named else said[0])[0].split())


def read_page(messages: list[Json]) -> Page:
    """The newest snapshot, whether it came from the user or as a tool's result."""
    for message in reversed(messages):
        text = text_of(message) if message["role"] in ("user", "tool") else ""
        if marked := re.search(r"(?s)<page>(.*)</page>", text):
            return _page(marked[1])
        if any(map(_ELEMENT.match, text.split("\n"))) or re.search("(?m)^URL: ", text):
            return _page(re.sub("(?m)^Task:.*", "", text))
    return Page()


def _page(snapshot: str) -> Page:
    page = Page()
    for line in filter(str.strip, snapshot.split("\n")):
        if parts := _ELEMENT.match(line):
            page.elements.append(_element(parts, page.text[-1] if page.text else ""))
        elif line.startswith("URL: ") and not page.url:
            page.url = line.removeprefix("URL: ")
        elif line.startswith("Title: ") and not page.title:
            page.title = line.removeprefix("Title: ")
        else:
            page.text.append(line.strip())
    return page


def _element(parts: re.Match[str], context: str) -> Element:
    index, tag, attributes, rest = parts.groups()
    named = dict(re.findall(r'([\w-]+)="(.*?)"', attributes))
    flags = re.sub(_QUOTED, "", attributes).replace("=", "").split()
    kinds = [named.get("role", ""), named.get("type", ""), *flags, tag]
    role = next((_ROLE_OF[kind] for kind in kinds if kind in _ROLE_OF), "item")
    tail = _AFTER_LABEL.search(rest)
    assert tail  # every part of the pattern is optional
    value, options, href = tail.groups("")
    label = rest[: tail.start()].strip() or named.get("placeholder") or named.get("name", "")
    choices = [option[1:-1].replace('\\"', '"') for option in re.findall(_QUOTED, options)]
    kinds += re.findall(r"\(\+\d+ (more)\)$", options)
    return Element(int(index), role, label.replace('"', "")[:60], set(kinds), value[1:-1], choices, href, context)
