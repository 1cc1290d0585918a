"""Write the statements that carry out a step's action."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path

from browseruse.actions.keyboard import chords
from browseruse.core.errors import ActionError, SetupError
from browseruse.flows import steps
from browseruse.flows.export.body import Body, timeout_argument
from browseruse.flows.export.code import call, list_of, literal
from browseruse.flows.export.empty_values import is_empty
from browseruse.flows.steps import Step
from browseruse.flows.variables import names_in
from browseruse.guards.redact import placeholder

MAX_SCROLLS = 500


class ActionWriter:
    """Writes each action as the calls that a Playwright user would make, or as one of a helper."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._lines = body.lines
        self._uploads: list[steps.UploadFile] = []  # the latest, which all went to one field
        self._old_values: dict[str, str] = {}  # for each coming `read`, the name of the variable with its old value

    def write(self, step: Step, target: str) -> None:
        """Write the action of a step. `target` is the locator of its element, if it has one."""
        text = self._body.text
        match step:
            case steps.Click():
                self._click(step, target)
            case steps.Hover():
                self._lines.add(call(f"{target}.hover", *_position(step, target)))
            case steps.TypeText():
                self.fill(step, target, text(step.text))
            case steps.SelectOption():
                self._select(step, target)
            case steps.SetChecked():
                state = call("require_yes_or_no", text(step.checked))
                self._lines.add(call("watch.check", target, f"checked={state}", *_read_back(step)))
            case steps.Choose():
                self._lines.add(call("choose_boxes", "watch", target, *map(text, step.options)))
            case steps.PickDate(in_shown_month=True):
                self._lines.add(call("pick_day", "watch", "page", text(step.pick_date)))
            case steps.PickDate():
                opener = [target] if target else []
                self._lines.add(call("pick_date", "watch", "page", text(step.pick_date), *opener))
            case steps.Drag():
                self._drag(step, target)
            case steps.UploadFile():
                self._upload(step, target)
            case steps.PressKey():
                self._press(step.press_key)
            case steps.SelectText():
                self._lines.add(f"select_text(page, {text(step.select_text)})")
            case steps.Goto():
                self._lines.add(f"page.goto({self._body.address(step.goto)})")
            case steps.GoBack():
                self._lines.add("page.go_back()")
            case steps.SwitchTab():
                self._lines.raw(f"page = page.context.pages[{step.switch_tab}]")
            case steps.Scroll():
                self._scroll(step)
            case steps.Wait():
                self._lines.add(f"page.wait_for_timeout({round(step.wait * 1000)})")
            case steps.HandOver():
                self._lines.add("page.pause()")
            case steps.Read():
                self._keep(step.read, self._reading(step))
            case steps.ExtractText():
                self._lines.add("watch.finish(page)")
                reading = f"lines_with(page, {text(step.query)})" if step.query else "text_of(page)"
                self._keep(step.extract_text, reading)
            case _:
                raise SetupError(f"the step `{step}` cannot be exported")

    def fill(self, step: steps.TypeText, target: str, text: str) -> None:
        """Write the typing of a step, without its Enter. `text` is the expression for what is typed."""
        how = ["key_by_key=True"] if step.type_text.widget == "keys" else []
        how += ["whole=True"] if step.whole else []
        self._lines.add(call("watch.fill", target, text, *how, *_read_back(step)))

    def note_old_value(self, step: steps.Read) -> None:
        """Write a reading of the value that the next action is going to replace."""
        function, where = self._finder_of(step)
        self._old_values[step.read] = self._body.new_name(f"old_{step.read.lower()}")
        self._lines.add(call(function, "page", *where), before=f"{self._old_values[step.read]} = ")

    def _click(self, step: steps.Click, target: str) -> None:
        if sets_a_box(step):
            state = [] if step.then.checked else ["checked=False"]
            self._lines.add(call("watch.check", target, *state, *_read_back(step)))
            return
        options = []
        if step.button != "left":
            options.append(f"button={literal(step.button)}")
        if step.count > 1:
            options.append(f"click_count={step.count}")
        if step.keys:
            held = [literal(key) for chord in _parse_keys(step.keys) for key in chord]
            options.append(f"modifiers={list_of(held)}")
        options += _position(step, target)
        self._lines.add(call("watch.click", target, *options))

    def _select(self, step: steps.SelectOption, target: str) -> None:
        templates = [option for option in step.options if not is_empty(option, self._body.variables)]
        options = [self._body.text(option) for option in templates]
        if step.several:
            options = [f"*split_items({option})" for option in options] + ["only=True"]
        self._lines.add(call("watch.select", target, *options, *_read_back(step)))

    def _press(self, keys: str) -> None:
        if names_in(keys):
            presses = [self._body.text(keys)]
        else:
            presses = [literal("+".join(chord)) for chord in _parse_keys(keys)]
        for press in presses:
            self._lines.add(f"watch.press(page, {press})")

    def _drag(self, step: steps.Drag, target: str) -> None:
        arguments = [target]
        if step.to:
            arguments.append(self._body.locator(step.to, step))
        if step.x is not None or step.y is not None:
            arguments.append(f"at=({_number(step.x)}, {_number(step.y)})")
        if step.dx or step.dy:
            arguments.append(f"by=({step.dx:g}, {step.dy:g})")
        points = []
        for point in step.via.split():
            x, y = point.split(",")
            points.append(f"({float(x):g}, {float(y):g})")
        if points:
            arguments.append(f"via={list_of(points)}")
        self._lines.add(call("drag", *arguments))

    def _scroll(self, step: steps.Scroll) -> None:
        arguments = ["page", literal(step.scroll)]
        if step.within:
            arguments.append(self._body.locator(step.within, step))
        times = MAX_SCROLLS if step.until else step.times
        with ExitStack() as blocks:
            if times > 1:
                blocks.enter_context(self._lines.block("for _ in", f"range({times})"))
            if step.until:
                with self._lines.block("if", f"{self._body.matches(step.until, step)}.count()"):
                    self._lines.raw("break")
            self._lines.add(call("scroll", *arguments))

    def _upload(self, step: steps.UploadFile, target: str) -> None:
        if step.several:
            files = call("split_items", self._body.text(step.path))
            if step.upload_file.widget == "drop":
                with self._lines.block("for item in", files):
                    self._lines.add(call("drop_file", target, "item"))
            else:
                self._lines.add(call("upload", target, f"*{files}", "all_at_once=True"))
            return
        if step.upload_file.widget == "drop":
            self._lines.add(call("drop_file", target, self._file(step.path)))
            return
        # Further files for a field that takes several are added to those that it has.
        earlier = [upload for upload in self._uploads if upload.upload_file == step.upload_file]
        self._uploads = [*earlier, step]
        self._lines.add(call("upload", target, *(self._file(upload.path) for upload in self._uploads)))

    def _file(self, path: str) -> str:
        if names_in(path) or Path(path).is_absolute():
            return self._body.text(path)
        file = Path(path) if Path(path).is_file() else self._body.flow_folder / path
        relative = Path(os.path.relpath(file, self._body.test_folder))
        return f"Path(__file__).parent / {literal(relative.as_posix())}"

    def _reading(self, step: steps.Read) -> str:
        function, where = self._finder_of(step)
        options = [f"old={self._old_values.pop(step.read)}"] if step.read in self._old_values else []
        return call("watch.read", "page", function, *where, *options, *timeout_argument(step))

    def _finder_of(self, step: steps.Read) -> tuple[str, list[str]]:
        """Return the helper that finds the values which fit a `read` step, and its arguments after the page."""
        text = self._body.text
        if step.field:
            return "field_values", [self._body.locator(step.field, step, check_count=False)]
        if step.url:
            parts = step.url.split(placeholder(step.read))
            return "url_values", [self._body.texts.url(part) for part in parts]
        if step.heading:
            return "heading_values", [str(step.heading)]
        if step.row and step.column:
            return "cell_values", [text(step.row), text(step.column)]
        before, _, after = (step.text or "").partition(placeholder(step.read))
        return "values_between", [text(before), text(after)]

    def _keep(self, name: str, reading: str) -> None:
        variable = self._body.texts.sources[name]
        self._lines.add(reading, before=f"{variable} = ")
        self._lines.add(call("record_property", literal(name), variable))


def sets_a_box(step: Step) -> bool:
    """Return whether a step is a plain click that must leave a checkbox, switch or radio button in a given state."""
    return isinstance(step, steps.Click) and step.then.checked is not None and not step.keys


def _read_back(step: Step) -> list[str]:
    return [] if step.read_back else ["read_back=False"]


def _parse_keys(keys: str) -> list[list[str]]:
    try:
        return chords(keys)
    except ActionError as failure:
        raise SetupError(str(failure)) from None


def _number(value: float | None) -> str:
    return "None" if value is None else f"{value:g}"


def _position(step: steps.Pointing, target: str) -> list[str]:
    """Return the `position` argument of a click or a hover, in a list that is empty if it needs none."""
    if step.x is None and step.y is None:
        return []
    if step.x is None or step.y is None:
        return [f"position=spot({target}, {_number(step.x)}, {_number(step.y)})"]
    return [f'position={{"x": {step.x:g}, "y": {step.y:g}}}']
