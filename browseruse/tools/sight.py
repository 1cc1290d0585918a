"""The `sight` set, for a model that takes images: `screenshot` and `describe_image`."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, ValidationError

from browseruse.actions.screenshot import encode, screenshot, take
from browseruse.core.errors import ActionError, ModelError
from browseruse.core.messages import Json, Reply
from browseruse.core.tool import Arguments, Outcome, Tool
from browseruse.loop import prompts
from browseruse.loop.history import image_part
from browseruse.models.base import Model
from browseruse.models.replies import text_of
from browseruse.snapshots.images import on_ground, open_image
from browseruse.tools.folder import inside

if TYPE_CHECKING:
    from browseruse.actions.session import Session

MAX_SIDE = 1568  # pixels; providers shrink what is larger


class Screenshot(Arguments):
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
    """Return `screenshot` and `describe_image`. With a `folder`, the second takes image files in it too."""
    session.images = True
    sight = _Sight(session, model, folder)
    screenshot_tool = Tool(
        "screenshot",
        "See the page as a picture, for what its text does not tell.",
        Screenshot,
        sight.screenshot,
        recorded=False,
        read_only=True,
    )
    describe_tool = Tool(
        "describe_image",
        "Get a description of an image, and a list of the objects in it.",
        AboutFile if folder else AboutElement,
        sight.describe,
        recorded=False,
        read_only=True,
    )
    return [screenshot_tool, describe_tool]


class _Sight:
    def __init__(self, session: Session, model: Model, folder: Path | None) -> None:
        self._session = session
        self._model = model
        self._folder = folder

    def screenshot(self, call: Screenshot) -> Outcome:
        self._require_page()
        shot = take(self._session, call.index, numbers=call.numbers)
        size = f"{shot.picture.width} by {shot.picture.height} pixels"
        if call.index is None:
            text = prompts.SCREENSHOT_OF_PAGE.format(size=size)
        else:
            text = prompts.SCREENSHOT_OF_ELEMENT.format(size=size, index=call.index)
            cut_x, cut_y = shot.cut
            if cut_x or cut_y:
                text += f" Its start is out of view, so add {cut_x} to x and {cut_y} to y."
        png = encode(shot.picture)
        return Outcome(text, state=hashlib.sha256(png).hexdigest(), images=[png])

    def describe(self, call: AboutElement) -> Outcome:
        if self._folder and isinstance(call, AboutFile) and call.path:
            image = _file_as_jpeg(inside(self._folder, call.path), call.path)
        else:
            self._require_page()
            image = screenshot(self._session, call.index)

        reply = self._ask_model(image, self._session.secrets.redact(call.question))
        if reply.blind:  # whatever it said, it made up
            return Outcome.error("the model could not look at the image: it takes only text", usage=reply.usage)
        description = _description_in(reply)
        if not description.answer:
            return Outcome.error("the model gave no description", usage=reply.usage)
        text = description.answer
        if description.objects:
            text += f"\nObjects: {', '.join(description.objects)}"
        return Outcome(prompts.untrusted(text), usage=reply.usage)

    def _require_page(self) -> None:
        if not self._session.started:
            advice = ": describe_image takes the `path` of a file" if self._folder else ""
            raise ActionError(f"no page is open{advice}")

    def _ask_model(self, image: bytes, question: str) -> Reply:
        answer_tool = Tool("describe", "Say what the image shows.", Description, str)  # it is never run
        parts = [{"type": "text", "text": question or prompts.DESCRIBE_IT}, image_part(image)]
        messages: list[Json] = [{"role": "system", "content": prompts.DESCRIBING}, {"role": "user", "content": parts}]
        try:
            seconds = self._session.settings.max_seconds
            return self._session.meanwhile(
                lambda: self._model.complete(messages, [answer_tool.schema()], seconds=seconds)
            )
        except ModelError as refusal:
            raise ActionError(f"the model could not look at the image: {refusal}") from None


def _description_in(reply: Reply) -> Description:
    """A model may answer in plain text in place of calling the tool."""
    arguments = reply.calls[0].arguments if reply.calls else {}
    try:
        return Description.model_validate(arguments)
    except ValidationError:
        return Description(answer=text_of(reply.message))


def _file_as_jpeg(path: Path, name: str) -> bytes:
    """Return an image at a size that providers take: upright, opaque, and without its metadata."""
    if not path.is_file():
        raise ActionError(f"{name} is not a file")
    image = open_image(name, path)
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    return encode(on_ground(image, image.size), "JPEG")
