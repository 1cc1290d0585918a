"""Write a flow's steps: each action, what has to be listening before it, and the assertions that follow it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from browseruse.core.errors import SetupError
from browseruse.flows import steps
from browseruse.flows.export.actions import ActionWriter, sets_a_box
from browseruse.flows.export.body import Body, timeout_argument, timeout_of
from browseruse.flows.export.code import Manager, call
from browseruse.flows.export.empty_values import is_empty, is_switched_off
from browseruse.flows.export.lists import ListWriter
from browseruse.flows.export.supported import check_step
from browseruse.flows.format import names_used_by
from browseruse.flows.parts import Expectation
from browseruse.flows.steps import AnswerDialog, Step
from browseruse.guards.redact import placeholder

STEPS_WITHOUT_ACTION = (steps.Expect, steps.Read, steps.ReadList, steps.ExtractText, steps.Wait, steps.SwitchTab)


class StepWriter:
    """Writes steps into the body of a test."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._lines = body.lines
        self._actions = ActionWriter(body)
        self._lists = ListWriter(body)

    def write(self, flow_steps: Sequence[Step]) -> None:
        """Write the steps in order. Raise SetupError for one that a test cannot carry out."""
        for step in flow_steps:
            check_step(step)
        groups = _with_answers(flow_steps)
        for position, (step, answers) in enumerate(groups):
            following = [later for later, _ in groups[position + 1 :]]
            if is_switched_off(step, self._body.variables, following):
                self._lines.raw(f"# Step {position + 1} ({step.tool}) is left out, because its value is empty.")
                continue
            if not isinstance(step, steps.Read) and not step.bodies:
                self._note_old_values(following)
            with ExitStack() as blocks:
                if step.optional and step.target:
                    blocks.enter_context(self._lines.block("if", self._appears(step)))
                self._write_step(step, answers)
            if step.then or answers or step.bodies:
                self._lines.blank()

    def _note_old_values(self, following: list[Step]) -> None:
        for step in following:
            if not isinstance(step, steps.Read):
                return
            if step.changes:
                self._actions.note_old_value(step)

    def _appears(self, step: Step) -> str:
        assert step.target
        target = self._body.locator(step.target, step, check_count=False)
        if isinstance(step, steps.Choose):
            target += ".first"
        return call("appears", target, timeout_of(step)) if step.timeout else call("appears", target)

    def _write_step(self, step: Step, answers: list[AnswerDialog]) -> None:
        if isinstance(step, steps.If):
            self._write_if(step)
        elif isinstance(step, steps.ReadList):
            self._lists.read_list(step)
        elif isinstance(step, steps.ForEach):
            with self._lists.for_each(step):
                self._write_block(step.steps)
        elif isinstance(step, steps.RunFlow):
            for body in step.bodies:
                self.write(body)
        elif isinstance(step, steps.TypeText) and step.several:
            self._type_each(step, answers)
        elif isinstance(step, steps.Expect):
            self._write_assertions(step.expect, step, is_separate=True)
        else:
            self._write_action(step, answers)
        for each in [step, *answers]:
            self._write_assertions(each.then, each, is_separate=_makes_no_action(step))

    def _type_each(self, step: steps.TypeText, answers: list[AnswerDialog]) -> None:
        then = step.then
        if answers or step.save_as or then.tab or then.download or then.status or then.refused or then.alert:
            raise SetupError(f"the step `{step}` types several texts, so it can be exported only with a plain `then`")
        target = self._body.locator(step.type_text, step)
        with self._lines.block("for item in", call("split_items", self._body.text(step.text))):
            self._actions.fill(step, target, "item")
            if step.submit:
                self._lines.add('watch.press(page, "Enter")')

    def _write_if(self, step: steps.If) -> None:
        with self._lines.block("if", self._condition(step)):
            self._write_block(step.steps)
        if step.otherwise:
            self._lines.raw("else:")
            with self._lines.indented():
                self._write_block(step.otherwise)

    def _write_block(self, flow_steps: Sequence[Step]) -> None:
        count_before = len(self._lines.lines)
        self.write(flow_steps)
        if all(line.lstrip().startswith("#") for line in self._lines.lines[count_before:]):
            self._lines.raw("pass")

    def _condition(self, step: steps.If) -> str:
        condition = step.condition
        text = self._body.text
        values = [text(placeholder(name)) for name in dict.fromkeys(names_used_by(step))]
        if condition.has:
            return call("watch.has", self._body.matches(condition.has, step), *values)
        if condition.missing:
            return "not " + call("watch.has", self._body.matches(condition.missing, step), *values)
        if condition.text:
            return call("watch.shows", "page", text(condition.text), *values)
        return f"normalize({text(condition.value or '')}) == normalize({text(condition.equals or '')})"

    def _write_action(self, step: Step, answers: list[AnswerDialog]) -> None:
        target = self._body.locator(step.target, step) if step.target else ""
        if step.timeout and target and not step.optional:
            self._lines.add(f'{target}.first.wait_for(state="attached", timeout={timeout_of(step)})')
        outcomes = [each.then for each in [step, *answers]]
        tab = next((then.tab for then in outcomes if then.tab), None)
        download = next((then.download for then in outcomes if then.download), "*" if step.save_as else None)

        presses_enter = isinstance(step, steps.TypeText) and step.submit
        if presses_enter:
            self._actions.write(step, target)
        self._write_allowances(step, answers)
        if tab == "closed":
            self._lines.raw("opener = page.opener() or page.context.pages[0]")
        with self._lines.within(_managers(step, tab, download)):
            if presses_enter:
                self._lines.add("watch.submit(page)")
            else:
                self._actions.write(step, target)

        if tab:
            self._lines.raw("page = opened.value" if tab == "opened" else "page = opener")
        if download:
            pattern = self._body.text(download.replace("[", "[[]").replace("?", "[?]"))
            self._lines.add(call("fnmatch", "download.value.suggested_filename", pattern), before="assert ")
        if step.save_as:
            self._lines.add(call("save_download", "download.value", self._body.text(step.save_as)))
        if step.then.checked is not None and not sets_a_box(step):
            if not target:
                raise SetupError(f"the step `{step}` has `checked`, but no target that could be checked")
            self._lines.add(f"expect({target}).to_be_checked(checked={step.then.checked}, timeout={timeout_of(step)})")

    def _write_allowances(self, step: Step, answers: list[AnswerDialog]) -> None:
        """Tell the watch beforehand what the action may bring."""
        outcomes = [each.then for each in [step, *answers]]
        allowed = [f"status={then.status}" for then in outcomes if then.status][:1]
        if any(then.refused for then in outcomes):
            allowed.append("refusal=True")
        if any(then.alert for then in outcomes):
            allowed.append("alert=True")
        if allowed:
            self._lines.add(call("watch.allow", *allowed))
        if answers:
            self._lines.add(call("watch.answer_dialogs", *map(self._answer, answers)))

    def _answer(self, step: AnswerDialog) -> str:
        if step.answer_dialog == "dismiss":
            return "False"
        return "True" if step.text is None else self._body.text(step.text)

    def _write_assertions(self, then: Expectation, step: Step, is_separate: bool) -> None:
        """Write the checks that follow an action. `is_separate` says that they belong to a step that makes none."""
        if is_separate and (then.tab or then.download or then.status or then.refused or then.checked is not None):
            raise SetupError(
                f"the step `{step}` cannot be exported with tab, download, status, refused or checked: "
                "move that to the `then` of the action before it"
            )
        text = self._body.text

        def expect(kind: str, *arguments: str) -> None:
            self._lines.add(call(f"watch.expect.{kind}", "page", *arguments, *timeout_argument(step)))

        if then.dialog is not None:
            expect("dialog", text(then.dialog))
        if then.url:
            expect("url", text(then.url), *(["numbered=True"] if then.numbered else []))
        for words in then.text:
            if is_empty(words, self._body.variables):
                continue  # the page does not echo an empty value
            options = ["exact=True"] if then.exact else []
            expect("text" if is_separate else "message", text(words), *options)
        for words in then.gone:
            expect("gone", text(words))
        if then.changed:
            expect("change")
        if then.sends is not None:
            expect("sent", *map(text, then.sends))
        if then.login_page:
            self._lines.add("watch.expect.login_page()")


def _makes_no_action(step: Step) -> bool:
    return isinstance(step, STEPS_WITHOUT_ACTION) or bool(step.bodies)


def _with_answers(flow_steps: Sequence[Step]) -> list[tuple[Step, list[AnswerDialog]]]:
    """Pair each step with the answers to its dialogs, which Playwright must be given before the dialogs open."""
    groups: list[tuple[Step, list[AnswerDialog]]] = []
    for step in flow_steps:
        if not isinstance(step, AnswerDialog):
            groups.append((step, []))
        elif not groups or _makes_no_action(groups[-1][0]):
            raise SetupError("`answer_dialog` can be exported only right after the action that opens the dialog")
        elif step.optional:
            raise SetupError("an optional `answer_dialog` cannot be exported")
        else:
            groups[-1][1].append(step)
    return groups


def _managers(step: Step, tab: str | None, download: str | None) -> list[Manager]:
    """Return what has to be waiting for a tab or a download, and watching the page, while the action is made."""
    managers = []
    if tab == "opened":
        managers.append(Manager("page.context.expect_page()", "opened"))
    if tab == "closed":
        managers.append(Manager('page.expect_event("close")'))
    if download:
        managers.append(Manager("page.expect_download()", "download"))
    if isinstance(step, steps.Goto | steps.GoBack | steps.Scroll | steps.Hover):
        managers.append(Manager("watch.step(page, is_input=False)"))
    elif isinstance(step, steps.UploadFile):
        managers.append(Manager('watch.step(page, "upload")'))
    elif isinstance(step, steps.Drag | steps.SelectText):
        managers.append(Manager("watch.step(page)"))
    if download and isinstance(step, steps.Goto):
        managers.append(Manager("suppress(Error)"))  # Playwright reports a download as a failure to load the page
    return managers
