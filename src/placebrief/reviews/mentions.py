"""Mentions: each thing that a clause praises or blames, with what it says of it."""

from dataclasses import dataclass

import numpy as np

from placebrief.readings import NO_ALERT, SCALE, Role, unit
from placebrief.reviews.corpus import Corpus, Indices
from placebrief.reviews.languages import language
from placebrief.reviews.qualities import Saying, sayings
from placebrief.reviews.subjects import WHOLE, Subjects

NO_TERM = -1
MIN_STRENGTH = 0.84
MIN_TERM_STRENGTH = 0.55
TONE_WEIGHT = 0.15
"""A lone complaint in a glowing review is more often a misreading, so it needs a higher score."""
WORD_WEIGHT = 0.2
"""So much less will do where a clause has a word of praise or blame."""
LISTED_TERM_WEIGHT = 0.8
"""Where a clause has several terms, its vector is drawn this far towards each in turn."""
_COORDINATED = 6


@dataclass(frozen=True)
class Mention:
    clause: int
    term: int
    sayings: list[Saying]


def said_of(term: tuple[int, int], others: list[tuple[int, int]], said: list[Saying]) -> list[Saying]:
    """The sayings that no other term is nearer to. Terms in a list share theirs: "great food and wine"."""

    def distance(span: tuple[int, int], saying: Saying) -> int:
        return max(saying.start - span[1], span[0] - saying.end)

    own = [
        saying
        for saying in said
        if all(distance(term, saying) <= distance(other, saying) for other in others)
    ]
    listed = any(0 <= max(other[0] - term[1], term[0] - other[1]) <= _COORDINATED for other in others)
    return own or (said if listed else [])


class Mentions:
    """All the mentions of one sign."""

    def __init__(self, corpus: Corpus, subjects: Subjects, sign: int) -> None:
        self.sign, self._terms = sign, corpus.terms
        self.items: list[Mention] = []
        strengths = sign * (corpus.scores + TONE_WEIGHT * corpus.tones[corpus.review_of])
        chosen = (corpus.clauses["role"] == Role.OPINION) & (strengths >= MIN_STRENGTH - WORD_WEIGHT)
        term_strengths = (sign * corpus.terms.records["score"].astype(int) / SCALE).tolist()
        is_alert = corpus.clauses["alert"] != NO_ALERT
        listed = []
        for clause in np.flatnonzero(chosen).tolist():
            said, found = sayings(corpus, clause, sign), corpus.terms.of(clause)
            spans = {term: corpus.terms.span(term) for term in found}
            terms = [
                term
                for term in found
                if term_strengths[term] >= (0 if said or strengths[clause] >= 1 else MIN_TERM_STRENGTH)
            ]
            if (found and not terms) or (not said and (strengths[clause] < MIN_STRENGTH or is_alert[clause])):
                continue  # the reader is in two minds, or the brief has it as an alert
            if len(terms) > 1:
                terms = [term for term in terms if subjects.of_term[term] != WHOLE] or terms[:1]
            for term in terms:
                others = [span for other, span in spans.items() if other != term]
                is_guest = subjects.spellings[term] in language(corpus.language_of(clause)).guests
                self.items.append(
                    Mention(clause, term, [] if is_guest else said_of(spans[term], others, said))
                )
            if not terms:
                self.items.append(Mention(clause, NO_TERM, said))
            listed += [len(terms) > 1] * max(len(terms), 1)

        self.qualities = [{saying.quality for saying in item.sayings} for item in self.items]
        self.clauses: Indices = np.array([item.clause for item in self.items], np.intp)
        self.terms: Indices = np.array([item.term for item in self.items], np.intp)
        self.reviews: Indices = corpus.review_of[self.clauses]
        self.subjects: Indices = np.append(subjects.of_term, WHOLE)[self.terms]
        vectors, drawn = corpus.vectors[self.clauses], np.flatnonzero(listed)
        vectors[drawn] += LISTED_TERM_WEIGHT * corpus.term_vectors[self.terms[drawn]]
        self.vectors = unit(vectors)

    def names_a_thing(self, member: int) -> bool:
        """Whether a mention's term is something other than the place, or the very word that judges it (price)."""
        item = self.items[member]
        if self.subjects[member] == WHOLE:
            return False
        start, end = self._terms.span(item.term)
        return not any(start <= saying.start < end for saying in item.sayings)

    def count(self, members: Indices | list[int]) -> int:
        """How many distinct reviews these mentions are in."""
        return len(set(self.reviews[members].tolist()))
