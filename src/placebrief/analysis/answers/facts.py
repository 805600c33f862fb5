"""How much, how long, how far, when and how many: the values that guests give."""

import re
from collections import Counter, defaultdict
from functools import cache

import numpy as np

from placebrief.analysis.answers.meaning import Meaning
from placebrief.analysis.answers.retrieval import Finding, Search
from placebrief.analysis.answers.values import EITHER_HALF, HALVES, Value, values_in
from placebrief.analysis.reviews.claims import MIN_POLARITY
from placebrief.records.answers import Measure
from placebrief.records.readings import Role
from placebrief.text.words import capitalised

FREE = ("free",)
_NOT_FREE = re.compile(
    r"(?:\bno|\bnot|n't|\bwish|\bshould|\bkein\w*|\bnicht|\bpas|\bnon|\bnão|不|没)[\w ]{0,20}$", re.I
)
Spellings = dict[tuple[object, ...], list[tuple[int, str]]]
"""The clauses that give each value, and how they write it."""


def _values(search: Search, clause: int, measure: Measure) -> list[Value]:
    """ "No free internet" gives no price."""
    if measure == "clock" and search.corpus.clauses["role"][clause] == Role.NARRATIVE:
        return []  # when a guest checked in is not when check-in is
    text, is_blame = search.words.texts[clause], search.corpus.scores[clause] <= -MIN_POLARITY
    return [
        value
        for value in values_in(text, measure, search.corpus.language_of(clause))
        if value.key != FREE or not (is_blame or _NOT_FREE.search(text[: value.start]))
    ]


def _settle(uses: Spellings) -> None:
    """A bare "7:30" joins the commoner of 7:30am and 7:30pm."""
    for key in [key for key in uses if key[0] == EITHER_HALF]:
        if halves := [other for half in HALVES if (other := (half, *key[1:])) in uses]:
            uses[max(halves, key=lambda other: len(uses[other]))] += uses.pop(key)


def _finding(rank: int, uses: list[tuple[int, str]]) -> Finding:
    spellings = Counter(spelling.lower() for _, spelling in uses)
    label = capitalised(min(spellings, key=lambda one: (-spellings[one], -len(one), one)).rstrip("."))
    return Finding(label, np.array([clause for clause, _ in uses], np.intp), rank=rank)


def facts(meaning: Meaning, measure: Measure) -> list[Finding]:
    """In each clause that has a value and answers, the value that is nearest to the reranker's words."""
    search, values = meaning.search, cache(lambda clause: _values(meaning.search, clause, measure))
    uses: Spellings = defaultdict(list)
    clauses = meaning.best(lambda at: bool(values(at)))
    # The reranker hardly tells check-in from check-out, and their names do.
    naming = clauses[search.naming(search.query)[clauses]]
    for clause in (naming if len(naming) else clauses).tolist():
        start, end = search.judged(clause).span
        value = min(values(clause), key=lambda one: max(one.start - end, start - one.end))
        uses[value.key].append((clause, search.words.texts[clause][value.start : value.end]))
    _settle(uses)
    # Those who pay give many prices, which would let a few who did not come first.
    if 3 * len(uses.get(FREE, ())) < sum(map(len, uses.values())):
        uses.pop(FREE, None)
    return [_finding(rank, some) for rank, some in enumerate(uses.values())]
