"""How well each of several texts matches a query, in English or in a script written without spaces."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese, Korean
UNSPACED_RUN_OR_WORD = re.compile(rf"([{UNSPACED}]+)|([^\W{UNSPACED}]+)")
WORD_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_STOP_WORDS = (
    "a an and are as at be by can did do does for from how i in is it of on or that the to was what when which who"
)
STOP_WORDS = set(_STOP_WORDS.split())
SATURATION = 1.2  # BM25's k1: the lower it is, the less a repeated term adds


def match_scores(texts: list[str], query: str) -> list[float]:
    """Return the BM25 score of each text, without the term for length: the texts are of much the same size."""
    wanted = set(_terms(query))
    term_counts = []
    texts_with_term: Counter[str] = Counter()
    for text in texts:
        counts = Counter(term for term in _terms(text) if term in wanted)
        term_counts.append(counts)
        texts_with_term.update(counts.keys())

    scores = []
    for counts in term_counts:
        score = 0.0
        for term, count in counts.items():
            having = texts_with_term[term]
            rarity = math.log(1 + (len(texts) - having + 0.5) / (having + 0.5))
            score += rarity * count / (count + SATURATION)
        scores.append(score)
    return scores


def _terms(text: str) -> list[str]:
    """Return word stems, and pairs of characters for the scripts that put no space between words."""
    terms: list[str] = []
    for run, word in UNSPACED_RUN_OR_WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if run:
            pair_count = max(1, len(run) - 1)
            terms += [run[start : start + 2] for start in range(pair_count)]
        elif word not in STOP_WORDS:
            forms = {word, *word.split("_")}  # lru_cache is also found by "cache"
            terms += [WORD_ENDING.sub("", form) for form in forms if form]
    return terms
