"""Functions that are copied into an exported test when it uses them. Their lines fit in 88 columns."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

from playwright.sync_api import Dialog, Error, FileChooser, Locator, Page, Position, Response

WAIT = 15_000  # each test has its own


def named(text: str) -> re.Pattern[str]:
    """A whole name, whatever its case, its count and the colon or icon beside it."""
    edge = r"[\s:\uff1a*\ue000-\uf8ff]*"
    bare = re.sub(f"^{edge}|{edge}$", "", text) or text
    plain = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", bare)
    plain = re.sub(r"(?<=\\\()\d+(?=\\\))", r"\\d+", plain)
    plain = re.sub(r"(?<=.{60})\u2026$", ".*", plain)
    words = r"\s*".join(plain.split())
    return re.compile(f"^{edge}{words}{edge}$", re.IGNORECASE)


def mentioning(text: str) -> re.Pattern[str]:
    """A text that has these whole words in it."""
    plain = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    return re.compile(rf"(?<!\w){plain}(?!\w)", re.IGNORECASE)


def worded(text: str) -> re.Pattern[str]:
    """A text with these words in it, even where only the layout parts them."""
    plain = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    return re.compile(r"\s*".join(plain.split()), re.IGNORECASE)


def labelled(page: Page, name: re.Pattern[str]) -> Locator:
    """The control with this name, or else what shows it as text."""
    controls = page.get_by_label(name).or_(page.get_by_role("button", name=name))
    controls = controls.or_(page.get_by_role("link", name=name))
    names = "label[for], label:has(input), a[href] *, button *, h1, h2, h3, h4, h5, h6"
    text = page.get_by_text(name).and_(page.locator(f":not({names})"))
    return controls.or_(text).visible


def showing(kind: Locator, text: re.Pattern[str]) -> Locator:
    within = kind.page.get_by_text(text).or_(kind.page.get_by_label(text))
    return kind.filter(has=within).or_(kind.and_(within))


def beside(target: Locator, *texts: str | re.Pattern[str], row: bool = True) -> Locator:
    """The target in the smallest part of the page that also holds these texts."""
    page = target.page
    parts = page.locator("*")
    for text in texts:
        pattern = named(text) if isinstance(text, str) else text
        found = page.get_by_text(pattern).or_(page.get_by_label(pattern))
        if isinstance(text, str):
            literal = json.dumps(text, ensure_ascii=False)
            found = found.or_(page.locator(f":text-is({literal})"))
        parts = parts.filter(has=found).or_(parts.and_(found))
    parts = parts.filter(has=target)
    rows = page.locator("tr, li, [role=row], [role=listitem]").filter(has=target)
    if not row:  # a heading serves all the rows under it that have none of their own
        rows = rows.filter(has=page.get_by_role("heading"))
    others = rows.filter(has_not=found) if len(texts) == 1 else parts
    return parts.filter(has_not=parts.or_(others)).locator(target)


def path(pattern: str) -> re.Pattern[str]:
    """An address with this path, in which * is any run of characters but a slash."""
    parts = quote(pattern.removesuffix("/"), safe="/*#?=&:@+,!$'();").split("*")
    plain = "[^/]*".join(map(re.escape, parts)).replace(r"\#", r"(\?[^#]*)?#")
    origin = "" if "://" in pattern else r"\w+://[^/]+"
    return re.compile(f"^{origin}{plain}/?([?#;].*)?$")


def failed_pages(page: Page, *meant: int) -> list[str]:
    """A list that collects the pages which come with an HTTP error."""
    failed: list[str] = []

    def note(response: Response) -> None:
        bad = response.status >= 400 and response.status not in meant
        if bad and response.request.is_navigation_request():
            with suppress(Error):  # a new tab has no frame yet
                if response.frame.parent_frame:
                    return
            failed.append(f"HTTP {response.status} from {response.url}")

    page.context.on("response", note)
    return failed


def tries(page: Page, failure: str) -> Iterator[None]:
    """Goes round until the loop is left, and fails when the time is up."""
    deadline = time.monotonic() + WAIT / 1000
    while time.monotonic() < deadline:
        yield
        page.wait_for_timeout(100)
    raise AssertionError(failure)


def text_of(page: Page) -> str:
    texts = []
    for frame in page.frames:
        with suppress(Error):  # the frame is being replaced
            texts += frame.locator("body").all_inner_texts()
    return "\n".join(texts)


@contextmanager
def changing(page: Page) -> Iterator[None]:
    """The page must change, and not by showing an error."""

    def lines() -> list[str]:
        return [*page.locator(":root").aria_snapshot().split("\n"), text_of(page)]

    trouble = r"(?i)\b(errors?|invalid|wrong|incorrect|failed|denied|try again)\b"
    before = lines()
    yield
    for _ in tries(page, "nothing changed"):
        if (after := lines()) != before:
            break
    new = [line for line in after[:-1] if line not in before]
    assert not [line for line in new if re.search(trouble, line)]


@contextmanager
def finishing(page: Page) -> Iterator[None]:
    """Closing the page must not cut off the requests that the last step starts."""
    started, ended = list[object](), list[object]()
    page.on("request", lambda request: started.append(request))
    page.on("requestfinished", lambda request: ended.append(request))
    page.on("requestfailed", lambda request: ended.append(request))
    yield
    for _ in range(25):  # a page may never stop asking
        before = len(started)
        page.wait_for_timeout(200)
        if len(started) == before and all(each in ended for each in started):
            break


@contextmanager
def dialogs(
    page: Page,
    saying: Sequence[str] = (),
    answers: Sequence[bool | str] = (),
) -> Iterator[None]:
    """Acknowledges alerts, and gives each other dialog the next answer."""
    left, said = list(answers), []

    def answer(dialog: Dialog) -> None:
        said.append(" ".join(dialog.message.lower().split()))
        reply = dialog.type == "alert" or (bool(left) and left.pop(0))
        if reply is False:
            dialog.dismiss()
        else:
            dialog.accept(dialog.default_value if reply is True else reply)

    page.on("dialog", answer)
    yield
    for _ in tries(page, f"the dialogs {list(saying)} did not open"):
        if said and not left and all(t.lower() in " ".join(said) for t in saying):
            break
    page.remove_listener("dialog", answer)


def appears(target: Locator, timeout: float = 1000) -> bool:
    with suppress(Error):
        target.wait_for(timeout=timeout)
    return target.is_visible()


def type_keys(field: Locator, text: str) -> None:
    """For a field that listens to single keys."""
    field.clear()
    field.press_sequentially(text)


def type_into_editor(editor: Locator, text: str) -> None:
    editor.click()
    editor.page.keyboard.press("ControlOrMeta+a")
    if text:
        editor.page.keyboard.insert_text(text)
    else:
        editor.page.keyboard.press("Backspace")


def slide(slider: Locator, value: str) -> None:
    for _ in range(300):
        now = float(slider.get_attribute("aria-valuenow") or "nan")
        if now == float(value):
            return
        slider.press("ArrowUp" if now < float(value) else "ArrowDown")
    raise AssertionError(f"the slider does not stop at {value}")


def pick(dropdown: Locator, label: str) -> None:
    """For a list that is not a <select>."""
    page = dropdown.page
    option = page.get_by_role("option", name=named(label))
    if not option.is_visible():
        dropdown.click()
    text = page.get_by_text(named(label)).visible
    if not appears(option.or_(text).first) and page.locator("input:focus").count():
        page.keyboard.type(label)
    option.or_(text).first.wait_for()
    (option if option.count() else text.last).click()


def choose_files(chooser: FileChooser, *files: Path | str) -> None:
    chooser.set_files(list(map(str, files if chooser.is_multiple() else files[-1:])))


def drop_file(zone: Locator, file: Path | str) -> None:
    zone.drop({"files": file})


def spot(target: Locator, x: float | None, y: float | None) -> Position:
    """A point within the target. What is not given is its middle."""
    box = target.bounding_box()
    assert box
    x = box["width"] / 2 if x is None else x
    return {"x": x, "y": box["height"] / 2 if y is None else y}


def drag(
    source: Locator,
    onto: Locator | None = None,
    at: tuple[float | None, float | None] = (None, None),
    by: tuple[float, float] = (0, 0),
    via: Sequence[tuple[float, float]] = (),
) -> None:
    def point(target: Locator, x: float | None, y: float | None) -> list[float]:
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        assert box
        within = spot(target, x, y)
        return [box["x"] + within["x"], box["y"] + within["y"]]

    mouse = source.page.mouse
    x, y = point(source, *at)
    mouse.move(x, y)
    mouse.down()
    for dx, dy in via:
        mouse.move(x + dx, y + dy, steps=3)
    if onto:
        mouse.move(x + 6, y + 6, steps=2)
        x, y = point(onto, None, None)
    for steps in (8, 1):
        mouse.move(x + by[0], y + by[1], steps=steps)
        source.page.wait_for_timeout(50)
    mouse.up()


def scroll(page: Page, direction: str, within: Locator | None = None) -> None:
    size = within.bounding_box() if within else page.viewport_size
    assert size
    if within:
        within.hover()
    else:
        page.mouse.move(size["width"] / 2, size["height"] / 2)
    far = 1e7 if direction in ("top", "bottom") else 0.85 * size["height"]
    far *= -1 if direction in ("up", "left", "top") else 1
    page.mouse.wheel(*((far, 0) if direction in ("left", "right") else (0, far)))
    page.wait_for_timeout(200)


def select_text(page: Page, text: str) -> None:
    """A long passage is given by its ends, with an ellipsis between them."""
    script = """([first, last]) => {
        const selection = getSelection();
        selection.removeAllRanges();
        if (!find(first, true, false, true)) return false;
        if (!last) return true;
        const { anchorNode, anchorOffset } = selection;
        if (!find(last, true)) return false;
        const { focusNode, focusOffset } = selection;
        selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
        return true;
    }"""
    ends = re.split(r" (?:\u2026|\.\.\.) ", text)
    for _ in tries(page, f"the page has no text {text!r}"):
        if any(frame.evaluate(script, ends) for frame in page.frames):
            return


def lines_with(page: Page, text: str) -> str:
    lines = text_of(page).split("\n")
    return "\n".join(line for line in lines if text.lower() in line.lower())


def read_between(page: Page, before: str, after: str) -> str:
    start, end = (r"\s*".join(map(re.escape, s.split())) for s in (before, after))
    end = re.sub(r"(?<=[a-z]{3})s$", "s?", end)
    end += r"(?!\S)" if after.strip() in (".", ",") else "" if end else r"(?:\t|$)"
    pattern = rf"(?im){start or '^'}\s*(\S[^\t\n]*?)\s*?{end}"
    for _ in tries(page, f"no single value stands between {before!r} and {after!r}"):
        if len(found := set(re.findall(pattern, text_of(page)))) == 1:
            break
    return str(found.pop())


def read_heading(page: Page, number: int) -> str:
    headings = page.locator(":is(h1, h2, h3, h4, h5, h6):not(:has(> a:only-child))")
    return headings.visible.nth(number - 1).inner_text().strip()


def read_cell(page: Page, row: str, column: str) -> str:
    head = page.get_by_role("columnheader").or_(page.locator("tr:first-child > *"))
    cells = page.locator("tr, [role=row]").filter(has=page.get_by_text(named(row)))
    heading = head.filter(has_text=named(column))
    at = heading.evaluate("(cell) => [...cell.parentNode.children].indexOf(cell)")
    return cells.locator(f":scope > :nth-child({at + 1})").inner_text().strip()


def totp(key: str) -> str:
    """The current code of a base32 key or an otpauth:// link."""
    given = {name: value for name, (value,) in parse_qs(urlsplit(key).query).items()}
    key = re.sub(r"[\s=-]", "", given.get("secret", key)).upper()
    secret = base64.b32decode(key + "=" * (-len(key) % 8))
    tick = int(time.time()) // int(given.get("period", 30))
    mac = hmac.digest(secret, tick.to_bytes(8, "big"), given.get("algorithm", "sha1"))
    number = int.from_bytes(mac[mac[-1] & 15 :][:4], "big") & 0x7FFFFFFF
    digits = int(given.get("digits", 6))
    return str(number % 10**digits).zfill(digits)


def open_shadow_roots(page: Page) -> None:
    """Locators cannot enter a closed shadow root, so each is made open."""
    script = """{
        const attach = Element.prototype.attachShadow;
        Element.prototype.attachShadow = function (options) {
            return attach.call(this, { ...options, mode: "open" });
        };
    }"""
    page.context.add_init_script(script)
