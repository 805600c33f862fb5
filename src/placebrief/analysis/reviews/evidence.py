"""The evidence for a point: its reviews, their ratings and dates, and the best clause to quote."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placebrief.analysis.reviews.clusters import subsample
from placebrief.analysis.reviews.corpus import Corpus, Indices, Vectors
from placebrief.analysis.reviews.timeline import Timeline
from placebrief.records.brief import Point, Quote
from placebrief.records.readings import NO_ALERT
from placebrief.text.languages import phrase_key
from placebrief.text.words import capitalised, length_in_words

GAP_PRIOR_REVIEWS = 5
"""A rating gap that rests on this many reviews is shrunk to half its size."""
QUOTE_WORDS = (5, 18)
_EDGE = re.compile(r"^[^\w$£€]+|[^\w%$£€]+$")


@dataclass(frozen=True)
class QuoteStyle:
    """What one part of a brief wants of a quote: the weights with which `Evidence.best_clause` scores a clause."""

    words: tuple[int, int]
    """The range of lengths that costs nothing."""
    length: float = 1
    """The penalty for a length outside that range."""
    capitals: float = 0
    """The penalty for a text in capitals."""
    typical: float = 0
    """For similarity to the mean of the candidates."""
    quotable: float = 0
    fitness: float = 0
    recency: float = 0
    shortlist: int | None = None
    """If set, only this many leading candidates have their text scored, which is the slow part."""


POINT_STYLE = QuoteStyle(QUOTE_WORDS, 0.8, capitals=0.3, typical=2, fitness=1, recency=0.15, shortlist=60)
LABEL_STYLE = QuoteStyle((2, 5), typical=3, quotable=1)
LABEL_WORDS_BONUS = 0.3


@dataclass(frozen=True)
class Finding:
    point: Point
    weight: float
    """Its share of the reviews, with recent ones counting more."""
    clauses: Indices


def shrunk_gap(values: Vectors, reviews: Indices) -> float | None:
    """The mean value of these reviews less that of the others, shrunk if either are few. NaNs are left out."""
    known = ~np.isnan(values)
    inside = np.zeros(len(values), bool)
    inside[reviews] = True
    ours, others = values[known & inside], values[known & ~inside]
    if not len(ours) or not len(others):
        return None
    count = min(len(ours), len(others))
    return float(ours.mean() - others.mean()) * count / (count + GAP_PRIOR_REVIEWS)


def length_fault(text: str, words: tuple[int, int] = QUOTE_WORDS) -> float:
    """How far a text is outside a range of lengths, as a share of the limit that it passes."""
    length = length_in_words(text)
    return max(0, 1 - length / words[0], length / words[1] - 1)


def echo(text: str, label: str, code: str | None) -> float:
    """The share of a label's words that a text has."""
    said, wanted = phrase_key(text, code), phrase_key(label, code).split()
    return sum(word in said for word in wanted) / max(len(wanted), 1)


class Evidence:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline([review.date for review in self.corpus.reviews])

    @cached_property
    def ratings(self) -> Vectors:
        return np.array([review.rating for review in self.corpus.reviews], np.float32)

    @cached_property
    def fitness(self) -> Vectors:
        """Each clause's quotability, plus bonuses for being in the main language and for holding no alert."""
        corpus = self.corpus
        main = np.array([code == corpus.language for code in corpus.languages], bool)
        is_plain = corpus.clauses["alert"] == NO_ALERT
        return np.asarray(corpus.quotable + np.float32(1.5) * main[corpus.review_of] + is_plain)

    def reviews_of(self, clauses: Indices) -> Indices:
        return np.unique(self.corpus.review_of[clauses])

    def review_ids(self, clauses: Indices) -> list[str]:
        """The newest first."""
        reviews = (self.corpus.reviews[review] for review in self.reviews_of(clauses).tolist())
        return [review.id for review in sorted(reviews, key=lambda review: review.date or "", reverse=True)]

    def best_quote(self, clauses: Indices, bonus: NDArray[np.floating] | float = 0) -> Quote:
        return self.corpus.quote(self.best_clause(clauses, bonus=bonus))

    def best_clause(
        self,
        clauses: Indices,
        label: str = "",
        bonus: NDArray[np.floating] | float = 0,
        style: QuoteStyle = POINT_STYLE,
        text_bonus: Callable[[int, str], float] = lambda clause, text: 0,
    ) -> int:
        """The clause that scores highest in a style, favouring those that have the label's words.

        `bonus` is added before the shortlist is drawn up, and `text_bonus` after it.
        """
        corpus = self.corpus
        # A weight of zero skips its term, so that a label costs no pass over the whole place.
        scores = (
            style.typical * (corpus.vectors[clauses] @ corpus.centre(clauses))
            + (style.fitness and style.fitness * self.fitness[clauses])
            + style.quotable * corpus.quotable[clauses]
            + (style.recency and style.recency * self.timeline.weights[corpus.review_of[clauses]])
            + bonus
        )

        def score(position: int) -> float:
            text = corpus.quote(clause := int(clauses[position])).text
            return (
                float(scores[position])
                + (LABEL_WORDS_BONUS * echo(text, label, corpus.language) if label else 0)
                - style.length * length_fault(text, style.words)
                - style.capitals * text.isupper()
                + text_bonus(clause, text)
            )

        return int(clauses[max(np.argsort(-scores, kind="stable")[: style.shortlist], key=score)])

    def finding(self, clauses: Indices, label: str, aspect: str | None, quote: Quote, **more: Any) -> Finding:
        corpus, reviews = self.corpus, self.reviews_of(clauses)
        weight, trend = self.timeline.standing(reviews)
        gap = shrunk_gap(self.ratings, reviews)
        point = Point(
            label=label,
            aspect=aspect,
            reviews=len(reviews),
            review_ids=self.review_ids(clauses),
            quote=quote,
            share=round(len(reviews) / len(corpus.reviews), 4),
            rating_gap=None if gap is None else round(gap, 2) + 0.0,
            trend=trend,
            by_period=self.timeline.by_period(reviews),
            spans=[corpus.span(clause) for clause in np.unique(clauses).tolist()],
            **more,
        )
        return Finding(point, weight, clauses)


def short_clause(corpus: Corpus, clauses: Indices) -> str:
    """A label made of the best short clause, in the main language if there is one."""
    local = clauses[[corpus.language_of(clause) == corpus.language for clause in clauses.tolist()]]
    best = Evidence(corpus).best_clause(subsample(local if len(local) else clauses, 400), style=LABEL_STYLE)
    text = " ".join(_EDGE.sub("", corpus.quote(best).text).split())
    return capitalised(text.lower() if text.isupper() else text)


def by_weight(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: (-round(one.weight, 9), -one.point.reviews, one.point.label))
