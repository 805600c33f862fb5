"""How far a place's guests bear out each thing that may be wished for. These are stored for every place."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import ceil
from zlib import crc32

from placebrief.analysis.reviews.points import MIN_REVIEWS
from placebrief.analysis.statistics import wilson_interval
from placebrief.facets import KINDS, catalogue, facet_of, family, opposite, with_specifics
from placebrief.records.brief import Brief, Keyword, Point
from placebrief.text.cities import cities_named_in, keys_of_city, name_key
from placebrief.text.grams import is_dense
from placebrief.text.labels import label_languages
from placebrief.text.languages import phrase_key

FULL = 2**16 - 1
"""The value of a bound of 1. A wish that guests deny has the value 0."""
SILENCE = 0.1
"""A review that says nothing of a wish counts this much against it, so that 9 of 20 beat 12 of 2,000."""
KEYWORD_WEIGHT = 0.5
"""A keyword is only used in praise, which is weaker evidence than a claim that is made of it."""
MAX_CHARACTERS = 8
OVERALL, REVIEWS, TIE_BREAK = "overall", "reviews", "tie"


def key(kind: str, name: str) -> str:
    """The kinds are `claim`, `thing`, `keyword`, `aspect`, `city` and `kind`."""
    return f"{kind}|{name}"


@cache
def bearing_on(claim: str) -> tuple[frozenset[str], frozenset[str]]:
    """The claims that bear out a wish for a pro, and those that speak against it."""
    own = set(with_specifics(claim))
    if claim == "clean.general+":
        own.update(facet + "+" for facet in catalogue() if family(facet) == "clean")
    # Guests seldom praise the lack of one noise. They say that it is quiet.
    wider = {"noise.general+"} if family(claim) == "noise" else set()
    return frozenset(own | wider), frozenset(map(opposite, own | wider))


@lru_cache(50_000)
def names_within(phrase: str, language: str | None) -> frozenset[str]:
    """What a phrase may be asked for by: itself, or any run of its words, as "brisket" finds "beef brisket"."""
    name = name_key(phrase)
    if is_dense(name):
        last = name[-MAX_CHARACTERS:]
        ends = (part for cut in range(2, len(last) + 1) for part in (name[:cut], last[-cut:]))
        return frozenset({name, *ends})
    words = phrase_key(name, language).split()
    return frozenset(" ".join(words[first:end]) for end in range(1, len(words) + 1) for first in range(end))


def names_for(thing: str) -> frozenset[str]:
    """A word or two cannot show their language, so they are stemmed as in each."""
    name = name_key(thing)
    return frozenset({name, *(phrase_key(name, code) for code in label_languages())})


def _value(praising: int, blaming: int, reviews: int) -> int:
    """The lower 95% bound of the share that praise, so that two delighted guests do not beat two hundred."""
    if praising <= blaming:
        return 0
    size = praising + blaming + SILENCE * max(reviews - praising - blaming, 0)
    return max(round(FULL * wilson_interval(praising, size)[0]), 1)


def _claims(brief: Brief) -> Iterator[tuple[str, int]]:
    """A place bears out a wish only if it has a pro to show for it."""
    made, pros = {count.claim: count.review_ids for count in brief.claims}, {pro.claim for pro in brief.pros}
    for claim in {facet + "+" for facet in catalogue()} | {claim[:-1] + "+" for claim in made}:
        sides = bearing_on(claim)
        praising, blaming = (len({key for one in side for key in made.get(one, ())}) for side in sides)
        if not pros.isdisjoint(sides[0]) or blaming > praising:
            yield key("claim", claim), _value(praising, blaming, brief.reviews_read)


def is_praised(word: Keyword) -> bool:
    return word.signs.count("+") >= max(MIN_REVIEWS, word.signs.count("-") + 1)


def _things(brief: Brief) -> Iterator[tuple[str, int]]:
    def by_name(points: Sequence[Point]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for point in points:
            for name in names_within(point.thing, brief.language) if point.thing else ():
                found.setdefault(name, set()).update(point.review_ids)
        return found

    praised, blamed = by_name(brief.pros), by_name(brief.cons)
    for name in praised.keys() | blamed:
        yield (
            key("thing", name),
            _value(len(praised.get(name, ())), len(blamed.get(name, ())), brief.reviews_read),
        )
    for word in sorted(filter(is_praised, brief.keywords), key=lambda word: word.signs.count("+")):
        value = _value(word.signs.count("+"), word.signs.count("-"), brief.reviews_read)
        names = names_within(word.phrase, brief.language).difference(praised, blamed)
        yield from ((key("keyword", name), ceil(KEYWORD_WEIGHT * value)) for name in names)


def _kinds(brief: Brief) -> list[str]:
    """A place of a user's own domain, or of none, is of any kind that all its claims are for."""
    if brief.place.domain in KINDS:
        return [brief.place.domain]
    return [
        kind
        for kind, letter in KINDS.items()
        if all(letter in facet_of(one.claim).kinds for one in brief.claims)
    ]


def tallies_of(seen: Brief, address: str | None) -> dict[str, int]:
    """`seen` is a visitor's brief with every point. A postal code is stored as a city is.

    A place without a city is in any that its name or address has.
    """
    place = seen.place
    cities = keys_of_city(place.city) if place.city else cities_named_in(f"{place.name} {address or ''}")
    code = name_key(place.postal_code or "")
    cities |= {code, code.partition(" ")[0], code.replace(" ", "")} if any(map(str.isdigit, code)) else set()
    praising, blaming = sum(one.positive for one in seen.aspects), sum(one.negative for one in seen.aspects)
    # A review judges several aspects, but is one witness.
    share = praising / (praising + blaming) if seen.aspects else ((seen.rating or 1) - 1) / 4
    witnesses = max(seen.reviews_read if seen.aspects else seen.rating_count or 0, 1)
    return {
        OVERALL: round(FULL * max(wilson_interval(share * witnesses, witnesses)[0], 0)),
        REVIEWS: min(seen.review_count, FULL),
        TIE_BREAK: crc32(place.id.encode()) & FULL,
        **{key("kind", kind): 1 for kind in _kinds(seen)},
        **{key("city", city): 1 for city in cities},
        **{key("aspect", aspect.name): round(FULL * (aspect.low + 1) / 2) for aspect in seen.aspects},
        **dict(_claims(seen) if seen.claims or seen.pros else ()),
        **dict(_things(seen)),
    }
