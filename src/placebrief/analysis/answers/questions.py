"""What a question asks for, and of what."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from placebrief.analysis.answers.concordance import bare
from placebrief.analysis.answers.wishes import holds_things, likely_claims, pooled
from placebrief.domains import Domain
from placebrief.errors import InputError
from placebrief.facets import KINDS, facet_of, family, with_specifics
from placebrief.models.questions import LANGUAGES, Intent, shared_question_model
from placebrief.models.tokens import plain
from placebrief.records.answers import MEASURES, Form
from placebrief.text.labels import DEFAULT
from placebrief.text.languages import WORD, detect, language
from placebrief.text.words import length_in_words

MAX_LENGTH = 300
MAX_THINGS, MAX_SUBJECTS = 4, 3
SURE_CHANCE = 0.8
SURELY_WIDE, NARROW = 0.2, 0.55
"""A question less narrow than the first is answered by counts unchecked, and one narrower than the second never."""
MAX_NAME_WORDS = 4
"""A text of so few words, in which the model finds nothing, is the name of a thing: "brisket"."""
FACILITIES = frozenset(
    [
        *(
            f"facility.{name}"
            for name in ("pool", "gym", "spa", "lift", "laundry", "grounds", "beach", "shops")
        ),
        *(f"room.{name}" for name in ("balcony", "kitchen", "tv", "climate")),
        *("parking.general", "breakfast.quality", "location.shuttle", "wifi.quality", "ambience.music"),
        *(
            "dining.bar",
            "dining.food",
            "dining.room_service",
            "facility.entertainment",
            "facility.business",
            "booking.process",
        ),
    ]
)
"""The facets whose complaints may say either that a thing is poor, or that there is none."""
JUDGING = ("yes_no", "opinion", "praise", "complaints")
_PUBLIC_FORMS = {"existence": "yes_no", "need": "opinion", "tips": "open", "other": "open"}
_SCOPES = {
    "food.taste+": "food",
    "dining.food+": "food",
    "drinks.quality+": "drinks",
    "dining.bar+": "drinks",
}


@dataclass(frozen=True)
class Query:
    text: str
    language: str | None
    form: Form
    domain: str
    claims: tuple[str, ...] = ()
    """Those that a yes would confirm, or else the pros of its subject. The one that was asked for comes first."""
    things: tuple[str, ...] = ()
    """What an answer must mention, because no facet is narrow enough."""
    subjects: tuple[str, ...] = ()
    """The question's own words for its facet."""
    amenity: str = ""
    is_hopeful: bool = True
    """Whether a yes would be praise."""
    asks: str = ""
    """More exactly than `form`: `existence`, `overall`, `tips`, or `other` for what no review can know."""
    scope: tuple[str, ...] = ()
    """Example words of the aspects that a recommendation must be of."""
    paraphrases: tuple["Query", ...] = ()
    narrowness: float = 0
    """The chance that it asks for less than its claims hold."""
    is_sure: bool = False
    """Whether its first claim needs no bearing out by the reviews."""
    is_whole: bool = True
    """Whether `text` asks nothing else."""

    @property
    def names(self) -> tuple[str, ...]:
        """The words to search for."""
        return self.things or self.subjects

    @property
    def asks_for_facility(self) -> bool:
        """ "Is there a pool?", and not "Is the pool good?"."""
        return self.asks == "existence" and any(
            claim.removesuffix("+") in FACILITIES for claim in self.claims[:1]
        )

    @property
    def is_counted(self) -> bool:
        """Whether the brief's counts would answer it."""
        return (
            self.form in ("yes_no", "opinion")
            and bool(self.claims)
            and not self.things
            and (self.is_sure or self.narrowness <= NARROW)
        )

    def wordings(self) -> list["Query"]:
        return [self, *self.paraphrases]


def checked(question: str) -> str:
    if len(question) > MAX_LENGTH:
        raise InputError(f"The question has {len(question):,} characters. Ask it in {MAX_LENGTH} or fewer.")
    text = " ".join(question.encode(errors="replace").decode().split())
    if not WORD.search(text):
        raise InputError('The question is empty. Ask something, such as "What should I order?"')
    return text


def _is_of_named_things(claim: str) -> bool:
    return facet_of(claim).terms == "things" or claim[:-1] == "location.sights"


def _language(intent: Intent) -> str | None:
    """The model is better than the detector on short texts, in the languages that it knows. One word tells nothing."""
    if intent.text.isascii() and len(WORD.findall(plain(intent.text))) < 2:
        return DEFAULT
    return intent.language if (detected := detect(intent.text)) in (None, *LANGUAGES) else detected


def _whole(intent: Intent, kind: str | None, domain: str, place_name: str) -> Query:
    claims, chances = likely_claims(intent.claims, kind), pooled(intent.claims, kind)
    form = cast(Form, _PUBLIC_FORMS.get(intent.form, intent.form))
    own = set(bare(place_name))
    # The oysters of an Oyster House are a dish, but "Oyster House" is the place.
    things = [thing for thing in intent.things if not (thing[0].isupper() and set(bare(thing)) <= own)]
    is_sure = bool(claims) and intent.claims.get(claims[0], 0) >= SURE_CHANCE and not intent.amenity
    is_wide = intent.narrowness <= SURELY_WIDE
    is_judging = intent.form in ("yes_no", "opinion", "need")
    if is_sure and is_wide and is_judging and not _is_of_named_things(claims[0]):
        things = []  # "Is the ticket good value?" is on value, whatever a review calls the ticket
    is_overall = intent.is_overall and form in ("yes_no", "opinion") and not (claims or things)
    is_bare = (
        not (claims or things or intent.subjects or is_overall)
        and length_in_words(intent.text) <= MAX_NAME_WORDS
    )
    if is_bare and intent.form in ("need", "opinion"):
        things = [re.sub(r"^\W+|\W+$", "", intent.text)]
    scope: tuple[str, ...] = ()
    if form in ("recommendation", "warning"):
        scope = tuple(sorted({_SCOPES[claim] for claim in claims if claim in _SCOPES}, reverse=True))
        scope = scope or (("food", "drinks") if domain == "restaurant" else ())
        things, claims = things or list(intent.subjects) * (not scope), []
    elif form == "price" and not (claims or things or intent.subjects):
        claims = ["price.value+"]
    is_narrow = intent.form in ("existence", "open", *MEASURES) or (claims and holds_things(claims[0]))
    amenity = intent.amenity if (things or is_narrow) and len(things) < 2 and not scope else ""
    return Query(
        intent.text,
        _language(intent),
        form,
        domain,
        tuple(claims) if form == "yes_no" else tuple(claim[:-1] + "+" for claim in claims),
        tuple(dict.fromkeys(things or filter(None, [amenity])))[:MAX_THINGS],
        intent.subjects if not scope else (),
        amenity,
        intent.is_hopeful or form != "yes_no",
        "overall" if is_overall else intent.form if intent.form in ("existence", "tips", "other") else "",
        scope,
        narrowness=intent.narrowness,
        is_sure=bool(claims) and is_wide and chances[0][1] >= SURE_CHANCE,
    )


def _has_subject(query: Query) -> bool:
    needs_none = query.form not in ("yes_no", "opinion", "open") or query.asks in ("overall", "tips")
    return bool(needs_none or query.claims or query.things)


def _are_listed(query: Query) -> bool:
    """Whether its things are named side by side, and are not the words of one: "a charger in the garage"."""
    between = query.text.partition(query.things[0])[2].rpartition(query.things[-1])[0] if query.things else ""
    joining = language(query.language).joining or "(?!)"
    return len(query.things) > 1 and bool(re.search(rf"[,/、和或]|\b(?:{joining})\b", between))


def _divided(query: Query) -> Iterator[Query]:
    """ "Is it clean and quiet?" and "Is there an iron or a safe?" each ask two things."""
    if query.asks == "existence" and _are_listed(query):
        yield from (replace(query, things=(thing,), amenity="", is_whole=False) for thing in query.things)
        return
    by_subject: dict[str, list[str]] = {}
    for claim in query.claims:
        by_subject.setdefault(claim[:-1] if claim[:-1] in FACILITIES else family(claim), []).append(claim)
    is_single = query.things or query.form not in ("yes_no", "opinion")
    groups = [list(query.claims)] if is_single or not by_subject else list(by_subject.values())[:MAX_SUBJECTS]
    for group in groups:
        # Two claims of opposite signs are two readings of one question, and the likelier is right.
        claims = [one for claim in group if claim[-1] == group[0][-1] for one in with_specifics(claim)]
        one = replace(query, claims=tuple(dict.fromkeys(claims)))
        # The meaning of the whole is that of none of its subjects.
        yield one if len(groups) == 1 else replace(one, subjects=(), is_sure=True, is_whole=False)


@lru_cache(maxsize=256)
def parse(
    question: str, domain: str = "", kind: str | None = None, place_name: str = ""
) -> tuple[Query, ...]:
    """Each thing that a question asks. `kind` is the letter of the kind of place."""
    model, question = shared_question_model(), checked(question)

    def read(text: str) -> Query:
        return _whole(model.intent(text), kind, domain, place_name)

    parts = list(map(read, model.parts(question)))
    # A part that asks for nothing is the other's context: "Is the wifi good, or does it drop?".
    if len(parts) > 1 and len(parts := list(filter(_has_subject, parts))) < 2:
        parts = [read(question)]
    return tuple(query for part in parts for query in _divided(part))


def _gist(query: Query) -> object:
    return query.form, query.claims[:1], {bare(thing) for thing in query.things}, query.scope


def with_paraphrases(query: Query, domain: Domain, kind: str | None) -> Query:
    """With the domain's other wordings, if it is one of the domain's common questions."""
    for common in domain.questions:
        wordings = [
            parse(text[:MAX_LENGTH], domain.name, kind)[0] for text in (common.text, *common.paraphrases)
        ]
        if any(_gist(one) == _gist(query) for one in wordings):
            others = (one for one in wordings if one.text.lower() != query.text.lower())
            return replace(query, paraphrases=tuple(one for one in others if one.form == query.form))
    return query


def counted_facets(question: str) -> set[str] | None:
    """The facets whose counts a question needs at any kind of place, or None if it needs more of a brief."""
    queries = [query for kind in (None, *KINDS.values()) for query in parse(question, kind=kind)]
    # Whether a named thing is there is searched for, and no point says.
    if all((one.is_counted and one.is_sure) or (one.things and one.asks == "existence") for one in queries):
        return {claim[:-1] for query in queries for claim in query.claims}
    return None


def needs_answerer(question: str) -> bool:
    forms = ("recommendation", "warning", "open")
    return any(query.language == "en" and query.form in forms for query in parse(question))
