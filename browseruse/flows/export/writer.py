"""A flow as a pytest-playwright test that needs nothing of ours."""

from __future__ import annotations

import builtins
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from browseruse.actions.keyboard import chords
from browseruse.core.errors import ActionError, SetupError
from browseruse.flows import steps
from browseruse.flows.addresses import path_of
from browseruse.flows.export.code import IMPORTS, Lines, helpers, identifier, literal, module
from browseruse.flows.export.locators import Expressions
from browseruse.flows.format import Flow
from browseruse.flows.steps import Expectation, Selector, Step
from browseruse.flows.variables import fill, names_in
from browseruse.guards.hosts import complete_url, origin_of

OWN_NAMES = "page base_url record_property site failed opened opener download chooser message WAIT SITE"
TYPISTS = {"keys": "type_keys", "editor": "type_into_editor", "slider": "slide", "list": "pick"}


def export(
    flow: Flow | Path | str, to: Path | str, *, variables: Mapping[str, object] | None = None, timeout: float = 15
) -> str:
    """The source of the test file `to`, which is not written. Raises SetupError for a flow that cannot be one."""
    folder = Path() if isinstance(flow, Flow) else Path(flow).parent
    flow = flow if isinstance(flow, Flow) else Flow.load(flow)
    return _Writer(flow, flow.values(variables), folder, Path(to)).source(timeout)


class _Writer:
    def __init__(self, flow: Flow, values: dict[str, str], folder: Path, to: Path) -> None:
        self._flow, self._values, self._folder, self._to = flow, values, folder, to
        taken = {*OWN_NAMES.split(), *helpers(), *dir(builtins), *" ".join(IMPORTS.values()).split()}
        self._names: dict[str, str] = {}
        for name in [*values, *flow.reads]:
            self._names[name] = identifier(name.upper() if name in values else name.lower(), taken)
            taken.add(self._names[name])
        for name, use in flow.secrets.items():
            self._names[name] = ("totp({})" if use.totp else "{}").format(f"os.environ[{literal(name)}]")
        self._say, self._test = Expressions(self._names), Lines(depth=1)
        self._places = [value for step in flow.steps for _, value in step if isinstance(value, Selector)]
        self._anywhere = "page.frame_locator()" if any(place.frame for place in self._places) else "page"
        self._home: str | None = None
        self._on_site = False
        self._uploaded: list[steps.UploadFile] = []

    def source(self, timeout: float) -> str:
        flow, test, constants, left = self._flow, self._test, Lines(), list(self._flow.steps)
        start = complete_url(flow.url or (getattr(left.pop(0), "goto", "") if left else ""))
        self._home = origin_of(complete_url(fill(start, self._values)))
        if not self._home:
            raise SetupError("the flow does not say where to start: add a line such as `url: https://example.com/`")
        constants.add(literal(self._home), "SITE = ")
        constants.raw(f"WAIT = {round(timeout * 1000):_}  # milliseconds")
        for name in self._values:
            constants.add(literal(self._values[name]), f"{self._names[name]} = ")

        test.raw("page.context.set_default_timeout(WAIT)")
        if any(place.shadow for place in self._places):
            test.add("open_shadow_roots(page)")
        test.add(f"page.goto({self._address(start)})")
        meant = "".join(f", {status}" for status in sorted({step.then.status or 0 for step in left} - {0}))
        test.add(f"failed_pages(page{meant})", "failed = ")
        test.raw("")
        while left:
            group = [left.pop(0)]
            while left and isinstance(left[0], steps.AnswerDialog):
                group.append(left.pop(0))
            self._group(group, final=not left)
        test.raw("assert not failed, failed")
        test.lines[:0] = ['    site = (base_url or SITE).rstrip("/")'] * self._on_site

        name = identifier(f"test_{self._to.stem.removeprefix('test_').lower()[:60]}", ())
        fixtures = ["page: Page", "base_url", *["record_property"] * bool(flow.reads)]
        head = f"def {name}({', '.join(fixtures)}):"
        test.lines[:0] = [head] if len(head) <= 88 else [f"def {name}(", *(f"    {f}," for f in fixtures), "):"]
        return module(fill(flow.task, {}).strip() or "A flow, exported as a test.", constants, test)

    def _group(self, group: list[Step], final: bool) -> None:
        """A step and the answers to its dialogs, inside whatever has to be listening before it is made."""
        test, text, step, thens = self._test, self._say.text, group[0], [each.then for each in group]
        if isinstance(step, steps.AnswerDialog):
            raise SetupError("a dialog that opens with the first page cannot be exported")
        saying = [text(then.dialog) for then in thens if then.dialog is not None]
        answers = [self._answer(each) for each in group if isinstance(each, steps.AnswerDialog)]
        tab, download = (next(filter(None, (getattr(t, key) for t in thens)), None) for key in ("tab", "download"))
        with ExitStack() as optional:
            if step.optional and step.place:
                patience = f", {round(step.timeout * 1000)}" if step.timeout else ""
                optional.enter_context(test.block("if", f"appears({self._one(step.place, step, False)}{patience})"))
            around = [("page.context.expect_page()", " as opened")] * (tab == "opened")
            around += [("page.expect_download()", " as download")] * bool(download)
            if tab == "closed":
                test.raw("opener = page.opener() or page.context.pages[0]")
                around += [('page.expect_event("close")', ""), ("suppress(Error)", "")]
            elif saying or answers:
                around.append((f"dialogs(page, {_list(saying)}, {_list(answers)})", ""))
            elif download and isinstance(step, steps.Goto):
                around.append(("suppress(Error)", ""))
            last = thens[-1]
            around[:0] = [("changing(page)", "")] * (last.changed and not (last.text or last.gone or last.url or tab))
            sends = isinstance(step, steps.Click | steps.PressKey | steps.TypeText | steps.SelectOption | steps.Drag)
            around[:0] = [("finishing(page)", "")] * (final and sends and not (last.text or tab or download))
            around += [("page.expect_file_chooser()", " as chooser")] * _chooses(step)
            with test.within(around):
                self._action(step)
            if _chooses(step) and isinstance(step, steps.UploadFile):
                self._choose_files(step)
            if tab:
                test.raw("page = opened.value" if tab == "opened" else "page = opener")
            if download:
                test.add(f"fnmatch(download.value.suggested_filename, {text(download.replace('[', '[[]'))})", "assert ")
            for each in group:
                self._expect(each.then, each)
        if any(thens):
            test.raw("")

    def _action(self, step: Step) -> None:
        test, text = self._test, self._say.text
        target = self._one(step.place, step) if step.place else ""
        widget = step.place.widget if step.place else None
        match step:
            case steps.Click() if step.then.checked is not None and not step.keys:
                test.add(f"{target}.{'check' if step.then.checked else 'uncheck'}()")
            case steps.Click():
                held = ", ".join(literal(key) for chord in (step.keys and self._chords(step.keys)) for key in chord)
                options = [f"button={literal(step.button)}"] * (step.button != "left")
                options += ["click_count=3"] * (step.count == 3) + [f"modifiers=[{held}]"] * bool(held)
                test.add(f"{target}.{'dbl' * (step.count == 2)}click({', '.join(options + _position(step, target))})")
            case steps.Hover():
                test.add(f"{target}.hover({''.join(_position(step, target))})")
            case steps.TypeText():
                typist = TYPISTS.get(widget or "")
                test.add(f"{typist}({target}, {text(step.text)})" if typist else f"{target}.fill({text(step.text)})")
                if step.submit:
                    test.add('page.keyboard.press("Enter")')
            case steps.SelectOption() if widget:
                for option in step.options:
                    test.add(f"pick({target}, {text(option)})")
            case steps.SelectOption():
                options = list(map(text, step.options))
                test.add(f"{target}.select_option({options[0] if len(options) == 1 else _list(options)})")
            case steps.Drag():
                self._drag(step, target)
            case steps.UploadFile():
                test.add(f"{target}.click()" if _chooses(step) else f"drop_file({target}, {self._file(step)})")
            case steps.PressKey():
                keys = [] if names_in(step.press_key) else self._chords(step.press_key)
                for key in [literal("+".join(chord)) for chord in keys] or [text(step.press_key)]:
                    test.add(f"page.keyboard.press({key})")
            case steps.SelectText():
                test.add(f"select_text(page, {text(step.select_text)})")
            case steps.Goto():
                test.add(f"page.goto({self._address(step.goto)})")
            case steps.GoBack():
                test.add("page.go_back()")
            case steps.SwitchTab():
                test.raw(f"page = page.context.pages[{step.switch_tab}]")
            case steps.Scroll():
                self._scroll(step)
            case steps.Wait():
                test.add(f"page.wait_for_timeout({round(step.wait * 1000)})")
            case steps.Expect():
                self._expect(step.expect, step)
            case steps.HandOver():
                test.add("page.pause()")
            case steps.Read() | steps.ExtractText():
                name = getattr(step, step.tool)
                test.add(self._reading(step), f"{self._names[name]} = ")
                test.add(f"record_property({literal(name)}, {self._names[name]})")
            case _:
                raise SetupError(f"the step `{step}` calls a tool of your own, which a plain test cannot: take it out")

    def _expect(self, then: Expectation, step: Step) -> None:
        test, text = self._test, self._say.text
        wait = f"timeout={round(step.timeout * 1000) if step.timeout else 'WAIT'}"
        if then.url:
            test.add(f"expect(page).to_have_url(path({text(then.url)}), {wait})")
        for each in then.text:
            test.add(f"{self._anywhere}.get_by_text(worded({text(each)}))", "message = ")
            test.add(f"expect(message.visible.first).to_be_visible({wait})")
        for each in then.gone:
            test.add(f"expect({self._anywhere}.get_by_text(named({text(each)})).visible).to_have_count(0, {wait})")

    def _one(self, place: Selector, step: Step, counted: bool = True) -> str:
        locator = self._say.locator(place, step.tool)
        if not place.nth or place.selector:
            return locator
        if counted:
            self._test.add(f"expect({locator}).to_have_count({place.of}, timeout=WAIT)")
        return f"{locator}.nth({place.nth - 1})"

    def _address(self, url: str) -> str:
        url = path_of(url, query=True) if origin_of(url) == self._home else url
        self._on_site |= url.startswith("/")
        return self._say.url(url)

    def _answer(self, step: steps.AnswerDialog) -> str:
        accepts = step.answer_dialog == "accept"
        return self._say.text(step.text) if accepts and step.text is not None else str(accepts)

    def _chords(self, keys: str) -> list[list[str]]:
        try:
            return chords(keys)
        except ActionError as failure:
            raise SetupError(str(failure)) from None

    def _drag(self, step: steps.Drag, target: str) -> None:
        given = [target, *([self._one(step.to, step)] if step.to else [])]
        given += [f"at=({_number(step.x)}, {_number(step.y)})"] * ((step.x, step.y) != (None, None))
        given += [f"by=({step.dx:g}, {step.dy:g})"] * bool(step.dx or step.dy)
        via = [f"({', '.join(f'{float(n):g}' for n in point.split(','))})" for point in step.via.split()]
        given += [f"via={_list(via)}"] * bool(via)
        self._test.add(f"drag({', '.join(given)})")

    def _scroll(self, step: steps.Scroll) -> None:
        test, within = self._test, f", {self._one(step.within, step)}" if step.within else ""
        with ExitStack() as stack:
            if step.until or step.times > 1:
                stack.enter_context(test.block("for _ in", f"range({500 if step.until else step.times})"))
            if step.until:
                with test.block("if", f"{self._say.locator(step.until)}.count()"):
                    test.raw("break")
            test.add(f"scroll(page, {literal(step.scroll)}{within})")

    def _file(self, step: steps.UploadFile) -> str:
        if names_in(step.path) or Path(step.path).is_absolute():
            return self._say.text(step.path)
        file = Path(step.path) if Path(step.path).is_file() else self._folder / step.path
        return f"Path(__file__).parent / {literal(Path(os.path.relpath(file, self._to.parent)).as_posix())}"

    def _choose_files(self, step: steps.UploadFile) -> None:
        """Further files for a field that takes several are added to those that it has."""
        self._uploaded = [each for each in self._uploaded if each.place == step.place] + [step]
        self._test.add(f"choose_files(chooser.value, {', '.join(map(self._file, self._uploaded))})")

    def _reading(self, step: steps.Read | steps.ExtractText) -> str:
        text = self._say.text
        if isinstance(step, steps.ExtractText):
            return f"lines_with(page, {text(step.query)})" if step.query else "text_of(page)"
        if step.field:
            return f"{self._one(step.field, step)}.input_value()"
        if step.heading:
            return f"read_heading(page, {step.heading})"
        if step.row and step.column:
            return f"read_cell(page, {text(step.row)}, {text(step.column)})"
        before, _, after = (step.text or "").partition(f"{{{{{step.read}}}}}")
        return f"read_between(page, {text(before)}, {text(after)})"


def _chooses(step: Step) -> bool:
    return isinstance(step, steps.UploadFile) and step.upload_file.widget != "drop"


def _list(items: list[str]) -> str:
    return f"[{', '.join(items)}]"


def _number(value: float | None) -> str:
    return "None" if value is None else f"{value:g}"


def _position(step: steps.Pointing, target: str) -> list[str]:
    if step.x is None and step.y is None:
        return []
    if step.x is None or step.y is None:
        return [f"position=spot({target}, {_number(step.x)}, {_number(step.y)})"]
    return [f'position={{"x": {step.x:g}, "y": {step.y:g}}}']
