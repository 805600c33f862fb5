"""Counting claims, aspects and words among satisfied and dissatisfied guests, and ranking the differences."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from math import log, sqrt
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from placebrief.analysis.reviews.claims import PlaceClaims
from placebrief.analysis.reviews.clusters import subsample
from placebrief.analysis.reviews.corpus import Corpus
from placebrief.analysis.reviews.evidence import length_fault
from placebrief.analysis.reviews.points import SURE_CHANCE
from placebrief.domains import Domain
from placebrief.facets import family, polarity_of
from placebrief.records.drivers import Driver, DriverList, PlacedQuote, Side
from placebrief.records.readings import NO_ALERT, Role
from placebrief.text.languages import WORD, language, phrase_key
from placebrief.text.words import UNSPACED, length_in_words

SATISFIED, DISSATISFIED = KINDS = 1, -1
LEAST_SATISFIED_RATING, MOST_DISSATISFIED_RATING = 4, 3
LEAST_SATISFIED_TONE, MOST_DISSATISFIED_TONE = 0.4, -0.1
MIN_REVIEWS = 3
MIN_Z_SCORE = 2
"""Standard errors by which the odds of a claim or a word must differ between the two kinds of guest."""
MIN_FOCUS = 0.6
"""An opinion word tells something if so many of its uses are on one subject: "rude", but not "terrible"."""
MIN_QUOTE_POLARITY = 0.3
QUOTES, QUOTES_TRIED = 2, 200
Quoter = Callable[[Corpus, int], PlacedQuote | None]
"""Gives a clause's quote, unless it may not be shown."""


class Use(NamedTuple):
    """A clause that has a word or makes a claim."""

    corpus: Corpus
    clause: int
    kind: int
    """The kind of guest who wrote it."""
    label: str
    chance: float = 1
    is_opinion: bool = False
    subjects: frozenset[str] = frozenset()
    """The families of the clause's claims."""

    @property
    def polarity(self) -> float:
        return float(self.corpus.scores[self.clause])

    @property
    def review(self) -> tuple[Corpus, int]:
        return self.corpus, self.corpus.owners[self.clause]


@dataclass
class _Candidate:
    totals: dict[int, int]
    """The guests of each kind that its shares are of."""
    uses: list[Use] = field(default_factory=list)
    claim: str | None = None


@dataclass
class _Mark:
    """A candidate that chance does not explain."""

    weight: float
    counts: Counter[int]
    shares: dict[int, float]
    spellings: Counter[tuple[Domain | None, str]]
    """How often each word, or each domain's label of a claim, would name it."""
    uses: list[Use]
    """By the kind of guest that it marks."""
    claim: str | None

    def label(self, labels: str | None) -> str:
        counts: Counter[str] = Counter()
        for (domain, name), count in self.spellings.items():
            counts[domain.label(name, labels) if domain else name] += count
        return min(counts, key=lambda spelling: (-counts[spelling], spelling))

    @cached_property
    def quotable(self) -> list[Use]:
        return _quotable(self.uses)


def _kinds(corpus: Corpus) -> list[int]:
    ratings = np.array([review.rating for review in corpus.reviews], float)
    by_rating = (ratings >= LEAST_SATISFIED_RATING).astype(int) - (ratings <= MOST_DISSATISFIED_RATING)
    by_tone = (corpus.tones >= LEAST_SATISFIED_TONE).astype(int) - (corpus.tones <= MOST_DISSATISFIED_TONE)
    kinds: list[int] = np.where(np.isnan(ratings), by_tone, by_rating).tolist()
    return kinds


@lru_cache(50_000)
def _bare(phrase: str, code: str | None) -> str | None:
    """A term or opinion word without its "very", unless nothing is left but "hotel" or the like."""
    known = language(code)
    words = [word for word in WORD.findall(phrase.lower()) if word not in known.degree]
    if UNSPACED.search(phrase):
        words = ["".join(words)]
        while lead := next((word for word in sorted(known.degree) if words[0].startswith(word)), None):
            words = [words[0].removeprefix(lead)]
    is_empty = all(word in known.function or word in known.whole or word in known.negating for word in words)
    return None if is_empty or length_in_words(" ".join(words)) > 3 else " ".join(words) or None


def _telling(uses: list[Use]) -> list[Use]:
    """The uses of a word that count. A verdict has none, and "clean" has none in "far from clean"."""
    if 2 * sum(use.is_opinion for use in uses) <= len(uses):
        return uses
    lean = sum(use.polarity for use in uses)
    subjects = Counter(subject for use in uses for subject in use.subjects)
    is_focused = max(subjects.values(), default=0) >= MIN_FOCUS * len(uses)
    return [use for use in uses if is_focused and use.polarity * lean >= 0]


def _z_score(ours: int, our_total: int, theirs: int, their_total: int) -> float:
    """The log of the odds ratio, in standard errors."""
    cells = ours + 0.5, our_total - ours + 0.5, theirs + 0.5, their_total - theirs + 0.5
    return log(cells[0] * cells[3] / (cells[1] * cells[2])) / sqrt(sum(1 / cell for cell in cells))


def _quotable(uses: list[Use]) -> list[Use]:
    """From different reviews, the typical clauses that plainly say it, and say it as praise or as blame."""
    plain = {
        use.review: use
        for use in uses
        if use.chance >= SURE_CHANCE and use.kind * use.polarity >= MIN_QUOTE_POLARITY
    }
    every = list(plain.values())
    some = [every[at] for at in subsample(np.arange(len(every)), QUOTES_TRIED)]
    centre = sum(use.corpus.vectors[use.clause] for use in some) / max(len(some), 1)

    def score(use: Use) -> float:
        corpus, at = use.corpus, use.clause
        fit = 2 * corpus.vectors[at] @ centre + corpus.quotable[at] + use.kind * use.polarity + 2 * use.chance
        return float(fit - length_fault(corpus.quote(at).text))

    return sorted(some, key=score, reverse=True)


class Marks:
    """Once every review is added, it can be ranked again at little cost, under any gate and labels."""

    def __init__(self) -> None:
        self._domains: dict[Corpus, Domain] = {}
        self._found: dict[tuple[int, DriverList], list[_Mark]] = {}
        self.guests: Counter[tuple[int, str | None]] = Counter()
        """By kind and language."""
        self._claims: dict[str, list[Use]] = defaultdict(list)
        self._aspects: dict[tuple[str, int], list[Use]] = defaultdict(list)
        self._words: dict[tuple[str, str | None], list[Use]] = defaultdict(list)

    def add(self, claims: PlaceClaims) -> None:
        corpus = claims.corpus
        kinds, self._domains[corpus] = _kinds(corpus), claims.domain
        self.guests.update(zip(kinds, corpus.languages, strict=True))
        # A report belongs among the alerts, where a moderator checks it.
        is_plain = (corpus.clauses["role"] != Role.ASIDE) & (corpus.clauses["alert"] == NO_ALERT)
        kind_of: list[int] = (np.array(kinds, int)[corpus.review_of] * is_plain).tolist()

        for claim, clauses in claims.clauses.items():
            for at, chance in zip(clauses.tolist(), claims.chances[claim].tolist(), strict=True):
                if kind_of[at]:
                    self._claims[claim].append(Use(corpus, at, kind_of[at], claim, chance))
        for aspect in claims.domain.aspects:
            for sign, clauses in zip(KINDS, claims.judging(aspect), strict=True):
                uses = (Use(corpus, at, kind_of[at], aspect.name) for at in clauses.tolist() if kind_of[at])
                self._aspects[aspect.name, sign] += uses
        subjects = {at: frozenset(map(family, made)) for at, made in claims.of_clause.items()}
        for owned in (corpus.terms, corpus.opinions):
            for position, at in enumerate(owned.clause.tolist()):
                (start, end), code = owned.span(position), corpus.language_of(at)
                if kind_of[at] and (word := _bare(corpus.text(at)[start:end], code)):
                    use = Use(
                        corpus,
                        at,
                        kind_of[at],
                        word,
                        1,
                        owned is corpus.opinions,
                        subjects.get(at, frozenset()),
                    )
                    self._words[phrase_key(word, code), code].append(use)

    def _total(self, kind: int) -> int:
        return sum(count for (own, _), count in self.guests.items() if own == kind)

    def _candidates(self, kind: int, name: DriverList) -> Iterator[_Candidate]:
        everyone = {one: self._total(one) for one in KINDS}
        if name == "claims":
            for claim, uses in self._claims.items():
                yield from [_Candidate(everyone, uses, claim)] * (polarity_of(claim) == kind)
        elif name == "aspects":
            yield from (
                _Candidate(everyone, uses) for (_, sign), uses in self._aspects.items() if sign == kind
            )
        else:
            # Within its own language, or every Chinese word would mark whichever kind has more Chinese guests.
            for (_, code), uses in self._words.items():
                if len(uses) >= MIN_REVIEWS:
                    yield _Candidate({one: self.guests[one, code] for one in KINDS}, _telling(uses))

    def _spellings(self, candidate: _Candidate) -> Counter[tuple[Domain | None, str]]:
        spellings: Counter[tuple[Domain | None, str]] = Counter()
        for (corpus, label), count in Counter(map(attrgetter("corpus", "label"), candidate.uses)).items():
            spellings[self._domains[corpus] if candidate.claim else None, label] += count
        return spellings

    def _marks(self, kind: int, name: DriverList) -> Iterator[_Mark]:
        """Claims and aspects weigh the gap between their shares.

        Words weigh their share times the log of the ratio, or "room" would beat "rude" by being everywhere.
        """
        everyone = self._total(kind)
        for candidate in self._candidates(kind, name):
            totals, counts = candidate.totals, Counter({u.review: u.kind for u in candidate.uses}.values())
            if counts[kind] < MIN_REVIEWS or not totals[-kind]:
                continue
            shares = {one: counts[one] / totals[one] for one in KINDS}
            z_score = _z_score(counts[kind], totals[kind], counts[-kind], totals[-kind])
            if z_score >= MIN_Z_SCORE and shares[kind] > shares[-kind]:
                weight = shares[kind] - shares[-kind]
                if name == "words":
                    ratio = shares[kind] / max(shares[-kind], 0.5 / totals[-kind])
                    weight = counts[kind] / everyone * log(ratio)
                own = [use for use in candidate.uses if use.kind == kind]
                yield _Mark(
                    round(weight, 9), counts, shares, self._spellings(candidate), own, candidate.claim
                )

    def ranked(
        self, kind: int, name: DriverList, labels: str | None, quoter: Quoter, only: str | None = None
    ) -> Iterator[tuple[Driver, list[Use]]]:
        """Those that chance does not explain, each with its uses by that kind of guest. `only` is one's key."""
        if (kind, name) not in self._found:
            self._found[kind, name] = list(self._marks(kind, name))
        named = [(mark.label(labels), mark) for mark in self._found[kind, name]]
        for label, mark in sorted(named, key=lambda one: (-one[1].weight, one[0])):
            if only not in (None, mark.claim or label):
                continue
            passed = filter(None, (quoter(use.corpus, use.clause) for use in mark.quotable))
            if quotes := list(islice(passed, QUOTES)):
                counts = mark.counts[SATISFIED], mark.counts[DISSATISFIED]
                shares = round(mark.shares[SATISFIED], 4), round(mark.shares[DISSATISFIED], 4)
                yield Driver(label, *counts, *shares, quotes, mark.claim), mark.uses

    def side(self, kind: int, top: int, labels: str | None, quoter: Quoter) -> Side:
        def listed(name: DriverList) -> list[Driver]:
            return [driver for driver, _ in islice(self.ranked(kind, name, labels, quoter), top)]

        return Side(self._total(kind), listed("aspects"), listed("words"), listed("claims"))
