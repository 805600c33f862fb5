"""One kind of person's view of a library."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sql

from placebrief.analysis.differences import comparison_of
from placebrief.analysis.labelling import labelled
from placebrief.errors import InputError, NotFoundError, PlaceNotFoundError
from placebrief.records.answers import Answers
from placebrief.records.brief import Brief
from placebrief.records.drivers import DriverList, Drivers, Guests
from placebrief.records.finds import Finds
from placebrief.records.segments import Where
from placebrief.records.views import (
    Card,
    Claim,
    Comparison,
    DriverReviews,
    Markets,
    Overview,
    PlacePages,
    Results,
    ReviewPage,
)
from placebrief.services.assembly import DEFAULT_TOP, EVERY_POINT, assembled, check_top, outline_of
from placebrief.services.drivers import Market
from placebrief.services.gate import Gate, OpenGate
from placebrief.services.memo import Revision, revision_of
from placebrief.services.views.claims import Claims, claims_in
from placebrief.services.views.drivers import reviews_behind
from placebrief.services.views.finding import find_places
from placebrief.services.views.needs import find_by_need
from placebrief.store import briefs, domains, places, queue, search
from placebrief.store.database import Database
from placebrief.store.listings import ASPECT, CITY, DOMAIN, LANGUAGE
from placebrief.text.labels import labels_in, thing_label

PLACES_PER_PAGE = 24
FINDS_PER_PAGE = 10
REVIEWS_PER_PAGE = 20
CITIES_LISTED = 8
MAX_COMPARED = 4
POINTS_COMPARED = 4
DRIVERS_LISTED, DRIVERS_SAMPLE = 8, 6000


def offset_of(page: int, size: int) -> int:
    if page < 1 or size < 1:
        raise InputError("Pages are numbered from 1, and hold 1 or more.")
    return (page - 1) * size


def identified(connection: sql.Connection, place: str) -> str:
    """The id of the place with this id or whole name, now or before a merge."""
    if not (found := places.called(connection, place) or places.called(connection, place.strip())):
        raise PlaceNotFoundError(f'There is no place "{place}". Search for it by name.')
    return places.only(found, place).id


class View:
    """All that a visitor gets of reviews comes through the `Gate`, and so do the stored cards."""

    def __init__(self, database: Database, *, is_moderator: bool, labels: str | None = None) -> None:
        self._database, self.is_moderator, self.labels = database, is_moderator, labels
        self._gate_type = OpenGate if is_moderator else Gate

    def revision(self) -> Revision | None:
        with self._database.transaction() as connection:
            return revision_of(connection)

    def overview(self) -> Overview:
        with self._database.transaction() as connection:
            aspects = search.commonest(connection, ASPECT)
            return Overview(
                search.count_places(connection), aspects, search.commonest(connection, CITY, CITIES_LISTED)
            )

    def search(
        self, query: str = "", *, by: str | None = None, page: int = 1, size: int = PLACES_PER_PAGE
    ) -> Results:
        """Places by part of their name, city or postal code, or all of them. `by` ranks them by an aspect."""
        offset_of(page, size)
        with self._database.transaction() as connection:
            results = find_places(connection, query, by, page, size)
        return replace(results, places=list(map(self._labelled, results.places))) if self.labels else results

    def find(
        self, need: str, *, page: int = 1, size: int = FINDS_PER_PAGE, wishes_only: bool = False
    ) -> Finds:
        """Places by how well their guests bear out a need. With `wishes_only`, a mere name or city finds none."""
        offset_of(page, size)
        with self._database.transaction() as connection:
            return find_by_need(
                connection, need, page, size, self._gate_type, self.labels, wishes_only=wishes_only
            )

    def _labelled(self, card: Card) -> Card:
        labels = labels_in(self.labels)
        new = {label: labels[claim] for label, claim in card.claims.items() if claim in labels}
        new |= {label: thing_label(thing, "-", self.labels) for label, thing in card.things.items()}
        liked, disliked = ([new.get(label, label) for label in side] for side in (card.liked, card.disliked))
        claims = {new.get(label, label): claim for label, claim in card.claims.items()}
        things = {new[label]: thing for label, thing in card.things.items()}
        return replace(card, liked=liked, disliked=disliked, claims=claims, things=things)

    def brief(self, place: str, *, top: int = DEFAULT_TOP) -> Brief:
        with self._database.transaction() as connection:
            return self._published_brief(self._gate(connection, place), top)

    def reviews(self, place: str, claim: Claim, *, page: int = 1, size: int = REVIEWS_PER_PAGE) -> ReviewPage:
        offset_of(page, size)
        with self._database.transaction() as connection:
            if claim.section == "aspects":
                # No decision and no gate changes an aspect, so the points are not needed.
                outline = outline_of(connection, identified(connection, place))
                gate = self._gate_type(connection, outline.place.id, outline)
                claims = Claims(gate, labelled(outline, self.labels))
            else:
                gate = self._gate(connection, place)
                answers = self._ask(gate, claim.question).answers if claim.section == "answers" else []
                claims = Claims(gate, self._brief(gate, EVERY_POINT), answers)
            return gate.published(claims.page(claim, size, page))

    def ask(self, place: str, question: str) -> Answers:
        from placebrief.services.asking import gate_for

        with self._database.transaction() as connection:
            gate = gate_for(question, self._gate_type, connection, identified(connection, place))
            return gate.published(self._ask(gate, question))

    def ask_each(self, names: Sequence[str], question: str) -> list[Answers]:
        """One question, put to each of the places of a comparison."""
        with self._database.transaction() as connection:
            return [gate.published(self._ask(gate, question)) for gate in self._compared(connection, names)]

    def markets(self) -> Markets:
        with self._database.transaction() as connection:
            return Markets(*(list(search.commonest(connection, kind)) for kind in (CITY, LANGUAGE, DOMAIN)))

    def drivers(self, market: Where) -> Drivers:
        with self._database.transaction() as connection:
            return self._market(connection, market).drivers(DRIVERS_LISTED)

    def driver_reviews(
        self,
        market: Where,
        guests: Guests,
        name: DriverList,
        key: str,
        *,
        page: int = 1,
        size: int = REVIEWS_PER_PAGE,
    ) -> DriverReviews:
        offset_of(page, size)
        with self._database.transaction() as connection:
            return reviews_behind(self._market(connection, market), guests, name, key, page, size)

    def questions(self, place: str) -> list[str]:
        """The common questions of a place's domain."""
        with self._database.transaction() as connection:
            place_id = identified(connection, place)
            key = places.load(connection, place_id)[1] or briefs.domain_name(connection, place_id)
            return [question.text for question in domains.load(connection, key).questions] if key else []

    def with_reviews(self, place: str, *, top: int = DEFAULT_TOP) -> PlacePages:
        """All that the static site has of a place."""
        with self._database.transaction() as connection:
            gate = self._gate(connection, place)
            gate.load_all()
            every = self._brief(gate, EVERY_POINT)
            brief = replace(every, pros=every.pros[:top], cons=every.cons[:top])
            return gate.published(
                PlacePages(brief, *Claims(gate, every).cited(dict.fromkeys(claims_in(brief))))
            )

    def compare(self, names: Sequence[str]) -> Comparison:
        with self._database.transaction() as connection:
            return comparison_of(
                [self._published_brief(gate, POINTS_COMPARED) for gate in self._compared(connection, names)]
            )

    def photo(self, photo_id: str) -> bytes:
        """A JPEG without metadata."""
        with self._database.transaction() as connection:
            thumbnail = queue.thumbnail(connection, photo_id, only_if_shown=not self.is_moderator)
        if thumbnail is None:
            raise NotFoundError("There is no such photo.")
        return thumbnail

    def _market(self, connection: sql.Connection, market: Where) -> Market:
        return Market(connection, market, DRIVERS_SAMPLE, self.labels, self._gate_type, remember=True)

    def _gate(self, connection: sql.Connection, place: str) -> OpenGate:
        return self._gate_type(connection, identified(connection, place))

    def _compared(self, connection: sql.Connection, names: Sequence[str]) -> list[OpenGate]:
        if len(names) > MAX_COMPARED:
            raise InputError(f"{len(names)} places are too many to compare. Give up to {MAX_COMPARED}.")
        ids = dict.fromkeys(identified(connection, name) for name in names)
        return [self._gate_type(connection, place_id) for place_id in ids]

    def _brief(self, gate: OpenGate, top: int) -> Brief:
        check_top(top)
        return gate.brief(assembled(gate.connection, gate.stored, gate.state, labels=self.labels), top)

    def _published_brief(self, gate: OpenGate, top: int) -> Brief:
        return gate.published(self._brief(gate, top))

    def _ask(self, gate: OpenGate, question: str) -> Answers:
        from placebrief.services.asking import ask

        return ask(gate, question, labels=self.labels)
