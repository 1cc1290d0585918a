"""What each browser tool does to the page. The executor has checked the target, and reports the effect."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, singledispatchmethod
from urllib.parse import urljoin

from playwright.sync_api import Error

from browseruse.actions.choosing import choose
from browseruse.actions.keyboard import Keyboard, chords
from browseruse.actions.page_reader import PageReader
from browseruse.actions.pointer import Pointer
from browseruse.browser.tabs import Tab, Tabs
from browseruse.core import actions
from browseruse.core.actions import Action
from browseruse.core.effect import Effect
from browseruse.core.errors import ActionError
from browseruse.guards.hosts import complete_url
from browseruse.guards.person import ask_person
from browseruse.guards.policy import ActionPolicy
from browseruse.guards.secrets import refuse_hidden_text
from browseruse.snapshots.extract import fold, page_text
from browseruse.snapshots.lines import Element, quoted

MODIFIERS = {"Control", "Shift", "Alt", "Meta", "ControlOrMeta"}


@dataclass
class ActionContext:
    """One action under way."""

    tabs: Tabs
    reader: PageReader
    policy: ActionPolicy
    pointer: Pointer
    effect: Effect
    element: Element | None = None
    onto: Element | None = None
    origin: str = ""  # of the element's document
    did: str = ""  # the action in words
    remarks: list[str] = field(default_factory=list)
    changed: bool = False  # known to have had an effect, whatever the page shows
    verify: Callable[[], None] = lambda: None  # called once the page has settled

    @property
    def tab(self) -> Tab:
        return self.pointer.tab

    @property
    def target(self) -> Element:
        assert self.element
        return self.element

    def clear(self, action: Action) -> None:
        """Put the action to the guards, before anything is touched."""
        policy, approve = (
            self.policy,
            partial(self.policy.approve, page=self.tab.page.url, wait=self.tab.runner.run_in_thread),
        )
        match action:
            case actions.Goto():
                policy.check_url(url := self._address(action.url))
                if policy.acts(url):
                    approve("Open", url, always=True)
            case actions.UploadFile():
                policy.file(action.path)
                approve(f"Upload {action.path} through", self.target.label, always=True)
            case actions.Click() if self.effect.target:
                approve("Click", self.target.label, row=self.effect.target.row)
            case actions.Drag() if self.onto:
                approve(f"Drag {quoted(self.target.label)} onto", self.onto.label)
            case actions.SelectOption():
                approve("Choose", ", ".join(action.options))
            case actions.TypeText():
                policy.secrets.fill(action.text, self.origin)
                if action.submit and policy.asks:
                    approve("Press Enter for", self.pointer.ask(self.target, "pressedByEnter"))
            case actions.PressKey():
                keys = chords(action.key)
                policy.check_keys(keys)
                if policy.asks and any(chord[-1] in ("Enter", "Space", "Delete") for chord in keys):
                    # After other keys, there is no knowing where the focus will be.
                    approve(f"Press {action.key} for", self._focused_label(), always=len(keys) > 1)
            case actions.AnswerDialog(accept=True) if self.tab.dialog:
                refuse_hidden_text(action.text or "")
                approve("Accept the dialog", self.tab.dialog.message)

    @singledispatchmethod
    def make(self, action: Action) -> None:
        raise NotImplementedError(action.tool)

    @make.register
    def _click(self, action: actions.Click) -> None:
        kind = {2: "double-", 3: "triple-"}.get(action.count, "" if action.button == "left" else f"{action.button}-")
        self.did = f"{kind}clicked {self.target.name}"
        keys = [key for chord in chords(action.keys) for key in chord] if action.keys else []
        if not MODIFIERS.issuperset(keys):
            raise ActionError("keys to hold are Control, Shift, Alt and Meta")
        self.pointer.click(self.target, (action.x, action.y), action.button, action.count, keys or None)

    @make.register
    def _type_text(self, action: actions.TypeText) -> None:
        if self.target.tag == "select":
            return self._select_option(actions.SelectOption(index=action.index, options=[action.text]))
        keyboard, secrets = Keyboard(self.pointer), self.policy.secrets
        text, secret = secrets.fill(action.text, self.origin), bool(secrets.named_in(action.text))
        self.did, self.changed = f"typed into {self.target.name}", True
        self.policy.typed_secret |= secret

        def verify() -> None:
            self.effect.value = value = keyboard.holds(self.target, text) if picked is None else picked
            if value == text and len(text) <= 60:
                self.did = f"typed {quoted(text)} into {self.target.name}"
            elif value is not None and value not in (text, "••••"):
                self.remarks.append(f"it holds {quoted(value[:300])}")

        picked = keyboard.fill(self.target, text, secret)
        if action.submit:
            verify()
            self.did += " and pressed Enter"
            keyboard.press("Enter")
        else:
            self.verify = verify

    @make.register
    def _select_option(self, action: actions.SelectOption) -> None:
        self.did = f"chose {', '.join(map(quoted, action.options)) or 'nothing'} in {self.target.name}"
        self.effect.value = ", ".join(choose(self.pointer, self.reader, self.target, action.options))
        self.changed = True

    @make.register
    def _press_key(self, action: actions.PressKey) -> None:
        self.did = f"pressed {action.key.strip() or 'Space'}"
        Keyboard(self.pointer).press(action.key)

    @make.register
    def _hover(self, action: actions.Hover) -> None:
        self.did = f"hovered over {self.target.name}"
        self.pointer.hover(self.target, (action.x, action.y))

    @make.register
    def _drag(self, action: actions.Drag) -> None:
        try:
            via = [(float(x), float(y)) for x, y in (point.split(",") for point in action.via.split())]
        except ValueError:
            raise ActionError("write via as offsets from the start with spaces between, such as 9,0 9,9") from None
        if not (self.onto or action.dx or action.dy or via):
            raise ActionError("say where to: give to_index, or dx and dy")
        by = f" by {action.dx:g}, {action.dy:g}" if action.dx or action.dy else ""
        self.did = f"dragged {self.target.name}{f' onto {self.onto.name}' if self.onto else ''}{by}"
        self.pointer.drag(self.target, (action.x, action.y), self.onto, action.dx, action.dy, via)

    @make.register
    def _select_text(self, action: actions.SelectText) -> None:
        if not action.text.strip():
            raise ActionError("say which text to select")
        page = self.reader.read(self.pointer.settler.left)
        focused = [page.elements[page.focus].place] if page.focus in page.elements else []
        for place in dict.fromkeys([*focused, *page.places]):
            found = self.pointer.call(partial(place.document.run, "(api, text) => api.selectText(text)", action.text))
            if text := found.get("text"):
                self.did = f"selected {quoted(text if len(text) <= 160 else f'{text[:80]} … {text[-80:]}')}"
                self.changed = True
                return
            if found["places"]:
                raise ActionError(f"{found['places']} places read so: give more words, or click into the field first")
        raise ActionError(f"the page has no text {quoted(action.text[:160])}")

    @make.register
    def _goto(self, action: actions.Goto) -> None:
        self.did = "opened the address"
        self._navigate(partial(self.tab.page.goto, self._address(action.url), wait_until="commit", timeout=0))

    @make.register
    def _go_back(self, action: actions.GoBack) -> None:
        self.did = "went back"
        earlier = self.pointer.call(lambda: self.tab.connection.documents.earlier_url())
        if earlier is not None and not earlier.startswith("http"):
            raise ActionError("this tab has no earlier page")
        self._navigate(partial(self.tab.page.go_back, wait_until="commit", timeout=0))

    @make.register
    def _switch_tab(self, action: actions.SwitchTab) -> None:
        self.did = f"switched to tab {action.tab}"
        if not 0 <= action.tab < len(tabs := self.tabs.open):
            raise ActionError(f"there is no tab {action.tab}: they are numbered 0 to {len(tabs) - 1}")
        self.tabs.switch(tabs[action.tab])

    @make.register
    def _scroll(self, action: actions.Scroll) -> None:
        script = "(api, ...given) => api.scroll(...given)"
        own = self.element.place if self.element else None
        places = [own] if own else self.reader.covered.places if self.reader.covered else []
        places += [own.parent] if own and own.parent else []
        for place in places:  # a page that does not scroll may be all frame
            index = action.index if place is own else None
            if moved := self.pointer.call(partial(place.document.run, script, action.direction, index)):
                break
        else:
            raise ActionError(f"there is nothing to scroll {action.direction}: all of it is shown")
        self.changed = True
        self.did = f"scrolled {action.direction} to {moved['percent']}%"
        if not moved["moved"]:
            self.did = f"did not scroll {action.direction}: it is at the end already"

    @make.register
    def _wait(self, action: actions.Wait) -> None:
        seconds = action.longest
        settler, until = self.pointer.settler, time.monotonic() + seconds
        settler.deadline += seconds
        self.did, self.changed = (
            f"saw {quoted(action.text)}" if action.text else f"waited {seconds:g} s",
            bool(action.text),
        )
        if not action.text:
            return self.tab.runner.sleep(seconds)
        while fold(action.text) not in fold(page_text(self.reader.read(settler.left, whole=True))):
            if time.monotonic() > until or self.tabs.current.dialog:
                raise ActionError(f"{quoted(action.text)} did not appear in {seconds:g} s")
            self.tabs.current.runner.sleep(0.1)

    @make.register
    def _upload_file(self, action: actions.UploadFile) -> None:
        file, element = self.policy.file(action.path), self.target
        self.did, self.changed = f"gave {file.name} to {element.name}", True
        self.tabs.events.chooser = None
        self.pointer.click(element)
        self.tab.runner.wait(lambda: self.tabs.events.chooser, 2)
        if chooser := self.tabs.take_chooser():
            held = element.value.split(", ") if chooser.is_multiple() else []
            files = [each for each in self.policy.files if each.name in held and each != file]
            self.pointer.call(partial(chooser.set_files, [*files, file]))
            return
        aim = self.pointer.aim(element)
        try:
            self.pointer.call(partial(aim.locator.drop, {"files": file}, position=aim.position, timeout=2000))
        except Error:
            raise ActionError(f"{element.name} was clicked, but neither asks for a file nor takes one") from None

    @make.register
    def _answer_dialog(self, action: actions.AnswerDialog) -> None:
        dialog, self.tab.dialog = self.tab.dialog, None
        assert dialog
        self.did, self.changed = f"{'accepted' if action.accept else 'declined'} the dialog", True
        text = dialog.default_value if action.text is None else action.text
        if self.policy.secrets.named_in(text):
            self.tab.dialog = dialog
            raise ActionError("a secret cannot go into a dialog, which does not tell what site is asking")
        self.pointer.call(partial(dialog.accept, text) if action.accept else dialog.dismiss)

    @make.register
    def _hand_over(self, action: actions.HandOver) -> None:
        began = time.monotonic()
        question = f"Over to you: {self.policy.secrets.redact(action.why)} Press Enter when that is done."
        answer = self.tab.runner.run_in_thread(partial(ask_person, question))
        self.pointer.settler.deadline += time.monotonic() - began
        if answer is None:
            raise ActionError("nobody is there to take over")
        self.did = "the person handed back" + (f", saying {quoted(answer)}" if answer else "")

    def _address(self, url: str) -> str:
        url = url.strip()
        return urljoin(self.tab.page.url, url) if url.startswith(("/", "?", "#", "./", "../")) else complete_url(url)

    def _navigate(self, go: Callable[[], object]) -> None:
        try:
            self.pointer.call(go)
        except Error as failure:
            if "Download is starting" in failure.message:
                self.tab.network.turned_to_download = True
            elif (
                "HTTP_RESPONSE_CODE_FAILURE" not in failure.message and "interrupted by another" not in failure.message
            ):
                raise

    def _focused_label(self) -> str:
        page = self.reader.recent(self.pointer.settler.left)
        focused = page.elements.get(page.focus) if page.focus is not None else None
        return str(self.pointer.ask(focused, "pressedByEnter")) if focused else ""
