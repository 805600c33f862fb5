"""A market's reviews, out of the library, and their drivers."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, islice

import sqlalchemy as sql
from threadpoolctl import threadpool_limits

from placebrief.analysis.drivers import KINDS, Marks, Use
from placebrief.analysis.moderation.contacts import MASK
from placebrief.analysis.moderation.points import hidden_words
from placebrief.analysis.reviews.claims import PlaceClaims
from placebrief.analysis.reviews.corpus import Corpus, Vectors
from placebrief.domains import Domain
from placebrief.errors import InputError, LibraryError, NotFoundError
from placebrief.models.reader import reader_version
from placebrief.records.drivers import (
    MARKET_FIELDS,
    Driver,
    DriverList,
    Drivers,
    Guests,
    PlacedQuote,
    title_of,
)
from placebrief.records.readings import NO_ALERT
from placebrief.records.reviews import ReadReview, Review
from placebrief.records.segments import Where, segment_value
from placebrief.records.spans import Spans
from placebrief.services.assembly import Narrowing, check_top, outline_of, selection_of
from placebrief.services.gate import OpenGate
from placebrief.store import domains, markets, reviews
from placebrief.store.statements import chunks
from placebrief.text.languages import detect
from placebrief.text.periods import bound
from placebrief.text.words import folded

REVIEWS_AT_A_TIME = 2000
_Sampled = tuple[str, Review, bytes]
"""A review between its domain's key and its readings."""


def _checked(market: Where) -> dict[str, list[str]]:
    given = {}
    for name, values in market.items():
        if (field := folded(name).replace(" ", "_")) not in MARKET_FIELDS:
            raise InputError(
                f'A market cannot be chosen by "{name}". Give one of: {", ".join(MARKET_FIELDS)}.'
            )
        if stripped := list(filter(None, map(str.strip, [values] if isinstance(values, str) else values))):
            given[field] = stripped
    return given


def _named(field: str, wanted: list[str], known: list[str]) -> list[str]:
    for value in wanted:
        if folded(value) not in map(folded, known):
            choices = f"Give one of: {', '.join(known[:30])}." if known else "The files gave none."
            raise InputError(f'No place has the {field} "{value}". {choices}')
    return [value for value in known if folded(value) in map(folded, wanted)]


def _language_of(review: Review) -> str | None:
    """As its file says, or else as its words show."""
    return review.language or detect(" ".join(review.parts().values()), guess=True)


def _reviews_of(connection: sql.Connection, market: dict[str, list[str]]) -> Iterator[_Sampled]:
    since, until = (bound(market[end][-1], end) if end in market else None for end in ("since", "until"))
    guests = {field: market[field] for field in MARKET_FIELDS[5:] if field in market}
    narrowing = Narrowing(since, until, selection_of(connection, guests))
    codes = {segment_value("language", name) for name in market.get("language", ())}
    cities = _named("city", market["city"], markets.cities(connection)) if "city" in market else None
    kinds = (
        _named("domain", market["domain"], markets.domain_names(connection)) if "domain" in market else None
    )
    seen: set[bytes | None] = set()
    for domain, review, data in markets.shuffled(connection, reader_version(), cities, kinds):
        if not narrowing.keeps(review) or ((content := review.content()) in seen and review.is_long()):
            continue
        if not codes or _language_of(review) in codes:
            seen.add(content)
            yield domain, review, data


@dataclass(frozen=True)
class _Sample:
    """All that a market's counts are made from, so equal samples have equal counts."""

    found: tuple[_Sampled, ...]
    domains: tuple[tuple[str, Domain], ...]
    redacted: Callable[[Review], Review]
    examples: dict[str, Vectors] = dataclasses.field(compare=False)
    """They follow from the domains and the reader."""

    def __hash__(self) -> int:
        return len(self.found)  # hashing every review would take longer than comparing them


def _counted(sample: _Sample) -> Marks:
    by_domain: dict[str, list[ReadReview]] = defaultdict(list)
    for key, review, data in sample.found:
        by_domain[key].append(
            ReadReview(sample.redacted(review), reviews.with_readings(review, data).readings)
        )
    marks = Marks()
    with threadpool_limits(1):
        for key, domain in sample.domains:
            items = by_domain[key]
            # Where the domain has no kind, each place's own claims decide its kind.
            by_place = groupby(
                sorted(items, key=lambda item: item.review.place_id), lambda item: item.review.place_id
            )
            for some in (
                chunks(items, REVIEWS_AT_A_TIME) if domain.kind else (list(own) for _, own in by_place)
            ):
                if lexicon := domain.lexicon:
                    some = [lexicon.extend_review(item, sample.examples) for item in some]
                marks.add(PlaceClaims(Corpus(some), domain, sample.examples))
    return marks


_last_counted = lru_cache(2)(_counted)
"""A page sets two markets side by side. Decisions are no part of the counts, and are applied each time."""


class Market:
    """A sample of a market's reviews, counted. It lasts for one transaction."""

    def __init__(
        self,
        connection: sql.Connection,
        market: Where,
        sample: int,
        labels: str | None,
        gate_type: type[OpenGate] = OpenGate,
        *,
        remember: bool = False,
    ) -> None:
        """With `remember`, the counts stay in memory, for the next market that has the very same reviews."""
        if sample < 1:
            raise InputError(f"sample is {sample}. Give 1 or more.")
        self._connection, self._gate_type, self._given = connection, gate_type, _checked(market)
        self._gates: dict[str, tuple[OpenGate, Spans]] = {}
        found = list(islice(_reviews_of(connection, self._given), sample + 1))
        if self._given and not found:
            raise InputError(f"No review is of {title_of(self._given)}. Give a wider market.")
        self._reviews, self._is_sample = [review for _, review, _ in found[:sample]], len(found) > sample
        keys = sorted({key for key, *_ in found[:sample]})
        used = tuple((key, domains.load(connection, key)) for key in keys)
        examples = domains.vectors(connection, reader_version())
        if not all(examples.keys() >= set(domain.phrases()) for _, domain in used):
            raise LibraryError("The library is not up to date. Run `placebrief build` first.")
        count = _last_counted if remember else _counted
        self._marks = count(_Sample(tuple(found[:sample]), used, gate_type.redacted, examples))
        self._labels = labels

    def gate_of(self, place_id: str) -> tuple[OpenGate, Spans]:
        """With the words that the place's moderators have hidden."""
        if place_id not in self._gates:
            gate = self._gate_type(self._connection, place_id, outline_of(self._connection, place_id))
            if gate.state.on("point"):  # a decision is matched against every point
                gate = self._gate_type(self._connection, place_id)
            self._gates[place_id] = gate, hidden_words(gate.stored, gate.state)
        return self._gates[place_id]

    def quote(self, corpus: Corpus, clause: int) -> PlacedQuote | None:
        """None if the gate does not let it through. What no readable review can be quoted for is no driver."""
        review = corpus.reviews[corpus.review_of[clause]]
        listed = reviews.by_listed_id(self._connection, review.place_id, [review.id])
        review_id = next(key for key, other in listed.items() if other.source == review.source)
        quote, (gate, hidden) = (
            replace(corpus.quote(clause), review_id=review_id),
            self.gate_of(review.place_id),
        )
        has_report = (corpus.clauses["alert"][corpus.review_of == corpus.review_of[clause]] != NO_ALERT).any()
        may_quote = gate.may_quote(review_id, has_report=bool(has_report))
        is_shown, place = (
            may_quote and MASK * 3 not in quote.text and not hidden.overlap(quote),
            gate.stored.place,
        )
        return PlacedQuote(**vars(quote), place_id=place.id, place_name=place.name) if is_shown else None

    def _published(self, corpus: Corpus, clause: int) -> PlacedQuote | None:
        quote = self.quote(corpus, clause)
        return quote and self.gate_of(quote.place_id)[0].published(quote)

    def drivers(self, top: int) -> Drivers:
        check_top(top)
        satisfied, dissatisfied = (
            self._marks.side(kind, top, self._labels, self._published) for kind in KINDS
        )
        languages: Counter[str] = Counter()
        for (_, code), count in self._marks.guests.items():
            languages.update({code: count} if code else {})
        return Drivers(
            self._given,
            len(self._reviews),
            len({review.place_id for review in self._reviews}),
            self._is_sample,
            sum(review.rating is None for review in self._reviews),
            satisfied,
            dissatisfied,
            sorted(languages, key=lambda code: (-languages[code], code)),
        )

    def driver(self, guests: Guests, name: DriverList, key: str) -> tuple[Driver, list[Use]]:
        kind = KINDS[guests != "satisfied"]
        for driver, uses in self._marks.ranked(kind, name, self._labels, self._published, key):
            return driver, uses
        raise NotFoundError(f'"{key}" does not mark the {guests} guests of {title_of(self._given)}.')
