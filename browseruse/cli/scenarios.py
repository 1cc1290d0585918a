"""What `demo` does on the practice site: each task, a script that solves it, and how the site confirms it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from browseruse_practice import PracticeSite
from browseruse_practice.content import find_sayings
from pydantic import BaseModel

from browseruse.core.messages import Json
from browseruse.models.scripted import Step

ENTRY = {
    "name": "Ada Quill",
    "email": "ada@example.com",
    "country": "Kenya",
    "saying": "Measure twice, click once.",
    "tag": "work",
}


@dataclass
class Scenario:
    """A task on the practice site, with a script for ScriptedModel and a check of the site's own state."""

    task: str
    script: list[Step]
    proof: Callable[[PracticeSite, Any], str]  # given the answer, what the site confirms; "" if it does not
    easy: bool = False  # within reach of the built-in model
    output: type[BaseModel] | None = None
    variables: dict[str, str] = field(default_factory=dict)
    then: Scenario | None = None  # the replay that follows, with its own variables and proof


class Saying(BaseModel):
    """The structured output of the `find` scenario."""

    text: str
    tags: list[str]


def _call(tool: str, on: str, reason: str, **arguments: Any) -> Json:
    return {"tool": tool, "on": on, "reason": reason, **arguments}


def _answer_with(pattern: str) -> Step:
    """Return a script step that finishes with the text of the page that matches `pattern`."""

    def done(view: str) -> Step:
        _, _, page = view.rpartition("<page>")
        found = re.search(pattern, page)
        if not found:
            return {"tool": "done", "answer": "The page does not say so.", "success": False}
        return {"tool": "done", "answer": found[0], "success": True}

    return done


def _read_saying(view: str) -> Step:
    found = re.search(r"(?m)^([A-Z][^:\n]*umbrella\.)\n((?:.*/tag/\w+\n)+)", view)
    if not found:
        return {"tool": "done", "answer": "The search found nothing.", "success": False}
    return {"tool": "done", "output": {"text": found[1], "tags": re.findall(r"/tag/(\w+)", found[2])}}


def _signed_in(site: PracticeSite, user: str) -> str:
    return f"{user} is signed in" if user in site.logged_in else ""


def _submitted(site: PracticeSite, _: Any) -> str:
    def same(kept: Any, given: str) -> bool:
        return str(kept).rstrip(".") == given.rstrip(".")

    for form in site.submissions:
        if all(same(form[name], value) for name, value in ENTRY.items()):
            return f"it holds the saying of {ENTRY['name']}, as {form['reference']}"
    return ""


def _found(site: PracticeSite, found: Saying) -> str:
    [saying] = find_sayings("umbrella")
    is_right = found.text.strip() == saying.text and sorted(found.tags) == sorted(saying.tags)
    if not is_right or not site.searches:
        return ""
    return f"it was searched, and these are the words and tags of saying {saying.number}"


_LOG_IN: list[Step] = [
    _call("click", "Login", "The sign-in form is behind this link."),
    [
        _call("type_text", "Username", "The task gives the name.", text="alice"),
        _call("type_text", "Password", "And the password.", text="1234"),
        _call("click", "<button> Sign in", "Both fields are filled."),
    ],
    _answer_with(r"Signed in as \w+"),
]
_SUBMIT: list[Step] = [
    _call("click", "Submit a saying", "This leads to the form."),
    [
        _call("type_text", "> Name", "The first page asks who is writing.", text=ENTRY["name"]),
        _call("type_text", "> Email", "The task gives the address.", text=ENTRY["email"]),
        _call("select_option", "> Country", "The country is a list.", options=[ENTRY["country"]]),
        _call("click", "> Next", "This page is complete."),
    ],
    [
        _call("type_text", "<textarea", "The saying goes here.", text=ENTRY["saying"]),
        _call("select_option", "> Tag", "The task names the tag.", options=[ENTRY["tag"]]),
        _call("click", "I wrote this myself", "The form requires it, and it is her own."),
        _call("click", "> Next", "On to the review."),
    ],
    _call("click", "<button> Submit", "The review matches the task."),
    _answer_with(r"(?i).*reference.*"),
]

SCENARIOS = {
    "login": Scenario(
        "Log in as alice with password 1234", _LOG_IN, lambda site, _: _signed_in(site, "alice"), easy=True
    ),
    "form": Scenario(
        'Submit the saying "{saying}" under the tag {tag}, for {name} of {country} ({email}), who wrote it. '
        "Give me its reference.".format(**ENTRY),
        _SUBMIT,
        _submitted,
    ),
    "find": Scenario(
        "Search for the saying about an umbrella, and give its exact words and its tags",
        [
            _call("type_text", "Search sayings", "Quicker than paging.", text="umbrella", submit=True),
            _read_saying,
        ],
        _found,
        output=Saying,
    ),
    "replay": Scenario(
        "Log in as {{user}} with password {{password}}",
        _LOG_IN,
        lambda site, _: _signed_in(site, "alice"),
        easy=True,
        variables={"user": "alice", "password": "1234"},
        then=Scenario(
            "Now again for bob, in a new browser and with no model.",
            [],
            lambda site, _: _signed_in(site, "bob"),
            variables={"user": "bob", "password": "5678"},
        ),
    ),
}
