"""Which words of a page will be the same next time, and what they mean for a step."""

from __future__ import annotations

import re
import unicodedata

from browseruse.flows.variables import HOLE

_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDAR = "|".join(f"{word.title()}|{word.title()[:3]}" for word in f"{_MONTHS} {_DAYS}".split()) + "|Sept"
_UNITS = r"(?:second|minute|hour|day|week|month|year)s?"
VOLATILE = re.compile(
    r"(?<![\w#$€£¥@./:+-])[#$€£¥]?[A-Za-z@./:_+-]*\d(?:[A-Za-z\d@./:,_+-]*[A-Za-z\d])?"  # a number, date or code
    rf"(?: ?(?i:[ap]\.?m\b\.?|(?:{_UNITS} |[a-z]{{1,3}}\.? )?ago\b))?|\d+|^now$"
    rf"|\b(?:{_CALENDAR}|UTC|GMT)\b|\b[A-Z]{{5,}}\b|\b[A-Z]{{2,}}-[A-Z]{{2,}}\b"
    rf"|(?i:\b(?:today|tomorrow|yesterday|noon|midnight|just now|an? {_UNITS} ago)\b)"
    r"|(?i:\bgood (?:morning|afternoon|evening)\b)"
    r"|(?:星期|周)[一二三四五六日天]|今天|明天|昨天"
)
CONFIRMATION = re.compile(
    r"(?i)\b(?:success\w*|thanks?|welcome|hello|saved|added|created|updated|changed|deleted|removed|sent|submitted"
    r"|placed|received|confirmed|completed?|booked|uploaded|registered|subscribed|(?:signed|logged) (?:in|out|up))\b"
    r"|成功|已(?:保存|提交|添加|删除|发送|登录|完成)|欢迎|谢谢|感谢"
)
TROUBLE = re.compile(
    r"(?i)\b(?:errors?|invalid|wrong|incorrect|fail(?:ed|ure)|denied|declined|refused|forbidden|unsuccessful\w*|unable"
    r"|already (?:exists|taken|in use|registered)|is required|too (?:short|long|common)|must (?:be|contain)"
    r"|please (?:correct|enter (?:a valid|the correct))|try again|could not|cannot|(?:did|do|does)(?: not|n.t) match"
    r"|not (?:been )?(?:saved|sent|found|valid|allowed|added|created|placed|submitted|signed in|logged in))\b"
    r"|错误|失败|无效|不正确|已存在|必填"
)
MOST_WORDS = 14
DATED = re.compile(rf"\b(?:{_CALENDAR})\b|\d:\d\d|\d{{4}}-\d\d-\d\d|\bago\b")


def fold(text: str) -> str:
    """Texts that differ only in case, spacing, the style of their quotes or how accents are encoded are the same."""
    text = unicodedata.normalize("NFC", text)
    return " ".join(text.translate({0x201C: 34, 0x201D: 34, 0x2018: 39, 0x2019: 39}).casefold().split())


def cells_of(line: str) -> list[str]:
    return [cell for part in line.split(" | ") if (cell := part.strip(" |"))]


def is_steady(template: str) -> bool:
    return len(stretches(template)) == 1


def stretches(template: str) -> list[str]:
    """The parts of a text between its dates, numbers and codes. Variables count as steady."""
    masked = HOLE.sub(lambda hole: "\0" * len(hole[0]), template)
    found = [match for match in VOLATILE.finditer(masked) if not (match[0].isalpha() and masked.isupper())]
    edges = [0, *(edge for match in found for edge in match.span()), len(template)]
    return [template[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def steady_part(template: str) -> str:
    """The most telling stretch of a text that will read the same next time, or nothing."""
    parts = stretches(template)
    for at in range(1, len(parts)):  # "1 item" and "2 items"
        if re.search(r"\d$", template[: template.find(parts[at])]) and re.match(r" [a-z]+\b", parts[at]):
            noun = re.findall(r"^ ([a-z]+)(?: (?:is|are|was|were|has|have)\b)?(.*)", parts[at])[0]
            parts[at] = noun[1] if len(noun[1].split()) > 1 else re.sub(r"(?<=...)(?:ies|y|e?s)$", "", noun[0])
    parts = [
        " ".join(part.split()[:MOST_WORDS]).strip(" .,:;!#(-–—·/。，：！").lstrip(")”’」 ").rstrip("“‘「 ")
        for part in parts
    ]
    telling = [part for part in parts if len(re.findall(r"[^\W\d]", part)) >= (2 if len(parts) == 1 else 3)]
    return max(telling, key=lambda part: (bool(CONFIRMATION.search(part)), len(part)), default="")


def glob(pattern: str) -> str:
    """A regular expression for a path or a file name with stars in it."""
    return "[^/]*".join(map(re.escape, pattern.split("*")))
