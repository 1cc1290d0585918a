"""What an action did: found by comparing the page before and after, and put into words."""

from __future__ import annotations

import re
from collections import Counter

from browseruse.core.effect import Effect, Target
from browseruse.snapshots.lines import Element, Line, Text, quoted
from browseruse.snapshots.page import Snapshot

MOST_KEPT = 20
MOST_TOLD = 3
MOVES = {"at": "moved to", "size": "now measures"}
INCIDENTAL_STATES = re.compile(r" more-\w+")


def target_of(e: Element) -> Target:
    return Target(e.index, e.role, e.tag, e.label, e.attributes, e.href, e.box, e.frame)


def digest(page: Snapshot, *more: object) -> str:
    """The same for the same page, whatever its clocks show and however its elements are numbered."""
    lines = [(_key(line), round(line.distance / 50)) for line in page.lines]
    return f"{hash((page.url, page.above, *lines, *more)):x}"


def compare(effect: Effect, before: Snapshot, after: Snapshot, glimpses: list[str]) -> list[str]:
    """Fill in how the page changed, and say it."""
    same_document = bool(before.places and after.places) and before.places[0].document is after.places[0].document
    effect.url_before, effect.url, effect.title = before.url, after.url, after.title
    effect.navigated = not same_document or before.url.partition("#")[0] != after.url.partition("#")[0]
    came, went = _only_in(after, before), _only_in(before, after)
    altered = [(before.elements[e.index], e) for e in came if isinstance(e, Element) and e.index in before.elements]
    if not same_document:
        altered = []
    stayed = {new.index for old, new in altered if old.label == new.label}
    came, went = ([x for x in lines if not (isinstance(x, Element) and x.index in stayed)] for lines in (came, went))
    effect.appeared, effect.vanished = _wordings(came), _wordings(went)
    if same_document and effect.target and (target := after.elements.get(effect.target.index)):
        effect.states = target.states
    if glimpses:
        standing = " ".join(line.words for line in (*before.lines, *after.lines))
        effect.toasts = [text for text in glimpses if not _is_in(text, standing)][-MOST_TOLD:]

    said = []
    if effect.tab or before.url != after.url:
        said.append(
            f"now at {after.url[:300]}" + (f" {quoted(after.title)}" if after.title and effect.navigated else "")
        )
    elif not same_document:
        said.append("the page loaded again")
    if not (effect.tab or effect.navigated) or before.url == after.url:
        typed_into = effect.target.index if effect.target and effect.value is not None else None
        said += [words for old, new in altered[:MOST_TOLD] if (words := _alteration(old, new, new.index == typed_into))]
        renamed = {new.index for _, new in altered}
        freed = _uncovered(came, before, after)
        said += ["the overlay is gone"] * bool(freed)
        said += _arrivals([line for line in came if not (isinstance(line, Element) and line.index in renamed | freed)])
        if went and not said and not altered:
            said.append(f"{_some(effect.vanished)} went away" if len(went) <= 2 else f"{len(went)} lines went away")
        if not said and not altered and list(map(_key, before.lines)) != list(map(_key, after.lines)):
            said.append("the order changed" if len(before.lines) == len(after.lines) else "the view moved")
    if effect.toasts:
        said.append(f"shown briefly: {_some(effect.toasts)}")
    return said


def _key(line: Line) -> str:
    text = INCIDENTAL_STATES.sub("", line.unnumbered) if isinstance(line, Element) else line.text
    return re.sub(r"[\d.,:]+", "0", text) if line.restless else text


def _only_in(page: Snapshot, other: Snapshot) -> list[Line]:
    """The lines that the other page lacks, leaving out those that merely passed the edge of what was read."""
    timeless = {re.sub(r"[\d.,:]+", "0", _key(line)) for line in (*page.lines, *other.lines) if line.restless}

    def key(line: Line) -> str:
        text = _key(line)
        return steady if timeless and (steady := re.sub(r"[\d.,:]+", "0", text)) in timeless else text

    unmatched = Counter(map(key, other.lines))
    lines = []
    # An element is matched with itself first, so that the one of several alike that changed is found.
    for line in sorted(page.lines, key=lambda line: not _is_unaltered(line, other)):
        unmatched[key(line)] -= 1
        if unmatched[key(line)] < 0 and not (other.partial and line.distance > page.height):
            lines.append(line)
    return [line for line in lines if not (isinstance(line, Text) and (line.covered or line.remark))]


def _uncovered(came: list[Line], before: Snapshot, after: Snapshot) -> set[int]:
    """Elements that lay under an overlay, which has gone, are not new."""
    was, now = ([x.text for x in page.lines if isinstance(x, Text) and x.covered] for page in (before, after))
    if len(was) < max(2, 2 * len(now)):
        return set()
    under = "\n".join(was)
    # A hint in brackets is not worked out for what is covered.
    back = [x for x in came if isinstance(x, Element) and (x.label in under or x.label.startswith("("))]
    return {line.index for line in back} if any(line.label and line.label in under for line in back) else set()


def _is_unaltered(line: Line, other: Snapshot) -> bool:
    twin = other.elements.get(line.index) if isinstance(line, Element) else None
    return twin is not None and _key(twin) == _key(line)


def _wordings(lines: list[Line]) -> list[str]:
    return [words for line in lines if (words := line.label if isinstance(line, Element) else line.text)][:MOST_KEPT]


def _is_in(text: str, standing: str) -> bool:
    """By words, since a line of the snapshot may be cut or joined differently."""
    return all(word in standing for word in re.findall(r"\w+", text))


def _alteration(old: Element, new: Element, typed_into: bool) -> str:
    states = [f"now {state}" for state in new.states if state not in old.states and "-" not in state]
    states += [f"no longer {s}" for s in old.states if s not in new.states and "-" not in s and s != "collapsed"]
    parts = [f"is {', '.join(states)}"] if states else []
    if old.value != new.value and not typed_into:
        parts.append(f"holds {quoted(new.value[:80])}")
    moves = [(how, old.attributes.get(key), new.attributes.get(key)) for key, how in MOVES.items()]
    parts += [f"{how} {now}" for how, was, now in moves if now and was and now != was]
    if old.options != new.options:
        parts.append("has other options")
    if old.label != new.label and (new.label or not old.label.startswith("(")):  # a hint is only for what is empty
        return f"{old.name} became {quoted(new.label)}"
    return f"{new.name} {' and '.join(parts)}" if parts else ""


def _arrivals(came: list[Line]) -> list[str]:
    """A message is quoted, since the history keeps it. The rows of a list are left to the snapshot."""
    numbers = [f"[{index}]" for index in sorted(line.index for line in came if isinstance(line, Element))]
    texts = [line for line in came if isinstance(line, Text)]
    rows = {line.passage for line in came if isinstance(line, Element)} - {0}
    messages = [line.text for line in texts if line.passage not in rows]
    said = []
    if messages and len(texts) <= (1 if numbers else MOST_TOLD):
        said.append(f"new text: {_some(messages)}")
    elif texts:
        said.append(f"{len(texts)} new line{'s' * (len(texts) > 1)} of text")
    if numbers:
        said.append(f"new elements: {' '.join(numbers) if len(numbers) <= 4 else f'{numbers[0]} to {numbers[-1]}'}")
    return said


def _some(texts: list[str]) -> str:
    return ", ".join(quoted(text if len(text) <= 160 else f"{text[:160]}…") for text in texts[:MOST_TOLD])
