"""Answers by meaning: the reranker reads the likeliest clauses, and says which answer a question, and how."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice

import numpy as np

from placebrief.analysis.answers.questions import MAX_NAME_WORDS
from placebrief.analysis.answers.retrieval import Search
from placebrief.analysis.answers.shortlist import Traits
from placebrief.analysis.reviews.corpus import Indices, Vectors
from placebrief.facets import opposite
from placebrief.records.answers import Answer
from placebrief.text.words import length_in_words

FIRST_READ, FURTHER, MOST_READ = 16, 8, 120
MIN_FOUND = 2
"""Reading goes on for as long as so many of the last few clauses answer."""
OF_LEAD = 0.2
"""What a clause loses from the reranker's log-odds, for each point that it is behind the first of the shortlist."""
MIN_AGREEMENT = 0.7
MIN_FOR_BEST, NEAR_BEST = 1.0, 1.0
"""The relevance that the best clause needs for there to be an answer, and how far below it the others may be."""
MIN_ALONE = 1.7
"""One review alone is more often a misreading."""
SURE = 2.0
"""A clause this relevant answers, however far it is below the best."""
FEW_CLAUSES, USUAL_CLAUSES, PER_SIZE = 150, 500, 0.3
"""The more clauses a place has, the nearer the nearest of them comes by chance."""
CHECKED = 8
MIN_SUPPORT = (-3.0, 1.0)
"""The mean relevance of a count's clauses, if the question is surely as wide as their facet, and if surely narrower."""


class Meaning:
    def __init__(self, search: Search) -> None:
        self.search = search

    @cached_property
    def _hints(self) -> Vectors:
        text = self.search.query.text
        hints: Vectors = Traits(self.search.words).of(text) @ self.search.models.probe(text)
        return hints

    @cached_property
    def likeliest(self) -> list[int]:
        """Every clause, in the shortlist's order."""
        order: list[int] = np.argsort(-self._hints, kind="stable").tolist()
        return order

    def relevance(self, clause: int) -> float:
        luck = PER_SIZE * np.log(max(self.search.words.count, FEW_CLAUSES) / USUAL_CLAUSES)
        lead = self._hints[self.likeliest[0]] - self._hints[clause]
        return float(self.search.judged(clause).relevance - OF_LEAD * lead - luck)

    def best(self, fits: Callable[[int], bool] = lambda _: True) -> Indices:
        """The clauses that answer the question, the surest first."""
        waiting = filter(fits, self.likeliest[: 10 * MOST_READ])
        read = list(islice(waiting, FIRST_READ))
        while read and (top := max(map(self.relevance, read))) >= MIN_FOR_BEST:
            kept = [at for at in read if self.relevance(at) >= min(top - NEAR_BEST, SURE)]
            goes_on = len(set(kept) & set(read[-FURTHER:])) >= MIN_FOUND and len(read) < MOST_READ
            if not (goes_on and (more := list(islice(waiting, FURTHER)))):
                clauses = np.array(sorted(kept, key=self.relevance, reverse=True), np.intp)
                return clauses if top >= MIN_ALONE or self.search.review_count(clauses) > 1 else clauses[:0]
            read += more
        return np.zeros(0, np.intp)

    def sides(self) -> tuple[Indices, Indices]:
        """A clause whose side is in doubt takes neither."""
        search, query = self.search, self.search.query
        fits = np.ones(search.words.count, bool)
        # Given little but a rare name, the reranker guesses: a fine old lift is no helipad.
        if query.asks == "existence" and query.things and length_in_words(query.text) <= MAX_NAME_WORDS:
            fits = search.words.around(search.words.mask(search.named().clauses))
        # The reader knows its own complaints better. Without it, any misery at night is a Yes to bed bugs.
        elif query.is_counted and not query.is_hopeful:
            either = [*query.claims, *map(opposite, query.claims)]
            fits = search.claiming(either, least=0) | search.naming(query)
        clauses = self.best(lambda at: bool(fits[at]))
        agreement = np.array([self.search.judged(at).agreement for at in clauses.tolist()])
        return clauses[agreement >= MIN_AGREEMENT], clauses[agreement <= -MIN_AGREEMENT]

    def bears_out(self, answer: Answer, narrowness: float) -> bool:
        """Whether a side that was counted without the reranker answers this very question, by a sample of its clauses.

        "Do they take a deposit?" is not answered by every complaint about a bill.
        """
        spans, ids, corpus = set(answer.spans), set(answer.review_ids), self.search.corpus
        reviews = {at for at, review in enumerate(corpus.reviews) if review.id in ids}
        own = [at for at in self.likeliest if corpus.owners[at] in reviews and corpus.span(at) in spans]
        if not (sample := own[:: -(-len(own) // CHECKED) or 1]):
            return False
        return bool(np.mean(list(map(self.relevance, sample))) >= np.interp(narrowness, (0, 1), MIN_SUPPORT))
