"""Aspects: which of a domain's example words a term or clause is nearest, and each aspect's score."""

from collections.abc import Iterable, Mapping
from math import sqrt

import numpy as np

from placebrief.brief import AspectScore
from placebrief.domains import Aspect, Domain
from placebrief.readings import DIMENSIONS, Role, unit
from placebrief.reviews.corpus import Corpus, Indices, Vectors
from placebrief.reviews.evidence import Evidence

NO_ASPECT = -1
MIN_LIKENESS = 0.35
MIN_CLAUSE_LIKENESS = 0.6
GENERAL_LIKENESS = 0.87
CONTEXT = 0.4
"""How much a term's clause counts beside the term itself."""
SHIFT_RATIO = 1.5
_Z = 1.96


def _bare(word: str) -> str:
    return word.lower().removesuffix("s")


def _learned(domain: Domain) -> dict[str, int]:
    """The aspects of learned terms. One that the domain no longer has is left to the vectors."""
    positions = {aspect.name: at for at, aspect in enumerate(domain.aspects)}
    words = domain.lexicon.words if domain.lexicon else {}
    return {_bare(word): positions[name] for word, name in sorted(words.items()) if name in positions}


class AspectMatcher:
    def __init__(self, domain: Domain, vectors: Mapping[str, Vectors]) -> None:
        self.aspects = domain.aspects
        self._examples = np.array([vectors[word] for word in domain.examples()], np.float32).reshape(
            -1, DIMENSIONS
        )
        self._general = np.array([word in a.general for a in domain.aspects for word in a.examples], bool)
        self._listed = _learned(domain) | {
            _bare(word): at for at, a in enumerate(domain.aspects) for word in a.examples
        }
        self._owners = np.repeat(
            np.arange(len(domain.aspects)), [len(aspect.examples) for aspect in domain.aspects]
        )

    def nearest(self, vectors: Vectors, least: float = MIN_LIKENESS) -> Indices:
        if not self.aspects:
            return np.full(len(vectors), NO_ASPECT)
        likeness = vectors @ self._examples.T
        return np.where(likeness.max(1) >= least, self._owners[likeness.argmax(1)], NO_ASPECT)

    def listed(self, words: Iterable[str], otherwise: Indices) -> Indices:
        """A word that is one of the examples, or was learned, has that aspect, wherever its vector may lie."""
        found = np.array([self._listed.get(_bare(word), NO_ASPECT) for word in words], np.intp)
        return np.where(found == NO_ASPECT, otherwise, found)

    def of_terms(self, words: Iterable[str], terms: Vectors, their_clauses: Vectors) -> Indices:
        return self.listed(words, self.nearest(unit(terms + CONTEXT * their_clauses)))

    def of_clauses(self, corpus: Corpus) -> tuple[Indices, Indices]:
        """Pairs of a clause and an aspect: its terms' and its own. "The room was dirty" is on cleanliness too."""
        words = map(corpus.term, range(len(corpus.term_vectors)))
        of_terms = self.of_terms(words, corpus.term_vectors, corpus.vectors[corpus.terms.clause])
        clauses = np.concatenate([corpus.terms.clause, np.arange(len(corpus.clauses))])
        return clauses, np.concatenate([of_terms, self.nearest(corpus.vectors, MIN_CLAUSE_LIKENESS)])

    def named_by(self, words: Iterable[str], subjects: Vectors) -> Indices:
        """The aspect that each subject is as a whole, as "meal" is all of the food."""
        if not self._general.any():
            return np.full(len(subjects), NO_ASPECT)
        likeness = subjects @ self._examples[self._general].T
        owners = self._owners[self._general][likeness.argmax(1)]
        is_named = (likeness.max(1) >= GENERAL_LIKENESS) & (self.listed(words, owners) == owners)
        return np.where(is_named, owners, NO_ASPECT)

    def with_example(self, word: str) -> int:
        return self._listed.get(_bare(word), NO_ASPECT)

    def name(self, index: int) -> str | None:
        return None if index == NO_ASPECT else self.aspects[index].name


def _interval(positive: int, count: int) -> tuple[float, float]:
    """Wilson's interval for the positive share, as scores from -1 to 1."""
    middle = (positive + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * sqrt(positive * (count - positive) / count + _Z**2 / 4) / (count + _Z**2)
    return round(2 * (middle - margin) - 1, 2) + 0.0, round(2 * (middle + margin) - 1, 2) + 0.0


def _score(evidence: Evidence, aspect: Aspect, praising: Indices, blaming: Indices) -> AspectScore:
    timeline, count = evidence.timeline, len(praising) + len(blaming)
    shift = timeline.shift(blaming, np.concatenate([praising, blaming]), SHIFT_RATIO)
    good, bad = timeline.by_period(praising), timeline.by_period(blaming)
    return AspectScore(
        aspect.name,
        round((len(praising) - len(blaming)) / count, 2) + 0.0,
        len(praising),
        len(blaming),
        *_interval(len(praising), count),
        trend=None if shift is None else "worse" if shift[1] > shift[0] else "better",
        by_period={period: [good.get(period, 0), bad.get(period, 0)] for period in sorted(good | bad)},
        scene=aspect.scene,
    )


def score_aspects(evidence: Evidence, matcher: AspectMatcher) -> list[AspectScore]:
    corpus = evidence.corpus
    clauses, aspects = matcher.of_clauses(corpus)
    polarity = np.where(corpus.clauses["role"] == Role.OPINION, corpus.clauses["polarity"], 0)[clauses]
    scores = []
    for index, aspect in enumerate(matcher.aspects):
        praising, blaming = (
            evidence.reviews_of(clauses[(aspects == index) & (polarity == sign)]) for sign in (1, -1)
        )
        if len(praising) or len(blaming):
            scores.append(_score(evidence, aspect, praising, blaming))
    return sorted(scores, key=lambda score: (-score.positive - score.negative, score.name))
