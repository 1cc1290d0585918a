"""Which words of a page will be the same next time, and which suggest a confirmation or an error.

The word lists help the recorder to choose a message, and may add a reason to fail. They never prove success.
"""

from __future__ import annotations

import re

from browseruse.flows.variables import PLACEHOLDER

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
MAX_WORDS = 14
COUNTED_NOUN = re.compile(r" ([a-z]+)\b(?: (?:is|are|was|were|has|have)\b)?(.*)")
PLURAL_ENDING = re.compile(r"(?<=...)(?:ies|y|e?s)$")
DATED = re.compile(rf"\b(?:{_CALENDAR})\b|\d:\d\d|\d{{4}}-\d\d-\d\d|\bago\b")


def cells_of(line: str) -> list[str]:
    """Split a line of a snapshot into its table cells."""
    cells = [part.strip(" |") for part in line.split(" | ")]
    return [cell for cell in cells if cell]


def is_stable(template: str) -> bool:
    """Whether the text has no date, number or code in it."""
    return len(stable_stretches(template)) == 1


def stable_stretches(template: str) -> list[str]:
    """Return the parts of a text between its dates, numbers and codes. Placeholders count as stable."""
    masked = PLACEHOLDER.sub(lambda match: "\0" * len(match[0]), template)
    stretches = []
    start = 0
    for match in VOLATILE.finditer(masked):
        if match[0].isalpha() and masked.isupper():
            continue  # in a text that is all capitals, a word in capitals is no code
        stretches.append(template[start : match.start()])
        start = match.end()
    return [*stretches, template[start:]]


def stable_part(template: str) -> str:
    """Return the most telling stretch of a text that will read the same next time, or nothing."""
    stretches = stable_stretches(template)
    min_letters = 2 if len(stretches) == 1 else 3
    candidates = []
    for position, stretch in enumerate(stretches):
        follows_a_number = position > 0 and template[: template.find(stretch)][-1:].isdigit()
        if follows_a_number:
            stretch = _without_plural(stretch)
        stretch = " ".join(stretch.split()[:MAX_WORDS])
        stretch = stretch.strip(" .,:;!#(-–—·/。，：！").lstrip(")”’」 ").rstrip("“‘「 ")
        if len(re.findall(r"[^\W\d]", stretch)) >= min_letters:
            candidates.append(stretch)
    return max(candidates, key=lambda each: (bool(CONFIRMATION.search(each)), len(each)), default="")


def _without_plural(stretch: str) -> str:
    """Return what fits both "1 item" and "2 items": the words after the noun, or else the noun's stem."""
    counted = COUNTED_NOUN.match(stretch)
    if not counted:
        return stretch
    noun, rest = counted.groups()
    return rest if len(rest.split()) > 1 else PLURAL_ENDING.sub("", noun)
