"""Every clause of a place, with what the brief counts it for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from placebrief.brief import Quote
from placebrief.digest import Materials
from placebrief.readings import POLARITIES, Role
from placebrief.records import Review
from placebrief.reviews.aspects import AspectMatcher
from placebrief.reviews.corpus import Corpus


@dataclass(frozen=True)
class Clause:
    review: Review
    quote: Quote
    polarity: str
    score: float
    role: Role
    terms: list[str]
    aspects: list[str]

    def judges(self, aspect: str) -> bool:
        """Whether it counts in the aspect's score."""
        return self.role == Role.OPINION and self.polarity != "neutral" and aspect in self.aspects


def _aspects(corpus: Corpus, matcher: AspectMatcher) -> Sequence[list[str]]:
    names: list[set[str | None]] = [set() for _ in corpus.clauses]
    for clause, aspect in np.column_stack(matcher.of_clauses(corpus)).tolist():
        names[clause].add(matcher.name(aspect))
    return [sorted(filter(None, some)) for some in names]


def clauses_of(materials: Materials) -> list[Clause]:
    """`materials` has the place's one domain. Repeated reviews are left out, as in the brief."""
    corpus = materials.corpus()
    if not len(corpus.clauses):
        return []
    aspects = _aspects(corpus, AspectMatcher(materials.domains[0], materials.examples))
    scores = np.round(corpus.scores.astype(float), 2).tolist()
    return [
        Clause(
            corpus.reviews[corpus.review_of[at]],
            corpus.quote(at),
            POLARITIES[polarity + 1],
            scores[at] + 0.0,
            Role(role),
            [corpus.term(term) for term in corpus.terms.of(at)],
            aspects[at],
        )
        for at, (polarity, role) in enumerate(corpus.clauses[["polarity", "role"]].tolist())
    ]
