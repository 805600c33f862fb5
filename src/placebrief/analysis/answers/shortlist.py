"""Which clauses the reranker should read. What is stored of each is weighed as the question model asks."""

import re
from functools import cache, cached_property

import numpy as np

from placebrief.analysis.answers.concordance import Concordance, words_in
from placebrief.analysis.reviews.corpus import Indices, Vectors
from placebrief.facets import catalogue, claim_ids
from placebrief.models.reranker import Passage
from placebrief.records.readings import Role, normalise
from placebrief.text.languages import language

_DIGIT = re.compile(r"\d")
TYPICAL_RARITY = 5
"""That of a word which one clause in 150 has. It keeps this trait as large as the others."""


@cache
def _facet_numbers() -> Indices:
    """For each claim, its facet's position in the catalogue."""
    facets = list(catalogue())
    return np.array([facets.index(claim[:-1]) for claim in claim_ids()], np.intp)


class Traits:
    """A row for each clause, in the order of the question model's `PROBE` columns."""

    def __init__(self, words: Concordance) -> None:
        self.words, self._corpus = words, words.corpus

    @cached_property
    def _stored(self) -> Vectors:
        corpus, count = self._corpus, self.words.count
        terms, facets = np.zeros_like(corpus.vectors), np.zeros((count, len(catalogue())), np.float32)
        np.add.at(terms, corpus.terms.clause, corpus.term_vectors)
        np.add.at(
            facets, (corpus.claim_clauses, _facet_numbers()[corpus.claims["claim"]]), corpus.claim_chances
        )
        roles = corpus.clauses["role"][:, None] == np.arange(len(Role))
        has_number = [bool(_DIGIT.search(text)) for text in self.words.texts]
        columns = (corpus.vectors, normalise(terms), np.sqrt(facets), roles, has_number, corpus.scores)
        return np.column_stack(columns).astype(np.float32)

    def shared_words(self, question: str) -> Vectors:
        """How rare the question's words are that each clause has. Rarity stops growing with the size of a place."""
        words, rarity = self.words, np.zeros(self.words.count, np.float32)
        for word in sorted(set(words_in(question)) - language(self._corpus.language).function):
            if len(clauses := np.unique(words.uses(word).clauses)):
                rarity[clauses] += min(np.log(words.count / len(clauses)) / TYPICAL_RARITY, 1.2)
        shared: Vectors = np.sqrt(rarity)
        return shared

    def of(self, question: str) -> Vectors:
        return np.column_stack((self._stored, self.shared_words(question)))


def passage(words: Concordance, clause: int) -> Passage:
    needs_context = words.continues[clause] and not words.has_term[clause]
    context = words.texts[clause - 1] if needs_context else ""
    return Passage(words.texts[clause], context, bool(words.corpus.clauses["polarity"][clause] < 0))
