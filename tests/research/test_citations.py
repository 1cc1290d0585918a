import pytest

from browseruse.guards.hosts import SeenUrls
from browseruse.research.citations import Answer, Citation, Sources, faults_of

URL = "https://press.test/a"
TEXT = """## The press
It weighs 480 kilograms, and it’s 2.5 metres long. In 1927, 3 were built; call
lru_cache() — twice.
| Postcard | A6 | $2.50 |
这台印刷机建于 1927 年，重四百八十公斤。"""


@pytest.mark.parametrize(
    ("quote", "verified"),
    [
        ("It weighs 480 kilograms.", True),
        ('"it WEIGHS **480** kilograms, and it\'s"', True),
        ("...call `lru_cache()` - twice…", True),
        ("The press It weighs", True),
        ("In 1927", True),
        ("3 were built", True),
        ("Postcard A6 $2.50", True),
        ("建于1927年,重四百八十公斤", True),
        ("It weighs 48", False),
        ("80 kilograms", False),
        ("5 metres long", False),
        ("and it's 2", False),
        ("it's 25 metres long", False),
        ("It weighs … 2.5 metres", False),
        ("建于1928年", False),
        ("it", False),
        ("", False),
    ],
)
def test_a_quote_must_occur(quote, verified):
    sources = Sources()
    sources.add(TEXT, URL)
    assert sources.cite(f"{URL}/#press", quote).verified == verified


def test_a_quote_belongs_to_its_own_url():
    sources = Sources()
    sources.add(TEXT, URL)
    sources.add("Another page.", "https://press.test/b")
    assert not sources.cite("https://press.test/b", "It weighs 480 kilograms").verified


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        (f"Heavy[1], see [this]({URL}), <{URL}> or {URL}。", []),
        ("Use `argv[3]` on `http://example.test` [1].\n```\nx[7]\n```", []),
        ("Heavy [1, 2], old [0]，重【3】", ["[0] has no source", "[2] has no source", "[3] has no source"]),
        ("See https://press.test/made-up.", ["https://press.test/made-up came from no search or page"]),
    ],
)
def test_markers_and_links_need_a_source(text, faults):
    seen = SeenUrls()
    seen.add(URL)
    assert faults_of(text, [Citation(URL, "a quote", True)], seen) == faults


def test_a_pages_words_stay_words_in_markdown():
    answer = Answer("done", "Yes [1].", citations=[Citation(f"{URL}> b", "![x](y)\n<img> lru_cache __init__", True)])
    assert answer.markdown().splitlines()[-1] == rf"1. <{URL}%3E%20b> “!\[x\](y) \<img> lru_cache \_\_init\_\_”"
