"""Finding the clauses that bear on a question, by their words and their stored vectors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from placebrief.analysis.answers.concordance import Concordance, Mask, Uses, bare, joined
from placebrief.analysis.answers.questions import Query
from placebrief.analysis.answers.shortlist import passage
from placebrief.analysis.reviews.claims import MIN_CHANCE
from placebrief.analysis.reviews.corpus import Indices, Vectors
from placebrief.facets import amenities, claim_ids, opposite
from placebrief.models.questions import LANGUAGES, Presence
from placebrief.models.reranker import Judgement, Passage
from placebrief.records.answers import Stance
from placebrief.records.readings import Role, normalise
from placebrief.text.languages import language

TRANSLATION, SYNONYM = 0.8, 0.92
"""How similar a term must be to a question's word, to name the same thing in another language, and in its own."""
NEAR_BEST = 0.05
SAME_MEANING = 0.85
"""A clause this like the question bears on it, in whatever words."""

Extractor = Callable[[str, str], tuple[int, int, float]]
"""From a question and a passage to the answer's start, its end and the model's margin."""


@dataclass(frozen=True)
class Models:
    of_word: Callable[[str], Vectors]
    of_sentence: Callable[[str], Vectors]
    extract: Extractor
    presence: Callable[[str, tuple[int, int] | None], Presence]
    probe: Callable[[str], Vectors]
    judge: Callable[[str, Passage], Judgement]


@dataclass(frozen=True)
class Finding:
    """An answer, before it is counted and quoted."""

    label: str
    clauses: Indices
    quotable: Indices | None = None
    """Those of the clauses that bear the label out best."""
    stance: Stance | None = None
    rank: int = 0
    """Its place in the order of relevance, which decides between equal counts."""


@cache
def _amenity_names() -> dict[tuple[str, ...], str]:
    return {bare(name): amenity for amenity in amenities() for name in (amenity, *names_of(amenity))}


def amenity_of(query: Query, name: str) -> str:
    return _amenity_names().get(bare(name), query.amenity) if name in query.things else ""


def names_of(amenity: str) -> list[str]:
    return "/".join(amenities()[amenity][code] for code in LANGUAGES).split("/")


class Search:
    def __init__(self, words: Concordance, query: Query, models: Models) -> None:
        self.words, self.query, self.models = words, query, models
        self.corpus = corpus = words.corpus
        self.is_about_here: Mask = corpus.clauses["role"] != Role.ASIDE
        codes = np.array(corpus.languages, object)[corpus.review_of]
        self._languages: dict[str | None, Mask] = {code: codes == code for code in set(corpus.languages)}
        self._uses: dict[str, Uses] = {}

    @cached_property
    def similarity(self) -> Vectors:
        """How like each clause is to the nearest wording of the question."""
        wordings = np.array([self.models.of_sentence(one.text) for one in self.query.wordings()])
        nearest: Vectors = (self.corpus.vectors @ wordings.T).max(1)
        return nearest

    @cached_property
    def _terms(self) -> tuple[list[tuple[str, str | None]], Vectors]:
        """Each spelling of a term with its language, and their vectors."""
        uses: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for term, clause in enumerate(self.corpus.terms.clause.tolist()):
            uses[self.corpus.term(term).lower(), self.corpus.language_of(clause)].append(term)
        sums = [self.corpus.term_vectors[terms].sum(0) for terms in uses.values()]
        return list(uses), normalise(np.array(sums).reshape(len(uses), self.corpus.vectors.shape[1]))

    def _other_names(self, name: str) -> Iterator[Uses]:
        """Where the reviews call a thing otherwise, in the question's language or in another."""
        spellings, vectors = self._terms
        similarity = vectors @ self.models.of_word(name.lower())
        is_foreign = np.array([own != self.query.language for _, own in spellings], bool)
        least = max(TRANSLATION, similarity[is_foreign].max(initial=0) - NEAR_BEST)
        for at in np.flatnonzero(similarity >= np.where(is_foreign, least, SYNONYM)).tolist():
            spelling, own = spellings[at]
            # "Chicken" is near to "fried chicken", but is not it.
            if not set(bare(spelling)) < set(bare(name)):
                uses = self.words.uses(spelling, as_noun=True)
                yield uses.where(self._languages[own][uses.clauses])

    def _of_amenity(self, amenity: str) -> Iterator[Uses]:
        for code, is_in_it in self._languages.items():
            for name in amenities()[amenity][code if code in LANGUAGES else "en"].split("/"):
                uses = self.words.uses(name)
                yield uses.where(is_in_it[uses.clauses])

    def _written(self, name: str) -> Uses:
        """Where a name stands whole, or failing that, where one clause has all its words."""
        if len((uses := self.words.uses(name := self.words.respelt(name))).clauses):
            return uses
        known = language(self.query.language)
        parts = [self.words.uses(word) for word in name.split() if word not in known.function] or [uses]
        is_shared = np.all([self.words.mask(part.clauses) for part in parts], axis=0)
        return parts[-1].where(is_shared[parts[-1].clauses])

    def uses(self, name: str) -> Uses:
        """Where a thing is named, in any language."""
        if name not in self._uses:
            amenity = amenity_of(self.query, name)
            found = list(self._of_amenity(amenity)) if amenity else list(self._other_names(name))
            found += [self._written(name)] * (name.lower() != amenity)  # "We felt safe" has no safe
            every = joined(found)
            self._uses[name] = every.where(
                np.unique((every.clauses << 16) + every.starts, return_index=True)[1]
            )
        return self._uses[name]

    def naming(self, query: Query) -> Mask:
        """The clauses that name the question's rarest thing, and have its others in them or beside them."""
        masks = sorted(
            (self.words.mask(self.uses(name).clauses) for name in query.names), key=np.count_nonzero
        )
        if query.form == "open":  # "What meat is in the stew?" is answered by naming the stew
            masks = [mask for mask in masks if mask.any()] or masks
        found = masks[0] if masks else np.full(self.words.count, not query.claims)
        for other in masks[1:]:
            found = found & (self.words.around(other) | self.words.following(other))
        return found

    def claiming(self, claims: Iterable[str], least: float = MIN_CHANCE["-"]) -> Mask:
        corpus, numbers = self.corpus, [claim_ids().index(claim) for claim in claims if claim in claim_ids()]
        is_made = np.isin(corpus.claims["claim"], numbers) & (corpus.claim_chances >= least)
        return self.words.mask(corpus.claim_clauses[is_made])

    def on_subject(self) -> Mask:
        """The clauses that judge the question's facet, unless it asks for something narrower."""
        claims = () if self.query.things else self.query.claims
        return self.claiming([*claims, *map(opposite, claims)])

    def named(self) -> Uses:
        return joined(self.uses(name) for one in self.query.wordings() for name in one.names)

    def relevant(self) -> Mask:
        found = np.any([self.naming(one) for one in self.query.wordings()], axis=0) | self.on_subject()
        relevant: Mask = (found | (self.similarity >= SAME_MEANING)) & self.is_about_here
        return relevant

    def judged(self, clause: int) -> Judgement:
        return self.models.judge(self.query.text, passage(self.words, clause))

    def can_extract(self, clause: int) -> bool:
        return self.query.language == "en" and self.corpus.language_of(clause) == "en"

    def passage(self, clause: int, reach: int = 1) -> tuple[int, int]:
        """The offsets of a clause with its neighbours in the sentence."""
        sentences, first, last = self.words.sentences, clause, clause
        while clause - first < reach and first and sentences[first - 1] == sentences[clause]:
            first -= 1
        while (
            last - clause < reach and last + 1 < len(sentences) and sentences[last + 1] == sentences[clause]
        ):
            last += 1
        return self.corpus.bounds(first)[0], self.corpus.bounds(last)[1]

    def extract(self, clause: int, question: str | None = None) -> tuple[int, int, float]:
        """The model's answer in a clause's passage, with offsets into the review's field."""
        first, last = self.passage(clause)
        start, end, margin = self.models.extract(
            question or self.query.text, self.corpus.text(clause)[first:last]
        )
        return first + start, first + end, margin

    def review_count(self, clauses: Indices) -> int:
        return len(np.unique(self.corpus.review_of[clauses]))
