"""A summary made of quotes: the main pros and the main complaint, in the words that most guests share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from placebrief.brief import Keyword, Quote
from placebrief.readings import Role, unit
from placebrief.reviews.clusters import spread
from placebrief.reviews.corpus import Indices
from placebrief.reviews.evidence import Evidence, length_fault
from placebrief.reviews.languages import WORD, language
from placebrief.reviews.points import Finding
from placebrief.reviews.rarity import distinctive
from placebrief.words import UNSPACED, length_in_words

WORDS = 70
SLACK = 6
QUOTE_WORDS = (6, 16)
SAMPLE = 150
SHORTLIST = 40
MIN_QUOTABLE = 0.4
SAME_STATEMENT = 0.8
MOSTLY_BAD = -0.2
SAME_WORDING = 0.6

# What a quote is chosen for, beside reading well. Set on the dev hotels of the summary sets.
SHARED_WORDING = 1.0
WORD_COST = 0.12
TYPICAL = 1.5
PERSONAL = 0.35
PARTICULAR = 0.3


def _wording(text: str) -> set[str]:
    """Words and pairs of words; in Chinese, characters and pairs of characters."""
    words = WORD.findall(UNSPACED.sub(r" \g<0> ", text.lower()))
    return {*words, *map(" ".join, pairwise(words))}


@dataclass
class _Summary:
    evidence: Evidence
    particulars: list[str]
    quotes: dict[int, Quote]

    def length(self) -> float:
        return sum(length_in_words(quote.text) for quote in self.quotes.values())

    def add(self, clauses: Indices) -> int | None:
        """Quote the clause that shares most wording with the others, unless the summary already says it."""
        corpus, fitness = self.evidence.corpus, self.evidence.fitness
        centre = unit(corpus.vectors[clauses].sum(0))
        if any(corpus.vectors[taken] @ centre >= SAME_STATEMENT or taken in clauses for taken in self.quotes):
            return None
        sample = spread(clauses, SAMPLE).tolist()
        shares = Counter(gram for clause in sample for gram in _wording(corpus.quote(clause).text))
        quoted = [_wording(quote.text) for quote in self.quotes.values()]
        said = {gram for wording in quoted for gram in wording if " " in gram}
        merits = fitness[clauses] + TYPICAL * corpus.vectors[clauses] @ centre
        room = WORDS + SLACK - self.length()
        options = []
        for at in np.argsort(-merits, kind="stable")[:SHORTLIST].tolist():
            clause, quote = int(clauses[at]), corpus.quote(clauses[at])
            wording, length = _wording(quote.text), length_in_words(quote.text)
            is_repeat = any(
                len(wording & taken) >= SAME_WORDING * min(len(wording), len(taken)) for taken in quoted
            )
            if length > room or corpus.quotable[clause] < MIN_QUOTABLE or is_repeat:
                continue
            shared = sum(np.sqrt(max(shares[gram] - 1, 0) / len(sample)) for gram in sorted(wording - said))
            merit = (
                merits[at]
                + SHARED_WORDING * (shared / 4 - WORD_COST * length)
                + PARTICULAR * any(phrase in quote.text.lower() for phrase in self.particulars)
                - PERSONAL * len(wording & language(corpus.language).personal)
                - 2 * length_fault(quote.text, QUOTE_WORDS)
                - quote.text.isupper()
            )
            options.append((merit, -clause, quote))
        if not options:
            return None
        _, chosen, quote = max(options)
        self.quotes[-chosen] = quote
        return -chosen


def _varied(findings: Sequence[Finding]) -> list[Finding]:
    """By weight, but each further point on one aspect counts for half the one before."""
    seen: Counter[str | None] = Counter()
    weights = []
    for finding in findings:
        weights.append(
            finding.weight
            * 0.5 ** seen[finding.point.aspect]
            * (1 if finding.point.trend != "fading" else 0.5)
        )
        seen[finding.point.aspect] += 1
    return [findings[at] for at in np.argsort(-np.array(weights), kind="stable").tolist()]


def summarise(
    evidence: Evidence, pros: Sequence[Finding], cons: Sequence[Finding], keywords: Sequence[Keyword]
) -> list[Quote]:
    corpus = evidence.corpus
    particulars = [keyword.phrase.lower() for keyword in distinctive(keywords, corpus.language, {}, 0)]
    summary = _Summary(evidence, particulars, {})
    # The main complaint has its place first, so that praise cannot crowd it out.
    for finding in [*cons[:1], *_varied([*pros[:12], *cons[1:6]])]:
        summary.add(finding.clauses)

    # With few reviews there are few points, and single opinions fill the rest.
    opinions = np.flatnonzero(np.isin(corpus.clauses["role"], (Role.OPINION, Role.VERDICT)))
    merits = (
        evidence.fitness[opinions]
        + np.abs(corpus.scores[opinions]) / 2
        - (corpus.clauses["role"][opinions] == Role.VERDICT)
    )
    for clause in opinions[np.argsort(-merits, kind="stable")[:SHORTLIST]]:
        if summary.length() < WORDS - 2 * SLACK:
            summary.add(np.array([clause]))
    if not summary.quotes and len(opinions):
        return [evidence.best_quote(opinions)]

    mostly = 1 if corpus.tones.mean() >= MOSTLY_BAD else -1
    return [
        summary.quotes[clause]
        for clause in sorted(summary.quotes, key=lambda at: mostly * corpus.scores[at] < 0)
    ]
