"""The tools for a model that takes images: `screenshot` and `describe_image`."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, ValidationError

from browseruse.actions.screenshot import encode, screenshot, take
from browseruse.core.errors import ActionError, ModelError
from browseruse.core.messages import Json
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.loop import prompts
from browseruse.loop.history import image_part
from browseruse.models.base import Model
from browseruse.models.replies import text_of
from browseruse.snapshots.images import on_ground, open_image
from browseruse.tools.folder import inside

if TYPE_CHECKING:
    from browseruse.actions.session import Session

LONGEST_SIDE = 1568  # providers shrink what is larger


class Look(Arguments):
    index: int | None = Field(default=None, description="Only this element; leave out for all that is in view")
    numbers: bool = Field(default=True, description="Draw the element numbers")


class AboutElement(Arguments):
    question: str = Field(default="", description="What you want to know")
    index: int | None = Field(default=None, description="An element of the page; leave out for all that is in view")


class AboutFile(AboutElement):
    path: str = Field(default="", description="Or an image file in the user's folder")


class Description(Arguments):
    answer: str = Field(description="The answer to the question")
    objects: list[str] = Field(default=[], description='Each kind of object in the image, with its count: "2 cats"')


def sight_tools(session: Session, model: Model, folder: Path | None = None) -> list[Tool]:
    session.images = True

    def need_page() -> None:
        if not session.started:
            raise ActionError("no page is open" + (": describe_image takes the `path` of a file" if folder else ""))

    def look(call: Look) -> Outcome:
        need_page()
        shot = take(session, call.index, numbers=call.numbers)
        png, size = encode(shot.picture), "{} by {} pixels".format(*shot.picture.size)
        if call.index is None:
            where = prompts.SCREENSHOT_OF_PAGE.format(size=size)
        else:
            where = prompts.SCREENSHOT_OF_ELEMENT.format(size=size, index=call.index)
            if shot.cut != (0, 0):
                where += " Its start is out of view, so add {} to x and {} to y.".format(*shot.cut)
        return Outcome(where, state=hashlib.sha256(png).hexdigest(), images=[png])

    def describe(call: AboutElement) -> Outcome:
        if folder and isinstance(call, AboutFile) and call.path:
            image = _of_file(inside(folder, call.path), call.path)
        else:
            need_page()
            image = screenshot(session, call.index)
        return _ask(model, image, session.secrets.redact(call.question), session.settings.max_seconds)

    return [
        Tool("screenshot", "See the page as a picture, for what its text does not tell.", Look, look, recorded=False),
        Tool(
            "describe_image",
            "Get a description of an image, and a list of the objects in it.",
            AboutFile if folder else AboutElement,
            describe,
            recorded=False,
        ),
    ]


def _ask(model: Model, image: bytes, question: str, seconds: float | None) -> Outcome:
    form = Tool("describe", "Say what the image shows.", Description, str)
    parts = [{"type": "text", "text": question or prompts.DESCRIBE_IT}, image_part(image)]
    messages: list[Json] = [{"role": "system", "content": prompts.DESCRIBING}, {"role": "user", "content": parts}]
    try:
        reply = model.complete(messages, [form.schema()], seconds=seconds)
    except ModelError as refusal:
        raise ActionError(f"the model could not look at the image: {refusal}") from None
    if reply.blind:  # whatever it said, it made up
        return Outcome("error: the model could not look at the image: it takes only text", ok=False, usage=reply.usage)
    try:
        seen = Description.model_validate(reply.calls[0].arguments if reply.calls else {})
    except ValidationError:
        seen = Description(answer=text_of(reply.message))
    if not seen.answer:
        return Outcome("error: the model gave no description", ok=False, usage=reply.usage)
    objects = f"\nObjects: {', '.join(seen.objects)}" if seen.objects else ""
    return Outcome(prompts.untrusted(seen.answer + objects), usage=reply.usage)


def _of_file(path: Path, name: str) -> bytes:
    """Any image as a JPEG of a size that providers take: upright, opaque, and without its metadata."""
    if not path.is_file():
        raise ActionError(f"{name} is not a file")
    image = open_image(name, path)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return encode(on_ground(image, image.size), "JPEG")
