"""What stands behind a point: its reviews, their ratings and dates, and the best clause to quote."""

from collections.abc import Sequence

import numpy as np

from placebrief.brief import Point, Quote
from placebrief.readings import unit
from placebrief.reviews.corpus import Corpus, Indices, Vectors
from placebrief.reviews.languages import phrase_key
from placebrief.reviews.timeline import Timeline
from placebrief.words import length_in_words

GAP_DOUBT = 5
"""A rating gap seen in this many reviews is taken at half its size."""
QUOTE_WORDS = (5, 18)
_SHORTLIST = 60


def shrunk_gap(values: Vectors, reviews: Indices) -> float | None:
    """The mean of these reviews' values less the mean of the others'. NaN is no value."""
    known = ~np.isnan(values)
    inside = np.zeros(len(values), bool)
    inside[reviews] = True
    ours, others = values[known & inside], values[known & ~inside]
    if not len(ours) or not len(others):
        return None
    count = min(len(ours), len(others))
    return float(ours.mean() - others.mean()) * count / (count + GAP_DOUBT)


def length_fault(text: str, words: tuple[int, int] = QUOTE_WORDS) -> float:
    """How far a text is outside a range of lengths, as a share of that range's end."""
    length = length_in_words(text)
    return max(0, 1 - length / words[0], length / words[1] - 1)


def echo(text: str, label: str, code: str | None) -> float:
    """The share of a label's words that a text has."""
    said, wanted = phrase_key(text, code), phrase_key(label, code).split()
    return sum(word in said for word in wanted) / max(len(wanted), 1)


class Evidence:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.timeline = Timeline([review.date for review in corpus.reviews])
        self.ratings = np.array([review.rating for review in corpus.reviews], np.float32)
        main = np.array([code == corpus.language for code in corpus.languages], bool)
        self.fitness: Vectors = corpus.quotable + np.float32(1.5) * main[corpus.review_of]
        """How fit each clause is to be quoted, whatever it is quoted for."""

    def reviews_of(self, clauses: Indices) -> Indices:
        return np.unique(self.corpus.review_of[clauses])

    def best_quote(self, clauses: Indices, label: str = "", typical: Vectors | None = None) -> Quote:
        """The clause that reads well, is typical of these and bears out the label."""
        corpus = self.corpus
        if typical is None:
            typical = corpus.vectors[clauses] @ unit(corpus.vectors[clauses].sum(0))
        merits = 2 * typical + self.fitness[clauses] + 0.15 * self.timeline.weights[corpus.review_of[clauses]]

        def merit(position: int) -> float:
            text = corpus.quote(clauses[position]).text
            echoed = echo(text, label, corpus.language)
            return float(merits[position]) + 0.3 * echoed - 0.8 * length_fault(text) - 0.3 * text.isupper()

        return corpus.quote(clauses[max(np.argsort(-merits, kind="stable")[:_SHORTLIST], key=merit)])

    def point(self, clauses: Indices, label: str, aspect: str | None, quote: Quote) -> tuple[float, Point]:
        """A point, and how much of today's opinion it is."""
        corpus, reviews = self.corpus, self.reviews_of(clauses)
        weight, trend = self.timeline.standing(reviews)
        gap = shrunk_gap(self.ratings, reviews)
        newest_first = sorted(
            reviews.tolist(), key=lambda review: corpus.reviews[review].date or "", reverse=True
        )
        return weight, Point(
            label=label,
            aspect=aspect,
            reviews=len(reviews),
            review_ids=[corpus.reviews[review].id for review in newest_first],
            quote=quote,
            share=round(len(reviews) / len(corpus.reviews), 4),
            rating_gap=None if gap is None else round(gap, 2) + 0.0,
            trend=trend,
            by_period=self.timeline.by_period(reviews),
            spans=[corpus.span(clause) for clause in np.unique(clauses).tolist()],
        )


def by_weight(weighed: Sequence[tuple[float, Point]]) -> list[Point]:
    return [
        point
        for _, point in sorted(
            weighed, key=lambda pair: (-round(pair[0], 9), -pair[1].reviews, pair[1].label)
        )
    ]
