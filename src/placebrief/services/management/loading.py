"""Reading a place's feedback from the store. Readings are loaded only where the stored brief is not enough."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import sqlalchemy as sql

from placebrief.analysis.digest import Materials
from placebrief.analysis.labelling import labelled
from placebrief.analysis.management.feedback import Feedback, between
from placebrief.analysis.management.opinions import opinions, points_of
from placebrief.analysis.moderation import points
from placebrief.analysis.moderation.applying import moderated
from placebrief.analysis.reviews.points import MIN_REVIEWS
from placebrief.errors import InputError, LibraryError
from placebrief.models.reader import reader_version
from placebrief.records.brief import Brief, Point
from placebrief.records.periods import count_by_period
from placebrief.records.reviews import Review
from placebrief.records.spans import Spans
from placebrief.services.assembly import Narrowing, assembled, beside_others, counted_reviews, stored_brief
from placebrief.store import decisions, domains, places, reviews


class PlaceFeedback:
    """It lasts for one transaction."""

    def __init__(self, connection: sql.Connection, place_id: str, labels: str | None) -> None:
        self.connection, self.place_id = connection, place_id
        self._stored, self._state = (
            stored_brief(connection, place_id),
            decisions.state_of(connection, place_id),
        )
        if self._stored.labels is None:
            raise self._outdated()
        self._place, chosen = places.load(connection, place_id)
        counted = counted_reviews(connection, self._stored)
        self.live = counted.reviews
        self.feedback = Feedback(
            assembled(connection, self._stored, self._state, labels=labels),
            {review.id: review for review in counted.distinct()},
            domains.load(connection, chosen or self._stored.place.domain),
        )

    def _outdated(self) -> LibraryError:
        return LibraryError(f"{self._stored.place.name} is not up to date. Run `placebrief build` first.")

    def check_dated(self, period: Narrowing) -> None:
        if period and self.live and not any(review.date for review in self.live):
            raise InputError(
                f"The reviews of {self._stored.place.name} have no dates, so they cannot be divided by date."
            )

    def hidden_words(self) -> Spans:
        return points.hidden_words(self._stored, self._state)

    def materials(self, some: Iterable[Review]) -> Materials:
        read = reviews.with_their_readings(self.connection, list(some))
        examples = domains.vectors(self.connection, reader_version())
        materials = Materials(self._place, read, [], [self.feedback.domain], examples, {})
        if materials.missing_examples():
            raise self._outdated()
        return materials

    def _of_period(self, period: Narrowing) -> Brief:
        """Labelled, moderated and compared as the whole brief is."""
        self.check_dated(period)
        some, whole = between(self.feedback.worded, period.since, period.until), self._stored
        brief = labelled(opinions(whole.place, self.materials(some.values())), whole.labels)
        brief = moderated(brief, points.narrowed(self._state, whole, some))
        return labelled(beside_others(self.connection, brief, whole), self.feedback.brief.labels)

    def _further_cons(self) -> Iterator[Point]:
        """Shared complaints that the stored brief has no point for. Only their own reviews are read."""
        feedback, whole = self.feedback, self.feedback.brief
        listed = {con.claim for con in whole.cons}
        lacking = {
            made.claim: made
            for made in whole.claims
            if made.claim.endswith("-") and made.claim not in listed and made.reviews >= MIN_REVIEWS
        }
        makers = {key for made in lacking.values() for key in made.review_ids}
        some = [review for key, review in feedback.worded.items() if key in makers]
        for point in points_of(lacking, self.materials(some)) if some else ():
            gap = feedback.rating_gap(point.review_ids)
            yield replace(
                point,
                label=lacking[point.key].label,
                share=round(point.reviews / whole.reviews_read, 4),
                rating_gap=None if gap is None else round(gap, 2) + 0.0,
                by_period=count_by_period(
                    (feedback.worded[key].date for key in point.review_ids), whole.period
                ),
                trend=None,
            )

    def brief_of(self, period: Narrowing) -> Brief:
        """With a con for each complaint that reviews share. In a period, one plain complaint is enough."""
        whole = self.feedback.brief
        return (
            self._of_period(period) if period else replace(whole, cons=[*whole.cons, *self._further_cons()])
        )
