"""The patterns that Playwright matches labels with give the answers of the text matcher."""

from itertools import product

import pytest

from browseruse.core.text import contains_part, contains_words, same_label
from browseruse.flows.export.helpers.patterns import mentioning, named, with_part

WANTED = ["York", "saved", "Order 12", "Cart (3)", "O'Neil", 'the "A" >> b/c', "北京", "Müller", "C++"]
SHOWN = [
    *WANTED,
    *("New York", "york:", "York (YRK)", "Yorkshire", "UK, York", "🇬🇧 York", "York-on-Sea", "新York", "Unsaved"),
    *("Saved!", "Draft saved today", "Order 123", "Order 12.5", "Order 12 – paid", "Cart (41)", "O’Neil"),
    *("The “A” >> B/C", "北京市", "中国，北京", "Müllerin", "ÜMüller", "MÜLLER *", "C", "C++ (advanced)"),
]


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [
        (named, lambda shown, wanted: same_label(wanted, shown)),
        (mentioning, contains_words),
        (with_part, contains_part),
    ],
    ids=["named", "mentioning", "with_part"],
)
def test_the_browser_agrees_with_the_rule(page, pattern, rule):
    page.set_content("".join(f"<p><button>{text}</button>" for text in SHOWN))
    found = {wanted: page.get_by_role("button", name=pattern(wanted)).all_inner_texts() for wanted in WANTED}
    differences = [
        (wanted, shown) for wanted, shown in product(WANTED, SHOWN) if (shown in found[wanted]) != rule(shown, wanted)
    ]
    assert differences == []
