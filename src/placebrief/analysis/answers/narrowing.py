"""Which of a large place's reviews a search must load. Loading is what takes the time."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from placebrief.analysis.answers.concordance import Concordance, words_in
from placebrief.analysis.answers.place import AskedPlace
from placebrief.analysis.answers.questions import Query
from placebrief.analysis.answers.retrieval import Models, Search, amenity_of, names_of
from placebrief.text.scripts import simplified
from placebrief.text.words import UNSPACED, folded

MOST_LOADED, SAMPLE = 600, 150
"""Reviews. A place with more is searched in part, and the newest few stand for all of them."""
ENDING, MIN_STEM = 3, 4
"""An inflection may change so many letters at the end of a word, but leaves so many."""


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else folded(simplified(text.lower()))


def _stem(word: str) -> str:
    return _plain(word[: max(len(word) - ENDING, min(len(word) - 1, MIN_STEM), ENDING)])


class Texts:
    """The words of each review, to be looked through without their readings."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = {key: _plain(text) for key, text in texts.items()}

    def having(self, phrase: str) -> set[str]:
        """The reviews that may have a phrase: each has the stem of its longest word, or all its characters."""
        words = words_in(phrase)
        stems = map(_stem, words if UNSPACED.search(phrase) else sorted(words, key=len)[-1:])
        keys = list(self._texts) if words else []
        for stem in stems:
            keys = [key for key in keys if stem in self._texts[key]]
        return set(keys)

    def having_any(self, phrases: Iterable[str]) -> set[str]:
        return {key for phrase in set(phrases) for key in self.having(phrase)}

    def having_rarest(self, words: Iterable[str], limit: int) -> set[str]:
        """The reviews with the rarest of some words, then with the next rarest, while they are few enough."""
        found: set[str] = set()
        for keys in sorted(map(self.having, sorted(set(words))), key=len):
            if len(found | keys) <= limit:
                found |= keys
        return found


class Narrowing:
    def __init__(self, place: AskedPlace, models: Models) -> None:
        self._place, self._models = place, models
        self._is_small = place.stored.reviews_read <= MOST_LOADED

    @cached_property
    def _all(self) -> Concordance:
        return Concordance(self._place.distinct(None))

    @cached_property
    def _texts(self) -> Texts:
        return Texts(self._place.load_texts())

    @cached_property
    def newest(self) -> list[str]:
        return self._place.stamps.newest_first(self._place.stamps.dates)[: 2 * SAMPLE]

    @cached_property
    def _sample(self) -> Concordance:
        return Concordance(self._place.distinct(self.newest))

    def _spellings(self, query: Query) -> Iterator[str]:
        """What the reviews may call what a question names. The sample knows other languages, and mends a slip."""
        for name in query.names:
            yield name
            if amenity := amenity_of(query, name):
                yield from names_of(amenity)
            else:
                sample = Search(self._sample, query, self._models)
                yield from (sample.corpus.text(at)[start:end] for at, start, end in sample.uses(name).rows())

    def _claiming(self, query: Query) -> set[str]:
        facets = {claim[:-1] for claim in query.claims}
        return {
            key for one in self._place.stored.claims if one.claim[:-1] in facets for key in one.review_ids
        }

    def naming(self, query: Query) -> Concordance:
        """The reviews that may name what a question does. What guests recommend is counted over all."""
        if self._is_small or query.form in ("recommendation", "warning") or query.asks == "overall":
            return self._all
        ids = self._texts.having_any(name for one in query.wordings() for name in self._spellings(one))
        if not query.things:
            ids |= self._claiming(query) if query.names or query.claims else set(self.newest)
        return Concordance(self._place.distinct(self._place.stamps.newest_first(ids)[:MOST_LOADED]))

    def likeliest(self, query: Query) -> Concordance:
        """The newest reviews, those with the question's rarest words, and the newest on its facet."""
        if self._is_small:
            return self._all
        ids = self._texts.having_rarest(words_in(query.text), SAMPLE).union(
            self.newest[:SAMPLE], self._place.stamps.newest_first(self._claiming(query))[:SAMPLE]
        )
        return Concordance(self._place.distinct(ids))
