"""The one gate between a place's reviews and the public: pages, the API, answers, drivers, cards and static files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import msgspec
import sqlalchemy as sql

from placebrief.analysis.moderation.alerts import latest_on_reports
from placebrief.analysis.moderation.contacts import with_redacted_contacts
from placebrief.analysis.moderation.ids import with_review_ids
from placebrief.analysis.moderation.visitor import for_visitor
from placebrief.analysis.moderation.withholding import Withholding, claims_of_reports, find_withheld
from placebrief.analysis.vague import specific
from placebrief.records.brief import Brief, Span
from placebrief.records.clause_table import ClauseTable
from placebrief.records.reviews import ReadReview, Review, digest_of
from placebrief.records.spans import Spans
from placebrief.services.assembly import current_table, stored_brief
from placebrief.store import briefs, decisions, listings, places, queue, reviews
from placebrief.store.blobs import decoding

T = TypeVar("T")


class OpenGate:
    """What a moderator or the library's owner gets: everything, as it is stored. It lasts for one transaction."""

    def __init__(self, connection: sql.Connection, place_id: str, stored: Brief | None = None) -> None:
        self.connection, self.place_id = connection, place_id
        self.stored = stored or stored_brief(connection, place_id)
        self.state = decisions.state_of(connection, place_id)
        self._loaded: dict[str, Review | None] = {}

    @cached_property
    def withholding(self) -> Withholding:
        return Withholding()

    @cached_property
    def table(self) -> ClauseTable | None:
        """Not for showing."""
        return current_table(self.connection, self.place_id, with_terms=False)

    @cached_property
    def dates(self) -> Mapping[str, str | None]:
        """Of the reviews that the brief may count, and that the place still has."""
        is_stale = places.is_stale(self.connection, self.place_id)
        counted = None if is_stale else briefs.clause_dates(self.connection, self.place_id)
        return counted or reviews.dates(self.connection, self.place_id)

    def load_all(self) -> list[Review]:
        """Not for showing. It saves the queries for each."""
        live = reviews.as_listed(reviews.live(self.connection, self.place_id))
        self._loaded |= {review.id: review for review in live}
        return live

    @staticmethod
    def redacted(review: Review) -> Review:
        return review

    def may_quote(self, review_id: str, *, has_report: bool) -> bool:
        """For a review that was not reached through the brief, which knows nothing of the repeats."""
        return True

    def brief(self, brief: Brief, top: int | None) -> Brief:
        """`brief` is this place's, moderated and with every point. It may be of some of its reviews."""
        return specific(brief, top)

    def published(self, record: T) -> T:
        """The last step of every record that names this place's reviews."""
        return record

    def reviews(self, review_ids: Iterable[str]) -> dict[str, Review]:
        """Those that may be read."""
        found = self.as_written(key for key in review_ids if key not in self.withholding)
        return {key: self.redacted(review) for key, review in found.items()}

    def readable(self, items: Sequence[ReadReview]) -> list[ReadReview]:
        """Redacted before they are searched, so that no part of a phone number can become an answer."""
        kept = (item for item in items if item.review.id not in self.withholding)
        return [replace(item, review=self.redacted(item.review)) for item in kept]

    def as_written(self, review_ids: Iterable[str]) -> Mapping[str, Review]:
        """Not for showing."""
        wanted = list(review_ids)
        if new := [key for key in wanted if key not in self._loaded]:
            self._loaded |= dict.fromkeys(new) | reviews.by_listed_id(self.connection, self.place_id, new)
        return {key: review for key in wanted if (review := self._loaded[key])}

    def with_readings(self, review_ids: Iterable[str]) -> Mapping[str, ReadReview]:
        """Not for showing."""
        found = list(self.as_written(review_ids).values())
        return {item.review.id: item for item in reviews.with_their_readings(self.connection, found)}


@dataclass(frozen=True)
class _Findings:
    basis: bytes = b""
    """A hash of the decisions, and of the reports that wait at other places."""
    being_checked: frozenset[str] = frozenset()
    dismissed: frozenset[str] = frozenset()
    reports: list[Span] = field(default_factory=list)
    reported_claims: dict[str, frozenset[str] | None] = field(default_factory=dict)


_decode_findings = msgspec.msgpack.Decoder(_Findings).decode


class Gate(OpenGate):
    """What a visitor gets. While a build has yet to finish the place, its brief is not trusted to know the reviews."""

    worth_keeping: bytes | None = None
    """What it had to read every review to find. Stored with the listing, that spares the next gate the work."""

    @cached_property
    def withholding(self) -> Withholding:
        is_stale = places.is_stale(self.connection, self.place_id)
        found = self._findings(is_stale)
        return Withholding(
            found.being_checked, found.dismissed, Spans(found.reports), found.reported_claims, is_stale
        )

    def _findings(self, is_stale: bool) -> _Findings:
        connection, place_id, alerts = self.connection, self.place_id, self.stored.alerts
        decided = [*self.state.on("alert"), *decisions.elsewhere(connection, place_id)]
        elsewhere = queue.waiting_elsewhere(connection, place_id)
        # A brief from before the catalogue lists under a keyword even the reviews that it does not count.
        is_incomplete = is_stale or self.stored.labels is None
        if not (is_incomplete or alerts or decided or elsewhere):
            return _Findings()
        in_force = sorted((*key, one.action) for key, one in latest_on_reports(decided).items())
        basis = digest_of(in_force, sorted(elsewhere))
        if not is_incomplete and (data := listings.withheld(connection, place_id)):
            with decoding("listing", place_id):
                if (kept := _decode_findings(data)).basis == basis:
                    return kept
        live = self.load_all()
        contents = self.state.reviews or reviews.contents(connection, place_id)
        unknown = reviews.load(connection, place_id) if is_incomplete else []
        being_checked, dismissed = find_withheld(self.stored, live, contents, decided, elsewhere, unknown)
        # During a build, a report may be in a review that is gone.
        passed = contents.keys() - being_checked - dismissed
        reports = [span for alert in alerts for span in alert.spans if span.review_id not in passed]
        accusers = {span.review_id for span in reports}
        read = self.with_readings(accusers | dismissed)
        claims = dict.fromkeys(accusers) | {key: claims_of_reports(item) for key, item in read.items()}
        found = _Findings(basis, being_checked, dismissed, reports, claims)
        self.worth_keeping = None if is_incomplete else msgspec.msgpack.encode(found, order="sorted")
        return found

    @staticmethod
    def redacted(review: Review) -> Review:
        return with_redacted_contacts(review.without_managers_fields())

    @cached_property
    def _judged(self) -> set[str]:
        contents = {decision.content for decision in self.state.on("alert")}
        return {review_id for review_id, content in self.state.reviews.items() if content in contents}

    def may_quote(self, review_id: str, *, has_report: bool) -> bool:
        return review_id not in self.withholding and (not has_report or review_id in self._judged)

    def brief(self, brief: Brief, top: int | None) -> Brief:
        return for_visitor(brief, self.withholding, self, top)

    @cached_property
    def _public_ids(self) -> dict[str, str]:
        return reviews.public_ids(self.connection, self.place_id)

    def published(self, record: T) -> T:
        """An id that was made from an author would let a visitor confirm a guess, so it gives way to another."""
        public, is_stale = self._public_ids, self.withholding.is_stale
        gone: dict[str, str] = {}

        def new_id(key: str) -> str:
            # Nothing tells any more how the id of a review that a build has replaced was made.
            if is_stale and not self.as_written([key]):
                return gone.setdefault(key, f"gone-{len(gone) + 1}")
            return public.get(key, key)

        return with_review_ids(record, new_id) if public or is_stale else record
