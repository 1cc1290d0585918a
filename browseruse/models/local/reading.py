"""Parsing the task and the current page out of a prompt.

The built-in model gets the same messages as any other model, and may be served to a client with a prompt of its own.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from browseruse.core.messages import Json
from browseruse.models.replies import text_of

MAX_LABEL_CHARS = 60

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ELEMENT_LINE = re.compile(rf"\s*\[(\d+)\] <([\w-]+)((?:{_QUOTED}|[^>\"])*)>(.*)")
_AFTER_LABEL = re.compile(rf"(?: = ({_QUOTED}))?(?: options: (.*))?(?: → (\S*))?$")
_AFTER_TASK = re.compile(r"\n\s*(?:<page>|\[\d+\] <|(?:URL|Secrets|Files you may upload|[\w ]*(?:[Pp]age|napshot)):)")
_TRAITS_OF_ROLE = {
    "link": {"a", "link"},
    "button": {"button", "submit", "reset", "image"},
    "checkbox": {"checkbox", "radio", "switch"},
    "select": {"select"},
    "textbox": {"input", "textarea", "textbox", "searchbox", "contenteditable"},
    "other": {"file", "range", "color"},
}


@dataclass(eq=False)
class Element:
    """One numbered line of a snapshot."""

    index: int
    role: str  # link, button, checkbox, select, textbox, item (anything else to click) or other
    label: str
    traits: set[str]  # its tag, type and ARIA role, flags such as `required`, and `more` if options were left out
    value: str
    options: list[str]
    href: str
    text_before: str

    @property
    def name(self) -> str:
        """How the model's transcript calls the element."""
        return f'{self.role} "{self.label}"'

    @property
    def is_field(self) -> bool:
        """Whether it holds a value of a form."""
        return self.role in ("textbox", "select", "checkbox")

    @property
    def is_locked(self) -> bool:
        """Whether it is disabled or read-only."""
        return "disabled" in self.traits or "readonly" in self.traits

    @property
    def is_search(self) -> bool:
        """Whether it is a search box."""
        if self.role != "textbox":
            return False
        return "search" in self.traits or "searchbox" in self.traits or "search" in self.label.lower()

    @property
    def is_blank(self) -> bool:
        """Whether it is a field that has yet to be filled in. A select is, while it shows its first option."""
        if self.role == "checkbox":
            return "checked" not in self.traits and "radio" not in self.traits
        if not self.is_field or self.is_search:
            return False
        return self.value == "" or self.value in self.options[:1]


@dataclass
class Page:
    """A parsed snapshot. `text` holds the lines that are not elements."""

    url: str = ""
    title: str = ""
    elements: list[Element] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


def read_task(messages: list[Json]) -> str:
    """Return the task in the first user message, on one line."""
    user_messages = [message for message in messages if message["role"] == "user"]
    if not user_messages:
        return ""
    text = text_of(user_messages[0])
    labelled = re.search(r"(?ms)^Task: *(.*)", text)
    if labelled:
        text = labelled[1]
    task = _AFTER_TASK.split(text)[0]
    return " ".join(task.split())


def read_page(messages: list[Json]) -> Page:
    """Return the newest snapshot, whether it is in a user message or in a tool's result."""
    for message in reversed(messages):
        if message["role"] not in ("user", "tool"):
            continue
        text = text_of(message)
        tagged = re.search(r"(?s)<page>(.*)</page>", text)
        if tagged:
            return _parse_page(tagged[1])
        if any(_ELEMENT_LINE.match(line) or line.startswith("URL: ") for line in text.split("\n")):
            return _parse_page(re.sub("(?m)^Task:.*", "", text))
    return Page()


def _parse_page(snapshot: str) -> Page:
    page = Page()
    for line in snapshot.split("\n"):
        element_line = _ELEMENT_LINE.match(line)
        if element_line:
            text_before = page.text[-1] if page.text else ""
            page.elements.append(_parse_element(element_line, text_before))
        elif line.startswith("URL: ") and not page.url:
            page.url = line.removeprefix("URL: ")
        elif line.startswith("Title: ") and not page.title:
            page.title = line.removeprefix("Title: ")
        elif line.strip():
            page.text.append(line.strip())
    return page


def _parse_element(element_line: re.Match[str], text_before: str) -> Element:
    index, tag, attribute_text, rest = element_line.groups()
    attributes = dict(re.findall(r'([\w-]+)="(.*?)"', attribute_text))
    flags = re.sub(_QUOTED, "", attribute_text).replace("=", "").split()
    traits = [attributes.get("role", ""), attributes.get("type", ""), *flags, tag]

    after_label = _AFTER_LABEL.search(rest)
    assert after_label  # every part of the pattern is optional
    quoted_value, option_text, href = after_label.groups("")
    label = rest[: after_label.start()].strip() or attributes.get("placeholder") or attributes.get("name", "")
    options = [option[1:-1].replace('\\"', '"') for option in re.findall(_QUOTED, option_text)]
    if re.search(r"\(\+\d+ more\)$", option_text):
        traits.append("more")

    return Element(
        index=int(index),
        role=_role(traits),
        label=label.replace('"', "")[:MAX_LABEL_CHARS],
        traits=set(traits),
        value=quoted_value[1:-1],
        options=options,
        href=href,
        text_before=text_before,
    )


def _role(traits: list[str]) -> str:
    """Return the role of the first trait that implies one."""
    for trait in traits:
        for role, traits_of_role in _TRAITS_OF_ROLE.items():
            if trait in traits_of_role:
                return role
    return "item"
