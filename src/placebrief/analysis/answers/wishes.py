"""From what the question model reads in a question or a need to the claims that a kind of place can have."""

from collections.abc import Mapping

from placebrief.facets import KINDS, catalogue, facet_of, family
from placebrief.models.questions import shared_question_model

MIN_CHANCE = 0.3
"""For the likeliest facet. A question asks for something, so this one needs less than the others."""
MIN_FURTHER_CHANCE = 0.5
_WIDE = (
    *("room.equipment", "bathroom.supplies", "facility.spa", "facility.entertainment", "location.sights"),
    *("suits.diets", "price.billing", "price.fees", "rules.general"),
)
_COUNTERPARTS = {
    "food": ("dining.food",),
    "noise": ("noise.general",),
    "clean": ("clean.general",),
    "staff": ("staff.general",),
    "dining.food": ("food.taste",),
    "dining.bar": ("drinks.quality",),
    "dining.room_service": ("delivery.general",),
    "drinks.quality": ("dining.bar",),
    "price.drinks": ("price.food",),
    "price.food": ("price.value",),
    "staff.speed": ("wait.queue",),
    "wait.queue": ("checkin.speed",),
    "checkin.speed": ("wait.queue",),
    "room.climate": ("ambience.climate",),
    "ambience.climate": ("room.climate",),
    "room.size": ("ambience.space",),
    "ambience.space": ("room.size",),
    "room.condition": ("ambience.general",),
    "ambience.music": ("facility.entertainment", "sight.shows"),
    "facility.entertainment": ("sight.shows",),
    "sight.shows": ("facility.entertainment",),
    "sight.activities": ("facility.entertainment",),
    "view.general": ("sight.scenery",),
    "sight.scenery": ("view.general",),
    "location.sights": ("location.general",),
    "bathroom.general": ("clean.bathroom",),
    "breakfast.quality": ("food.taste",),
}
"""What a facet, or any of a family, is called at the kinds of place that it is not for."""


def counterpart(claim: str, kind: str | None) -> str:
    """The food of a hotel is `dining.food`, and that of a restaurant `food.taste`. Most claims are their own."""
    if kind is None or kind in facet_of(claim).kinds:
        return claim
    others = _COUNTERPARTS.get(claim[:-1]) or _COUNTERPARTS.get(family(claim), ())
    return next((other + claim[-1] for other in others if kind in catalogue()[other].kinds), claim)


def holds_things(claim: str) -> bool:
    """Whether its facet is so wide that a question may ask for one thing within it: the kettle, the brisket."""
    facet = facet_of(claim)
    return facet.terms == "things" or facet.id in _WIDE


def pooled(chances: Mapping[str, float], kind: str | None) -> list[tuple[str, float]]:
    """The likeliest first. The chances of counterparts add up."""
    by_facet: dict[str, tuple[str, float]] = {}
    for claim, chance in chances.items():
        own = counterpart(claim, kind)
        first, before = by_facet.get(own[:-1], (own, 0))
        by_facet[own[:-1]] = first, 1 - (1 - before) * (1 - chance)
    return sorted(by_facet.values(), key=lambda item: -round(item[1], 1))


def likely_claims(chances: Mapping[str, float], kind: str | None) -> list[str]:
    return [
        claim
        for rank, (claim, chance) in enumerate(pooled(chances, kind))
        if chance >= (MIN_FURTHER_CHANCE if rank else MIN_CHANCE)
    ]


def wanted_claims(need: str, kind: str | None = None) -> list[str]:
    """The pros that a need or a question hopes for, the surest first. A bare name, city or dish has none.

    `kind` is `hotel`, `restaurant` or `attraction`, if that is known.
    """
    chances = shared_question_model().intent(need).claims
    return [claim[:-1] + "+" for claim in likely_claims(chances, KINDS.get(kind or "", kind))]
