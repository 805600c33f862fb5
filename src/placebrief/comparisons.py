"""What a brief says in relation to other places: its peers' scores and the phrases that set it apart.

A digest sees one place only. Each brief adds whole numbers to the library's tallies, and the comparison is
made from those when the brief is read, so that a new review never rebuilds another place.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from placebrief.brief import AspectScore, Brief, Peers
from placebrief.reviews.languages import phrase_key
from placebrief.reviews.rarity import distinctive
from placebrief.words import folded

MIN_PEERS = 2
MIN_PEER_REVIEWS = 3
"""A place's aspect counts among its peers once this many reviews judge it."""
MIN_KEYWORD_REVIEWS = 10
"""A place with fewer reviews lacks most phrases by chance, so it says nothing of their rarity."""
_THOUSANDTHS = 1000


class Tally(NamedTuple):
    places: int = 0
    total: int = 0


def _aspect_key(brief: Brief, aspect: AspectScore, city: str | None) -> str:
    return f"aspect|{brief.place.domain}|{folded(city or '')}|{aspect.name}"


def _phrase_key(brief: Brief, phrase: str) -> str:
    return f"phrase|{brief.language}|{phrase_key(phrase, brief.language)[:200]}"


def _language_key(brief: Brief) -> str:
    return f"language|{brief.language}"


def _aspect_amounts(brief: Brief, least: int) -> dict[str, int]:
    return {
        _aspect_key(brief, aspect, city): round(aspect.score * _THOUSANDTHS)
        for aspect in brief.aspects
        if aspect.positive + aspect.negative >= least
        for city in (brief.place.city, None)
    }


def _phrase_amounts(brief: Brief) -> dict[str, int]:
    shares = {
        _phrase_key(brief, keyword.phrase): round(_THOUSANDTHS * keyword.reviews / brief.reviews_read)
        for keyword in brief.keywords
    }
    return shares | {_language_key(brief): 0}


def contributions(brief: Brief) -> dict[str, int]:
    """What a freshly digested brief adds to each tally."""
    phrases = _phrase_amounts(brief) if brief.reviews_read >= MIN_KEYWORD_REVIEWS else {}
    return _aspect_amounts(brief, MIN_PEER_REVIEWS) | phrases


def needed_tallies(brief: Brief) -> list[str]:
    return [*_aspect_amounts(brief, 0), *_phrase_amounts(brief)]


def clear_leader(scores: Sequence[AspectScore | None]) -> int | None:
    """The position of the score that leads all the others by more than their margins."""
    known = [score for score in scores if score]
    best = max(known, key=lambda score: score.low)
    is_clear = len(known) > 1 and all(best.low > other.high for other in known if other is not best)
    return scores.index(best) if is_clear else None


def compared(brief: Brief, tallies: Mapping[str, Tally], own: Mapping[str, int]) -> Brief:
    """The brief beside the other places. `own` is what this place added to the tallies."""

    def others(key: str) -> Tally:
        tally = tallies.get(key, Tally())
        return Tally(tally.places - 1, tally.total - own[key]) if key in own else tally

    def peers(aspect: AspectScore) -> Peers | None:
        for city in (brief.place.city, None):
            tally = others(_aspect_key(brief, aspect, city))
            if tally.places >= MIN_PEERS:
                return Peers(tally.places, city, round(tally.total / tally.places / _THOUSANDTHS, 2))
        return None

    elsewhere = {
        keyword.phrase: others(_phrase_key(brief, keyword.phrase)).places for keyword in brief.keywords
    }
    return replace(
        brief,
        aspects=[replace(aspect, peers=peers(aspect)) for aspect in brief.aspects],
        keywords=distinctive(brief.keywords, brief.language, elsewhere, others(_language_key(brief)).places),
    )
